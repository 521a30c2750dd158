"""The numbers in a gene that evolve, and the range of each."""

import math
from dataclasses import dataclass
from functools import cache

from morphogen.encodings.developmental.genes import Effect, Synapse
from morphogen.encodings.settings import EncodingSettings
from morphogen.seeds import Rng

_FINENESS = 1e5


@dataclass(frozen=True, slots=True)
class Range:
    low: float
    high: float
    circular: bool = False

    @property
    def width(self) -> float:
        return self.high - self.low

    def part(self, start: float, end: float) -> "Range":
        """Between those shares of the way from low to high."""
        return Range(self.low + start * self.width, min(self.low + end * self.width, self.high))

    def confine(self, value: float) -> float:
        if self.low <= value <= self.high:
            return value
        if self.circular:
            return self.low + (value - self.low) % self.width
        return min(max(value, self.low), self.high)

    def evolved(self, value: float) -> float:
        """A new value for a gene. Digits that make no difference would double a run's size on disk."""
        return min(max(round(self.confine(value) * _FINENESS) / _FINENESS, self.low), self.high)

    def draw(self, rng: Rng) -> float:
        return self.evolved(rng.uniform(self.low, self.high))

    def gap(self, first: float, second: float) -> float:
        """From `first` to `second`; on a circle, the short way."""
        return math.remainder(second - first, self.width) if self.circular else second - first

    def between(self, first: float, second: float, share: float) -> float:
        return self.evolved(first + share * self.gap(first, second))

    def separation(self, first: float, second: float) -> float:
        """The distance between two values, as a share of the range."""
        share = abs(first - second) / self.width if self.width else 0.0
        return min(share % 1, -share % 1) if self.circular else share


_CIRCLE = Range(-math.pi, math.pi, circular=True)
# Traits that tell the many products of one gene apart.
_PATTERNS = ("twist", "spread", "trunk_lag", "depth_lag", "side_lag")
Ranges = dict[str, dict[str, Range]]


@cache
def trait_ranges(settings: EncodingSettings) -> Ranges:
    """The range of each trait, by kind of gene."""
    ranges = {
        "segment": {
            "length": Range(*settings.segment_length),
            "radius": Range(*settings.segment_radius),
            "hinge": Range(-math.pi / 2, math.pi / 2, circular=True),
        },
        "limb": {
            "length": Range(*settings.limb_length),
            "radius": Range(*settings.limb_radius),
            "sweep": Range(-1.2, 1.2),
            "droop": Range(-0.8, 1.5),
            "hinge": _CIRCLE,
            "twist": _CIRCLE,
            "spread": Range(0.2, 1.0),
        },
        "rhythm": {
            "frequency": Range(*settings.frequency),
            "trunk_lag": _CIRCLE,
            "depth_lag": _CIRCLE,
            "side_lag": _CIRCLE,
        },
        "neuron": {"bias": Range(-1.5, 1.5), "time_constant": Range(0.02, 0.3)},
        "connection": {"weight": Range(-3.0, 3.0), "phase": _CIRCLE},
    }
    unused = _PATTERNS if settings.kind == "direct" else ()
    return {kind: {n: span for n, span in traits.items() if n not in unused} for kind, traits in ranges.items()}


def active_traits(effect: Effect, ranges: Ranges) -> dict[str, Range]:
    """The traits that can make a difference to what this effect grows."""
    traits = ranges[effect.kind]
    if isinstance(effect, Synapse) and effect.source != "rhythm":
        return {"weight": traits["weight"]}
    if effect.kind == "limb" and effect.digits == 1:
        return {name: span for name, span in traits.items() if name != "spread"}
    return traits
