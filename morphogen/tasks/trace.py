"""What happened in an episode: all that an objective can see."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from morphogen.creature.body import Body
from morphogen.creature.brain import Floats


@dataclass(frozen=True)
class Trace:
    """Arrays start when scoring starts, and have one row for each of `times`."""

    body: Body
    duration: float
    """The scored time. A creature that falls is judged on all the time that it had."""
    times: Floats
    centre: Floats
    """Position of the centre of mass."""
    progress: Floats
    """Of the centre of mass toward the goal."""
    clearance: Floats
    """Gap between the body and the ground."""
    pitch: Floats
    """Angle above level of each trunk segment. Like `dragging`, it is empty unless the objective reads it."""
    dragging: NDArray[np.bool_]
    """Whether the trunk touches the ground."""
    joint_angles: Floats
    """One row for each control step."""
    sliding_speed: float
    """Mean speed toward the goal of the points that bear the weight."""
    work: float
    """Of the motors, braking included, in J."""
    reached: dict[str, float]
    fell: bool

    @property
    def speed(self) -> float:
        return self.speed_since(0.0)

    def speed_since(self, time: float) -> float:
        return float(self.progress[-1] - np.interp(time, self.times, self.progress)) / (self.duration - time)
