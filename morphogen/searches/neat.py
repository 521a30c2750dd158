"""The NEAT core as a search."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import count
from operator import attrgetter
from typing import Any

from morphogen.neat.breeding import Birth, Matchmaker
from morphogen.neat.encoding import Packed
from morphogen.neat.plans import speciate_by_plan
from morphogen.neat.settings import PopulationSettings
from morphogen.neat.species import Species, adjust_threshold, speciate
from morphogen.searches.search import Genomes, Member, Result, SearchSettings
from morphogen.seeds import Rng


class NeatSearch:
    reads = ("population",)

    def __init__(self, settings: SearchSettings, genomes: Genomes, population: PopulationSettings) -> None:
        self._settings, self._genomes = population, genomes
        self._species: Sequence[Species[Packed]] = ()
        self._threshold = population.threshold
        self._generation = self._next_species = 0
        self._tries: Counter[int] = Counter()

    def ask(self, size: int, rng: Rng) -> Sequence[Member | Birth]:
        if not self._species:
            return [Birth()] * size
        matchmaker = Matchmaker[Packed](self._settings, attrgetter("markings"), self._genomes.can_refine, rng)
        return list(matchmaker.next_generation(self._species, self._generation))

    def landmarks(self) -> Sequence[Member]:
        return [species.members[0] for species in self._species if self._settings.species_by == "genes"]

    def tell(self, results: Sequence[Result]) -> None:
        members, ids = [result.individual for result in results], count(self._next_species)
        if self._settings.species_by == "plan":
            plans = {result.individual.id: result.plan for result in results}
            self._species = speciate_by_plan(
                members, plans, self._species, ids, self._generation, self._settings, self._tries
            )
            self._tries.update(each.plan or 0 for each in self._species if each.founded == self._generation)
        else:
            self._speciate_by_genes(results, ids)
        self._generation, self._next_species = self._generation + 1, next(ids)

    def _speciate_by_genes(self, results: Sequence[Result], ids: Iterator[int]) -> None:
        settings, unpack = self._settings, cache(self._genomes.unpack)
        columns = {landmark.id: column for column, landmark in enumerate(self.landmarks())}
        separations = {result.individual.id: result.separations for result in results}

        def distance(member: Member, representative: Member) -> float:
            if representative.id in columns:
                return settings.distance(*separations[member.id][columns[representative.id]])
            # Only from a species that is being founded has no worker measured it.
            return settings.distance(*self._genomes.separation(unpack(member.genome), unpack(representative.genome)))

        members = [result.individual for result in results]
        previous = [Species(each.id, each.members, each.improved, each.record) for each in self._species]
        self._species = speciate(members, previous, distance, self._threshold, ids, self._generation, settings.proof)
        self._threshold = adjust_threshold(self._threshold, len(self._species), settings)

    def species(self) -> Sequence[Species[Packed]]:
        return self._species

    def contenders(self) -> Sequence[Member]:
        """The proven come first, as the best of many single trials is mostly luck."""
        members = [each for species in self._species for each in species.members if each.fitness is not None]
        proof = max(self._settings.proof, 2)
        return sorted(members, key=lambda member: (-min(member.trials, proof), -member.standing, member.id))

    def forget(self) -> None:
        self._tries.clear()
        self._species = [replace(each, record=None, improved=self._generation, gap=None) for each in self._species]

    def state(self) -> dict[str, Any]:
        return {
            "species": [vars(species) for species in self._species],
            "tries": list(self._tries.items()),
            "threshold": self._threshold,
            "generation": self._generation,
            "next_species": self._next_species,
        }

    def restore(self, state: dict[str, Any]) -> None:
        self._species = [Species(**each | {"members": tuple(each["members"])}) for each in state["species"]]
        self._threshold, self._tries = state["threshold"], Counter(dict(state.get("tries", ())))
        self._generation, self._next_species = state["generation"], state["next_species"]
