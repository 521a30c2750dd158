"""What a run needs from a search, and what it tells one."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, NamedTuple, Protocol

from pydantic import AfterValidator, BeforeValidator, Field

from morphogen.creature.part import Name
from morphogen.neat.breeding import Birth
from morphogen.neat.encoding import Packed
from morphogen.neat.individual import Individual
from morphogen.schema import AnyCase, Settings
from morphogen.seeds import Rng

Member = Individual[Packed]
Separation = tuple[int, float]
"""Of two genomes: the number of genes that only one has, and the mean difference of the rest."""
Fidelity = Literal["judge", "screen"]


def _as_list(names: object) -> object:
    return [names] if isinstance(names, str) else names


def _each_once(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names))


Names = Annotated[
    tuple[Annotated[Name, AnyCase], ...], Field(max_length=32), BeforeValidator(_as_list), AfterValidator(_each_once)
]


class SearchSettings(Settings):
    """How creatures are chosen for breeding."""

    kind: Annotated[Name, AnyCase] = "neat"
    """`neat`, which in a contest means `coevolution`; `map-elites`, `novelty`, `pareto`; or a search of your own."""

    @property
    def measured(self) -> dict[str, str]:
        """The names of the descriptors that it needs, each with the setting that asks for it."""
        return dict.fromkeys(getattr(self, "descriptors", ()), "search.descriptors")


class Scale(NamedTuple):
    """How a map divides one descriptor."""

    low: float
    high: float
    cells: int

    @property
    def width(self) -> float:
        return (self.high - self.low) / self.cells

    def cell_of(self, value: float) -> int:
        """A value beyond either end falls into the cell there."""
        low, high, cells = self
        return (
            0
            if value <= low
            else cells - 1
            if value >= high
            else min(int((value - low) / (high - low) * cells), cells - 1)
        )


class Result(NamedTuple):
    """One trial of one individual."""

    individual: Member
    """Its `fitness` and `trials` include this trial. Keep this one, and drop the one that was asked for."""
    score: float | None
    """None if the trial failed."""
    status: str
    """`ok`; `stopped` if the score is only a forecast; or the kind of failure."""
    fidelity: Fidelity
    objectives: Mapping[str, float]
    """The named terms of the score. Those that are zero are left out."""
    descriptors: Mapping[str, float]
    """`genes`, `links` and `limbs`; and, unless the trial failed, those that the settings name."""
    separations: Sequence[Separation] = ()
    """From each of the search's `landmarks`."""
    plan: int = 0
    """Equal for bodies with the same parts, shapes and kinds of joint; 0 if nothing grew."""


class Elite(NamedTuple):
    """An individual that a search keeps for its own sake."""

    individual: Member
    descriptors: Mapping[str, float]
    plan: int = 0


class Genomes(Protocol):
    """All that a search may know of the encoding. Most need none of it."""

    can_refine: bool

    def unpack(self, packed: Packed) -> Any: ...

    def separation(self, first: Any, second: Any) -> Separation: ...


class Search(Protocol):
    """It is made with its settings and a `Genomes`, and draws random numbers from `rng` alone.

    docs/extending.md lists what else it may offer.
    """

    def ask(self, size: int, rng: Rng) -> Sequence[Member | Birth]:
        """The `size` members of the next generation: births, and earlier individuals to be tried again."""

    def tell(self, results: Sequence[Result]) -> None:
        """One result for each, in the order asked. Higher is better."""

    def contenders(self) -> Sequence[Member]:
        """Those who could be champion, the likeliest first."""

    def state(self) -> Any:
        """All that it remembers: plain data, in which individuals may stand anywhere."""

    def restore(self, state: Any) -> None:
        """Go on from what `state` returned. Tuples come back as lists."""
