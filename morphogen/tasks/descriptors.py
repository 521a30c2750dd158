"""Descriptors: numbers that say what kind of creature one is, for searches that keep many kinds."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import TypeVar

from morphogen.arguments import check_type
from morphogen.creature.body import MAX_LINKS
from morphogen.creature.symmetry import symmetry
from morphogen.errors import InputError
from morphogen.physics.settings import GRAVITY
from morphogen.registry import Registry, broken
from morphogen.tasks.objectives import NEEDS, Need, check_needs
from morphogen.tasks.trace import Trace

F = TypeVar("F", bound=Callable[[Trace], float])

FITNESS = "fitness"
_MOST_GENES = 1000
_WORK: tuple[Need] = ("work",)
# A creature that gets less far than this, in m, has the highest cost of transport, however little it spends.
_LEAST_WAY, _HIGHEST_COST = 0.1, 100.0


@dataclass(frozen=True)
class Descriptor:
    function: Callable[[Trace], float] | None
    """None for a count that every result has."""
    span: tuple[float, float]
    """The values over which a map spreads its cells. Those beyond fall into the cells at its ends."""
    cells: int = 10
    needs: Collection[Need] = ()


def _count(most: int) -> Descriptor:
    return Descriptor(None, (-0.5, most + 0.5), most + 1)


def _length(trace: Trace) -> float:
    return trace.body.length


def _height(trace: Trace) -> float:
    low, high = trace.body.bounds[2]
    return high - low


def _symmetry(trace: Trace) -> float:
    return symmetry(trace.body)


def _duty_factor(trace: Trace) -> float:
    """The share of the time for which a foot is down. Any part that bears no other, and ever touches, is a foot."""
    bearers = {joint.parent for joint in trace.body.joints}
    shares = trace.touch.mean(axis=0)[[part.name not in bearers for part in trace.body.parts]]
    return float(shares[shares > 0].mean()) if shares.any() else 0.0


def _cost_of_transport(trace: Trace) -> float:
    """The motors' work, over weight times progress."""
    way = float(trace.progress[-1])
    return min(trace.work / (trace.body.mass * GRAVITY * way), _HIGHEST_COST) if way > _LEAST_WAY else _HIGHEST_COST


DESCRIPTORS = Registry[Descriptor](
    __name__,
    "descriptor",
    {
        "links": _count(MAX_LINKS),
        "limbs": _count(MAX_LINKS),
        "genes": _count(_MOST_GENES),
        "length": Descriptor(_length, (0.0, 2.5)),
        "height": Descriptor(_height, (0.05, 0.55)),
        "symmetry": Descriptor(_symmetry, (0.0, 1.0)),
        "duty_factor": Descriptor(_duty_factor, (0.0, 1.0), needs=("every_step", "parts")),
        "cost_of_transport": Descriptor(_cost_of_transport, (0.0, 5.0), needs=_WORK),
    },
)


def descriptor(
    name: str, *, span: tuple[float, float] = (0.0, 1.0), cells: int = 10, needs: Collection[Need] = NEEDS
) -> Callable[[F], F]:
    """Decorate `function(trace)`, which returns a number. A map divides `span` into `cells` equal parts."""
    if str(name).lower() == FITNESS:
        raise InputError(f"give your descriptor another name than '{FITNESS}', which stands for the score")

    def accept(function: F) -> Descriptor:
        check_needs(needs, "descriptor", name)
        check_type(span, tuple[float, float], f"the descriptor '{name}': span")
        check_type(cells, int, f"the descriptor '{name}': cells")
        if not -math.inf < span[0] < span[1] < math.inf or cells < 1:
            raise broken("descriptor", name, "span", f"is {span}, in {cells} cells", "the lower end first, and a cell")
        return Descriptor(function, (float(span[0]), float(span[1])), cells, needs)

    return DESCRIPTORS.decorator(name, accept)
