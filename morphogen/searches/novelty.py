"""Novelty search with local competition: be unlike the others, and fitter than those that are most alike."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
from pydantic import Field

from morphogen.creature.geometry import Floats
from morphogen.searches.archive import Archive, GridSettings
from morphogen.searches.keeper import as_elites
from morphogen.searches.nsga import Nsga, NsgaSettings
from morphogen.searches.search import Elite, Genomes, Scale


class Novelty(Nsga):
    """Its archive is a map, so that it stays small and holds the best of each kind. Distances count in cells."""

    reads = ("scales",)

    class Settings(NsgaSettings, GridSettings):
        """Novelty search with local competition."""

        neighbours: int = Field(default=15, ge=1, le=1000)
        """How many of the nearest, in the population and the archive, a creature is compared with."""

    def __init__(self, settings: Settings, genomes: Genomes, scales: Mapping[str, Scale]) -> None:
        super().__init__(settings, genomes)
        self._neighbours = settings.neighbours
        self._archive = Archive(settings.grid(scales), settings.proof)

    def criteria(self, pool: Sequence[Elite]) -> Floats:
        """The mean distance to the neighbours, and the number of them that are less fit."""
        from scipy.spatial import KDTree

        known, grid = {each.individual.id for each in pool}, self._archive.grid
        everyone = [*pool, *(each for each in self._archive.holders.values() if each.individual.id not in known)]
        lows, highs, widths = np.array([(scale.low, scale.high, scale.width) for scale in grid.values()]).T
        points = np.array([[each.descriptors[name] for name in grid] for each in everyone]).clip(lows, highs) / widths
        fitness = np.array([each.individual.standing for each in everyone])
        # The nearest is the creature itself, which adds to neither figure.
        nearest = range(1, min(self._neighbours + 1, len(everyone)) + 1)
        distances, neighbours = KDTree(points).query(points[: len(pool)], list(nearest))
        beaten = (fitness[neighbours] < fitness[: len(pool), None]).sum(axis=1)
        return np.column_stack([distances.mean(axis=1), beaten])

    def kept(self) -> Iterable[Elite]:
        return chain(self._archive, self.pool)

    def best_kept(self) -> Sequence[Elite]:
        return list(self._archive.occupants().values())

    def unproven(self) -> Iterable[Elite]:
        return chain(self._archive.challengers(), super().unproven())

    def take(self, retried: Mapping[int, Elite], scored: Sequence[Elite]) -> None:
        self._archive.replace(retried, scored)
        self.pool = self.ranked(retried, scored)[: self.size]

    def memory(self) -> dict[str, Any]:
        return {"archive": self._archive.memory(), "pool": self.pool}

    def recall(self, memory: Any | None) -> None:
        self._archive.recall(memory and memory["archive"])
        self.pool = as_elites(memory["pool"] if memory else ())
