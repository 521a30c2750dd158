"""The drag of a fluid on capsules. It grows with the square of speed, and is weak along a part."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from morphogen.creature.body import Body
from morphogen.creature.brain import Floats
from morphogen.creature.geometry import Vector

_ACROSS_COEFFICIENT = 1.0
_ALONG_COEFFICIENT = 0.02


class Push(NamedTuple):
    """What the water does in one step."""

    shift: Floats
    """To be added to the body's position."""
    kick: Floats
    """To be added to its velocity."""
    forces: Floats
    """By point, part and coordinate. Each part has two points, placed so that they also resist its turning."""
    offsets: Floats
    """Of the points from the parts' centres."""
    wrenches: Floats
    """The same as one force and one torque for each part."""


class Water:
    """Drag, and a record of where drag alone would bring the centre of mass.

    An engine's errors in velocity, and in position too, are enough to swim through a vacuum.
    """

    def __init__(self, body: Body, density: float, step: float, centre_of_mass: Vector) -> None:
        rows = []
        for part in body.parts:
            length, mass = part.length + 2 * part.radius, part.mass_and_inertia(body.density)[0]
            pressure = density / 2 * part.radius * length
            across, along = _ACROSS_COEFFICIENT * pressure, _ALONG_COEFFICIENT * math.pi * pressure
            rows.append((mass, length / (2 * math.sqrt(3)), across, along))
        self._parts, self._step, self._mass = np.array(rows), step, body.mass
        self._due = np.array([centre_of_mass, (0.0, 0.0, 0.0)])

    def act(self, centres: Floats, axes: Floats, velocities: Floats, spins: Floats) -> Push:
        count, (shift, kick) = len(centres), self._due.copy()
        push = Push(shift, kick, np.empty((2, count, 3)), np.empty((2, count, 3)), np.zeros((count, 6)))
        _act(self._parts, self._mass, self._step, self._due, centres, axes, velocities, spins, *push)
        return push


# Compiled, because with arrays this small NumPy's calls would cost several times the engine's step.
@njit()
def _act(
    parts: Floats,
    total_mass: float,
    step: float,
    due: Floats,
    centres: Floats,
    axes: Floats,
    velocities: Floats,
    spins: Floats,
    shift: Floats,
    kick: Floats,
    forces: Floats,
    offsets: Floats,
    wrenches: Floats,
) -> None:
    for part in range(len(parts)):
        for k in range(3):
            shift[k] -= parts[part, 0] / total_mass * centres[part, k]
            kick[k] -= parts[part, 0] / total_mass * velocities[part, k]
    for part in range(len(parts)):
        mass, reach, across, along = parts[part, 0], parts[part, 1], parts[part, 2], parts[part, 3]
        axis, spin = axes[part], spins[part]
        axial = 0.0
        for k in range(3):
            axial += (velocities[part, k] + kick[k]) * axis[k]
        for point in range(2):
            force, offset, lever = forces[point, part], offsets[point, part], (2 * point - 1) * reach
            squared_speed = 0.0
            for k in range(3):
                offset[k] = lever * axis[k]
                sweep = spin[k - 2] * axis[k - 1] - spin[k - 1] * axis[k - 2]
                force[k] = velocities[part, k] + kick[k] - axial * axis[k] + lever * sweep
                squared_speed += force[k] * force[k]
            sideways, lengthways = across * math.sqrt(squared_speed), along * abs(axial)
            # The implicit form of the force: it can stop a part within a step, but never reverse it.
            sideways /= 1 + sideways * 2 * step / mass
            lengthways /= 1 + lengthways * 2 * step / mass
            for k in range(3):
                force[k] = -sideways * force[k] - lengthways * axial * axis[k]
            for k in range(3):
                wrenches[part, k] += force[k]
                wrenches[part, 3 + k] += offset[k - 2] * force[k - 1] - offset[k - 1] * force[k - 2]
                due[1, k] += force[k] * step / total_mass
    for k in range(3):
        due[0, k] += due[1, k] * step
