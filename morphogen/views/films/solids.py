"""Tracing capsules, balls and boxes in one row of pixels. They are exact, and so smooth at any size."""

import math
from typing import Any

import numpy as np

from morphogen.compiler import compiled, compiled_part
from morphogen.creature.geometry import Floats
from morphogen.views.films.rays import (
    BOTTOM,
    LEFT,
    RIGHT,
    SAMPLES,
    TOP,
    WINDOW,
    Indices,
    Table,
    Vector,
    clip,
    dot,
    span,
    vector,
)

# A ray can meet a solid only if no dot(edge, ray) is negative. The `axis` has unit length, or none in a ball.
SOLID = np.dtype(
    [
        WINDOW,
        ("edges", float, (2, 3)),
        ("start", float, 3),
        ("axis", float, 3),
        ("length", float),
        ("radius", float),
        ("half_width", float),  # 0 unless it is a box, whose `radius` is half its thickness
        ("sides", float, (2, 3)),  # unit vectors along a box's width and thickness
        ("colour", float, 3),
    ]
)

_AMBIENT, _HEADLIGHT, _SUNLIGHT = 0.45, 0.22, 0.3
# Brightens the top and the underside alike, as light from the sky and off the floor does.
_BOUNCE = 0.12
_GLOSS, _SHININESS = 0.28, 24
_NOTHING = -1
_TINY = 1e-12


@compiled
def find_solids(solids: Table, row: int, xs: Floats, ys: Floats, focal: float, depths: Floats, hits: Indices) -> None:
    """Put in `hits` the nearest solid that each sample meets, and in `depths` its depth."""
    for sample in range(SAMPLES):
        for column in range(hits.shape[1]):
            depths[sample, column] = math.inf
            hits[sample, column] = _NOTHING
    for index in range(len(solids)):
        solid = solids[index]
        window = solid["window"]
        if not window[TOP] <= row < window[BOTTOM]:
            continue
        edges, start, axis = solid["edges"], vector(solid["start"]), vector(solid["axis"])
        length, radius = solid["length"], solid["radius"]
        for sample in range(SAMPLES):
            y = ys[sample]
            left, right = span(edges, float(window[LEFT]), float(window[RIGHT]), xs[sample, 0], y, focal)
            span_xs = xs[sample, left:right]
            span_depths, span_hits = depths[sample, left:right], hits[sample, left:right]
            if solid["half_width"] > 0:
                for column in range(len(span_xs)):
                    _keep_nearer(span_depths, span_hits, column, _depth_of_box((span_xs[column], y, 1.0), solid), index)
                continue
            for column in range(len(span_xs)):
                depth = _depth_of_capsule((span_xs[column], y, 1.0), start, axis, length, radius)
                _keep_nearer(span_depths, span_hits, column, depth, index)


@compiled_part
def _keep_nearer(depths: Floats, hits: Indices, column: int, depth: float, index: int) -> None:
    nearer = (depth > 0) & (depth < depths[column])
    hits[column] = index if nearer else hits[column]
    depths[column] = depth if nearer else depths[column]


@compiled_part
def _slab(box: Any, number: int) -> tuple[Vector, float, float]:
    """A box lies between three pairs of planes. Of one pair: its normal, its middle along that, and half its gap."""
    if number == 0:
        return (
            vector(box["axis"]),
            dot(vector(box["start"]), vector(box["axis"])) + box["length"] / 2,
            box["length"] / 2,
        )
    normal = vector(box["sides"][number - 1])
    return normal, dot(vector(box["start"]), normal), box["half_width"] if number == 1 else box["radius"]


@compiled_part
def _depth_of_box(ray: Vector, box: Any) -> float:
    """Negative if the ray misses it."""
    enters, leaves = -math.inf, math.inf
    for number in range(3):
        normal, middle, half = _slab(box, number)
        pace = dot(ray, normal)
        enters, leaves = max(enters, middle / pace - half / abs(pace)), min(leaves, middle / pace + half / abs(pace))
    return enters if enters < leaves else -1.0


