"""Finding a robot from what the user typed, and the conditions to run it under."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from morphogen.arguments import checked
from morphogen.bundled import bundled
from morphogen.creature.overlap import check_no_overlap
from morphogen.creature.robot import Robot, read_robot
from morphogen.errors import InputError, suggest
from morphogen.evaluation.outcome import Conditions
from morphogen.files import PathLike, as_path
from morphogen.physics.engines import engine_named
from morphogen.physics.settings import Physics
from morphogen.runs import heredity
from morphogen.runs.run import Run
from morphogen.runs.settings import MAX_SEED
from morphogen.runs.store.database import is_run
from morphogen.schema import from_data, merge, to_data
from morphogen.tasks.rules import Rules
from morphogen.tasks.task import DEFAULT_CONTEST, DEFAULT_TASK, Task, TaskLike, change_tasks, load_task
from morphogen.tasks.trial import draw_trial

MAX_TRIALS = 100_000

RobotLike = Robot | Run | PathLike


@checked
def load_robot(robot: RobotLike, generation: int | None = None) -> Robot:
    """A robot file, a run, which stands for its champion, `RUN@ID` for anyone in it, or a bundled robot's name."""
    if generation is not None:
        return as_run(robot).champion(generation)
    if isinstance(robot, Robot):
        # One that was built by hand is held to the same rules as a file.
        return _checked(from_data(Robot, to_data(robot), f"the robot {robot.name!r:.60}"), robot.name)
    if isinstance(robot, Run) or os.path.isdir(as_path(robot)):
        return _checked(as_run(robot).champion(), label_of(robot))
    if member := _member_of_a_run(robot):
        return _checked(Run(member[0]).robot(member[1]), label_of(robot))
    path = as_path(robot) if os.path.exists(as_path(robot)) else bundled("robots").get(str(robot).lower())
    if path is None:
        raise InputError(f"'{robot}' is no robot file, run or bundled robot; {suggest(str(robot), bundled('robots'))}")
    return _checked(read_robot(path), path)


def _member_of_a_run(path: PathLike) -> tuple[str, int] | None:
    """The folder and the id in `RUN@ID`, unless a file has that name."""
    folder, _, identity = os.fspath(path).rpartition("@")
    named = folder and re.fullmatch("[0-9]{1,18}", identity) and not os.path.exists(as_path(path))
    return (folder, int(identity)) if named and is_run(folder) else None


def _checked(robot: Robot, source: object) -> Robot:
    """With the parts that a robot holds as plain data validated too, and spelt out."""
    task = None if robot.task is None else to_data(from_data(Task, robot.task, source, "task"))
    physics = None if robot.physics is None else to_data(from_data(Physics, robot.physics, source, "physics"))
    return heredity.with_checked_genome(replace(robot, task=task, physics=physics), source)


@checked
def describe(robot: RobotLike) -> dict[str, Any]:
    """What `morphogen show ROBOT --json` prints."""
    return heredity.describe(load_robot(robot))


def as_run(run: RobotLike) -> Run:
    if isinstance(run, Robot):
        raise InputError(f"'{run.name}' is a robot, and has no generations; give a run")
    if not isinstance(run, Run) and (member := _member_of_a_run(run)):
        raise InputError(f"{run}: is one robot, and has no generations; give the run, {member[0]}")
    return run if isinstance(run, Run) else Run(run)


def label_of(entry: RobotLike) -> str:
    """What rows call a robot: the argument as it was given."""
    if isinstance(entry, Robot):
        return entry.name
    return os.fspath(entry.folder if isinstance(entry, Run) else entry)


def physics_of(robot: Robot | None) -> Physics:
    return from_data(Physics, (robot and robot.physics) or {}, "physics")


def conditions_for(
    robot: Robot | None, task: TaskLike | None, settings: Mapping[str, Any] | None, seed: int = 0
) -> Conditions:
    """Trial 0 on the robot's own task and physics, unless `task` or `settings` say otherwise."""
    check_seed(seed)
    changes = merge({}, settings or {})
    if unused := changes.keys() - {"task", "physics"}:
        raise InputError(f"settings: '{min(unused)}' has no effect here; only task.* and physics.* do")
    if task is None and robot and robot.task is not None:
        task = from_data(Task, robot.task, robot.name, "task")
    chosen, *others = change_tasks(
        [load_task(DEFAULT_TASK if task is None else task)], changes.get("task", {}), "settings"
    )
    if others:
        raise InputError("settings: give several tasks with --task, once for each")
    table = merge({"physics": to_data(physics_of(robot))}, {"physics": changes.get("physics", {})})["physics"]
    physics = from_data(Physics, table, "settings", "physics")
    engine_named(physics.engine)
    return Conditions(Rules.of(chosen), physics, draw_trial(chosen, seed, 0))


def check_contest(conditions: Conditions) -> None:
    if not (task := conditions.rules.task).is_contest:
        raise InputError(
            f"the task '{task.name}' has no opponent; choose {DEFAULT_CONTEST}, or set start.opponent in it"
        )


def conditions_to_show(
    robot: Robot,
    task: TaskLike | None,
    settings: Mapping[str, Any] | None,
    seed: int = 0,
    opponent: RobotLike | None = None,
) -> Conditions:
    """As `conditions_for` gives, but a contest has an opponent: by default the robot itself."""
    conditions = conditions_for(robot, task, settings, seed)
    if opponent is not None:
        own = conditions.rules.task if conditions.rules.task.is_contest else DEFAULT_CONTEST
        # As in `contest`, neither robot's own physics is used.
        check_contest(conditions := conditions_for(None, own if task is None else task, settings, seed))
    elif not conditions.rules.task.is_contest:
        return conditions
    rival = robot if opponent is None else load_robot(opponent)
    if opponent is not None:
        check_no_overlap(rival.body, label_of(opponent))
    return replace(conditions, opponent=heredity.creature_of(rival))


def check_seed(seed: int) -> None:
    if not 0 <= seed <= MAX_SEED:
        raise InputError(f"seed = {seed}: it should be between 0 and {MAX_SEED}")


def check_trials(trials: int) -> None:
    if not 1 <= trials <= MAX_TRIALS:
        raise InputError(f"trials = {trials}: it should be between 1 and {MAX_TRIALS}")
