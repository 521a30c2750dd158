"""A genome with its ancestry and its scores."""

import math
from dataclasses import dataclass
from typing import Generic, TypeVar

from morphogen.neat.encoding import Mutation

Genome = TypeVar("Genome")


@dataclass(frozen=True)
class Individual(Generic[Genome]):
    """A genome with its ancestry and its scores."""

    id: int
    born: int
    genome: Genome
    parents: tuple[int, ...] = ()
    mutations: tuple[Mutation, ...] = ()
    trials: int = 0
    """How many whole trials its fitness rests on. With none, a fitness is only a forecast, or out of date."""
    fitness: float | None = None
    """Mean score over the trials; None before the first, and after any that failed."""

    @property
    def standing(self) -> float:
        """Fitness for sorting: a failure stands below every score."""
        return -math.inf if self.fitness is None else self.fitness

    def after_trial(self, score: float | None) -> "Individual[Genome]":
        fitness = score
        if score is not None and self.trials:
            fitness = None if self.fitness is None else self.fitness + (score - self.fitness) / (self.trials + 1)
        return self.rated(fitness, self.trials + 1)

    def rated(self, fitness: float | None, trials: int) -> "Individual[Genome]":
        return Individual(self.id, self.born, self.genome, self.parents, self.mutations, trials, fitness)
