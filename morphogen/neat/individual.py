"""A genome with its ancestry and its scores."""

import math
from dataclasses import dataclass
from typing import Generic

from morphogen.neat.encoding import Mutation
from morphogen.neat.markings import G


@dataclass(frozen=True)
class Individual(Generic[G]):
    id: int
    born: int
    genome: tuple[G, ...]
    parents: tuple[int, ...] = ()
    mutations: tuple[Mutation, ...] = ()
    trials: int = 0
    fitness: float | None = None
    """Mean score over the trials; None before the first, and after any that failed."""

    @property
    def standing(self) -> float:
        """Fitness for sorting: a failure stands below every score."""
        return -math.inf if self.fitness is None else self.fitness

    def fitness_after(self, score: float | None) -> float | None:
        if score is None or self.trials == 0:
            return score
        if self.fitness is None:
            return None
        return self.fitness + (score - self.fitness) / (self.trials + 1)
