"""MAP-Elites: the fittest creature of each kind.

Children come from two sorts of emitter. One mutates elites that it draws evenly from the map. The others are
climbers: small populations that each tune the gait of one elite for as long as that pays, and then move on.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from statistics import fmean
from typing import Any

from pydantic import Field

from morphogen.neat.breeding import Birth, Matchmaker, first_brood_share
from morphogen.neat.encoding import Packed
from morphogen.neat.settings import PopulationSettings
from morphogen.schema import Share
from morphogen.searches.archive import Archive, Cell, GridSettings
from morphogen.searches.keeper import Keeper, as_elites, mutants
from morphogen.searches.search import Elite, Genomes, Member, Result, Scale
from morphogen.seeds import Rng

_BREEDING = PopulationSettings()
_FEWEST_BREEDERS = 3
# To go on after a spell, a climber must have closed this share of its gap to the best climber.
_GAP_CLOSED = 0.2
# A climber starts from the most promising of this many elites, drawn at random.
_CANDIDATES = 8


@dataclass
class Climber:
    members: list[Elite]
    """Its last brood, the best first; at the start, just the elite."""
    age: int = 0
    gap: float | None = None
    """To the best climber, at the end of its last spell."""

    @property
    def level(self) -> float:
        return fmean(each.individual.standing for each in self.members[:_FEWEST_BREEDERS])


class MapElites(Keeper):
    reads = ("scales",)

    class Settings(GridSettings):
        """MAP-Elites."""

        climbers: int = Field(default=3, ge=0, le=1000)
        """Small populations that each tune one elite's gait. With 0 it is plain MAP-Elites."""
        climbing: Share = 0.8
        """Share of the children that the climbers get."""
        patience: int = Field(default=3, ge=1)
        """Generations after which a climber moves to another cell, unless it leads or is catching up."""
        line: Share = 0.5
        """Share of the other children that step toward a second elite before they mutate."""

    def __init__(self, settings: Settings, genomes: Genomes, scales: Mapping[str, Scale]) -> None:
        super().__init__(settings)
        self._settings, self._can_refine = settings, genomes.can_refine
        self._archive = Archive(settings.grid(scales), settings.proof)
        self._climbers: list[Climber] = []
        self._visits: Counter[Cell] = Counter()
        self._broods: list[int] = []

    def kept(self) -> Iterable[Elite]:
        return self._archive

    def best_kept(self) -> Sequence[Elite]:
        return list(self._archive.occupants().values())

    def unproven(self) -> Iterable[Elite]:
        return self._archive.challengers()

    def births(self, count: int, rng: Rng) -> Sequence[Birth]:
        """The climbers' broods come last."""
        settings, occupants = self._settings, self._archive.occupants(least_trials=0)
        places = round(settings.climbing * count)
        climbers = min(settings.climbers, places // 2)
        places *= bool(climbers)
        while len(self._climbers) < climbers:
            self._climbers.append(Climber([self._next_start(occupants, rng)]))
        del self._climbers[climbers:]
        # The first is the best, and gets two shares.
        shares = [len(range(number, places, len(self._climbers) + 1)) for number in range(len(self._climbers) + 1)]
        self._broods = [sum(shares[:2]), *shares[2:]] if self._climbers else []
        elites = list(occupants.values())
        parents, mates = (
            [elites[index].individual for index in row]
            for row in rng.integers(len(elites), size=(2, count - places)).tolist()
        )
        births = mutants(parents, mates, settings.line, rng)
        for climber, size in zip(self._climbers, self._broods, strict=True):
            births += self._brood(climber, size, rng)
        return births

    def _next_start(self, occupants: Mapping[Cell, Elite], rng: Rng) -> Elite:
        """A fit elite in a cell that has had few visits."""
        ranked = sorted(occupants, key=lambda cell: (occupants[cell].individual.standing, cell))
        drawn = rng.integers(len(ranked), size=_CANDIDATES).tolist()
        cell = ranked[max(drawn, key=lambda rank: (rank + 1) / (1 + self._visits[ranked[rank]]))]
        self._visits[cell] += 1
        return occupants[cell]

    def _brood(self, climber: Climber, size: int, rng: Rng) -> list[Birth]:
        members: list[Member] = [each.individual for each in climber.members]
        if climber.age == 0:
            return [Birth(members[:1], "explore", first_brood_share(rng))] * size
        breeders = max(math.ceil(_BREEDING.survival * len(members)), _FEWEST_BREEDERS)
        matchmaker = Matchmaker[Packed](_BREEDING, attrgetter("markings"), self._can_refine, rng)
        return [matchmaker.birth(members[:breeders], members[breeders:], members[:breeders]) for _ in range(size)]

    def take(self, retried: Mapping[int, Elite], scored: Sequence[Elite]) -> None:
        self._archive.replace(retried, scored)

    def tell(self, results: Sequence[Result]) -> None:
        super().tell(results)
        start = len(results) - sum(self._broods)
        # After `forget` there are no climbers, and their broods go to the map alone.
        for climber, size in zip(self._climbers, self._broods, strict=False):
            brood, start, plan = results[start : start + size], start + size, climber.members[0].plan
            kin = [Elite(r.individual, {}, plan) for r in brood if r.plan == plan and r.individual.fitness is not None]
            climber.members = sorted(kin, key=lambda each: -each.individual.standing) or climber.members
            climber.age += 1
        best = max((climber.level for climber in self._climbers), default=0.0)
        self._climbers = [climber for climber in self._climbers if self._goes_on(climber, best - climber.level)]
        self._climbers.sort(key=lambda climber: -climber.level)

    def _goes_on(self, climber: Climber, gap: float) -> bool:
        if (climber.age - 1) % self._settings.patience:
            return True
        before, climber.gap = climber.gap, gap
        # One bad trial must not end a lead.
        return not before or gap < (1 - _GAP_CLOSED) * before

    def memory(self) -> dict[str, Any]:
        climbers = [vars(climber) for climber in self._climbers]
        return {"archive": self._archive.memory(), "climbers": climbers, "visits": list(self._visits.items())}

    def recall(self, memory: Any | None) -> None:
        memory = memory or {"archive": None, "climbers": (), "visits": ()}
        self._archive.recall(memory["archive"])
        self._climbers = [Climber(**each | {"members": as_elites(each["members"])}) for each in memory["climbers"]]
        self._visits = Counter({tuple(cell): visits for cell, visits in memory["visits"]})
