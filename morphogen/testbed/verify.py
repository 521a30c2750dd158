"""Verifying any robot on any task."""

from collections.abc import Mapping
from typing import Any

from morphogen.evaluation.evaluator import open_evaluator
from morphogen.evaluation.verification import DEFAULT_TRIALS, Verdict, run_checks
from morphogen.runs.lookup import RobotLike, check_seed, check_trials, conditions_for, load_robot
from morphogen.tasks.task import TaskLike


def verify(
    robot: RobotLike,
    task: TaskLike | None = None,
    *,
    trials: int = DEFAULT_TRIALS,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Verdict:
    """Test whether the robot's score is real. The verdict has `passed` and `checks`."""
    check_seed(seed)
    check_trials(trials)
    loaded = load_robot(robot)
    rules, physics = conditions_for(loaded, task, settings)
    with open_evaluator(workers, scheduler) as evaluator:
        return Verdict(tuple(run_checks(loaded.body, loaded.controller, rules.task, physics, trials, seed, evaluator)))
