"""Tuning the controller of a fixed body, by CMA-ES."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from morphogen.arguments import checked
from morphogen.creature.controller import RHYTHM, Connection, Neuron, motor_names
from morphogen.creature.robot import Creature, Robot, robot_json
from morphogen.errors import InputError
from morphogen.evaluation.course import Course, Courses
from morphogen.evaluation.evaluator import Evaluator
from morphogen.evaluation.finals import Measurement, measure, win_finals
from morphogen.evaluation.learning import Tuner, with_turns
from morphogen.evaluation.opening import Workers, evaluator_for
from morphogen.evaluation.outcome import mean_score, refusal
from morphogen.files import PathLike, as_path, check_suffix
from morphogen.outputs import ROBOT, writing
from morphogen.progress import announce
from morphogen.runs.heredity import creature_of
from morphogen.runs.lookup import RobotLike, conditions_for, label_of, load_robot
from morphogen.runs.settings import Experiment
from morphogen.schema import flatten, merge, to_data
from morphogen.seeds import Stream, random_stream
from morphogen.tasks.task import TaskLike

DEFAULT_EVALUATIONS = 3200
MAX_EVALUATIONS = 10**9
_BROOD = 16
# The first changes are small if the controller has a gait, and else large.
_STEP, _STEP_FROM_NOTHING = 0.2, 0.6
_STAGES = 4


@dataclass(frozen=True)
class Training:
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
        if refused := refusal(loaded.body):
            raise InputError(f"{label_of(robot)}: {refused.reason}; move them apart")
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
    creature, courses, frequencies = _wired(given), experiment.courses(), experiment.encoding.frequency
    has_gait = any(link.weight for link in given.controller.connections)
    rng = random_stream(experiment.seed, Stream.LEARNING)
    tuner = Tuner(creature, {}, _STEP if has_gait else _STEP_FROM_NOTHING, budget, rng, _BROOD)
    broods, stages = budget // tuner.brood, []
    ends = {math.ceil(broods * stage / _STAGES) for stage in range(1, _STAGES + 1)}
    for number in range(broods):
        announce("training", number * tuner.brood, broods * tuner.brood)
        course = _course(courses, number)
        tuner.tell(list(_scores([(with_turns(creature, t, frequencies), course) for t in tuner.ask()], evaluator)))
        if number + 1 in ends:
            stages.append(with_turns(creature, tuner.mean, frequencies))
    announce("training", broods * tuner.brood, broods * tuner.brood)
    return stages, broods * tuner.brood


def _course(courses: Courses, number: int) -> Course:
    return courses.screened(Stream.TRAINING, number) if courses.selection.screen else courses.in_full(number)


def _scores(entries: Sequence[tuple[Creature, Course]], evaluator: Evaluator) -> Iterator[float | None]:
    outcomes = evaluator.run(job for creature, course in entries for job in course.jobs(creature))
    return (course.outcome(list(islice(outcomes, len(course.conditions)))).fitness for _, course in entries)


def _wired(creature: Creature) -> Creature:
    """The same behaviour, but every hinge has a motor neuron that the rhythm can drive and the goal can steer."""
    controller = creature.controller
    neurons, links = list(controller.neurons), list(controller.connections)
    known, wired = {neuron.name for neuron in neurons}, {(link.source, link.target) for link in links}
    steers = any(link.source == "goal_left" for link in links)
    for motor in motor_names(creature.body):
        neurons += [Neuron(motor)] * (motor not in known)
        links += [Connection(RHYTHM, motor, 0.0)] * ((RHYTHM, motor) not in wired)
        links += [Connection("goal_left", motor, 0.0, modulates=True)] * (not steers)
    return replace(creature, controller=replace(controller, neurons=tuple(neurons), connections=tuple(links)))
