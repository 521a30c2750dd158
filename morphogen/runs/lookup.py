"""Finding a robot from what the user typed, and the conditions to run it under."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from morphogen.bundled import bundled
from morphogen.creature.robot import Heredity, Robot, read_robot
from morphogen.errors import InputError, suggest
from morphogen.physics.engines import check_installed
from morphogen.physics.settings import Physics
from morphogen.runs.run import Run
from morphogen.runs.settings import MAX_SEED, Experiment
from morphogen.schema import merge
from morphogen.tasks.rules import Rules
from morphogen.tasks.task import DEFAULT_TASK, TaskLike, load_task

MAX_TRIALS = 100_000

RobotLike = Robot | Run | str | os.PathLike[str]


def load_robot(robot: RobotLike, generation: int | None = None) -> Robot:
    """A robot file, a run, which stands for its champion, or a bundled robot's name."""
    if generation is not None:
        return as_run(robot).champion(generation)
    if isinstance(robot, Robot):
        return robot
    if isinstance(robot, Run):
        return robot.champion()
    if os.path.isdir(robot):
        return Run(robot).champion()
    if os.path.exists(robot):
        return read_robot(Path(robot))
    known = bundled("robots")
    if path := known.get(str(robot).lower()):
        return read_robot(path)
    raise InputError(f"'{robot}' is no robot file, run or bundled robot; {suggest(str(robot), known)}")


def as_run(run: RobotLike) -> Run:
    if isinstance(run, Robot):
        raise InputError(f"'{run.name}' is a robot, and has no generations; give a run")
    return run if isinstance(run, Run) else Run(run)


def label_of(entry: RobotLike) -> str:
    """What rows call a robot: the argument as it was given."""
    if isinstance(entry, Robot):
        return entry.name
    return os.fspath(entry.folder if isinstance(entry, Run) else entry)


def heredity_of(robot: Robot) -> Heredity:
    if robot.genome is None:
        raise InputError(f"the robot '{robot.name}' has no genome; use an evolved one, such as champion-flat")
    return robot.genome


def conditions_for(
    robot: Robot | None, task: TaskLike | None, settings: Mapping[str, Any] | None
) -> tuple[Rules, Physics]:
    """The robot's own task and physics, unless `task` or `settings` say otherwise."""
    own_task, own_physics = (robot.task, robot.physics) if robot else (None, None)
    base = Experiment(task=load_task(task or own_task or DEFAULT_TASK), physics=own_physics or Physics())
    changed = base.changed(settings or {})
    if unused := merge({}, settings or {}).keys() - {"task", "physics"}:
        raise InputError(f"settings: '{min(unused)}' has no effect here; only task.* and physics.* do")
    if changed.further_tasks:
        raise InputError("settings: give several tasks with --task, once for each")
    check_installed(changed.physics.engine)
    return Rules.of(changed.task), changed.physics


def check_seed(seed: int) -> None:
    if not 0 <= seed <= MAX_SEED:
        raise InputError(f"seed = {seed}: it should be between 0 and {MAX_SEED}")


def check_trials(trials: int) -> None:
    if not 1 <= trials <= MAX_TRIALS:
        raise InputError(f"trials = {trials}: it should be between 1 and {MAX_TRIALS}")
