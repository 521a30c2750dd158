"""Tracing the ground in one row of pixels: the floor and the blocks, the shadows on them, and the haze."""

import math
from typing import NamedTuple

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

# A ray meets the `plane` at the depth 1 / dot(plane, ray), and within the face if no dot(edge, ray) is negative.
FACE = np.dtype([WINDOW, ("plane", float, 3), ("edges", float, (4, 3)), ("colour", float, 3)])
# A capsule in the axes of the light, where it is a line with a width.
SHADOW = np.dtype([WINDOW, ("start", float, 3), ("reach", float, 3), ("radius", float)])

_SHADOW_DARKNESS = 0.33
_MEAN_TONE = 0.955
# In pixels. The tiles' edges blur with distance, or they would flicker.
_TILE_BLUR = 1.9
_TINY = 1e-9


class Setting(NamedTuple):
    focal: float
    light_axes: tuple[Vector, Vector, Vector]
    """The last points to the light."""
    floor_axes: tuple[Vector, Vector]
    eye_on_floor: tuple[float, float]
    tile: float
    tile_contrast: float
    shadow_blur: float
    haze: Vector
    haze_start: float
    horizon: float


@compiled
def find_faces(faces: Table, row: int, xs: Floats, ys: Floats, focal: float, seen: Indices) -> None:
    """Put in `seen` the face that each sample meets. The first is the floor, and the rest go from far to near."""
    for sample in range(SAMPLES):
        for column in range(seen.shape[1]):
            seen[sample, column] = 0
    for index in range(1, len(faces)):
        window, edges = faces[index]["window"], faces[index]["edges"]
        if not window[TOP] <= row < window[BOTTOM]:
            continue
        for sample in range(SAMPLES):
            left, right = span(edges, float(window[LEFT]), float(window[RIGHT]), xs[sample, 0], ys[sample], focal)
            covered = seen[sample, left:right]
            for column in range(len(covered)):
                covered[column] = index


@compiled
def paint_faces(faces: Table, seen: Indices, xs: Floats, y: float, horizon: float, depths: Floats, rgb: Floats) -> None:
    """Give each pixel the mean colour of its samples' faces, and the depth of the first, whose ray is at `xs`, `y`."""
    width, left = len(depths), 0
    while left < width:
        # Pixels are painted in runs that see the same faces.
        right = left + 1 if len(faces) > 1 else width
        while right < width:
            changes = 0
            for sample in range(SAMPLES):
                changes |= seen[sample, right] ^ seen[sample, left]
            if changes:
                break
            right += 1

        for channel in range(3):
            mean = 0.0
            for sample in range(SAMPLES):
                mean += faces[seen[sample, left]]["colour"][channel] / SAMPLES
            run = rgb[channel, left:right]
            for column in range(len(run)):
                run[column] = mean

        plane = vector(faces[seen[0, left]]["plane"])
        run, run_xs = depths[left:right], xs[left:right]
        for column in range(len(run)):
            run[column] = 1 / clip(dot(plane, (run_xs[column], y, 1.0)), 1 / horizon, math.inf)
        left = right


@compiled
def cast_shadows(
    shadows: Table, row: int, xs: Floats, y: float, setting: Setting, depths: Floats, gaps: Floats
) -> None:
    """Put in `gaps` how far the ground in each pixel is outside the nearest shadow."""
    for column in range(len(gaps)):
        gaps[column] = setting.shadow_blur
    u_axis, v_axis, w_axis = setting.light_axes
    for index in range(len(shadows)):
        shadow = shadows[index]
        window = shadow["window"]
        if not window[TOP] <= row < window[BOTTOM]:
            continue
        start, reach, radius = vector(shadow["start"]), vector(shadow["reach"]), shadow["radius"]
        per_square = 1 / (reach[0] * reach[0] + reach[1] * reach[1] + _TINY)
        left, right = window[LEFT], window[RIGHT]
        span_xs, span_depths, span_gaps = xs[left:right], depths[left:right], gaps[left:right]
        for column in range(len(span_gaps)):
            ray, depth = (span_xs[column], y, 1.0), span_depths[column]
            u = depth * dot(ray, u_axis) - start[0]
            v = depth * dot(ray, v_axis) - start[1]
            w = depth * dot(ray, w_axis) - start[2]
            share = clip((u * reach[0] + v * reach[1]) * per_square, 0.0, 1.0)
            # Ground that is nearer to the light than the capsule, like the next stair, is out of its shadow.
            offset = (u - share * reach[0], v - share * reach[1], clip(w - share * reach[2], 0.0, math.inf))
            span_gaps[column] = clip(math.sqrt(dot(offset, offset)) - radius, -math.inf, span_gaps[column])


@compiled
def _inside_stripe(position: float, tile: float) -> float:
    """The distance to the nearest edge of a tile: positive in even stripes, negative in odd ones."""
    phase = position * (0.5 / tile) + 0.25
    return float(tile * (0.5 - 2 * abs(phase - np.floor(phase) - 0.5)))


@compiled
def shade_ground(xs: Floats, y: float, setting: Setting, depths: Floats, gaps: Floats, rgb: Floats) -> None:
    """Lay the tiles, the shadows and the haze over the colours of the faces."""
    red, green, blue = rgb[0], rgb[1], rgb[2]
    (x_axis, y_axis), (eye_x, eye_y) = setting.floor_axes, setting.eye_on_floor
    per_blur = 0.5 / setting.shadow_blur
    per_haze = 1 / (setting.horizon - setting.haze_start)
    for column in range(len(xs)):
        ray, depth = (xs[column], y, 1.0), depths[column]
        distance = depth * math.sqrt(dot(ray, ray))

        sharpness = setting.focal / _TILE_BLUR / distance
        x_stripe = clip(sharpness * _inside_stripe(eye_x + depth * dot(ray, x_axis), setting.tile), -1.0, 1.0)
        y_stripe = clip(sharpness * _inside_stripe(eye_y + depth * dot(ray, y_axis), setting.tile), -1.0, 1.0)
        tone = _MEAN_TONE + setting.tile_contrast * x_stripe * y_stripe
        tone *= 1 - _SHADOW_DARKNESS * clip(0.5 - gaps[column] * per_blur, 0.0, 1.0)

        clear = clip((setting.horizon - distance) * per_haze, 0.0, 1.0)
        clear *= clear
        red[column] = red[column] * tone * clear + setting.haze[0] * (1 - clear)
        green[column] = green[column] * tone * clear + setting.haze[1] * (1 - clear)
        blue[column] = blue[column] * tone * clear + setting.haze[2] * (1 - clear)
