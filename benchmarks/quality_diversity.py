"""Our MAP-Elites beside pyribs (`pip install ribs`), on a sphere whose two halves add up to the descriptors."""

import time
from collections.abc import Callable
from statistics import median

import numpy as np

import morphogen as mg
from benchmarks.rivals import Bench, heading, row
from morphogen.neat.encoding import Packed
from morphogen.searches.map_elites import MapElites
from morphogen.searches.search import Scale

SIZE, BOUND, OPTIMUM = 100, 5.12, 2.048
REACH, CELLS = SIZE / 2 * BOUND, 50
EVALUATIONS, STEP, LINE_STEP = 200_000, 0.5, 0.2

Problem = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]


def sphere(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Fitness runs from 0, in the worst corner, to 100 at the optimum."""
    fitness = 100 * (1 - np.square(points - OPTIMUM).sum(1) / (SIZE * (BOUND + OPTIMUM) ** 2))
    inside = np.where(np.abs(points) <= BOUND, points, BOUND / np.where(points, points, 1))
    return fitness, inside.reshape(len(points), 2, -1).sum(2)


def ours(problem: Problem, batch: int, seed: int) -> tuple[float, float]:
    """The QD score and the best fitness. This loop stands in for the workers, and its time counts as ours."""
    settings = MapElites.Settings(kind="map-elites", descriptors=("x", "y"), proof=1, climbers=0, line=1)
    scales = dict.fromkeys("xy", Scale(-REACH, REACH, CELLS))
    search, rng = MapElites(settings, mg.Experiment().bound_encoding(), scales), np.random.default_rng(seed)
    for first in range(0, EVALUATIONS, batch):
        births = search.ask(batch, rng)
        children = STEP * rng.standard_normal((batch, SIZE))
        if first:
            genomes = b"".join([birth.parents[end].genome.data for end in (0, -1) for birth in births])
            parents, mates = np.frombuffer(genomes).reshape(2, batch, SIZE)
            children += parents + np.array([birth.share for birth in births])[:, None] * (mates - parents)
        results = []
        fitness, descriptors = (each.tolist() for each in problem(children))
        for identity, (child, score, (x, y)) in enumerate(zip(children, fitness, descriptors, strict=True), first):
            member = mg.Individual(identity, 0, Packed(child.tobytes(), ()), (), (), 1, score)
            results.append(mg.Result(member, score, "ok", "judge", {}, {"x": x, "y": y}))
        search.tell(results)
    scores = [elite.individual.standing for elite in search.elites()]
    return sum(scores), max(scores)


def pyribs(problem: Problem, batch: int, seed: int) -> tuple[float, float]:
    from ribs.archives import GridArchive
    from ribs.emitters import IsoLineEmitter
    from ribs.schedulers import Scheduler

    archive = GridArchive(solution_dim=SIZE, dims=(CELLS, CELLS), ranges=[(-REACH, REACH)] * 2, seed=seed)
    options = {"iso_sigma": STEP, "line_sigma": LINE_STEP, "batch_size": batch, "seed": seed}
    scheduler = Scheduler(archive, [IsoLineEmitter(archive, x0=np.zeros(SIZE), **options)])
    for _ in range(EVALUATIONS // batch):
        scheduler.tell(*problem(scheduler.ask()))
    return float(archive.stats.qd_score), float(archive.stats.obj_max)


def _timed(search: Callable[[Problem, int, int], tuple[float, float]], batch: int, seed: int) -> tuple[float, ...]:
    """With the microseconds for each evaluation, less those of the problem itself."""
    in_problem = 0.0

    def problem(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        nonlocal in_problem
        started, result = time.process_time(), sphere(points)
        in_problem += time.process_time() - started
        return result

    started, figures = time.process_time(), search(problem, batch, seed)
    return *figures, 1e6 * (time.process_time() - started - in_problem) / EVALUATIONS


def quality_diversity(bench: Bench) -> None:
    heading("batch", "search", "QD score", "best", "CPU us for an evaluation")
    pyribs(sphere, EVALUATIONS // 2, 0)  # It compiles on first use.
    for batch in (40, 80, 1000):
        runs = [{search: _timed(search, batch, seed) for search in (pyribs, ours)} for seed in bench.seeds]
        for search in (pyribs, ours):
            row(
                batch, search.__name__, *(median(column) for column in zip(*(run[search] for run in runs), strict=True))
            )
