"""Competitive coevolution: two populations on the NEAT core, which take one generation each in turn."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from morphogen.neat.breeding import Birth
from morphogen.neat.coevolution import CoevolutionSettings, Rivalry
from morphogen.neat.encoding import Packed
from morphogen.neat.settings import PopulationSettings
from morphogen.neat.species import Species
from morphogen.searches.neat import NeatSearch
from morphogen.searches.search import Elite, Genomes, Member, Result, SearchSettings
from morphogen.seeds import Rng

KIND = "coevolution"


class Coevolution:
    reads = ("population", "coevolution")

    def __init__(
        self,
        settings: SearchSettings,
        genomes: Genomes,
        population: PopulationSettings,
        coevolution: CoevolutionSettings,
    ) -> None:
        # Scores against different opponents cannot be averaged, so nobody proves itself over generations.
        self._sides = [NeatSearch(settings, genomes, population.model_copy(update={"proof": 1})) for _ in range(2)]
        self._settings, self._rivalry = coevolution, Rivalry[Packed]()
        self._links: dict[int, float] = {}

    def opponents(self, rng: Rng) -> Sequence[Member]:
        return self._rivalry.opponents(self._sides[1 - self._rivalry.turn].species(), self._settings, rng)

    def ask(self, size: int, rng: Rng) -> Sequence[Member | Birth]:
        asked = self._sides[self._rivalry.turn].ask(size, rng)
        return [entry if isinstance(entry, Birth) else entry.rated(None, 0) for entry in asked]

    def landmarks(self) -> Sequence[Member]:
        return self._sides[self._rivalry.turn].landmarks()

    def tell(self, results: Sequence[Result]) -> None:
        self._sides[self._rivalry.turn].tell(results)
        best = max(results, key=lambda result: result.individual.standing)
        self._rivalry.crown(best.individual)
        self._links[best.individual.id] = best.descriptors["links"]

    def challenge(self, beats: Callable[[Member, Member], bool]) -> None:
        """Enter the champion of the last generation in the dominance tournament."""
        self._rivalry.challenge(self._rivalry.halls[1 - self._rivalry.turn][-1], beats)
        self._links = {level.id: self._links[level.id] for level in self._rivalry.levels}

    def species(self) -> Sequence[Species[Packed]]:
        """Of the population that was scored last. Even ids belong to the first, and odd ones to the second."""
        side = 1 - self._rivalry.turn
        return [replace(each, id=2 * each.id + side) for each in self._sides[side].species()]

    def contenders(self) -> Sequence[Member]:
        turn = self._rivalry.turn
        return self._sides[turn].contenders() or self._sides[1 - turn].contenders()

    def elites(self) -> Sequence[Elite]:
        levels = enumerate(self._rivalry.levels, start=1)
        return [Elite(each, {"dominance": level, "links": self._links[each.id]}) for level, each in levels]

    def forget(self) -> None:
        for side in self._sides:
            side.forget()

    def state(self) -> dict[str, Any]:
        sides = [side.state() for side in self._sides]
        return {
            "sides": sides,
            "halls": self._rivalry.halls,
            "levels": self._rivalry.levels,
            "links": list(self._links.items()),
        }

    def restore(self, state: dict[str, Any]) -> None:
        for side, own in zip(self._sides, state["sides"], strict=True):
            side.restore(own)
        self._rivalry, self._links = Rivalry(state["halls"], state["levels"]), dict(state["links"])
