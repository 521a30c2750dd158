"""What a body moves on or in, described for any engine."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from morphogen.creature.geometry import Vector
from morphogen.errors import InputError
from morphogen.physics.objects import MAX_OBJECTS, Movable
from morphogen.schema import explained

MAX_BLOCKS = 20_000
# Parts tunnel through thin boxes and heightfields, so blocks reach this far below the floor.
_BLOCK_DEPTH = 1.0
_FARTHEST = 1e6
# How far a floor with pits reaches to either side, and beyond the outermost pits, in m.
_FLOOR_REACH = 100.0
_DEEPEST_PIT = 100.0


@dataclass(frozen=True, slots=True)
class Block:
    """A box that stands on the floor. The body starts with its foremost point at x = 0."""

    x: tuple[float, float]
    y: tuple[float, float]
    height: float

    @explained("Block: x and y should be pairs of numbers, and height a number")
    def __post_init__(self) -> None:
        if not all(abs(value) < _FARTHEST for value in (*self.x, *self.y, self.height)):
            raise InputError(f"{self} should hold finite numbers")
        if not (0 <= self.x[0] < self.x[1] and self.y[0] < self.y[1] and self.height > 0):
            raise InputError(f"{self} should lie at x >= 0, list its lower ends first, and have a positive height")


class Solid(NamedTuple):
    """A fixed box, from below the bedrock up to that height above it."""

    x: tuple[float, float]
    y: tuple[float, float]
    height: float

    @property
    def centre(self) -> Vector:
        return sum(self.x) / 2, sum(self.y) / 2, (self.height - _BLOCK_DEPTH) / 2

    @property
    def size(self) -> Vector:
        return self.x[1] - self.x[0], self.y[1] - self.y[0], self.height + _BLOCK_DEPTH


@dataclass(frozen=True)
class Ground:
    """What a terrain builds for one trial."""

    blocks: tuple[Block, ...] = ()
    slope: float = 0.0
    """Angle at which the floor, with its blocks, rises along x."""
    fluid: float | None = None
    """If given, there is no floor: the body floats, weightless, in a fluid of this density."""
    pits: tuple[tuple[float, float], ...] = ()
    """The x at which each begins and ends, the nearest first. A pit runs across the whole floor."""
    depth: float = 1.0
    """Of the pits."""
    objects: tuple[Movable, ...] = ()

    @explained("Ground: blocks, pits and objects should be sequences, and slope, fluid and depth numbers")
    def __post_init__(self) -> None:
        if len(self.blocks) > MAX_BLOCKS or not all(isinstance(block, Block) for block in self.blocks):
            raise InputError(f"blocks should be at most {MAX_BLOCKS:,} Block objects")
        if not abs(self.slope) < math.pi / 2:
            raise InputError("slope should lie between -pi/2 and pi/2")
        if self.fluid is not None and not 0 <= self.fluid < math.inf:
            raise InputError("fluid should be a density of 0 or more")
        edges = [edge for near, far in self.pits for edge in (near, far)]
        if len(self.pits) > MAX_BLOCKS or not all(0 <= a < b < _FARTHEST for a, b in pairwise(edges)):
            raise InputError(f"pits should be at most {MAX_BLOCKS:,} pairs of x >= 0, in order and apart")
        if not 0 < self.depth <= _DEEPEST_PIT:
            raise InputError(f"depth should be more than 0 and at most {_DEEPEST_PIT:g}")
        if len(self.objects) > MAX_OBJECTS or not all(isinstance(each, Movable) for each in self.objects):
            raise InputError(f"objects should be at most {MAX_OBJECTS} Movable objects")

    @property
    def level(self) -> float:
        """The height of the floor above the bedrock: the endless plane that is the bottom of any pit."""
        return self.depth if self.pits else 0.0

    @property
    def solids(self) -> list[Solid]:
        """All that an engine puts on the bedrock: the floor between the pits, and the blocks."""
        blocks = [Solid(block.x, block.y, self.level + block.height) for block in self.blocks]
        if not self.pits:
            return blocks
        starts = [-_FLOOR_REACH, *(far for _, far in self.pits)]
        ends = [*(near for near, _ in self.pits), starts[-1] + _FLOOR_REACH]
        return [*(Solid(x, (-_FLOOR_REACH, _FLOOR_REACH), self.level) for x in zip(starts, ends, strict=True)), *blocks]
