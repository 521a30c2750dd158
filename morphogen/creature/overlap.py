"""Whether the parts of a body at rest leave room for one another."""

import math

from morphogen.creature.body import Body
from morphogen.creature.geometry import Vector, add, cross, dot, segment_distance
from morphogen.creature.part import Part
from morphogen.errors import InputError

# A sphere is a capsule this long, in m.
_SPECK = 1e-6
_BISECTIONS = 14
_PARALLEL = 1e-6


def collide(first: Part, second: Part, clearance: float = 0.0) -> bool:
    """Whether two parts come closer than `clearance`. A part may overlap its parent."""
    if (first.joint and first.joint.parent == second.name) or (second.joint and second.joint.parent == first.name):
        return False
    (start, end, radius), (other_start, other_end, other_radius) = _capsule_around(first), _capsule_around(second)
    reach = radius + other_radius + clearance
    for a, b, c, d in zip(start, end, other_start, other_end, strict=True):
        # Spelt out, because calls to min and max took a quarter of the time of development.
        if (a - c > reach and a - d > reach and b - c > reach and b - d > reach) or (
            c - a > reach and d - a > reach and c - b > reach and d - b > reach
        ):
            return False
    if segment_distance(start, end, other_start, other_end) >= reach:
        return False
    if first.shape == second.shape == "box":
        return _gap_between_boxes(first, second) < clearance
    if first.shape == "box":
        return _distance_to_box(other_start, other_end, first) < other_radius + clearance
    return second.shape != "box" or _distance_to_box(start, end, second) < radius + clearance


def overlap_in(body: Body) -> str | None:
    """Why the body must not be simulated, if so: an engine would fling parts that overlap apart."""
    allowed = set(map(frozenset, body.overlaps or ()))
    for index, part in enumerate(body.parts):
        for earlier in body.parts[:index]:
            if collide(earlier, part) and frozenset((earlier.name, part.name)) not in allowed:
                return f"the parts '{earlier.name}' and '{part.name}' overlap at rest"
    return None


def check_no_overlap(body: Body, label: object) -> None:
    if overlap := overlap_in(body):
        raise InputError(f"{label}: {overlap}; move them apart")


def _capsule_around(part: Part) -> tuple[Vector, Vector, float]:
    if part.shape == "capsule":
        return part.start, part.end, part.radius
    if part.shape == "sphere":
        return part.centre, add(part.centre, (1.0, 0.0, 0.0), _SPECK), part.radius
    return part.start, part.end, math.hypot(*part.halves[1:])


def _distance_to_box(start: Vector, end: Vector, box: Part) -> float:
    """Along a line, the distance to a box has one minimum, so bisection on its slope finds it."""
    offset, run, halves = add(start, box.centre, -1), add(end, start, -1), box.halves
    lines = [(dot(offset, axis), dot(run, axis), half) for axis, half in zip(box.frame, halves, strict=True)]
    share, squared = 0.5, 0.0
    for halving in range(2, _BISECTIONS + 2):
        slope = squared = 0.0
        for origin, pace, half in lines:
            place = origin + share * pace
            beyond = place - half if place > half else place + half if place < -half else 0.0
            slope, squared = slope + beyond * pace, squared + beyond * beyond
        share -= math.copysign(0.5**halving, slope)
    return math.sqrt(squared)


def _gap_between_boxes(first: Part, second: Part) -> float:
    """The widest gap between their shadows on any axis that could part them. It is negative only if they overlap."""
    one, other, offset = first.frame, second.frame, add(second.centre, first.centre, -1)
    edges = list(zip((*one, *other), (*first.halves, *second.halves), strict=True))
    axes = [*one, *other, *(cross(a, b) for a in one for b in other)]
    return max(
        (abs(dot(offset, axis)) - sum([half * abs(dot(edge, axis)) for edge, half in edges])) / size
        for axis in axes
        if (size := math.hypot(*axis)) > _PARALLEL
    )
