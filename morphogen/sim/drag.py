"""The drag of a fluid on capsules. It grows with the square of speed, and is weak along a part."""

import math

import numpy as np

from morphogen.robot.body import Body
from morphogen.robot.network import Floats

_ACROSS_COEFFICIENT = 1.0
_ALONG_COEFFICIENT = 0.02
_NEXT, _LAST = [1, 2, 0], [2, 0, 1]


class Drag:
    """Acts at two points of each part, placed so that they also resist its turning."""

    def __init__(self, body: Body, density: float, step: float) -> None:
        lengths = np.array([[part.length + 2 * part.radius] for part in body.parts])
        diameters = np.array([[2 * part.radius] for part in body.parts])
        masses = np.array([[part.mass_and_inertia(body.density)[0]] for part in body.parts])
        self._offsets = np.array([-1.0, 1.0])[:, None, None] * lengths / (2 * math.sqrt(3))
        self._across = density / 2 * _ACROSS_COEFFICIENT * diameters * lengths / 2
        self._along = density / 2 * _ALONG_COEFFICIENT * math.pi * diameters * lengths / 2
        self._step_per_mass = step / (masses / 2)

    def forces(self, axes: Floats, velocities: Floats, spins: Floats) -> tuple[Floats, Floats]:
        """Forces, and their offsets from the parts' centres: each by point, part and coordinate."""
        sweep = spins[:, _NEXT] * axes[:, _LAST] - spins[:, _LAST] * axes[:, _NEXT]
        axial = (velocities * axes).sum(-1, keepdims=True)
        across = velocities - axial * axes + self._offsets * sweep
        across_speed = np.sqrt((across * across).sum(-1, keepdims=True))
        forces = -self._stable(self._across * across_speed) * across
        return forces - self._stable(self._along * np.abs(axial)) * axial * axes, self._offsets * axes

    def _stable(self, damping: Floats) -> Floats:
        # The implicit form of the force: it can stop a part within a step, but never reverse it.
        return np.asarray(damping / (1 + damping * self._step_per_mass))
