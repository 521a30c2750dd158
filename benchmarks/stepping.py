"""Single trials and Gymnasium steps, in this process."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from unittest.mock import patch

import gymnasium
import mujoco
import numpy as np
from scipy.stats import spearmanr

import morphogen as mg
from benchmarks.rivals import RUNNER, Bench, cpu_seconds, heading, in_turns, row, write_for_any_release
from morphogen.creature.brain import CONTROL_STEP
from morphogen.evaluation.evaluator import run_job
from morphogen.physics.mujoco import MujocoEngine
from morphogen.runs.migration import FORMAT_1_MUTATION
from morphogen.seeds import Stream
from morphogen.tasks.episode import Episode

MUTANTS, MUTATIONS, JUDGED_TRIALS, SCREENED_TRIALS = 40, 2, 3, 5
VECTOR_SIZE, STEPS, ROUNDS = 8, 1500, 5


def trial(bench: Bench) -> None:
    """Mutants of the runner that have all its 25 links."""
    courses, robots = mg.Experiment(seed=bench.seeds[0]).courses(), _mutants(bench.seeds[0])
    creatures = [mg.Creature(robot.body, robot.controller) for robot in robots]

    def score_all(course_of: Callable, trials: int) -> tuple[np.ndarray, float]:
        courses = [course_of(Stream.TRAINING, number) for number in range(trials)]
        run_job(courses[0].jobs(creatures[0])[0])
        started = time.process_time()
        scores = [[run_job(course.jobs(creature)[0]).fitness or 0.0 for creature in creatures] for course in courses]
        return np.array(scores), 1000 * (time.process_time() - started) / (trials * MUTANTS)

    heading("one trial", "CPU ms", "rank correlation to the judge's mean")
    if bench.baseline:
        with TemporaryDirectory() as folder:
            for index, robot in enumerate(robots):
                write_for_any_release(robot, Path(folder, f"{index}.json"))
            one, two = (bench.baseline.command("evaluate", folder, "--trials", n, "--workers", 1) for n in (1, 2))
        row("baseline", 1000 * (two.cpu_seconds - one.cpu_seconds) / MUTANTS, "")
    judged, milliseconds = score_all(courses.judged, JUDGED_TRIALS + 1)
    truth = judged[1:].mean(axis=0)
    row("judge", milliseconds, float(spearmanr(judged[0], truth)[0]))
    screened, milliseconds = score_all(lambda stream, number: courses.screened(stream, 100 + number), SCREENED_TRIALS)
    row("screen", milliseconds, fmean(spearmanr(scores, truth)[0] for scores in screened))

    spent = dict.fromkeys(("build", "compile", "run"), 0.0)

    def timed(owner: type, name: str) -> object:
        method = getattr(owner, name)

        def wrapper(*arguments: object, **keywords: object) -> object:
            started = time.process_time()
            result = method(*arguments, **keywords)
            spent[name] += 1000 * (time.process_time() - started) / MUTANTS
            return result

        return patch.object(owner, name, wrapper)

    with timed(MujocoEngine, "build"), timed(mujoco.MjSpec, "compile"), timed(Episode, "run"):
        _, whole = score_all(courses.screened, 1)
    print(
        f"\nOf a trial in the screen, stepping takes {spent['run'] / whole:.0%}, and building the model "
        f"{spent['build'] / whole:.0%}, of which MuJoCo's compiler is {spent['compile'] / whole:.0%}."
    )


def _mutants(seed: int) -> list[mg.Robot]:
    breeder, robots = mg.Breeder(mg.Experiment(seed=seed, mutation=FORMAT_1_MUTATION), start_from=RUNNER), []
    while len(robots) < MUTANTS:
        genome = breeder.found()
        for _ in range(MUTATIONS):
            genome, _ = breeder.mutate(genome)
        try:
            robot = breeder.develop(genome)
        except mg.MorphogenError:
            continue
        if len(robot.body.parts) == 25:
            robots.append(robot)
    return robots


def environments(bench: Bench) -> None:
    """`quadruped` has Ant's eight joints. Actions are random, and the resets that they bring count."""
    makers = {"Ant-v5": partial(gymnasium.make, "Ant-v5")}
    for engine, hz in (("mujoco", 240), ("mujoco", 120), ("pybullet", 240)):
        settings = {"physics.engine": engine, "physics.hz": hz}
        makers[f"{engine}, {hz} Hz"] = partial(gymnasium.make, "morphogen/Flat-v0", settings=settings)
    heading("simulated s for each CPU s", *makers)
    for size in (1, VECTOR_SIZE):
        rivals = {name: partial(_pace, make, size) for name, make in makers.items()}
        paces = in_turns(rivals, ROUNDS)
        cells = [f"{pace:.0f} ({pace / paces['Ant-v5']:.1f}x)" for pace in paces.values()]
        row("alone" if size == 1 else f"a vector of {size}", *cells)


def _pace(make: Callable[[], gymnasium.Env], size: int) -> float:
    single = make()
    step_time = getattr(single.unwrapped, "dt", CONTROL_STEP)
    env = single if size == 1 else gymnasium.vector.SyncVectorEnv([make] * size)
    actions = np.random.default_rng(0).uniform(-1, 1, (STEPS // size, *env.action_space.shape)).astype(np.float32)
    env.reset(seed=0)

    def play() -> None:
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if size == 1 and (terminated or truncated):
                env.reset()

    pace = len(actions) * size * step_time / cpu_seconds(play)
    env.close()
    return pace
