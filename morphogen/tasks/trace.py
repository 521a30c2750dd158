"""What happened in an episode: all that an objective can see."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morphogen.creature.body import Body
from morphogen.creature.geometry import Floats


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
    touch: NDArray[np.bool_]
    """Whether each part presses on the ground."""
    positions: Floats
    """Of each part's centre."""
    axes: Floats
    """A unit vector along each part."""
    joint_angles: Floats
    """One row for each control step."""
    rearmost_progress: float
    """Of the point of the body that advanced least."""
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

    @property
    def pitch(self) -> Floats:
        """Angle above level of each trunk segment."""
        trunk = self._trunk()
        # A part may be drawn from front to back or the other way.
        forward = [-1.0 if self.body.parts[index].direction[0] < 0 else 1.0 for index in trunk]
        angles: Floats = np.arcsin(np.clip(self.axes[:, trunk, 2] * forward, -1.0, 1.0))
        return angles

    @property
    def dragging(self) -> NDArray[np.bool_]:
        """Whether the trunk touches the ground."""
        return np.asarray(self.touch[:, self._trunk()].any(axis=1))

    def _trunk(self) -> list[int]:
        return [index for index, part in enumerate(self.body.parts) if part.trunk or index == 0]


def held_still(trace: Trace) -> Trace:
    """The trace of a statue that stands as the creature did at the start."""
    moving = ("centre", "touch", "positions", "axes", "joint_angles")
    frozen: dict[str, Any] = {
        name: np.repeat(getattr(trace, name)[:1], len(getattr(trace, name)), axis=0) for name in moving
    }
    return replace(
        trace,
        **frozen,
        progress=np.zeros_like(trace.progress),
        clearance=np.zeros_like(trace.clearance),
        rearmost_progress=0.0,
        sliding_speed=0.0,
        work=0.0,
        reached=dict.fromkeys(trace.reached, 0.0),
        fell=False,
    )


def slowed(trace: Trace, share: float) -> Trace:
    """The trace with only that share of the centre of mass's way over the ground."""
    centre = trace.centre - (1 - share) * (trace.centre - trace.centre[0]) * (1, 1, 0)
    return replace(trace, progress=share * trace.progress, centre=centre)
