"""What an episode needs from a physics engine."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from morphogen.creature.body import Body
from morphogen.creature.brain import Floats
from morphogen.creature.geometry import Vector
from morphogen.physics.ground import Ground
from morphogen.physics.settings import GRAVITY, Physics

FARTHEST_CLEARANCE = 5.0

Quaternion = tuple[float, float, float, float]
"""In the order x, y, z, w."""
Pose = tuple[Vector, Quaternion]


class Diverged(Exception):
    """The simulation blew up."""


class Simulation(ABC):
    """One body on its ground. It can be reused: `reset` makes it identical to a fresh one.

    Joints and parts stand in the body's order, and no reading changes what happens next.
    """

    engine_seconds = 0.0
    """Processor time spent stepping since the last reset."""

    def reset(
        self,
        body: Body,
        physics: Physics,
        ground: Ground,
        friction: float,
        heading: float,
        height: float,
        metered: bool = False,
    ) -> None:
        """Start again with the body at rest and its lowest point `height` above the floor.

        If `metered`, the motors' work is added up, at some cost in speed.
        """
        self.body, self.ground, self._metered = body, ground, metered
        self.gravity = GRAVITY if ground.fluid is None else 0.0
        self._front = _foremost(body, heading)
        self.ground_pose = _on_slope(ground.slope, self._front, 0.0, 0.0)
        self.engine_seconds = 0.0
        self.work = self.net_work = 0.0
        """Of the motors, in J. Braking adds to `work` and takes from `net_work`."""
        above = body.parts[0].start[2] - body.bounds[2][0] + height
        self._build(physics, friction, _on_slope(ground.slope, 0.0, above, heading))
        self._water = None
        if ground.fluid is not None:
            # Only swimmers need the compiler, which is slow to load.
            from morphogen.physics.drag import Water

            self._water = Water(body, ground.fluid, 1 / physics.hz, self.centre_of_mass())

    def blocks(self) -> Floats:
        """Rows of x0, x1, y0, y1 and height, measured along the floor from the world's origin."""
        rows = [(*np.add(block.x, self._front), *block.y, block.height) for block in self.ground.blocks]
        return np.array(rows).reshape(-1, 5)

    def _add_work(self, works: Floats) -> None:
        self.work += float(np.abs(works).sum())
        self.net_work += float(works.sum())

    @abstractmethod
    def _build(self, physics: Physics, friction: float, pose: Pose) -> None:
        """Make the world anew, with the start of the head at `pose`."""

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def step(self, targets: Floats) -> None:
        """Advance by one control step, with each joint's servo pulling toward its target angle."""

    @abstractmethod
    def joint_motion(self) -> tuple[Sequence[float] | Floats, Sequence[float] | Floats]:
        """The angle and the speed of every joint."""

    @abstractmethod
    def head_axes(self) -> tuple[Vector, Vector, Vector]:
        """Where the head's forward, left and up point in the world."""

    @abstractmethod
    def part_motion(self) -> tuple[Floats, Floats, Floats, Floats]:
        """Each part's centre, long axis, velocity and angular velocity, in the world."""

    @abstractmethod
    def centre_of_mass(self) -> Vector: ...

    @abstractmethod
    def touching(self) -> list[int]:
        """The indices of the parts that press on the ground."""

    @abstractmethod
    def penetration(self) -> float:
        """How deep any part is inside the ground or another part."""

    @abstractmethod
    def clearance(self) -> float:
        """The gap between the body and the ground; 0 where there is no ground."""

    @abstractmethod
    def sliding(self, direction: Vector) -> tuple[float, float]:
        """The load on the ground, and that load times the speed at which it slides along `direction`.

        The load's unit depends on the engine and its step, so only the ratio of the two has meaning.
        Call it straight after `step`: other readings move the parts on from where contacts were found.
        """


def _foremost(body: Body, heading: float) -> float:
    origin, cos, sin = body.parts[0].start, math.cos(heading), math.sin(heading)
    return max(
        (end[0] - origin[0]) * cos - (end[1] - origin[1]) * sin + part.radius
        for part in body.parts
        for end in (part.start, part.end)
    )


def _on_slope(slope: float, along: float, above: float, heading: float) -> Pose:
    """A pose given relative to the sloping floor, in the world."""
    cos, sin = math.cos(slope), math.sin(slope)
    z, w = math.sin(heading / 2), math.cos(heading / 2)
    half_cos, half_sin = math.cos(-slope / 2), math.sin(-slope / 2)
    position = (along * cos - above * sin, 0.0, along * sin + above * cos)
    return position, (half_sin * z, half_sin * w, half_cos * z, half_cos * w)
