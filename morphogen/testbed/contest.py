"""Playing any two robots against each other."""

from collections.abc import Mapping
from typing import Any

from morphogen.arguments import checked
from morphogen.creature.overlap import check_no_overlap
from morphogen.errors import InputError
from morphogen.evaluation.matches import play_matches
from morphogen.evaluation.opening import Workers, evaluator_for
from morphogen.evaluation.outcome import Row
from morphogen.progress import tracked
from morphogen.runs.heredity import creature_of
from morphogen.runs.lookup import RobotLike, check_contest, check_trials, conditions_for, label_of, load_robot
from morphogen.tasks.task import DEFAULT_CONTEST, TaskLike
from morphogen.testbed.batch import DEFAULT_TRIALS


@checked
def contest(
    first: RobotLike,
    second: RobotLike,
    task: TaskLike | None = None,
    *,
    trials: int = DEFAULT_TRIALS,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    workers: Workers = None,
    scheduler: str | None = None,
) -> list[Row]:
    """A row for each trial, with the `scores` of both. Each trial is played from both sides, by default on `cube`.

    Neither robot's own physics is used, so that their order makes no difference.
    """
    check_trials(trials)
    conditions = conditions_for(None, DEFAULT_CONTEST if task is None else task, settings, seed)
    check_contest(conditions)
    one, other = (creature_of(load_robot(robot)) for robot in (first, second))
    check_no_overlap(one.body, label_of(first))
    check_no_overlap(other.body, label_of(second))
    rows = []
    with evaluator_for(workers, scheduler) as evaluator:
        pairings = ((one, other, conditions.in_trial(seed, number)) for number in range(trials))
        for number, match in enumerate(tracked(play_matches(pairings, evaluator), "matches", trials)):
            if match.status == "inviable":
                raise InputError(f"{label_of(first)} against {label_of(second)}: {match.reason}")
            scores, bouts = match.scores and list(match.scores), list(map(list, match.bouts))
            rows.append(
                {"trial": number, "status": match.status, "scores": scores, "bouts": bouts, "reason": match.reason}
            )
    return rows
