"""What an engine is asked to build: bodies at rest above their ground."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from morphogen.creature.body import Body
from morphogen.creature.geometry import Floats, Vector
from morphogen.physics.ground import Ground
from morphogen.physics.settings import GRAVITY

PART_FRICTION = 1.0
"""The coefficient of friction between two parts, of one body or of two."""

Quaternion = tuple[float, float, float, float]
"""In the order x, y, z, w."""
Pose = tuple[Vector, Quaternion]


class Placed(NamedTuple):
    """A body, and where the start of its head lies: along the floor from the start line, and to the left."""

    name: str
    body: Body
    x: float
    y: float = 0.0
    heading: float = 0.0
    height: float = 0.0
    """Of its lowest point above the floor."""


@dataclass(frozen=True)
class Scene:
    """All that an engine has to build for one trial."""

    body: Body
    ground: Ground
    friction: float = 1.0
    """Between the body and the ground."""
    heading: float = 0.0
    height: float = 0.0
    """Of the body's lowest point above the floor."""
    metered: bool = False
    """Whether the motors' work is added up, at some cost in speed."""
    coarse: bool = False
    """Whether the engine may give up accuracy for speed, as the result only ranks."""
    others: tuple[Placed, ...] = ()
    """Any opponent, and then the objects."""
    slant: float = 0.0
    """Each point of the body starts behind the start line by at least this many times its height."""
    surface_gravity: float = GRAVITY

    @property
    def gravity(self) -> float:
        return self.surface_gravity if self.ground.fluid is None else 0.0

    @property
    def placed(self) -> tuple[Placed, ...]:
        """All bodies, with the scene's own first."""
        return Placed("", self.body, -self.start_line, 0.0, self.heading, self.height), *self.others

    @property
    def bodies(self) -> list[Body]:
        return [self.body, *(other.body for other in self.others)]

    @property
    def poses(self) -> list[Pose]:
        """For each of `bodies`: of the start of its head, with its own axes."""
        slope, level = self.ground.slope, self.ground.level
        return [
            _on_slope(slope, each.x + self.start_line, each.y, head_height(each) + level, each.heading)
            for each in self.placed
        ]

    @property
    def ground_pose(self) -> Pose:
        """Of the bedrock, under the start line."""
        return _on_slope(self.ground.slope, self.start_line, 0.0, 0.0, 0.0)

    def blocks(self) -> Floats:
        """The ground's solids as rows of x0, x1, y0, y1 and height, along the bedrock from the world's origin."""
        rows = [(*np.add(solid.x, self.start_line), *solid.y, solid.height) for solid in self.ground.solids]
        return np.array(rows).reshape(-1, 5)

    @cached_property
    def start_line(self) -> float:
        """How far it lies from the world's origin, which is below the start of the body's head."""
        return room_ahead(self.body, self.heading, self.slant)


def head_height(placed: Placed) -> float:
    return placed.body.parts[0].start[2] - placed.body.bounds[2][0] + placed.height


def room_ahead(body: Body, heading: float, slant: float) -> float:
    """How far from the start of its head a start line must lie, for the whole body to be behind it."""
    origin, cos, sin = body.parts[0].start, math.cos(heading), math.sin(heading)
    lowest = body.bounds[2][0] if slant else 0.0
    return max(
        (x - origin[0]) * cos - (y - origin[1]) * sin + margin * math.hypot(1, slant) + slant * (z - lowest)
        for points, margin in (part.hull for part in body.parts)
        for x, y, z in points
    )


def _on_slope(slope: float, along: float, left: float, above: float, heading: float) -> Pose:
    """A pose given relative to the sloping floor, in the world."""
    cos, sin = math.cos(slope), math.sin(slope)
    position = (along * cos - above * sin, left, along * sin + above * cos)
    z, w = math.sin(heading / 2), math.cos(heading / 2)
    half_cos, half_sin = math.cos(-slope / 2), math.sin(-slope / 2)
    return position, (half_sin * z, half_sin * w, half_cos * z, half_cos * w)
