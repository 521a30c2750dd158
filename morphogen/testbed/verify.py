"""Verifying any robot on any task."""

from collections.abc import Mapping
from typing import Any

from morphogen.arguments import checked
from morphogen.creature.policy import Policy, brain_for
from morphogen.evaluation.opening import Workers, evaluator_for
from morphogen.evaluation.verification import DEFAULT_TRIALS, Verdict, run_checks
from morphogen.runs.heredity import creature_of
from morphogen.runs.lookup import RobotLike, check_trials, conditions_for, load_robot
from morphogen.seeds import Stream
from morphogen.tasks.task import TaskLike


@checked
def verify(
    robot: RobotLike,
    task: TaskLike | None = None,
    *,
    trials: int = DEFAULT_TRIALS,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    policy: Policy | None = None,
    workers: Workers = None,
    scheduler: str | None = None,
) -> Verdict:
    """Test whether the robot's score is real; with `policy`, in its controller's place. The verdict has `checks`."""
    check_trials(trials)
    loaded = load_robot(robot)
    conditions = conditions_for(loaded, task, settings, seed)
    held_out = [conditions.in_trial(seed, number, Stream.VERIFY) for number in range(trials)]
    with evaluator_for(workers, scheduler) as evaluator:
        checks, _ = run_checks(creature_of(loaded), held_out, trials, evaluator, brain_for(policy))
    return Verdict(tuple(checks))
