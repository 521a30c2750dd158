"""The drag of a fluid on capsules. It grows with the square of speed, and is weak along a part."""

import math

import numpy as np

from morphogen.robot.body import Body
from morphogen.robot.geometry import Vector
from morphogen.robot.network import Floats

_ACROSS_COEFFICIENT = 1.0
_ALONG_COEFFICIENT = 0.02
_NEXT, _LAST = [1, 2, 0], [2, 0, 1]


def cross(first: Floats, second: Floats) -> Floats:
    """On arrays as small as ours, several times as fast as NumPy's."""
    return np.asarray(first[..., _NEXT] * second[..., _LAST] - first[..., _LAST] * second[..., _NEXT])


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
        sweep = cross(spins, axes)
        axial = (velocities * axes).sum(-1, keepdims=True)
        across = velocities - axial * axes + self._offsets * sweep
        across_speed = np.sqrt((across * across).sum(-1, keepdims=True))
        forces = -self._stable(self._across * across_speed) * across
        return forces - self._stable(self._along * np.abs(axial)) * axial * axes, self._offsets * axes

    def _stable(self, damping: Floats) -> Floats:
        # The implicit form of the force: it can stop a part within a step, but never reverse it.
        return np.asarray(damping / (1 + damping * self._step_per_mass))


class Water:
    """Drag, and a record of where drag alone would bring the centre of mass.

    An engine's errors in velocity, and in position too, are enough to swim through a vacuum.
    """

    def __init__(self, body: Body, density: float, step: float, centre_of_mass: Vector) -> None:
        self._drag, self._step, self._mass = Drag(body, density, step), step, body.mass
        self._mass_shares = np.array([[part.mass_and_inertia(body.density)[0]] for part in body.parts]) / self._mass
        self._due_centre, self._due_velocity = np.array(centre_of_mass), np.zeros(3)

    def act(
        self, centres: Floats, axes: Floats, velocities: Floats, spins: Floats
    ) -> tuple[Floats, Floats, Floats, Floats]:
        """For one step: what to add to the body's position and velocity, then the forces and their offsets."""
        shift = self._due_centre - (self._mass_shares * centres).sum(0)
        kick = self._due_velocity - (self._mass_shares * velocities).sum(0)
        forces, offsets = self._drag.forces(axes, velocities + kick, spins)
        self._due_velocity += forces.sum((0, 1)) * self._step / self._mass
        self._due_centre += self._due_velocity * self._step
        return shift, kick, forces, offsets
