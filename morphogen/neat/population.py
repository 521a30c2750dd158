"""The generation cycle behind ask and tell."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any, Generic

import numpy as np

from morphogen.neat.alignment import compatibility_distance, counterparts, crossover, crossover_by_position
from morphogen.neat.encoding import Encoding, Mutation, Refining
from morphogen.neat.individual import Individual
from morphogen.neat.markings import G, Markings
from morphogen.neat.settings import PopulationSettings
from morphogen.neat.sharing import offspring_quotas
from morphogen.neat.species import Species, adjust_threshold, speciate, without_stagnant
from morphogen.seeds import Rng, Stream, pick, random_stream

# A blend may lie beyond either parent, which lets a species speed along a ridge.
_BLEND_RANGE = (-0.5, 1.5)
# Looking through all of a large species for each child would take quadratic time.
_SUITORS = 24


@dataclass(frozen=True)
class State(Generic[G]):
    """Everything that the next generation depends on, besides the settings."""

    generations: int
    species: tuple[Species[G], ...]
    threshold: float
    next_individual: int
    next_species: int
    next_marking: int
    random_state: dict[str, Any]


def initial_state(settings: PopulationSettings, seed: int, next_marking: int = 1) -> State[Any]:
    random_state = dict(random_stream(seed, Stream.BREEDING).bit_generator.state)
    return State(0, (), settings.threshold, 0, 0, next_marking, random_state)


def forget_scores(state: State[G]) -> State[G]:
    """Keep the present ranking for one more breeding, but let no old score count after it."""
    species = tuple(
        replace(
            each,
            members=tuple(replace(member, trials=0) for member in each.members),
            record=None,
            improved=state.generations,
        )
        for each in state.species
    )
    return replace(state, species=species)


class Population(Generic[G]):
    """`ask` gives the individuals to score, and `tell` takes their scores. Higher is better."""

    def __init__(self, encoding: Encoding[G], settings: PopulationSettings, state: State[G]) -> None:
        self.encoding = encoding
        self._refining: Refining[G] | None = encoding if isinstance(encoding, Refining) else None
        self.settings = settings
        self.state = state
        self._rng: Rng = np.random.default_rng(0)
        self._rng.bit_generator.state = state.random_state
        self._markings = Markings(state.next_marking)
        self._asked: list[Individual[G]] = []

    def ask(self) -> list[Individual[G]]:
        """The next generation, survivors included. It stays the same until `tell` is called."""
        if not self._asked:
            self._markings.start_generation()
            ids = count(self.state.next_individual)
            self._asked = list(self._breed(ids) if self.state.species else self._found(ids))
        return list(self._asked)

    def tell(self, scores: Sequence[float | None]) -> None:
        """Take one score for each individual, in the order asked. None marks a failure."""
        if not self._asked or len(scores) != len(self._asked):
            raise ValueError(f"tell() got {len(scores)} scores for the {len(self._asked)} individuals of ask()")
        if not all(score is None or math.isfinite(score) for score in scores):
            raise ValueError("tell() got a score that is not finite; pass None for a failure")
        scored = [
            replace(individual, fitness=individual.fitness_after(score), trials=individual.trials + 1)
            for individual, score in zip(self._asked, scores, strict=True)
        ]
        state = self.state
        species_ids = count(state.next_species)
        species = speciate(scored, state.species, self._distance, state.threshold, species_ids, state.generations)
        self.state = State(
            generations=state.generations + 1,
            species=tuple(species),
            threshold=adjust_threshold(state.threshold, len(species), self.settings),
            next_individual=max(state.next_individual, 1 + max(each.id for each in scored)),
            next_species=next(species_ids),
            next_marking=self._markings.next_marking,
            random_state=dict(self._rng.bit_generator.state),
        )
        self._asked = []

    def _distance(self, first: tuple[G, ...], second: tuple[G, ...]) -> float:
        weights = self.settings.unmatched_weight, self.settings.difference_weight
        return compatibility_distance(first, second, self.encoding.difference, *weights)

    def _found(self, ids: Iterator[int]) -> Iterator[Individual[G]]:
        for _ in range(self.settings.size):
            yield Individual(next(ids), 0, self.encoding.found(self._markings, self._rng))

    def _breed(self, ids: Iterator[int]) -> Iterator[Individual[G]]:
        settings = self.settings
        species = without_stagnant(self.state.species, self.state.generations, settings.stagnation)
        standings = [[member.standing for member in each.members] for each in species]
        warmth = min(self.state.generations / max(settings.warm_up, 1), 1.0)
        quotas = offspring_quotas(standings, settings.size, settings.pressure**warmth)
        breeders = [each.members[: math.ceil(settings.survival * len(each.members))] for each in species]
        all_breeders = [parent for group in breeders for parent in group]
        best = max(members[0] for members in standings)
        leader = next(each for each in species if each.members[0].standing == best)
        for each, parents, quota in zip(species, breeders, quotas, strict=True):
            # A species spends its last place on a child, unless that would lose the best of all.
            places = max(quota - 1, 1 if each is leader else 0)
            elites = [m for m in each.members[: min(settings.elites, places)] if m.fitness is not None]
            yield from elites
            for _ in range(quota - len(elites)):
                yield self._child(next(ids), parents, all_breeders)

    def _child(
        self, identity: int, kin: Sequence[Individual[G]], all_breeders: Sequence[Individual[G]]
    ) -> Individual[G]:
        parent = pick(kin, self._rng)
        if self._refining and len(kin) > 1 and self._rng.random() < self.settings.refine:
            return self._refined(identity, parent, kin, self._refining)
        mate, combine = self._courtship(parent, kin, all_breeders)
        if self.settings.align_by_markings:
            genome = crossover(parent.genome, mate.genome, combine)
        else:
            genome = crossover_by_position(parent.genome, mate.genome, combine, lambda genes: pick(genes, self._rng))
        parents: tuple[int, ...] = (parent.id, mate.id)
        if mate is parent or len(genome) > self.encoding.max_genes:
            genome, parents = parent.genome, (parent.id,)
        genome, mutations = self.encoding.mutate(genome, self._markings, self._rng)
        return Individual(identity, self.state.generations, genome, parents, mutations)

    def _refined(
        self, identity: int, parent: Individual[G], kin: Sequence[Individual[G]], encoding: Refining[G]
    ) -> Individual[G]:
        """One noisy trial cannot tell a slight gain from luck, but the mean of several winners can."""
        count = self.settings.relatives
        drawn = self._rng.choice(len(kin), min(count + 1, len(kin)), replace=False)
        relatives = [kin[index].genome for index in drawn if kin[index] is not parent][:count]
        lined_up = counterparts(parent.genome, relatives, self.settings.align_by_markings)
        genome = tuple(encoding.refine(gene, others, self._rng) for gene, others in lined_up)
        record = Mutation("refine", tuple(gene.marking for gene in genome))
        return Individual(identity, self.state.generations, genome, (parent.id,), (record,))

    def _courtship(
        self, parent: Individual[G], kin: Sequence[Individual[G]], all_breeders: Sequence[Individual[G]]
    ) -> tuple[Individual[G], Callable[[G, G], G]]:
        """A mate, which may be the parent itself, and the way to combine their matching genes."""
        rng, settings = self._rng, self.settings
        draw = rng.random()
        if draw < settings.crossover:
            mates = all_breeders if rng.random() < settings.interspecies else kin
            return pick(mates, rng), lambda first, second: pick((first, second), rng)
        if draw < settings.crossover + settings.blend:
            # A child gets every gene of both parents, so frequent mating would spread even useless
            # genes. Blending is frequent, and therefore takes a mate that brings no new one.
            own = {gene.marking for gene in parent.genome}
            if len(kin) > _SUITORS:
                kin = [kin[index] for index in rng.integers(len(kin), size=_SUITORS)]
            if settings.align_by_markings:
                kin = [each for each in kin if all(gene.marking in own for gene in each.genome)]
            mates = [each for each in kin if each is not parent and len(each.genome) <= len(own)]
            share = rng.uniform(*_BLEND_RANGE)
            return pick(mates or [parent], rng), lambda first, second: self.encoding.blend(first, second, share)
        return parent, lambda first, _: first
