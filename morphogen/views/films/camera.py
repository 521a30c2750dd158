"""The camera. It works in the frame of the floor, where a slope is level."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from morphogen.creature.brain import Floats
from morphogen.views.films.scene import Scene

Image = NDArray[np.float32]

_AZIMUTH, _ELEVATION = math.radians(-62), math.radians(21)
# Stairs face the start, so they are seen from behind the creature.
_AZIMUTH_AMONG_BLOCKS = math.radians(-115)
_FOCAL_LENGTH = 1.7
_NEAR = 0.05


class Camera:
    def __init__(self, scene: Scene, width: int, height: int) -> None:
        self.width, self.height = width, height
        cos, sin = math.cos(scene.slope), math.sin(scene.slope)
        self.to_floor = np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]])
        azimuth = _AZIMUTH_AMONG_BLOCKS if len(scene.blocks) else _AZIMUTH
        back = np.array([math.cos(azimuth), math.sin(azimuth), math.tan(_ELEVATION)]) * math.cos(_ELEVATION)
        right = np.array([-math.sin(azimuth), math.cos(azimuth), 0])
        self._axes = np.array([right, np.cross(right, back), -back]) @ self.to_floor.T
        self.focal = _FOCAL_LENGTH * min(width, height * 4 / 3)
        self.distance = 1.08 * _FOCAL_LENGTH * scene.span
        self.eye: Floats = self.to_floor @ (scene.focus + back * self.distance)
        self.rays = _rays(width, height, self.focal, tuple(self._axes.ravel()))

    def view(self, points: Floats) -> Floats:
        """Rightward, downward and forward from the eye."""
        return np.asarray((points - self.eye) @ self._axes.T)

    def window(self, start: Floats, end: Floats, radius: float) -> tuple[slice, slice] | None:
        """The rows and columns that a capsule can cover."""
        ends = self.view(np.array([start, end]))
        if ends[:, 2].min() - radius < _NEAR:
            return None
        centres = ends[:, :2] / ends[:, 2:] * self.focal + (self.width / 2, self.height / 2)
        margin = 1.2 * radius * self.focal / (ends[:, 2].min() - radius) + 1
        (left, top), (right, bottom) = np.maximum(centres.min(0) - margin, 0), centres.max(0) + margin
        if right <= 0 or bottom <= 0 or left >= self.width or top >= self.height:
            return None
        return slice(int(top), int(bottom) + 1), slice(int(left), int(right) + 1)

    def outline(self, corners: list[list[float]]) -> list[tuple[float, float]]:
        """The pixels at the corners of a polygon given by `view`, less what lies behind the eye."""
        kept = []
        for a, b in zip(corners, [*corners[1:], corners[0]], strict=True):
            if a[2] >= _NEAR:
                kept.append(a)
            if (a[2] >= _NEAR) != (b[2] >= _NEAR):
                share = (_NEAR - a[2]) / (b[2] - a[2])
                kept.append([p + share * (q - p) for p, q in zip(a, b, strict=True)])
        return [(x / z * self.focal + self.width / 2, y / z * self.focal + self.height / 2) for x, y, z in kept]


@lru_cache(maxsize=2)
def _rays(width: int, height: int, focal: float, axes: tuple[float, ...]) -> Image:
    """Unit directions, by coordinate, row and column."""
    right, down, forward = np.reshape(axes, (3, 3, 1, 1)).astype(np.float32)
    rows, columns = ((np.arange(size, dtype=np.float32) + 0.5 - size / 2) / focal for size in (height, width))
    rays = np.asarray(forward + right * columns + down * rows[:, None], dtype=np.float32)
    rays /= np.linalg.norm(rays, axis=0)
    return rays
