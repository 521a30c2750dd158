"""A grid of cells over some descriptors, and the fittest creature that has proven itself in each."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from morphogen.schema import Ascending
from morphogen.searches.keeper import KeeperSettings, as_elites
from morphogen.searches.search import Elite, Names, Scale

Cell = tuple[int, ...]


class GridSettings(KeeperSettings):
    descriptors: Annotated[Names, Field(min_length=1)] = ("links", "limbs")
    """What tells one kind of creature from another."""
    spans: dict[str, Annotated[tuple[float, float], Ascending]] = Field(default_factory=dict)
    """For any descriptor, the values that its cells cover, in place of its own."""
    cells: dict[str, Annotated[int, Field(ge=1, le=1_000_000)]] = Field(default_factory=dict)
    """For any descriptor, its number of cells, in place of its own."""

    @model_validator(mode="after")
    def _only_for_descriptors(self) -> Self:
        for name in (*self.spans, *self.cells):
            if name not in self.descriptors:
                raise ValueError(f"'{name}' has a span or cells, but the descriptors are {', '.join(self.descriptors)}")
        for name, (low, high) in self.spans.items():
            if low == high:
                raise ValueError(f"the span of '{name}' has no width; move its ends apart")
        return self

    def grid(self, scales: Mapping[str, Scale]) -> dict[str, Scale]:
        """`scales` are the descriptors' own."""
        return {
            name: Scale(*self.spans.get(name, scales[name][:2]), self.cells.get(name, scales[name].cells))
            for name in self.descriptors
        }


class Archive:
    """A creature that beats a cell's elite is only a challenger, until it has had `proof` trials."""

    def __init__(self, grid: Mapping[str, Scale], proof: int) -> None:
        self.grid, self._proof = grid, proof
        self.holders: dict[Cell, Elite] = {}
        self._challengers: dict[tuple[Cell, int], Elite] = {}
        """By cell and trials, so that a lucky newcomer cannot oust one that is half proven."""

    def cell_of(self, elite: Elite) -> Cell:
        return tuple([scale.cell_of(elite.descriptors[name]) for name, scale in self.grid.items()])

    def offer(self, elite: Elite) -> None:
        cell, member = self.cell_of(elite), elite.individual
        if (holder := self.holders.get(cell)) and holder.individual.standing >= member.standing:
            return
        if member.trials >= self._proof:
            self.holders[cell] = elite
            for trials in range(self._proof):
                if (rival := self._challengers.get((cell, trials))) and rival.individual.standing <= member.standing:
                    del self._challengers[cell, trials]
        elif not (rival := self._challengers.get((cell, member.trials))) or member.standing > rival.individual.standing:
            self._challengers[cell, member.trials] = elite

    def replace(self, retried: Mapping[int, Elite], scored: Sequence[Elite]) -> None:
        for identity, before in retried.items():
            cell = self.cell_of(before)
            if (holder := self.holders.get(cell)) and holder.individual.id == identity:
                del self.holders[cell]
            elif (rival := self._challengers.get(key := (cell, before.individual.trials))) and (
                rival.individual.id == identity
            ):
                del self._challengers[key]
        for elite in scored:
            self.offer(elite)

    def __iter__(self) -> Iterator[Elite]:
        return chain(self.holders.values(), self._challengers.values())

    def occupants(self, least_trials: int = 1) -> dict[Cell, Elite]:
        """The holders and, in a cell that has none yet, the challenger with the most trials."""
        if not self._challengers:
            return self.holders
        rising = sorted(self._challengers.items(), key=lambda item: item[0][1])
        return {cell: elite for (cell, trials), elite in rising if trials >= least_trials} | self.holders

    def challengers(self) -> list[Elite]:
        """Those nearest to a verdict come first, and then those that promise the most."""

        def urgency(key: tuple[Cell, int]) -> tuple[int, float]:
            holder, own = self.holders.get(key[0]), self._challengers[key].individual.standing
            return max(key[1], 1), own - (holder.individual.standing if holder else min(own, 0.0))

        return [self._challengers[key] for key in sorted(self._challengers, key=urgency, reverse=True)]

    def memory(self) -> list[Elite]:
        return list(self)

    def recall(self, memory: Any | None) -> None:
        rows = as_elites(memory or ())
        self.holders, self._challengers = {}, {}
        # A holder's mean may have risen above a challenger's since. Offered after it, that one would be lost.
        for elite in rows:
            if elite.individual.trials >= self._proof:
                self.offer(elite)
        for elite in rows:
            if elite.individual.trials < self._proof:
                self._challengers[self.cell_of(elite), elite.individual.trials] = elite
