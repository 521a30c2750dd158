"""What the compiled parts of the ray tracer share.

They work in view space, where the ray through a pixel is (x, y, 1), and reaches a point when multiplied by its depth.
Their loops over columns start from 0 on a slice and keep their constants in locals, so that they compile to SIMD.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from morphogen.compiler import compiled
from morphogen.creature.geometry import Floats

Vector = tuple[float, float, float]
Table = NDArray[Any]
"""An array of records."""
Indices = NDArray[np.int32]

WINDOW = ("window", np.int64, 4)
"""The field of a record that bounds its pixels."""
LEFT, TOP, RIGHT, BOTTOM = range(4)

# A rotated grid: no two samples of a pixel share a row or a column, which smooths nearly level edges best.
SAMPLE_OFFSETS = np.array([(3, 1), (7, 3), (1, 5), (5, 7)]) / 8
SAMPLES = len(SAMPLE_OFFSETS)


@compiled
def vector(values: Floats) -> Vector:
    return values[0], values[1], values[2]


@compiled
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@compiled
def clip(value: float, low: float, high: float) -> float:
    value = value if value > low else low
    return value if value < high else high


@compiled
def span(edges: Floats, left: float, right: float, first_x: float, y: float, focal: float) -> tuple[int, int]:
    """Narrow the columns from `left` to `right` to those in which no dot(edge, ray) is negative."""
    for edge in range(len(edges)):
        slope, level = edges[edge, 0], edges[edge, 1] * y + edges[edge, 2]
        crossing = np.ceil((-level / slope - first_x) * focal)
        if slope > 0:
            left = clip(crossing, left, right)
        elif slope < 0:
            right = clip(crossing, left, right)
        elif level < 0:
            right = left
    return int(left), int(right)
