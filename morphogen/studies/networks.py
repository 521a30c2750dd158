"""The problems on which NEAT was first measured: XOR, and two poles on a cart."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from pydantic import Field

from morphogen.encoding.network import Link, NetworkEncoding, NetworkGenome, NetworkSettings, Node, network
from morphogen.neat.individual import Individual
from morphogen.neat.population import Population, initial_state
from morphogen.seeds import Stream, random_stream
from morphogen.studies import cart
from morphogen.studies.problem import PlainProblem, Result, ranked_generations

_TRUTH = {(0, 0): False, (0, 1): True, (1, 0): True, (1, 1): False}
_HELD_OUT_CASES = 200
_BLUR = 0.1


class Xor(PlainProblem):
    """Solved by the first network that answers all four cases. The score is for inputs with noise."""

    network: NetworkSettings = NetworkSettings()

    def run(self, seed: int, generations: int, folder: Path, checkpoint: Callable[[], None]) -> Result:
        def errors(genome: NetworkGenome) -> list[float]:
            return [abs((network(genome)(case)[0] + 1) / 2 - wanted) for case, wanted in _TRUTH.items()]

        population = Population(
            NetworkEncoding(2, 1, self.network), self.population, initial_state(self.population, seed)
        )
        curve, solvers = [], set()

        def fitness(genome: NetworkGenome) -> float:
            if max(missed := errors(genome)) < 0.5:
                solvers.add(genome)
            return -sum(error**2 for error in missed)

        for members in ranked_generations(population, fitness, generations):
            curve.append(members[0].standing)
            if solvers:
                break
        champion = next((each for each in members if each.genome in solvers), members[0]).genome
        rng = random_stream(seed, Stream.HELD_OUT)
        cases = rng.integers(2, size=(2, _HELD_OUT_CASES))
        (answers,) = network(champion, np.tanh)(list(cases + rng.uniform(-_BLUR, _BLUR, cases.shape)))
        score = float(np.mean((answers > 0) == (cases[0] != cases[1])))
        return Result(seed, score, len(curve) * self.size, bool(solvers), tuple(curve), _size_of(champion))


class DoublePole(PlainProblem):
    """The score is the share of random start states from which the champion balances for 1,000 steps."""

    velocities: bool = True
    """Whether the network is told the speeds of the cart and the poles."""
    restart: int = Field(default=1_000_000, ge=1)
    """Generations after which the search starts again from new founders. All evaluations count."""
    network: NetworkSettings = NetworkSettings()

    def _search(
        self, seed: int, fitness: Callable[[NetworkGenome], float], generations: int
    ) -> Iterator[list[Individual[Node | Link]]]:
        encoding = NetworkEncoding(6 if self.velocities else 3, 1, self.network)
        state = first = initial_state(self.population, seed)
        for done in range(0, generations, self.restart):
            population = Population(encoding, self.population, replace(first, random_state=state.random_state))
            yield from ranked_generations(population, fitness, min(self.restart, generations - done))
            state = population.state

    def run(self, seed: int, generations: int, folder: Path, checkpoint: Callable[[], None]) -> Result:
        curve, solved, tried = [], False, set()

        def fitness(genome: NetworkGenome) -> float:
            if not self.velocities:
                return cart.damping_fitness(network(genome))
            # One success ends the run, so the rest of its generation need not be simulated.
            nonlocal solved
            steps = 0 if solved else len(cart.balance(network(genome), True, cart.STEPS_FOR_SUCCESS))
            solved |= steps == cart.STEPS_FOR_SUCCESS
            return steps

        for members in self._search(seed, fitness, generations):
            champion = members[0]
            curve.append(champion.standing)
            if not self.velocities and champion.genome not in tried:
                tried.add(champion.genome)
                solved = cart.passes_without_velocities(partial(network, champion.genome))
            if solved:
                break
        batch, measures = partial(network, champion.genome, np.tanh), _size_of(champion.genome)
        starts = cart.start_states(random_stream(seed, Stream.HELD_OUT).random((4, _HELD_OUT_CASES)))
        score = cart.count_balanced(batch(), self.velocities, starts) / _HELD_OUT_CASES
        measures["start_states_of_625"] = cart.count_balanced(batch(), self.velocities, cart.GRID_OF_STARTS)
        return Result(seed, score, len(curve) * self.size, solved, tuple(curve), measures)


def _size_of(genome: NetworkGenome) -> dict[str, float]:
    return {
        "hidden_neurons": sum(isinstance(gene, Node) and 0 < gene.depth < 1 for gene in genome),
        "links": sum(isinstance(gene, Link) for gene in genome),
    }