@compiled_part
def _outward(solid: Any, point: Vector) -> Vector:
    """The unit normal at a point on its surface."""
    if solid["half_width"] > 0:
        outward, least_depth = (0.0, 0.0, 0.0), math.inf
        for number in range(3):
            normal, middle, half = _slab(solid, number)
            offset = dot(point, normal) - middle
            if half - abs(offset) < least_depth:
                sign, least_depth = math.copysign(1.0, offset), half - abs(offset)
                outward = (sign * normal[0], sign * normal[1], sign * normal[2])
        return outward
    start, axis, radius = vector(solid["start"]), vector(solid["axis"]), solid["radius"]
    x, y, z = point[0] - start[0], point[1] - start[1], point[2] - start[2]
    along = clip(dot((x, y, z), axis), 0.0, solid["length"])
    return (x - along * axis[0]) / radius, (y - along * axis[1]) / radius, (z - along * axis[2]) / radius


@compiled
def _depth_of_capsule(ray: Vector, start: Vector, axis: Vector, length: float, radius: float) -> float:
    """Not a number if the ray misses the capsule."""
    ray_square, ray_start, ray_axis = dot(ray, ray), dot(ray, start), dot(ray, axis)
    start_axis, clearance = dot(start, axis), dot(start, start) - radius * radius

    # Where the ray enters the endless cylinder tells which point of the axis it can hit a ball around.
    a = clip(ray_square - ray_axis * ray_axis, _TINY, math.inf)
    b = ray_start - ray_axis * start_axis
    c = clearance - start_axis * start_axis
    depth = (b - math.sqrt(clip(b * b - a * c, 0.0, math.inf))) / a
    along = clip(depth * ray_axis - start_axis, 0.0, length)

    b = ray_start + along * ray_axis
    c = clearance + along * (2 * start_axis + along)
    return (b - math.sqrt(b * b - ray_square * c)) / ray_square


@compiled
def _lighting(solids: Table, index: int, point: Vector, light: Vector) -> tuple[float, float]:
    """The share of its own colour that a point on a solid shows, and the white that its gloss adds."""
    outward, distance = _outward(solids[index], point), math.sqrt(dot(point, point))
    facing, lit = -dot(outward, point) / distance, dot(outward, light)
    mirrored = clip(dot(point, light) / distance + 2 * facing * lit, 0.0, 1.0)
    return _AMBIENT + _HEADLIGHT * facing + _SUNLIGHT * lit + _BOUNCE * abs(lit), _GLOSS * mirrored**_SHININESS


@compiled
def shade_solids(
    solids: Table,
    hits: Indices,
    depths: Floats,
    faces: Table,
    seen: Indices,
    xs: Floats,
    ys: Floats,
    light: Vector,
    rgb: Floats,
) -> None:
    """Blend into the ground's colours the samples in which a solid is in front of the face that they have `seen`."""
    for column in range(hits.shape[1]):
        # The bits of _NOTHING are all set.
        common_bits = _NOTHING
        for sample in range(SAMPLES):
            common_bits &= hits[sample, column]
        if common_bits == _NOTHING:
            continue

        ground = (rgb[0, column], rgb[1, column], rgb[2, column])
        shaded, diffuse, gloss = _NOTHING, 0.0, 0.0
        for sample in range(SAMPLES):
            index, depth = hits[sample, column], depths[sample, column]
            point = (depth * xs[sample, column], depth * ys[sample], depth)
            if index == _NOTHING or dot(vector(faces[seen[sample, column]]["plane"]), point) > 1:
                continue
            if index != shaded:
                shaded = index
                diffuse, gloss = _lighting(solids, shaded, point, light)
            for channel in range(3):
                colour = clip(diffuse * solids[index]["colour"][channel] + gloss, 0.0, 1.0)
                rgb[channel, column] += (colour - ground[channel]) / SAMPLES
