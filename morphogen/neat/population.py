"""The generation cycle behind ask and tell, for genomes that are bred and scored in one process."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count
from typing import Any, Generic

import numpy as np

from morphogen.neat.alignment import Lineup, separation
from morphogen.neat.breeding import Matchmaker, conceive
from morphogen.neat.encoding import Encoding
from morphogen.neat.individual import Individual
from morphogen.neat.markings import G, Markings
from morphogen.neat.settings import PopulationSettings
from morphogen.neat.species import Species, adjust_threshold, speciate
from morphogen.seeds import Rng, Stream, random_stream


@dataclass(frozen=True)
class State(Generic[G]):
    """Everything that the next generation depends on, besides the settings."""

    generations: int
    species: tuple[Species[tuple[G, ...]], ...]
    threshold: float
    next_individual: int
    next_species: int
    next_marking: int
    random_state: dict[str, Any]


def initial_state(settings: PopulationSettings, seed: int, next_marking: int = 1) -> State[Any]:
    random_state = dict(random_stream(seed, Stream.BREEDING).bit_generator.state)
    return State(0, (), settings.threshold, 0, 0, next_marking, random_state)


class Population(Generic[G]):
    """`ask` gives the individuals to score, and `tell` takes their scores. Higher is better."""

    def __init__(self, encoding: Encoding[G], settings: PopulationSettings, state: State[G]) -> None:
        self.encoding = encoding
        self.settings = settings
        self.state = state
        self._rng: Rng = np.random.default_rng(0)
        self._rng.bit_generator.state = state.random_state
        self._markings = Markings(state.next_marking)
        self._asked: list[Individual[tuple[G, ...]]] = []

    def ask(self) -> list[Individual[tuple[G, ...]]]:
        """The next generation, survivors included. It stays the same until `tell` is called."""
        if not self._asked:
            self._markings.start_generation()
            ids = count(self.state.next_individual)
            self._asked = list(self._breed(ids) if self.state.species else self._found(ids))
        return list(self._asked)

    def tell(self, scores: Sequence[float | None], afresh: bool = False) -> None:
        """Take one score for each individual, in the order asked. None marks a failure.

        If `afresh`, earlier scores do not count toward a fitness.
        """
        if not self._asked or len(scores) != len(self._asked):
            raise ValueError(f"tell() got {len(scores)} scores for the {len(self._asked)} individuals of ask()")
        if not all(score is None or math.isfinite(score) for score in scores):
            raise ValueError("tell() got a score that is not finite; pass None for a failure")
        pairs = zip(self._asked, scores, strict=True)
        scored = [each.rated(score, 1) if afresh else each.after_trial(score) for each, score in pairs]
        state, species_ids = self.state, count(self.state.next_species)
        species = speciate(
            scored,
            state.species,
            self._distances(scored),
            state.threshold,
            species_ids,
            state.generations,
            self.settings.proof,
        )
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

    def _distances(self, members: Sequence[Individual[Any]]) -> Callable[[Individual[Any], Individual[Any]], float]:
        """Between the members, and from them to the present representatives."""
        settings, values = self.settings, getattr(self.encoding, "values", None)
        if values is None:
            return lambda one, other: settings.distance(*separation(one.genome, other.genome, self.encoding.difference))
        everyone = [*members, *(species.members[0] for species in self.state.species)]
        lineup, rows = (
            Lineup([each.genome for each in everyone], values),
            {each.id: n for n, each in enumerate(everyone)},
        )

        @cache
        def from_row(row: int) -> list[float]:
            return list(map(settings.distance, *(each.tolist() for each in lineup.separations(row))))

        return lambda one, other: from_row(rows[other.id])[rows[one.id]]

    def _found(self, ids: Iterator[int]) -> Iterator[Individual[tuple[G, ...]]]:
        for _ in range(self.settings.size):
            yield Individual(next(ids), 0, self.encoding.found(self._markings, self._rng))

    def _breed(self, ids: Iterator[int]) -> Iterator[Individual[tuple[G, ...]]]:
        generation, can_refine = self.state.generations, hasattr(self.encoding, "refine")
        matchmaker = Matchmaker[tuple[G, ...]](self.settings, _markings_of, can_refine, self._rng)
        for entry in matchmaker.next_generation(self.state.species, generation):
            if isinstance(entry, Individual):
                yield entry
                continue
            genomes = [parent.genome for parent in entry.parents]
            child = conceive(entry, genomes, self.encoding, self._markings, self._rng)
            parents = tuple(parent.id for parent in entry.parents[: child.parents])
            yield Individual(next(ids), generation, child.genome, parents, child.mutations)


def _markings_of(genome: Sequence[G]) -> list[int]:
    return [gene.marking for gene in genome]
