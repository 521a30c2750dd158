"""Measure the driver's own work for each genome, which no number of workers can speed up.

Random founders form many species; mutants of `champion-flat` have genomes of the size that a run ends with.
Jobs are packed as for a worker but not simulated; the score is a smooth function of the phenotype.
"""

import argparse
import pickle
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import morphogen as mg
from morphogen.encodings.developmental.encoding import DevelopmentalEncoding
from morphogen.encodings.developmental.genes import next_marking
from morphogen.evaluation.outcome import Job, Outcome
from morphogen.neat.population import Population, initial_state
from morphogen.runs.generation import score_generation
from morphogen.runs.store.database import new_database, transaction
from morphogen.runs.store.generations import save_generation

STAGES = ("breeding", "development", "speciation", "storage")
UNTIMED_GENERATIONS = 1


class Packer:
    def run(self, jobs: Iterator[Job]) -> Iterator[Outcome]:
        for job in jobs:
            pickle.dumps(job)
            yield Outcome("ok", sum(part.length for part in job.body.parts) + job.controller.frequency)


def measure(start: str, size: int, generations: int) -> Counter[str]:
    """Processor milliseconds for a genome, by stage."""
    experiment = mg.Experiment(population={"size": size})
    genome = () if start == "founders" else mg.load_robot(start).genome.genes
    encoding = DevelopmentalEncoding(experiment.encoding, experiment.mutation, genome or experiment.founders)
    state = initial_state(experiment.population, 0, next_marking(genome))
    population, spent = Population(encoding, experiment.population, state), Counter()

    @contextmanager
    def timed(stage: str) -> Iterator[None]:
        started = time.process_time()
        yield
        spent[stage] += (time.process_time() - started) * 1000 / (size * generations)

    with tempfile.TemporaryDirectory() as folder:
        with new_database(Path(folder)):
            pass
        for generation in range(UNTIMED_GENERATIONS + generations):
            if generation == UNTIMED_GENERATIONS:
                spent.clear()
            with timed("breeding"):
                individuals = population.ask()
            with timed("development"):
                showings = score_generation(population, experiment, Packer())
            with timed("speciation"):
                population.tell([showings[each.id].outcome.fitness for each in individuals])
            with timed("storage"), transaction(Path(folder), write=True) as database:
                save_generation(database, population.state, showings, 0.0)
    times = " | ".join(f"{milliseconds:.2f}" for milliseconds in (*map(spent.get, STAGES), spent.total()))
    print(f"| {start} | {size:,} | {len(population.state.species)} | {times} |", flush=True)
    return spent


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 1000, 10_000])
    parser.add_argument("--generations", type=int, default=2)
    options = parser.parse_args()
    print("| start | population | species |", " | ".join(STAGES), "| in all |")
    for start in ("founders", "champion-flat"):
        totals = [measure(start, size, options.generations).total() for size in options.sizes]
        print(f"largest over smallest: {totals[-1] / totals[0]:.2f}x")
