"""Terrains: the bundled ones, and how users add their own. Each builds one trial's ground, `length` metres long."""

import math
from collections.abc import Callable
from itertools import pairwise

from morphogen.physics.ground import Block, Ground
from morphogen.registry import Registry
from morphogen.seeds import Rng
from morphogen.tasks.task import Terrain

# Too far to walk around.
_HALF_WIDTH = 100.0
_ROUGH_CUTS = 5
_ROUGH_LANE = 2.5
_CLEAR_START = 0.05
_FLOOR_BETWEEN_PITS = (0.75, 1.25)

TerrainFunction = Callable[[Terrain, float, Rng], Ground]


def plane(terrain: Terrain, length: float, rng: Rng) -> Ground:
    return Ground(slope=terrain.slope)


def rough(terrain: Terrain, length: float, rng: Rng) -> Ground:
    """Rows of blocks of random width and height."""
    blocks = []
    for row in _rows(terrain, length, rng):
        edges = [-_HALF_WIDTH, *sorted(rng.uniform(-_ROUGH_LANE, _ROUGH_LANE, _ROUGH_CUTS).tolist()), _HALF_WIDTH]
        # About a quarter of the places stay bare floor.
        heights = rng.uniform(-terrain.height / 3, terrain.height, _ROUGH_CUTS + 1).tolist()
        blocks += [Block(row, y, height) for y, height in zip(pairwise(edges), heights, strict=True) if height > 0]
    return Ground(tuple(blocks), terrain.slope)


def stairs(terrain: Terrain, length: float, rng: Rng) -> Ground:
    rows = enumerate(_rows(terrain, length, rng), start=1)
    blocks = (Block(row, (-_HALF_WIDTH, _HALF_WIDTH), number * terrain.height) for number, row in rows)
    return Ground(tuple(blocks), terrain.slope)


def widening_pits(terrain: Terrain, length: float, rng: Rng) -> Ground:
    """Each is wider than the last. The floor between them varies in length, so that no one stride fits it."""
    edges: list[tuple[float, float]] = []
    far = 0.0
    while far < length:
        near = far + terrain.spacing * rng.uniform(*_FLOOR_BETWEEN_PITS)
        far = near + terrain.widening * (len(edges) + 1)
        edges.append((near, far))
    return Ground(slope=terrain.slope, pits=tuple(edges), depth=terrain.height)


def water(terrain: Terrain, length: float, rng: Rng) -> Ground:
    return Ground(fluid=terrain.density)


def _rows(terrain: Terrain, length: float, rng: Rng) -> list[tuple[float, float]]:
    first = rng.uniform(_CLEAR_START, _CLEAR_START + terrain.spacing)
    return list(pairwise(first + row * terrain.spacing for row in range(math.ceil(length / terrain.spacing) + 1)))


TERRAINS = Registry[TerrainFunction](
    __name__,
    "terrain",
    {"plane": plane, "rough": rough, "stairs": stairs, "widening-pits": widening_pits, "water": water},
)


def terrain(name: str) -> Callable[[TerrainFunction], TerrainFunction]:
    """Decorate `function(terrain, length, rng)`, which returns the `Ground` of one trial."""
    return TERRAINS.decorator(name, lambda function: function)
