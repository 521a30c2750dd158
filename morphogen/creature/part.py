"""One part of a body: its shape, and the joint by which it hangs on its parent.

All coordinates are those of the body at rest, in metres: x forward, y to the left, z up.
"""

import math
from dataclasses import dataclass
from itertools import product
from typing import Annotated, Literal

from pydantic import Field, with_config

from morphogen.creature.geometry import Frame, Vector, add, cross, dot, pitch_and_yaw, turn
from morphogen.schema import CHECKED, AnyCase

Name = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f\x{fffe}\x{ffff}]+$")]
Shape = Literal["capsule", "box", "sphere"]
_Coordinate = Annotated[float, Field(ge=-100, le=100)]
Point = tuple[_Coordinate, _Coordinate, _Coordinate]


@with_config(CHECKED)
@dataclass(frozen=True, slots=True)
class Joint:
    """It has a motor for each axis."""

    parent: Name
    axis: Point
    limit: Annotated[float, Field(ge=0, le=math.pi)]
    """The joint moves this many radians to either side of rest. With 0 it is rigid, and has no motor."""
    torque: Annotated[float, Field(ge=0, le=1e5)]
    second_axis: Point | None = None
    """It turns with the first, and has the same limit and torque."""
    pivot: Point | None = None
    """Where it lies, if not at the start of its part."""

    @property
    def axes(self) -> tuple[Vector, ...]:
        """Those about which it moves."""
        if not self.limit:
            return ()
        return (self.axis,) if self.second_axis is None else (self.axis, self.second_axis)


@with_config(CHECKED)
@dataclass(frozen=True, slots=True)
class Part:
    """A capsule has the centres of its caps at `start` and `end`, a box has the centres of two faces there,
    and a sphere lies midway between them."""

    name: Name
    start: Point
    end: Point
    radius: Annotated[float, Field(ge=0.001, le=10)]
    """For a box, half its thickness."""
    joint: Joint | None = None
    trunk: bool = False
    gene: int | None = None
    shape: Annotated[Shape, AnyCase] = "capsule"
    width: Point | None = None
    """Of a box alone: from one side to the other, at right angles to its length."""
    mass: Annotated[float, Field(ge=1e-9, le=1e6)] | None = None
    """In kg, if it does not follow from the body's density."""

    @property
    def pivot(self) -> Vector:
        """The point about which it turns."""
        return (self.joint and self.joint.pivot) or self.start

    @property
    def length(self) -> float:
        return math.dist(self.start, self.end)

    @property
    def direction(self) -> Vector:
        return add((0.0, 0.0, 0.0), add(self.end, self.start, -1), 1 / self.length)

    @property
    def centre(self) -> Vector:
        return add(self.start, add(self.end, self.start, -1), 0.5)

    @property
    def angles(self) -> Vector:
        """The roll, pitch and yaw, in URDF's convention, that turn the body's axes to the part's `frame`."""
        along = self.direction
        pitch, yaw = pitch_and_yaw(along)
        if self.width is None:
            return 0.0, pitch, yaw
        level = _level_across(yaw)
        return math.atan2(dot(self.width, cross(along, level)), dot(self.width, level)), pitch, yaw

    @property
    def frame(self) -> Frame:
        """Unit vectors along its length, its width and its thickness. A round part's width is level."""
        along, (roll, _, yaw) = self.direction, self.angles
        level = _level_across(yaw)
        return along, *turn(level, cross(along, level), roll)

    @property
    def halves(self) -> Vector:
        """How far it reaches from its centre along each vector of its `frame`."""
        if self.width is not None:
            return self.length / 2, math.hypot(*self.width) / 2, self.radius
        return self.radius + (self.length / 2 if self.shape == "capsule" else 0.0), self.radius, self.radius

    @property
    def hull(self) -> tuple[list[Vector], float]:
        """Points, and a margin around all that lies between them, which together are the part."""
        if self.shape != "box":
            return [self.start, self.end] if self.shape == "capsule" else [self.centre], self.radius
        (_, across, through), (_, wide, thick) = self.frame, self.halves
        corners = product((self.start, self.end), (-wide, wide), (-thick, thick))
        return [add(add(end, across, side), through, face) for end, side, face in corners], 0.0

    @property
    def outline(self) -> Vector:
        """For drawing: half the length of its axis, half a box's width, and its radius. A sphere has no axis."""
        return self.length / 2 * (self.shape != "sphere"), self.halves[1] * (self.shape == "box"), self.radius

    @property
    def cross_section(self) -> float:
        return math.pi * self.radius**2 if self.width is None else 2 * self.radius * math.hypot(*self.width)

    def mass_and_inertia(self, density: float) -> tuple[float, float, float, float]:
        """Mass, and the moments of inertia at the centre about each vector of its `frame`."""
        return self._filled_with(density if self.mass is None else self.mass / self.volume)

    @property
    def volume(self) -> float:
        return self._filled_with(1.0)[0]

    def _filled_with(self, density: float) -> tuple[float, float, float, float]:
        if self.shape == "box":
            x, y, z = self.halves
            mass = density * 8 * x * y * z
            return mass, mass * (y * y + z * z) / 3, mass * (x * x + z * z) / 3, mass * (x * x + y * y) / 3
        radius, length = self.radius, self.length if self.shape == "capsule" else 0.0
        cylinder = density * math.pi * radius**2 * length
        caps = density * math.pi * radius**3 * 4 / 3
        axial = (cylinder / 2 + caps * 2 / 5) * radius**2
        across = cylinder * (length**2 / 12 + radius**2 / 4) + caps * (
            radius**2 * 2 / 5 + length**2 / 4 + length * radius * 3 / 8
        )
        return cylinder + caps, axial, across, across


def _level_across(yaw: float) -> Vector:
    return -math.sin(yaw), math.cos(yaw), 0.0
