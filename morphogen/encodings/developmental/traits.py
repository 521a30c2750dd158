"""The numbers in a gene that evolve, and the range of each.

An optional trait, or any trait of a tied copy, is dormant while it is exactly 0: no ordinary mutation
touches it. So the search stays small as the body grows, until a mutation of its own wakes the trait.
"""

import math
from dataclasses import dataclass
from functools import cache

from morphogen.encodings.developmental.genes import Effect, Gene, Limb, Segment, Synapse
from morphogen.encodings.settings import EncodingSettings
from morphogen.seeds import Rng

_FINENESS = 1e5


@dataclass(frozen=True, slots=True)
class Range:
    low: float
    high: float
    circular: bool = False
    unit: float | None = None
    """What steps are measured in, if not the whole width."""

    @property
    def width(self) -> float:
        return self.high - self.low if self.unit is None else self.unit

    @property
    def step(self) -> float:
        """The furthest apart that two values can be: no two angles differ by more than half a circle."""
        return self.width / 2 if self.circular else self.width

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
MOST_SHORTFALL = 0.9
_SHORTFALL, _FLATNESS = Range(0.0, MOST_SHORTFALL), Range(-1.0, 1.0)
_OPTIONAL = ("taper", "lean", "slant", "stunting", "stiffness", "flatness")
# Traits that tell the many products of one gene apart.
PATTERNS = ("twist", "spread", "trunk_lag", "depth_lag", "side_lag", "taper")
# By whether the gene is tied. A copy that grows one part has no use for a pattern.
_NEVER_WOKEN = {False: ("stunting",), True: ("stunting", "taper", "twist")}
Ranges = dict[str, dict[str, Range]]


@cache
def trait_ranges(settings: EncodingSettings) -> Ranges:
    """The range of each trait, by kind of gene."""
    ranges = {
        "segment": {
            "length": Range(*settings.segment_length),
            "radius": Range(*settings.segment_radius),
            "hinge": Range(-math.pi / 2, math.pi / 2, circular=True),
            "taper": Range(-0.2, 0.2),
            "lean": Range(-math.pi / 4, math.pi / 4),
            "slant": Range(-math.pi / 2, math.pi / 2),
            "stiffness": _SHORTFALL,
            "flatness": _FLATNESS,
        },
        "limb": {
            "length": Range(*settings.limb_length),
            "radius": Range(*settings.limb_radius),
            "sweep": Range(-1.2, 1.2),
            "droop": Range(-0.8, 1.5),
            "hinge": _CIRCLE,
            "twist": _CIRCLE,
            "spread": Range(0.2, 1.0),
            "stunting": _SHORTFALL,
            "stiffness": _SHORTFALL,
            "flatness": _FLATNESS,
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
    unused = PATTERNS if settings.kind == "direct" else ()
    return {kind: {n: span for n, span in traits.items() if n not in unused} for kind, traits in ranges.items()}


def active_traits(effect: Effect, ranges: Ranges) -> dict[str, Range]:
    """The traits that can make a difference to what this effect grows."""
    traits = ranges[effect.kind]
    if isinstance(effect, Synapse) and effect.source != "rhythm":
        return {"weight": traits["weight"]}
    if not isinstance(effect, Segment | Limb):
        return traits
    idle = ["flatness"] * (effect.shape != "box") + ["spread"] * (isinstance(effect, Limb) and effect.digits == 1)
    return {name: span for name, span in traits.items() if name not in idle}


def required_traits(traits: dict[str, Range]) -> dict[str, Range]:
    return {name: span for name, span in traits.items() if name not in _OPTIONAL}


def can_sleep(gene: Gene, name: str) -> bool:
    return gene.tied or name in _OPTIONAL


def awake_traits(effect: Effect, ranges: Ranges) -> dict[str, Range]:
    """Of an effect that holds whole values."""
    return {n: span for n, span in active_traits(effect, ranges).items() if n not in _OPTIONAL or getattr(effect, n)}


def free_traits(gene: Gene, ranges: Ranges) -> dict[str, Range]:
    """Those that mutate, each with the range of the number that the gene holds."""
    if not gene.tied:
        return awake_traits(gene.effect, ranges)
    effect = gene.effect
    return {name: _of_differences(span) for name, span in ranges[effect.kind].items() if getattr(effect, name)}


def dormant_traits(gene: Gene, ranges: Ranges) -> dict[str, Range]:
    return {
        name: _of_differences(span) if gene.tied else span
        for name, span in active_traits(gene.effect, ranges).items()
        if can_sleep(gene, name) and not getattr(gene.effect, name) and name not in _NEVER_WOKEN[gene.tied]
    }


@cache
def _of_differences(span: Range) -> Range:
    return span if span.circular or span == _SHORTFALL else Range(-span.width, span.width, unit=span.width)
