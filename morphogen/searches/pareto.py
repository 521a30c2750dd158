"""A Pareto front: the creatures that no other beats on every objective."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from morphogen.creature.geometry import Floats
from morphogen.searches.keeper import as_elites
from morphogen.searches.nsga import Nsga, NsgaSettings, best_first, fronts
from morphogen.searches.search import Elite, Genomes, Names

_FITNESS = "fitness"


class Pareto(Nsga):
    """Only the proven count toward the front, and a lucky trial cannot crowd them out."""

    class Settings(NsgaSettings):
        """NSGA-II. An objective is `fitness`, a descriptor, an objective of your own, or one of several tasks."""

        maximise: Names = (_FITNESS,)
        """Objectives of which more is better."""
        minimise: Names = ("cost_of_transport",)
        """Objectives of which less is better."""

        @model_validator(mode="after")
        def _two_or_more(self) -> Self:
            names = (*self.maximise, *self.minimise)
            if len(set(names)) < max(len(names), 2):
                raise ValueError("maximise and minimise should name two objectives or more, each once")
            return self

        @property
        def measured(self) -> dict[str, str]:
            lists = {"search.maximise": self.maximise, "search.minimise": self.minimise}
            return {name: setting for setting, names in lists.items() for name in names if name != _FITNESS}

    def __init__(self, settings: Settings, genomes: Genomes) -> None:
        super().__init__(settings, genomes)
        self._signs = dict.fromkeys(settings.maximise, 1.0) | dict.fromkeys(settings.minimise, -1.0)

    def criteria(self, pool: Sequence[Elite]) -> Floats:
        values = [
            [each.individual.standing if name == _FITNESS else each.descriptors[name] for name in self._signs]
            for each in pool
        ]
        return np.multiply(values, list(self._signs.values()), dtype=np.float64)

    def _front(self, pool: Sequence[Elite], least_trials: int) -> list[Elite]:
        """Those with the most room around them come first."""
        tried = [each for each in pool if each.individual.trials >= least_trials]
        if not tried:
            return []
        criteria = self.criteria(tried)
        return [tried[row] for row in best_first(criteria)[: int((fronts(criteria) == 0).sum())]]

    def kept(self) -> Iterable[Elite]:
        return self.pool

    def best_kept(self) -> Sequence[Elite]:
        return self._front(self.pool, self.proof) or self._front(self.pool, 1)

    def take(self, retried: Mapping[int, Elite], scored: Sequence[Elite]) -> None:
        ranked = self.ranked(retried, scored)
        front = [each.individual.id for each in self._front(ranked, self.proof)[: max(self.size // 2, 1)]]
        survivors = set(list(dict.fromkeys([*front, *(each.individual.id for each in ranked)]))[: self.size])
        self.pool = [each for each in ranked if each.individual.id in survivors]

    def memory(self) -> list[Elite]:
        return self.pool

    def recall(self, memory: Any | None) -> None:
        self.pool = as_elites(memory or ())
