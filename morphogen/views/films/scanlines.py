"""The ray tracer's main loop. It finishes one row of pixels at a time, so that its buffers stay in the cache.

Edges are multisampled: several rays in each pixel find what they hit, and each surface is shaded once.
"""

import numpy as np
from numpy.typing import NDArray

from morphogen.compiler import compiled
from morphogen.creature.geometry import Floats
from morphogen.views.films.ground import Setting, cast_shadows, find_faces, paint_faces, shade_ground
from morphogen.views.films.rays import SAMPLE_OFFSETS, SAMPLES, Indices, Table
from morphogen.views.films.solids import find_solids, shade_solids

Pixels = NDArray[np.uint32]
"""Red in the lowest byte, then green and blue."""


def trace(faces: Table, shadows: Table, solids: Table, setting: Setting, width: int, height: int) -> Pixels:
    xs = (np.arange(width) + SAMPLE_OFFSETS[:, :1] - width / 2) / setting.focal
    ys = (np.arange(height)[:, None] + SAMPLE_OFFSETS[:, 1] - height / 2) / setting.focal
    seen, hits = np.empty((2, SAMPLES, width), np.int32)
    ground_depths, gaps = np.empty((2, width))
    depths, rgb = np.empty((SAMPLES, width)), np.empty((3, width))
    pixels = np.empty((height, width), np.uint32)
    _trace_rows(faces, shadows, solids, setting, xs, ys, seen, hits, ground_depths, gaps, depths, rgb, pixels)
    return pixels


@compiled
def _trace_rows(
    faces: Table,
    shadows: Table,
    solids: Table,
    setting: Setting,
    xs: Floats,
    ys_by_row: Floats,
    seen: Indices,
    hits: Indices,
    ground_depths: Floats,
    gaps: Floats,
    depths: Floats,
    rgb: Floats,
    pixels: Pixels,
) -> None:
    for row in range(len(pixels)):
        ys = ys_by_row[row]
        find_faces(faces, row, xs, ys, setting.focal, seen)
        # The ground has no sharp edges but those of its faces, so the first sample stands for the pixel.
        paint_faces(faces, seen, xs[0], ys[0], setting.horizon, ground_depths, rgb)
        cast_shadows(shadows, row, xs[0], ys[0], setting, ground_depths, gaps)
        shade_ground(xs[0], ys[0], setting, ground_depths, gaps, rgb)
        find_solids(solids, row, xs, ys, setting.focal, depths, hits)
        shade_solids(solids, hits, depths, faces, seen, xs, ys, setting.light_axes[2], rgb)
        for column in range(pixels.shape[1]):
            red = np.int32(255 * rgb[0, column] + 0.5)
            green = np.int32(255 * rgb[1, column] + 0.5)
            blue = np.int32(255 * rgb[2, column] + 0.5)
            pixels[row, column] = red | green << 8 | blue << 16
