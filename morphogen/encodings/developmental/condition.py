"""Where a gene is active: positional signals, and conditions on them."""

import math
from dataclasses import dataclass, replace
from typing import Annotated, NamedTuple

from pydantic import with_config

from morphogen.schema import CHECKED, Ascending, Share

MAX_SEGMENTS = 8
MAX_DEPTH = 4
MAX_DIGITS = 3

LEFT, MIDLINE, RIGHT = 0.25, 0.5, 0.75
_NARROW = 0.01


class Site(NamedTuple):
    """The positional signals at one place in the embryo, each between 0 and 1."""

    trunk: float
    """From head to tail."""
    depth: float
    """From the trunk to the tip of a limb."""
    digit: float = MIDLINE
    """Across the siblings of the latest branching."""
    side: float = MIDLINE
    """From left to right."""


SIGNALS = Site._fields
PLACES = {"trunk": MAX_SEGMENTS, "depth": MAX_DEPTH + 1, "digit": MAX_DIGITS, "side": 2}
"""How many distinct values each signal takes along a body, at most."""


def signal_at(index: int, places: int) -> float:
    return (index + 0.5) / places


Interval = Annotated[tuple[Share, Share], Ascending]
EVERYWHERE = (0.0, 1.0)


@with_config(CHECKED)
@dataclass(frozen=True, slots=True)
class Condition:
    """An interval on each signal. The ends are real numbers, so they can move by a little."""

    trunk: Interval = EVERYWHERE
    depth: Interval = EVERYWHERE
    digit: Interval = EVERYWHERE
    side: Interval = EVERYWHERE

    def holds(self, site: Site) -> bool:
        return (
            self.trunk[0] <= site.trunk <= self.trunk[1]
            and self.depth[0] <= site.depth <= self.depth[1]
            and self.digit[0] <= site.digit <= self.digit[1]
            and self.side[0] <= site.side <= self.side[1]
        )

    @property
    def intervals(self) -> tuple[tuple[float, float], ...]:
        return self.trunk, self.depth, self.digit, self.side

    @property
    def breadth(self) -> float:
        """The volume in which the condition holds. The smaller, the more specific."""
        return math.prod([high - low for low, high in self.intervals])


def places(signal: str, first: int, last: int | None = None) -> tuple[float, float]:
    """The interval that holds just these segments, or these steps along a limb."""
    return first / PLACES[signal], ((first if last is None else last) + 1) / PLACES[signal]


def around(value: float) -> tuple[float, float]:
    """An interval so narrow that its gene wins at that value."""
    return max(value - _NARROW, 0.0), min(value + _NARROW, 1.0)


def with_trunk_shifted(condition: Condition, first: int, by: int) -> Condition:
    """For a trunk that gains `by` segments before the one numbered `first` or, with -1, loses that one."""
    low, high = condition.trunk
    if low > signal_at(first - (by > 0), MAX_SEGMENTS):
        low = min(max(low + by / MAX_SEGMENTS, 0.0), 1.0)
    if high >= signal_at(first, MAX_SEGMENTS):
        high = min(high + by / MAX_SEGMENTS, 1.0)
    return replace(condition, trunk=(low, max(low, high)))
