"""Vectors and capsules in plain floats: for three numbers that is much faster than NumPy."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Vector = tuple[float, float, float]
Frame = tuple[Vector, Vector, Vector]
Floats = NDArray[np.float64]
Records = NDArray[Any]
"""An array whose items have named fields. Compiled code keeps its state in these."""

_PARALLEL = 1e-12


def add(origin: Vector, direction: Vector, distance: float = 1.0) -> Vector:
    return (
        origin[0] + direction[0] * distance,
        origin[1] + direction[1] * distance,
        origin[2] + direction[2] * distance,
    )


def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def turn(a: Vector, b: Vector, angle: float) -> tuple[Vector, Vector]:
    """Rotate two perpendicular unit vectors in their plane, `a` toward `b`."""
    cos, sin = math.cos(angle), math.sin(angle)
    return (
        (a[0] * cos + b[0] * sin, a[1] * cos + b[1] * sin, a[2] * cos + b[2] * sin),
        (b[0] * cos - a[0] * sin, b[1] * cos - a[1] * sin, b[2] * cos - a[2] * sin),
    )


def pitch_and_yaw(direction: Vector) -> tuple[float, float]:
    """The angles, in URDF's convention, that turn the x axis to `direction`."""
    x, y, z = direction
    return math.atan2(-z, math.hypot(x, y)), math.atan2(y, x)


def segment_distance(a_start: Vector, a_end: Vector, b_start: Vector, b_end: Vector) -> float:
    """The shortest distance between two line segments, neither of length zero."""
    a, b, offset = add(a_end, a_start, -1), add(b_end, b_start, -1), add(a_start, b_start, -1)
    aa, ab, bb = dot(a, a), dot(a, b), dot(b, b)
    a_offset, b_offset = dot(a, offset), dot(b, offset)
    determinant = aa * bb - ab * ab
    parallel = determinant < _PARALLEL * aa * bb
    along_a = 0.0 if parallel else _within_ends((ab * b_offset - bb * a_offset) / determinant)
    along_b = _within_ends((ab * along_a + b_offset) / bb)
    along_a = _within_ends((ab * along_b - a_offset) / aa)
    return math.dist(add(a_start, a, along_a), add(b_start, b, along_b))


def _within_ends(share: float) -> float:
    return 0.0 if share < 0 else 1.0 if share > 1 else share
