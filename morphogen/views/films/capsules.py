"""Tracing capsules in one row of pixels. They are exact, and so smooth at any size."""

import math

import numpy as np

from morphogen.compiler import compiled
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

# A ray can meet a capsule only if no dot(edge, ray) is negative. The `axis` has unit length, or none in a ball.
CAPSULE = np.dtype(
    [
        WINDOW,
        ("edges", float, (2, 3)),
        ("start", float, 3),
        ("axis", float, 3),
        ("length", float),
        ("radius", float),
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
def find_capsules(
    capsules: Table, row: int, xs: Floats, ys: Floats, focal: float, depths: Floats, hits: Indices
) -> None:
    """Put in `hits` the nearest capsule that each sample meets, and in `depths` its depth."""
    for sample in range(SAMPLES):
        for column in range(hits.shape[1]):
            depths[sample, column] = math.inf
            hits[sample, column] = _NOTHING
    for index in range(len(capsules)):
        capsule = capsules[index]
        window = capsule["window"]
        if not window[TOP] <= row < window[BOTTOM]:
            continue
        edges, start, axis = capsule["edges"], vector(capsule["start"]), vector(capsule["axis"])
        length, radius = capsule["length"], capsule["radius"]
        for sample in range(SAMPLES):
            y = ys[sample]
            left, right = span(edges, float(window[LEFT]), float(window[RIGHT]), xs[sample, 0], y, focal)
            span_xs = xs[sample, left:right]
            span_depths, span_hits = depths[sample, left:right], hits[sample, left:right]
            for column in range(len(span_xs)):
                depth = _depth_of_entry((span_xs[column], y, 1.0), start, axis, length, radius)
                nearer = (depth > 0) & (depth < span_depths[column])
                span_hits[column] = index if nearer else span_hits[column]
                span_depths[column] = depth if nearer else span_depths[column]


@compiled
def _depth_of_entry(ray: Vector, start: Vector, axis: Vector, length: float, radius: float) -> float:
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
def _lighting(capsules: Table, index: int, point: Vector, light: Vector) -> tuple[float, float]:
    """The share of its own colour that a point on a capsule shows, and the white that its gloss adds."""
    capsule = capsules[index]
    start, axis, radius = vector(capsule["start"]), vector(capsule["axis"]), capsule["radius"]
    offset = (point[0] - start[0], point[1] - start[1], point[2] - start[2])
    along = clip(dot(offset, axis), 0.0, capsule["length"])
    outward = (offset[0] - along * axis[0], offset[1] - along * axis[1], offset[2] - along * axis[2])

    distance = math.sqrt(dot(point, point))
    facing = -dot(outward, point) / (radius * distance)
    lit = dot(outward, light) / radius
    mirrored = clip(dot(point, light) / distance + 2 * facing * lit, 0.0, 1.0)
    return _AMBIENT + _HEADLIGHT * facing + _SUNLIGHT * lit + _BOUNCE * abs(lit), _GLOSS * mirrored**_SHININESS


@compiled
def shade_capsules(
    capsules: Table,
    hits: Indices,
    depths: Floats,
    faces: Table,
    seen: Indices,
    xs: Floats,
    ys: Floats,
    light: Vector,
    rgb: Floats,
) -> None:
    """Blend into the ground's colours the samples in which a capsule is in front of the face that they have `seen`."""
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
                diffuse, gloss = _lighting(capsules, shaded, point, light)
            for channel in range(3):
                colour = clip(diffuse * capsules[index]["colour"][channel] + gloss, 0.0, 1.0)
                rgb[channel, column] += (colour - ground[channel]) / SAMPLES
