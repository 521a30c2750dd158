"""What an engine is asked to build: a body at rest above its ground."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from morphogen.creature.body import Body
from morphogen.creature.geometry import Floats, Vector
from morphogen.physics.ground import Ground
from morphogen.physics.settings import GRAVITY

PART_FRICTION = 1.0
"""The coefficient of friction between two parts of a body."""

Quaternion = tuple[float, float, float, float]
"""In the order x, y, z, w."""
Pose = tuple[Vector, Quaternion]


@dataclass(frozen=True)
class Scene:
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

    @property
    def gravity(self) -> float:
        return GRAVITY if self.ground.fluid is None else 0.0

    @property
    def body_pose(self) -> Pose:
        """Of the start of the head, with the body's own axes."""
        above = self.body.parts[0].start[2] - self.body.bounds[2][0] + self.height
        return _on_slope(self.ground.slope, 0.0, above, self.heading)

    @property
    def ground_pose(self) -> Pose:
        return _on_slope(self.ground.slope, self._front, 0.0, 0.0)

    def blocks(self) -> Floats:
        """Rows of x0, x1, y0, y1 and height, measured along the floor from the world's origin."""
        rows = [(*np.add(block.x, self._front), *block.y, block.height) for block in self.ground.blocks]
        return np.array(rows).reshape(-1, 5)

    @cached_property
    def _front(self) -> float:
        """How far the body's foremost point lies ahead of the start of its head."""
        origin, cos, sin = self.body.parts[0].start, math.cos(self.heading), math.sin(self.heading)
        return max(
            (point[0] - origin[0]) * cos - (point[1] - origin[1]) * sin + margin
            for points, margin in (part.hull for part in self.body.parts)
            for point in points
        )


def _on_slope(slope: float, along: float, above: float, heading: float) -> Pose:
    """A pose given relative to the sloping floor, in the world."""
    cos, sin = math.cos(slope), math.sin(slope)
    position = (along * cos - above * sin, 0.0, along * sin + above * cos)
    z, w = math.sin(heading / 2), math.cos(heading / 2)
    half_cos, half_sin = math.cos(-slope / 2), math.sin(-slope / 2)
    return position, (half_sin * z, half_sin * w, half_cos * z, half_cos * w)
