"""Tuning the controller of a fixed body, by CMA-ES."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from morphogen.arguments import checked
from morphogen.creature.gaits import random_gait
from morphogen.creature.knobs import wired
from morphogen.creature.overlap import check_no_overlap
from morphogen.creature.robot import Creature, Robot, robot_json
from morphogen.errors import InputError
from morphogen.evaluation.course import Course, Courses
from morphogen.evaluation.evaluator import Evaluator
from morphogen.evaluation.finals import Measurement, measure, run_courses, win_finals
from morphogen.evaluation.learning import Tuner, with_turns
from morphogen.evaluation.opening import Workers, evaluator_for
from morphogen.evaluation.outcome import mean_score
from morphogen.files import PathLike, as_path, check_suffix
from morphogen.outputs import ROBOT, writing
from morphogen.progress import announce, tracked
from morphogen.runs.heredity import creature_of
from morphogen.runs.lookup import RobotLike, conditions_for, label_of, load_robot
from morphogen.runs.settings import Experiment
from morphogen.schema import flatten, merge, to_data
from morphogen.seeds import Stream, random_stream
from morphogen.tasks.task import TaskLike

DEFAULT_EVALUATIONS = 3200
MAX_EVALUATIONS = 10**9
_BROOD = 16
_STEP = 0.2
# A robot that has no gait spends this share of its trials on random ones, and goes on from the best.
_SHARE_FOR_A_GAIT, _GAITS_RETRIED, _RETRIALS = 0.25, 8, 3
_STAGES = 4


@dataclass(frozen=True)
class Training:
    """The trained robot, and how it did before and after."""

    robot: Robot
    before: float | None
    """The fitness of the robot as it was given, on the same held-out trials."""
    after: Measurement
    evaluations: int

    def summary(self) -> dict[str, Any]:
        """What `morphogen train --json` prints."""
        after = self.after
        return {
            "task": after.tasks[0]["name"],
            "evaluations": self.evaluations,
            "fitness_before": self.before,
            "fitness": after.fitness,
            "speed": after.speed,
            "held_out_trials": after.trials,
            "verification": after.verdict and after.verdict.summary(),
        }


@checked
def train(
    robot: RobotLike,
    task: TaskLike | None = None,
    *,
    evaluations: int = DEFAULT_EVALUATIONS,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    out: PathLike | None = None,
    force: bool = False,
    workers: Workers = None,
    scheduler: str | None = None,
) -> Training:
    """Tune the robot's controller in at most that many trials. The result has the `robot`, which also goes to `out`.

    `settings` may change `task`, `physics`, `selection` and `encoding.frequency`, which bounds the rhythm.
    """
    if not 4 <= evaluations <= MAX_EVALUATIONS:
        raise InputError(f"evaluations = {evaluations}: it should be between 4 and {MAX_EVALUATIONS:,}")
    with writing(force) as outputs, evaluator_for(workers, scheduler) as evaluator:
        loaded = load_robot(robot)
        experiment = _experiment_for(loaded, task, settings or {}, seed)
        check_no_overlap(loaded.body, label_of(robot))
        if not loaded.body.hinges:
            raise InputError(f"{label_of(robot)}: it has no joint that moves, so there is nothing to train")
        if out is not None:
            check_suffix(as_path(out), (".json",))
            outputs.claim(as_path(out), ROBOT)
        given, courses = creature_of(loaded), experiment.courses()
        stages, spent = _stages(given, experiment, evaluations, evaluator)
        # The screen may have led it astray, so the judge chooses among the stages, the start included.
        finalists = [*reversed(stages), given]
        winner = finalists[win_finals(finalists, courses, evaluator)]
        after = measure(winner, courses, evaluator)
        trials = [courses.held_out(number) for number in range(after.trials)]
        before = (
            after.fitness if winner is given else mean_score(_scores([(given, each) for each in trials], evaluator))
        )
        conditions = {"task": to_data(experiment.task), "physics": to_data(experiment.physics)}
        trained = replace(loaded, controller=winner.controller, **conditions)
        if out is not None:
            outputs.write(as_path(out), robot_json(trained))
    return Training(trained, before, after, spent)


def _experiment_for(robot: Robot, task: TaskLike | None, settings: Mapping[str, Any], seed: int) -> Experiment:
    tables = merge({}, settings)
    scene: dict[str, Any] = {name: tables.pop(name) for name in ("task", "physics") if name in tables}
    for key in flatten(tables):
        if not key.startswith("selection.") and key != "encoding.frequency":
            raise InputError(
                f"settings: '{key}' has no effect here; only task.*, physics.*, selection.* and encoding.frequency do"
            )
    conditions = conditions_for(robot, task, scene, seed)
    return Experiment(seed=seed, task=conditions.rules.task, physics=conditions.physics).changed(tables)


def _stages(given: Creature, experiment: Experiment, budget: int, evaluator: Evaluator) -> tuple[list[Creature], int]:
    """The mean of the search at a few evenly spaced times, and the trials that it took."""
    creature, courses, frequencies = (
        wired(given, experiment.company()),
        experiment.courses(),
        experiment.encoding.frequency,
    )
    rng, spent = random_stream(experiment.seed, Stream.LEARNING), 0
    if not any(link.weight for link in given.controller.connections) and budget > _GAITS_RETRIED * _RETRIALS * 2:
        gaits = [random_gait(given.body, frequencies, rng) for _ in range(int(_SHARE_FOR_A_GAIT * budget))]
        creature = _best([Creature(given.body, gait) for gait in gaits], courses, evaluator)
        spent = len(gaits) + _GAITS_RETRIED * _RETRIALS
    tuner = Tuner(creature, {}, _STEP, budget - spent, rng, _BROOD)
    broods, stages = (budget - spent) // tuner.brood, []
    ends = {math.ceil(broods * stage / _STAGES) for stage in range(1, _STAGES + 1)}
    for number in range(broods):
        announce("training", number * tuner.brood, broods * tuner.brood)
        course = _course(courses, number)
        tuner.tell(list(_scores([(with_turns(creature, t, frequencies), course) for t in tuner.ask()], evaluator)))
        if number + 1 in ends:
            stages.append(with_turns(creature, tuner.mean, frequencies))
    announce("training", broods * tuner.brood, broods * tuner.brood)
    return stages, spent + broods * tuner.brood


def _best(creatures: Sequence[Creature], courses: Courses, evaluator: Evaluator) -> Creature:
    """By one trial each, and a few more for the leaders."""
    first, *others = (_course(courses, number) for number in range(1 + _RETRIALS))
    scores = tracked(_scores([(each, first) for each in creatures], evaluator), "gaits", len(creatures))
    standings = [-math.inf if score is None else score for score in scores]
    leaders = sorted(range(len(creatures)), key=lambda index: -standings[index])[:_GAITS_RETRIED]

    def standing(index: int) -> float:
        mean = mean_score(_scores([(creatures[index], course) for course in others], evaluator))
        return -math.inf if mean is None else mean

    return creatures[max(leaders, key=standing)]


def _course(courses: Courses, number: int) -> Course:
    return courses.training(courses.selection.screen, number)


def _scores(entries: Sequence[tuple[Creature, Course]], evaluator: Evaluator) -> Iterator[float | None]:
    return (outcome.fitness for outcome in run_courses(entries, evaluator))
