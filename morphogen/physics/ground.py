"""What a body moves on or in, described for any engine."""

import math
from dataclasses import dataclass

from morphogen.creature.geometry import Vector
from morphogen.errors import InputError
from morphogen.schema import explained

MAX_BLOCKS = 20_000
# Parts tunnel through thin boxes and heightfields, so blocks reach this far below the floor.
_BLOCK_DEPTH = 1.0
_FARTHEST = 1e6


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

    @property
    def centre(self) -> Vector:
        return sum(self.x) / 2, sum(self.y) / 2, (self.height - _BLOCK_DEPTH) / 2

    @property
    def size(self) -> Vector:
        return self.x[1] - self.x[0], self.y[1] - self.y[0], self.height + _BLOCK_DEPTH


@dataclass(frozen=True)
class Ground:
    blocks: tuple[Block, ...] = ()
    slope: float = 0.0
    """Angle at which the floor, with its blocks, rises along x."""
    fluid: float | None = None
    """If given, there is no floor: the body floats, weightless, in a fluid of this density."""

    @explained("Ground: blocks should be a sequence, and slope and fluid numbers")
    def __post_init__(self) -> None:
        if len(self.blocks) > MAX_BLOCKS or not all(isinstance(block, Block) for block in self.blocks):
            raise InputError(f"blocks should be at most {MAX_BLOCKS:,} Block objects")
        if not abs(self.slope) < math.pi / 2:
            raise InputError("slope should lie between -pi/2 and pi/2")
        if self.fluid is not None and not 0 <= self.fluid < math.inf:
            raise InputError("fluid should be a density of 0 or more")
