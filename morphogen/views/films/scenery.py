"""How the creature's surroundings look, in the films and in the player. Lengths are in m."""

from morphogen.creature.colours import Colour
from morphogen.views.films.scene import Scene

TILE = 0.5
SEABED_BELOW_FOCUS = 0.9

_BLOCK = (0.9, 0.85, 0.75)
BLOCK_COLOURS = tuple(tuple(tone * channel for channel in _BLOCK) for tone in (0.7, 0.82, 1.0))
"""Of the faces across x, y and z."""

TARGET_COLOUR = (0.15, 0.7, 0.3)
TARGET_CAPSULES = ((0.0, 0.34, 0.015), (0.45, 0.45, 0.11))
"""The heights of both ends, and the radius, of a pole and of the ball on it."""

_AIR, _WATER = (0.97, 0.975, 0.985), (0.55, 0.78, 0.88)
_FLOOR, _SEABED, _PIT = (0.93, 0.93, 0.92), (0.55, 0.76, 0.76), (0.35, 0.33, 0.3)


def haze_colour(scene: Scene) -> Colour:
    return _WATER if scene.water else _AIR


def floor_colour(scene: Scene) -> Colour:
    return _SEABED if scene.water else _PIT if scene.level else _FLOOR
