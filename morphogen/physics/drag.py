"""The drag of a fluid on a body. It grows with the square of speed, and is weak along a slender part."""

import math
from typing import Any, NamedTuple

import numpy as np

from morphogen.compiler import compiled, compiled_part
from morphogen.creature.body import Body
from morphogen.creature.geometry import Records, Vector
from morphogen.creature.part import Part

_ACROSS_COEFFICIENT = 1.0
_ALONG_COEFFICIENT = 0.02
_SPHERE_COEFFICIENT = 0.47
# Each part feels the drag at two points, placed so that they also resist its turning.
POINTS = 2

_DRAG = np.dtype(
    [
        ("mass", "f8"),
        ("reach", "f8"),  # from the part's centre to its two points
        ("across", "f8"),
        ("edgeways", "f8"),  # takes the place of `across` along the width of a box
        ("along", "f8"),
        ("forces", "f8", (POINTS, 3)),
        ("offsets", "f8", (POINTS, 3)),  # of the points from the centre
        ("wrench", "f8", 6),  # the same as one force and one torque
    ],
    align=True,
)
_COURSE = np.dtype(
    [
        ("step", "f8"),
        ("mass", "f8"),
        ("position", "f8", 3),
        ("velocity", "f8", 3),
        ("shift", "f8", 3),  # to be added to the body's position
        ("kick", "f8", 3),  # to be added to its velocity
    ],
    align=True,
)


class Water(NamedTuple):
    """Drag, and a record of where drag alone would bring the centre of mass.

    An engine's errors in velocity, and in position too, are enough to swim through a vacuum.
    """

    drags: Records
    course: Records


NO_WATER = Water(np.zeros(0, _DRAG), np.zeros(1, _COURSE))


def water_around(body: Body, parts: Records, density: float, step: float) -> Water:
    """`parts` are the readings at the start, and `step` is the time between two calls of `immerse`."""
    drags, course = np.zeros(len(parts), _DRAG), np.zeros(1, _COURSE)
    drags["mass"] = [part.mass_and_inertia(body.density)[0] for part in body.parts]
    drags["reach"] = [part.halves[0] / math.sqrt(3) for part in body.parts]
    areas = np.array([_drag_areas(part) for part in body.parts])
    drags["along"], drags["edgeways"], drags["across"] = density / 2 * areas.T / POINTS
    course["step"], course["mass"] = step, body.mass
    course["position"] = np.average(parts["centre"], axis=0, weights=drags["mass"])
    return Water(drags, course)


def _drag_areas(part: Part) -> Vector:
    """Area times drag coefficient, for motion along each vector of the part's frame."""
    long, wide, thick = (2 * half for half in part.halves)
    if part.shape == "sphere":
        return (area := _SPHERE_COEFFICIENT * part.cross_section), area, area
    girth = 2 * (wide + thick) if part.shape == "box" else math.pi * wide
    # A capsule's ends are streamlined, and a box's are blunt.
    blunt = _ACROSS_COEFFICIENT * part.cross_section if part.shape == "box" else 0.0
    return (
        _ALONG_COEFFICIENT * girth * long + blunt,
        _ACROSS_COEFFICIENT * thick * long,
        _ACROSS_COEFFICIENT * wide * long,
    )


@compiled
def immerse(water: Water, parts: Records) -> None:
    """From the parts' poses and velocities, find the forces, the shift and the kick of the next physics step."""
    drags, course = water.drags, water.course[0]
    for k in range(3):
        shift, kick = course["position"][k], course["velocity"][k]
        for index in range(len(parts)):
            share = drags[index]["mass"] / course["mass"]
            shift -= share * parts[index]["centre"][k]
            kick -= share * parts[index]["velocity"][k]
        course["shift"][k], course["kick"][k] = shift, kick
    for index in range(len(parts)):
        _drag_on(parts[index], drags[index], course)
        for k in range(3):
            course["velocity"][k] += drags[index]["wrench"][k] * course["step"] / course["mass"]
    for k in range(3):
        course["position"][k] += course["velocity"][k] * course["step"]


@compiled_part
def _drag_on(part: Any, drag: Any, course: Any) -> None:
    axis, spin, velocity, kick = part["axis"], part["spin"], part["velocity"], course["kick"]
    forces, offsets, wrench = drag["forces"], drag["offsets"], drag["wrench"]
    across, axial = part["across"], 0.0
    for k in range(3):
        axial += (velocity[k] + kick[k]) * axis[k]
        wrench[k] = wrench[3 + k] = 0.0
    for point in range(POINTS):
        lever, squared_speed = (2 * point - 1) * drag["reach"], 0.0
        for k in range(3):
            sweep = spin[k - 2] * axis[k - 1] - spin[k - 1] * axis[k - 2]
            crossing = velocity[k] + kick[k] - axial * axis[k] + lever * sweep
            offsets[point, k], forces[point, k] = lever * axis[k], crossing
            squared_speed += crossing * crossing
        sideways, lengthways = drag["across"] * math.sqrt(squared_speed), drag["along"] * abs(axial)
        # The implicit form of the force: it can stop a part within a step, but never reverse it.
        sideways /= 1 + sideways * POINTS * course["step"] / drag["mass"]
        lengthways /= 1 + lengthways * POINTS * course["step"] / drag["mass"]
        edgeways = drag["edgeways"] * math.sqrt(squared_speed)
        edgeways /= 1 + edgeways * POINTS * course["step"] / drag["mass"]
        slicing = 0.0
        for k in range(3):
            slicing += forces[point, k] * across[k]
        for k in range(3):
            eased = (sideways - edgeways) * slicing * across[k]
            forces[point, k] = eased - sideways * forces[point, k] - lengthways * axial * axis[k]
        for k in range(3):
            wrench[k] += forces[point, k]
            wrench[3 + k] += offsets[point, k - 2] * forces[point, k - 1] - offsets[point, k - 1] * forces[point, k - 2]
