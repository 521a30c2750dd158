"""Choosing the champion on fresh trials, then measuring and verifying it on yet others."""

import math
from collections.abc import Sequence
from itertools import islice
from sqlite3 import Connection
from statistics import fmean

from morphogen.creature.robot import Heredity, Robot
from morphogen.encodings.developmental.develop import Inviable, develop
from morphogen.encodings.developmental.genes import Gene
from morphogen.errors import MorphogenError
from morphogen.evaluation.evaluator import Evaluator
from morphogen.evaluation.outcome import Job, Outcome
from morphogen.evaluation.verification import Verdict, run_checks
from morphogen.neat.individual import Individual
from morphogen.runs.generation import over_tasks
from morphogen.runs.settings import Experiment
from morphogen.runs.store.generations import best_individuals
from morphogen.runs.store.records import Champion
from morphogen.seeds import Stream
from morphogen.tasks.rules import Rules
from morphogen.tasks.trial import draw_trial

_TRIALS_TO_BE_PROVEN = 3


def finalists(database: Connection, since: int, count: int) -> list[Individual[Gene]]:
    """The best of the whole run, extinct or not: half of them proven survivors, the rest anyone."""
    proven = best_individuals(database, since, _TRIALS_TO_BE_PROVEN, (count + 1) // 2)
    unique = {each.id: each for each in [*proven, *best_individuals(database, since, 1, count)]}
    return list(unique.values())[:count]


def provisional_champion(database: Connection, since: int, experiment: Experiment) -> Champion:
    (leader,) = finalists(database, since, 1)
    return Champion(as_robot(leader, experiment), leader.id, leader.fitness, None, 0)


def choose_champion(contenders: Sequence[Individual[Gene]], experiment: Experiment, evaluator: Evaluator) -> Champion:
    selection = experiment.selection
    robots = [as_robot(contender, experiment) for contender in contenders]
    winner = _win_finals(robots, experiment, evaluator)
    # The winner's own score is the luckiest of several, so it is not the one to report.
    (held_out,) = _trials([robots[winner]], Stream.HELD_OUT, range(selection.held_out_trials), experiment, evaluator)
    robot, options = robots[winner], (experiment.physics, selection.verify_trials, experiment.seed, evaluator)
    checks = [check for task in experiment.tasks for check in run_checks(robot.body, robot.controller, task, *options)]
    return Champion(robot, contenders[winner].id, *_means(held_out), len(held_out), Verdict(tuple(checks)))


def _win_finals(robots: list[Robot], experiment: Experiment, evaluator: Evaluator) -> int:
    """The index of the robot that fails least often and, among those, scores best."""
    selection = experiment.selection
    field: dict[int, list[Outcome]] = {index: [] for index in range(len(robots))}
    done = 0
    for share in (0.25, 0.5, 1.0) if selection.race_finals else (1.0,):
        numbers = range(done, math.ceil(share * selection.final_trials))
        done = numbers.stop
        heat = _trials([robots[index] for index in field], Stream.FINAL, numbers, experiment, evaluator)
        for outcomes, new in zip(field.values(), heat, strict=True):
            outcomes += new
        ranked = sorted(field, key=lambda i: (sum(o.status != "ok" for o in field[i]), -_means(field[i])[0], i))
        field = {index: field[index] for index in ranked[: math.ceil(len(ranked) / 2)]}
    return next(iter(field))


def _means(outcomes: list[Outcome]) -> tuple[float, float]:
    """Mean fitness and speed, where a trial that failed earns nothing."""
    return fmean(o.fitness or 0.0 for o in outcomes), fmean(o.speed or 0.0 for o in outcomes)


def _trials(
    robots: list[Robot], stream: Stream, numbers: range, experiment: Experiment, evaluator: Evaluator
) -> list[list[Outcome]]:
    rules = [Rules.of(task) for task in experiment.tasks]
    outcomes = evaluator.run(
        Job(
            robot.body,
            robot.controller,
            each,
            experiment.physics_for(n),
            draw_trial(each.task, experiment.seed, n, stream),
        )
        for robot in robots
        for n in numbers
        for each in rules
    )
    return [[over_tasks(list(islice(outcomes, len(rules))), experiment.selection) for _ in numbers] for _ in robots]


def as_robot(individual: Individual[Gene], experiment: Experiment) -> Robot:
    creature = develop(individual.genome, experiment.encoding)
    if isinstance(creature, Inviable):
        raise MorphogenError(f"individual {individual.id} no longer grows a body: {creature.reason}")
    return Robot(
        name=f"{experiment.task.name[:100]}-seed{experiment.seed}-{individual.id}",
        body=creature.body,
        controller=creature.controller,
        genome=Heredity(individual.genome, experiment.encoding),
        task=experiment.task,
        physics=experiment.physics,
    )
