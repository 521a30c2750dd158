"""A body: a tree of parts."""

import math
import zlib
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Annotated, NamedTuple

from pydantic import Field, with_config

from morphogen.creature.geometry import Vector, cross, dot
from morphogen.creature.part import Joint, Name, Part
from morphogen.errors import InputError, suggest
from morphogen.schema import CHECKED, explained

# PyBullet's motors go dead, with no error, from 123 links on. A second axis takes a link there.
MAX_LINKS = 120
_SHORTEST_PART = 0.001
_SHORTEST_AXIS = 1e-6
# In rad: the least angle between a joint's axes, and the most by which a box may be out of square.
_LEAST_ANGLE, _MOST_SKEW = 0.1, 0.02
AXIS_MARKS = ("", "2")
"""The ends of the names that belong to a joint's first and second axis."""


class Hinge(NamedTuple):
    """One axis of a joint. Commands, angles and speeds come one for each."""

    part: Part
    joint: Joint
    axis: Vector
    mark: str


@with_config(CHECKED)
@dataclass(frozen=True, slots=True)
class Body:
    """The first part is the head and has no joint. Every other part follows its parent."""

    parts: Annotated[tuple[Part, ...], Field(min_length=1, max_length=MAX_LINKS)]
    density: Annotated[float, Field(ge=1, le=30_000)] = 500.0
    overlaps: Annotated[tuple[tuple[Name, Name], ...], Field(max_length=MAX_LINKS**2)] | None = None
    """Pairs of parts that pass through each other, as every part does through its parent."""
    rated_strength: Annotated[float, Field(ge=0, le=1e12)] | None = None
    """Of a real robot: the `strength` up to which no task cuts its gains."""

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
            _check_shape(part)
            if part.joint is not None:
                self._check_joint(part.name, part.joint, seen)
            elif seen:
                raise InputError(f"part '{part.name}' needs a joint; only the first part has none")
            seen.add(part.name)
        for name in (name for pair in self.overlaps or () for name in pair if name not in seen):
            raise InputError(f"'{name}' in overlaps is no part; {suggest(name, sorted(seen))}")
        if (links := len(self.parts) + sum(joint.second_axis is not None for joint in self.joints)) > MAX_LINKS:
            raise InputError(f"the body has {links} parts and second axes; use at most {MAX_LINKS} in all")

    def _check_joint(self, name: str, joint: Joint, earlier: set[str]) -> None:
        if math.hypot(*joint.axis) < _SHORTEST_AXIS:
            raise InputError(f"the joint of '{name}' has a zero axis; give it a direction")
        if joint.second_axis and not axes_differ(joint.axis, joint.second_axis):
            raise InputError(f"the second_axis of '{name}' is zero or lies along its axis; turn it, or remove it")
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

    @property
    def hinges(self) -> list[Hinge]:
        """In the order of the parts. A rigid joint has none, and one with a second axis has two."""
        return [
            Hinge(part, part.joint, axis, mark)
            for part in self.parts
            if part.joint
            for axis, mark in zip(part.joint.axes, AXIS_MARKS, strict=False)
        ]

    @property
    def plan(self) -> int:
        """A number that bodies share if they have the same tree of parts, with the same shapes and kinds of joint."""
        places = {part.name: index for index, part in enumerate(self.parts)}
        tree = [
            (part.shape, part.trunk, part.joint and (places[part.joint.parent], len(part.joint.axes)))
            for part in self.parts
        ]
        return zlib.crc32(repr(tree).encode())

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
        """In kg."""
        return sum(part.mass_and_inertia(self.density)[0] for part in self.parts)

    @property
    def strength(self) -> float:
        """The highest torque of any joint for each m2 of its part's cross-section."""
        return max((hinge.joint.torque / hinge.part.cross_section for hinge in self.hinges), default=0.0)

    def strength_allowed(self, by_the_task: float) -> float:
        return max(by_the_task, self.rated_strength or 0.0)

    @property
    def limbs(self) -> int:
        """The number of chains that leave the trunk."""
        trunk = {self.parts[0].name} | {part.name for part in self.parts if part.trunk}
        return sum(1 for part in self.parts if part.joint and not part.trunk and part.joint.parent in trunk)

    @property
    def bounds(self) -> list[tuple[float, float]]:
        """The lowest and highest x, y and z at rest."""
        points = [(point, margin) for corners, margin in (part.hull for part in self.parts) for point in corners]
        return [
            (
                min([point[axis] - margin for point, margin in points]),
                max([point[axis] + margin for point, margin in points]),
            )
            for axis in range(3)
        ]

    @property
    def length(self) -> float:
        """The longest side of the bounding box at rest."""
        return max(high - low for low, high in self.bounds)


def axes_differ(first: Vector, second: Vector) -> bool:
    """Whether they can be the two axes of one joint."""
    sizes = math.hypot(*first) * max(math.hypot(*second), _SHORTEST_AXIS)
    return math.hypot(*cross(first, second)) >= _LEAST_ANGLE * sizes


def _check_shape(part: Part) -> None:
    if part.width is None:
        if part.shape == "box":
            raise InputError(f"the box '{part.name}' needs a width: a vector from one of its sides to the other")
    elif part.shape != "box":
        raise InputError(f"part '{part.name}' is a {part.shape} and has no width; remove it, or make the shape a box")
    elif (size := math.hypot(*part.width)) < _SHORTEST_PART or abs(dot(part.width, part.direction)) > _MOST_SKEW * size:
        raise InputError(f"the width of '{part.name}' should be a vector at right angles to its length, and not zero")
