"""The camera of the films and of the player. It works in the frame of the floor, where a slope is level."""

import math

import numpy as np
from numpy.typing import NDArray

from morphogen.creature.geometry import Floats
from morphogen.views.films.scene import Scene

ELEVATION = math.radians(21)
FOCAL_LENGTH = 1.7
"""In widths of the picture, counting no more of the width than `ASPECT` times the height."""
ASPECT = 4 / 3
NEAR = 0.05
"""Nothing closer to the eye is drawn, in m."""

_AZIMUTH = math.radians(-62)
# Stairs face the start, so they are seen from behind the creature.
_AZIMUTH_AMONG_BLOCKS = math.radians(-115)
_SPANS_IN_VIEW = 1.08


def azimuth_for(scene: Scene) -> float:
    return _AZIMUTH_AMONG_BLOCKS if len(scene.blocks) else _AZIMUTH


def distance_for(scene: Scene) -> float:
    return _SPANS_IN_VIEW * FOCAL_LENGTH * scene.span


class Camera:
    def __init__(self, scene: Scene, width: int, height: int) -> None:
        self.width, self.height = width, height
        self.focal = FOCAL_LENGTH * min(width, height * ASPECT)
        self.distance = distance_for(scene)
        cos, sin = math.cos(scene.slope), math.sin(scene.slope)
        self.to_floor = np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]])

        azimuth = azimuth_for(scene)
        outward = np.array([math.cos(azimuth), math.sin(azimuth), 0])
        up = np.array([0, 0, 1])
        right = np.array([-math.sin(azimuth), math.cos(azimuth), 0])
        down = outward * math.sin(ELEVATION) - up * math.cos(ELEVATION)
        back = outward * math.cos(ELEVATION) + up * math.sin(ELEVATION)
        self.axes: Floats = np.array([right, down, -back]) @ self.to_floor.T
        """Rightward, downward and forward: the rows that turn a direction into view space."""
        self.eye: Floats = self.to_floor @ (scene.focus + back * self.distance)

    def view(self, points: Floats) -> Floats:
        """The points in view space, which has its origin at the eye."""
        return np.asarray((points - self.eye) @ self.axes.T)

    def windows(self, hulls: Floats, margins: Floats) -> NDArray[np.int64]:
        """Left, top, right and bottom of the pixels that each hull, of points in view space, covers with its margin."""
        across, depths = hulls[..., :2], hulls[..., 2:]
        margins = margins[:, None, None]
        nearest = np.maximum(depths - margins, NEAR)
        farthest = np.maximum(depths + margins, NEAR)
        lowest = np.minimum((across - margins) / nearest, (across - margins) / farthest).min(axis=1)
        highest = np.maximum((across + margins) / nearest, (across + margins) / farthest).max(axis=1)

        size = np.array([self.width, self.height])
        first = np.floor(lowest * self.focal + size / 2).clip(0, size)
        last = np.ceil(highest * self.focal + size / 2).clip(0, size)
        windows = np.hstack([first, last]).astype(np.int64)
        # What reaches behind the eye can appear anywhere, and what is wholly behind it nowhere.
        windows[nearest.min(axis=(1, 2)) <= NEAR] = (0, 0, self.width, self.height)
        windows[farthest.max(axis=(1, 2)) <= NEAR] = 0
        return windows
