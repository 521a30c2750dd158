"""Fitting our three shapes to those of a link."""

import math
from collections.abc import Sequence
from dataclasses import replace

from morphogen.creature.geometry import Vector, add
from morphogen.creature.linkage import Changes, Link, Solid
from morphogen.creature.part import Part

# In m: points this close are one, and no part is smaller.
SAME_PLACE, _SMALLEST = 1e-5, 0.0011
# A mesh is round if its thinnest side is this share of the middle one, and long if that is under this share
# of the longest.
_ROUND, _LONG = 0.75, 0.6
_NOWHERE = (0.0, 0.0, 0.0)


def parts_of(link: Link, pivot: Vector, changes: Changes) -> list[Part]:
    """One for each shape, the largest first. They have the link's name, and as yet no joint or mass."""
    parts = []
    for solid in _with_capsules_joined(link.solids):
        parts.append(part := _fitted(link.name, solid, pivot))
        if part.shape != solid.kind:
            changes.note(f"a {part.shape} stands for a {solid.kind}", link.name)
    return sorted(parts, key=lambda part: -part.volume)


def ball(name: str, centre: Vector, radius: float) -> Part:
    radius = max(radius, _SMALLEST)
    return Part(name, add(centre, (radius, 0, 0)), add(centre, (-radius, 0, 0)), radius, shape="sphere")


def _with_capsules_joined(solids: Sequence[Solid]) -> list[Solid]:
    """URDF has no capsule, and spells one as a cylinder with a sphere at each end."""
    joined = list(solids)
    for cylinder in (solid for solid in solids if solid.kind == "cylinder"):
        radius, _, half = cylinder.halves
        spheres = [each for each in joined if each.kind == "sphere" and abs(each.halves[0] - radius) < SAME_PLACE]
        ends = [add(cylinder.centre, cylinder.frame[2], side) for side in (half, -half)]
        caps = [next((each for each in spheres if math.dist(each.centre, end) < SAME_PLACE), None) for end in ends]
        if all(caps):
            joined = [each for each in joined if each is not cylinder and each not in caps]
            joined.append(replace(cylinder, kind="capsule", halves=(radius, radius, half + radius)))
    return joined


def _fitted(name: str, solid: Solid, pivot: Vector) -> Part:
    thinnest, middle, longest = sorted(solid.halves)
    if solid.kind == "sphere" or (solid.kind == "ellipsoid" and thinnest > _ROUND * longest):
        return _sphere(name, solid.centre, math.prod(solid.halves) ** (1 / 3), pivot)
    if solid.kind == "capsule" and longest - thinnest < _SMALLEST:
        return _sphere(name, solid.centre, thinnest, pivot)
    slender = thinnest > _ROUND * middle and middle < (_LONG if solid.kind == "mesh" else 1) * longest - _SMALLEST
    if solid.kind == "capsule" or (solid.kind != "box" and slender):
        radius = max(math.sqrt(thinnest * middle), _SMALLEST)
        along = solid.frame[solid.halves.index(longest)]
        return Part(name, *_ends(solid.centre, along, max(longest - radius, _SMALLEST), pivot), radius)
    return _box(name, solid, pivot)


def _sphere(name: str, centre: Vector, radius: float, pivot: Vector) -> Part:
    if abs(math.dist(centre, pivot) - radius) < SAME_PLACE and radius > _SMALLEST:
        return Part(name, pivot, add(centre, add(centre, pivot, -1)), radius, shape="sphere")
    return ball(name, centre, radius)


def _box(name: str, solid: Solid, pivot: Vector) -> Part:
    """Its length leads away from a joint that lies in the middle of a face; otherwise it is the longest side."""

    def claim(side: int) -> tuple[bool, float]:
        start, _ = _ends(solid.centre, solid.frame[side], solid.halves[side], pivot)
        return math.dist(start, pivot) < SAME_PLACE, solid.halves[side]

    along, halves = max(range(3), key=claim), [max(half, _SMALLEST) for half in solid.halves]
    across, through = (along + 1) % 3, (along + 2) % 3
    start, end = _ends(solid.centre, solid.frame[along], halves[along], pivot)
    return Part(
        name, start, end, halves[through], shape="box", width=add(_NOWHERE, solid.frame[across], 2 * halves[across])
    )


def _ends(centre: Vector, along: Vector, half: float, pivot: Vector) -> tuple[Vector, Vector]:
    """The one nearer the pivot first; of two that are as near, the one in front."""
    ends = add(centre, along, half), add(centre, along, -half)
    start, end = sorted(ends, key=lambda point: (round(math.dist(point, pivot), 6), -point[0]))
    return start, end
