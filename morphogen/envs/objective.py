"""From what happened in an episode to fitness."""

import math
from dataclasses import dataclass

import numpy as np

from morphogen.envs.task import Objective
from morphogen.robot.network import Floats
from morphogen.sim.settings import CONTROL_HZ

# Not zero, so that selection can still tell one faller from another.
_PAY_AFTER_A_FALL = 0.05


@dataclass(frozen=True)
class Trace:
    duration: float
    """The scored time in s. A creature that falls is judged on all the time that it had."""
    times: Floats
    progress: Floats
    """Of the centre of mass toward the goal at each of `times`, in m."""
    sliding_speed: float
    """Mean speed toward the goal of the points that bear the weight."""
    joint_angles: Floats
    fell: bool

    @property
    def speed(self) -> float:
        return self.speed_since(0.0)

    def speed_since(self, time: float) -> float:
        return float(self.progress[-1] - np.interp(time, self.times, self.progress)) / (self.duration - time)


def score(trace: Trace, objective: Objective) -> tuple[float, dict[str, float]]:
    """Fitness, and the measures behind it."""
    sustained = min(trace.speed, trace.speed_since(trace.duration / 2))
    frequency = joint_frequency(trace.joint_angles)
    skating = min(max(trace.sliding_speed / trace.speed, 0.0), 1.0) if trace.speed > 0 else 0.0
    pay = _decline(frequency, objective.buzz, 1.5 * objective.buzz)
    pay *= _decline(skating, objective.skate, 2 * objective.skate)
    pay *= _PAY_AFTER_A_FALL if trace.fell else 1.0
    measures = {"sustained_speed": sustained, "joint_frequency": frequency, "skating": skating, "fell": trace.fell}
    # Only gains are cut: cutting a loss would reward the fault.
    return min(sustained, sustained * pay), {name: float(value) for name, value in measures.items()}


def joint_frequency(angles: Floats) -> float:
    """The frequency of the sine wave that has the same ratio of acceleration to speed, in Hz."""
    moves = np.diff(angles, axis=0)
    motion = float(np.square(moves).sum())
    if motion == 0:
        return 0.0
    ratio = math.sqrt(float(np.square(np.diff(moves, axis=0)).sum()) / motion)
    return CONTROL_HZ / math.pi * math.asin(min(ratio / 2, 1.0))


def _decline(value: float, full: float, nothing: float) -> float:
    if value <= full:
        return 1.0
    return 0.0 if value >= nothing else (nothing - value) / (nothing - full)
