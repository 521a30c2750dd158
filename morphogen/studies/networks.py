"""The problems on which NEAT was first measured: XOR, and two poles on a cart."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from morphogen.encodings.network import (
    Link,
    NetworkEncoding,
    NetworkGenome,
    NetworkSettings,
    Node,
    last_output,
    weight_matrix,
)
from morphogen.neat.individual import Individual
from morphogen.neat.population import Population, initial_state
from morphogen.seeds import Stream, random_stream
from morphogen.studies.problem import PlainProblem, Result, ranked_generations

_CASES, _ANSWERS = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]), np.array([0, 1, 1, 0])
_HELD_OUT_CASES = 200
_BLUR = 0.1


class Xor(PlainProblem):
    """Solved by the first network that answers all four cases. The score is for inputs with noise."""

    network: NetworkSettings = NetworkSettings()

    def run(self, seed: int, generations: int, folder: Path, checkpoint: Callable[[], None]) -> Result:
        population = Population(
            NetworkEncoding(2, 1, self.network), self.population, initial_state(self.population, seed)
        )
        curve, solvers = [], set()

        def fitness(genome: NetworkGenome) -> float:
            errors = np.abs((last_output(weight_matrix(genome), _CASES) + 1) / 2 - _ANSWERS)
            if errors.max() < 0.5:
                solvers.add(genome)
            return -float(np.square(errors).sum())

        for members in ranked_generations(population, fitness, generations):
            curve.append(members[0].standing)
            if solvers:
                break
        champion = next((each for each in members if each.genome in solvers), members[0]).genome
        rng = random_stream(seed, Stream.HELD_OUT)
        drawn = rng.integers(len(_CASES), size=_HELD_OUT_CASES)
        blurred = _CASES[drawn] + rng.uniform(-_BLUR, _BLUR, (_HELD_OUT_CASES, 2))
        score = float(np.mean((last_output(weight_matrix(champion), blurred) > 0) == _ANSWERS[drawn]))
        return Result(seed, score, len(curve) * self.size, bool(solvers), tuple(curve), size_of(champion))


class DoublePole(PlainProblem):
    """The score is the share of random start states from which the champion balances for 1,000 steps."""

    format_1_defaults: ClassVar[dict[str, Any]] = {"start_angle": math.radians(1)}

    velocities: bool = True
    """Whether the network is told the speeds of the cart and the poles."""
    start_angle: float = Field(default=0.07, ge=0, le=0.6)
    """Of the long pole, in rad. The published code starts it at 4 degrees."""
    restart: int | None = Field(default=None, ge=1)
    """If given, the generations after which the search starts again from new founders. All evaluations count."""
    network: NetworkSettings = NetworkSettings()

    def _search(
        self, seed: int, fitness: Callable[[NetworkGenome], float], generations: int
    ) -> Iterator[list[Individual[NetworkGenome]]]:
        encoding = NetworkEncoding(6 if self.velocities else 3, 1, self.network)
        state = first = initial_state(self.population, seed)
        attempt = self.restart or generations
        for done in range(0, generations, attempt):
            population = Population(encoding, self.population, replace(first, random_state=state.random_state))
            yield from ranked_generations(population, fitness, min(attempt, generations - done))
            state = population.state

    def run(self, seed: int, generations: int, folder: Path, checkpoint: Callable[[], None]) -> Result:
        # Imported here, as loading the compiler takes a second.
        from morphogen.studies import cart

        start = cart.tilted(self.start_angle)

        def fitness(genome: NetworkGenome) -> float:
            if self.velocities:
                return float(cart.balance(weight_matrix(genome), start, cart.STEPS_FOR_SUCCESS)[0])
            return cart.damping_fitness(weight_matrix(genome), start)

        curve = []
        for champion, *_ in self._search(seed, fitness, generations):
            curve.append(champion.standing)
            weights = weight_matrix(champion.genome)
            solved = (
                curve[-1] == cart.STEPS_FOR_SUCCESS
                if self.velocities
                else cart.passes_without_velocities(weights, start)
            )
            if solved:
                break
        starts = cart.start_states(random_stream(seed, Stream.HELD_OUT).random((_HELD_OUT_CASES, 4)))
        score = cart.count_balanced(weights, starts) / _HELD_OUT_CASES
        measures = size_of(champion.genome) | {"starts_of_625": cart.count_balanced(weights, cart.GRID_OF_STARTS)}
        return Result(seed, score, len(curve) * self.size, solved, tuple(curve), measures)


def size_of(genome: NetworkGenome) -> dict[str, float]:
    return {
        "hidden_neurons": sum(isinstance(gene, Node) and 0 < gene.depth < 1 for gene in genome),
        "links": sum(isinstance(gene, Link) for gene in genome),
    }
