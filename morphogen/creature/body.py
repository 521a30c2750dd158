"""A body: a tree of capsules joined by hinges.

All coordinates are those of the body at rest, in metres: x forward, y to the left, z up.
"""

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Annotated

from pydantic import Field, with_config

from morphogen.creature.geometry import Vector, add, segment_distance
from morphogen.errors import InputError, suggest
from morphogen.schema import CHECKED, explained

# PyBullet's motors go dead, with no error, from 123 links on.
MAX_LINKS = 120
_SHORTEST_PART = 0.001
_SHORTEST_AXIS = 1e-6

Name = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f\x{fffe}\x{ffff}]+$")]
_Coordinate = Annotated[float, Field(ge=-100, le=100)]
Point = tuple[_Coordinate, _Coordinate, _Coordinate]


@with_config(CHECKED)
@dataclass(frozen=True, slots=True)
class Joint:
    """A hinge at the start of its part, with a motor."""

    parent: Name
    axis: Point
    limit: Annotated[float, Field(gt=0, le=math.pi)]
    """The joint moves this many radians to either side of rest."""
    torque: Annotated[float, Field(ge=0, le=1e5)]


@with_config(CHECKED)
@dataclass(frozen=True, slots=True)
class Part:
    """A capsule; `start` and `end` are the centres of its caps."""

    name: Name
    start: Point
    end: Point
    radius: Annotated[float, Field(ge=0.001, le=10)]
    joint: Joint | None = None
    trunk: bool = False
    gene: int | None = None

    @property
    def length(self) -> float:
        return math.dist(self.start, self.end)

    @property
    def direction(self) -> Vector:
        return add((0.0, 0.0, 0.0), add(self.end, self.start, -1), 1 / self.length)

    def mass_and_inertia(self, density: float) -> tuple[float, float, float]:
        """Mass, and moments of inertia at the centre: about the long axis, and across it."""
        radius, length = self.radius, self.length
        cylinder = density * math.pi * radius**2 * length
        caps = density * math.pi * radius**3 * 4 / 3
        axial = (cylinder / 2 + caps * 2 / 5) * radius**2
        across = cylinder * (length**2 / 12 + radius**2 / 4) + caps * (
            radius**2 * 2 / 5 + length**2 / 4 + length * radius * 3 / 8
        )
        return cylinder + caps, axial, across


@with_config(CHECKED)
@dataclass(frozen=True, slots=True)
class Body:
    """The first part is the head and has no joint. Every other part follows its parent."""

    parts: Annotated[tuple[Part, ...], Field(min_length=1, max_length=MAX_LINKS)]
    density: Annotated[float, Field(ge=1, le=30_000)] = 500.0

    @explained("Body: parts should be a sequence of Part, each with points of three numbers")
    def __post_init__(self) -> None:
        if not self.parts:
            raise InputError("a body needs at least one part")
        seen: set[str] = set()
        for part in self.parts:
            if part.name in seen:
                raise InputError(f"two parts are named '{part.name}'; rename one")
            if part.length < _SHORTEST_PART:
                raise InputError(f"part '{part.name}' has no length; move its end away from its start")
            if part.joint is not None:
                self._check_joint(part.name, part.joint, seen)
            elif seen:
                raise InputError(f"part '{part.name}' needs a joint; only the first part has none")
            seen.add(part.name)

    def _check_joint(self, name: str, joint: Joint, earlier: set[str]) -> None:
        if math.hypot(*joint.axis) < _SHORTEST_AXIS:
            raise InputError(f"the joint of '{name}' has a zero axis; give it a direction")
        if joint.parent in earlier:
            return
        names = [part.name for part in self.parts]
        if joint.parent not in names:
            raise InputError(f"the parent '{joint.parent}' of '{name}' is no part; {suggest(joint.parent, names)}")
        raise InputError(
            f"the parent '{joint.parent}' of '{name}' does not come before it; "
            "parts form a tree with no cycle, so list parents first and give the first part no joint"
        )

    @property
    def joints(self) -> list[Joint]:
        return [part.joint for part in self.parts if part.joint]

    def depth_first(self) -> list[int]:
        """The indices of the parts in the order in which engines list them: each is followed by all that it bears."""
        children = defaultdict(list)
        for index, part in enumerate(self.parts):
            if part.joint:
                children[part.joint.parent].append(index)
        order, waiting = [], [0]
        while waiting:
            order.append(index := waiting.pop())
            waiting += reversed(children[self.parts[index].name])
        return order

    def unlabelled(self) -> "Body":
        """Without the record of which gene grew each part."""
        return replace(self, parts=tuple(replace(part, gene=None) for part in self.parts))

    @property
    def mass(self) -> float:
        return sum(part.mass_and_inertia(self.density)[0] for part in self.parts)

    @property
    def strength(self) -> float:
        """The highest torque of any joint for each m2 of its part's cross-section."""
        return max((part.joint.torque / (math.pi * part.radius**2) for part in self.parts if part.joint), default=0.0)

    @property
    def limbs(self) -> int:
        """The number of chains that leave the trunk."""
        trunk = {self.parts[0].name} | {part.name for part in self.parts if part.trunk}
        return sum(1 for part in self.parts if part.joint and not part.trunk and part.joint.parent in trunk)

    @property
    def bounds(self) -> list[tuple[float, float]]:
        """The lowest and highest x, y and z at rest."""
        return [
            (
                min(min(part.start[axis], part.end[axis]) - part.radius for part in self.parts),
                max(max(part.start[axis], part.end[axis]) + part.radius for part in self.parts),
            )
            for axis in range(3)
        ]

    @property
    def length(self) -> float:
        """The longest side of the bounding box at rest."""
        return max(high - low for low, high in self.bounds)


def collide(first: Part, second: Part, clearance: float = 0.0) -> bool:
    """Whether two parts come closer than `clearance`. A part may overlap its parent."""
    if (first.joint and first.joint.parent == second.name) or (second.joint and second.joint.parent == first.name):
        return False
    reach = first.radius + second.radius + clearance
    for a, b, c, d in zip(first.start, first.end, second.start, second.end, strict=True):
        # Spelt out, because calls to min and max took a quarter of the time of development.
        if (a - c > reach and a - d > reach and b - c > reach and b - d > reach) or (
            c - a > reach and d - a > reach and c - b > reach and d - b > reach
        ):
            return False
    return segment_distance(first.start, first.end, second.start, second.end) < reach


def overlap_in(body: Body) -> str | None:
    """Why the body must not be simulated, if so: an engine would fling parts that overlap apart."""
    for index, part in enumerate(body.parts):
        for earlier in body.parts[:index]:
            if collide(earlier, part):
                return f"the parts '{earlier.name}' and '{part.name}' overlap at rest"
    return None
