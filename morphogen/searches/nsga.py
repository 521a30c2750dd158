"""NSGA-II's way of choosing survivors and parents by several criteria at once."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from morphogen.creature.geometry import Floats
from morphogen.neat.breeding import Birth, first_brood_share
from morphogen.schema import Share
from morphogen.searches.keeper import Keeper, KeeperSettings, mutants
from morphogen.searches.search import Elite, Genomes, Member
from morphogen.seeds import Rng

_RELATIVES = 4
_LINE = 0.5


class NsgaSettings(KeeperSettings):
    refine: Share = 0.6
    """Share of the children that take the mean of their parent and a few of its plan, and change slightly."""
    explore: Share = 0.15
    """Share of the other children that draw some of their traits afresh, and do not mutate."""


def fronts(criteria: Floats) -> NDArray[np.int64]:
    """For each row, 0 if no other beats it on all criteria, 1 if only such rows do, and so on. Higher is better."""
    # Imported here, as most runs never need it.
    from moocore import pareto_rank

    return np.asarray(pareto_rank(criteria, maximise=True), np.int64)


def best_first(criteria: Floats) -> list[int]:
    """The rows by front and, within one, those with the most room around them first."""
    front, room = fronts(criteria), np.zeros(len(criteria))
    for column in criteria.T:
        order = np.lexsort((column, front))
        values, edge = column[order], np.diff(front[order], prepend=-1, append=-1) != 0
        gaps = (np.roll(values, -1) - np.roll(values, 1)) / (np.ptp(values) or 1.0)
        room[order] += np.where(edge[:-1] | edge[1:], np.inf, gaps)
    return [int(row) for row in np.lexsort((-room, front))]


class Nsga(Keeper):
    """Parents and children compete for as many places as a generation has."""

    def __init__(self, settings: NsgaSettings, genomes: Genomes) -> None:
        super().__init__(settings)
        self._refine, self._explore = settings.refine * genomes.can_refine, settings.explore
        self.pool: list[Elite] = []
        """The best first."""
        self.size = 0

    @abstractmethod
    def criteria(self, pool: Sequence[Elite]) -> Floats:
        """A row for each. Higher is better."""

    def ask(self, size: int, rng: Rng) -> Sequence[Member | Birth]:
        self.size = size
        return super().ask(size, rng)

    def ranked(self, retried: Mapping[int, Elite], scored: Sequence[Elite]) -> list[Elite]:
        """The pool and the newly scored, the best first."""
        pool = [*(each for each in self.pool if each.individual.id not in retried), *scored]
        return [pool[row] for row in best_first(self.criteria(pool))] if pool else []

    def unproven(self) -> Iterable[Elite]:
        return (each for each in self.pool[: self.size // 4] if each.individual.trials < self.proof)

    def births(self, count: int, rng: Rng) -> Sequence[Birth]:
        pool = self.pool or list(self.kept())
        by_plan: dict[int, list[Member]] = {}
        for each in pool:
            by_plan.setdefault(each.plan, []).append(each.individual)
        # Each parent wins a tournament of two.
        parents = [pool[place] for place in rng.integers(len(pool), size=(2, count)).min(axis=0).tolist()]
        draws = (rng.random((count, 2, _RELATIVES)).min(axis=1)).tolist()
        kin = [
            [by_plan[parent.plan][int(share * len(by_plan[parent.plan]))] for share in shares]
            for parent, shares in zip(parents, draws, strict=True)
        ]
        births = mutants([each.individual for each in parents], [relatives[0] for relatives in kin], _LINE, rng)
        for place, (refine, explore) in enumerate(rng.random((count, 2)).tolist()):
            parent = parents[place].individual
            if refine < self._refine:
                births[place] = Birth(list({each.id: each for each in (parent, *kin[place])}.values()), "refine")
            elif explore < self._explore:
                births[place] = Birth((parent,), "explore", first_brood_share(rng))
        return births
