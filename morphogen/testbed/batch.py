"""Scoring a batch: robots x tasks x trials."""

import io
import os
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from morphogen.arguments import check_type, checked
from morphogen.creature.brain import BrainMaker
from morphogen.creature.policy import Policy, brain_for
from morphogen.creature.robot import Robot
from morphogen.errors import InputError, MorphogenError
from morphogen.evaluation.opening import Workers, evaluator_for
from morphogen.evaluation.outcome import Job, Outcome, Row, refusal
from morphogen.files import PathLike, as_path, note_input
from morphogen.outputs import Kind, table_of, writing
from morphogen.progress import tracked
from morphogen.runs.heredity import creature_of
from morphogen.runs.lookup import RobotLike, check_seed, check_trials, conditions_for, label_of, load_robot
from morphogen.runs.run import Run
from morphogen.runs.store.database import is_run
from morphogen.tasks.task import Task, TaskLike, load_task
from morphogen.testbed.tables import csv_text

DEFAULT_TRIALS = 5

_SCORES = table_of("robot", "task", "trial")
_TRAJECTORY = Kind("trajectory", rb"PK\x03\x04.{26}time\.npy")
_TRAJECTORY_NAMES = r"row\d{6,}\.npz"


@checked
def evaluate(
    robots: RobotLike | Iterable[RobotLike],
    task: TaskLike | Iterable[TaskLike] | None = None,
    *,
    trials: int = DEFAULT_TRIALS,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    policy: Policy | None = None,
    brain: BrainMaker | None = None,
    csv: PathLike | None = None,
    trajectories: PathLike | None = None,
    force: bool = False,
    workers: Workers = None,
    scheduler: str | None = None,
) -> list[Row]:
    """One row for each robot, task and trial, in that order. A bad file costs only its own rows.

    A folder of robot files counts as its files. With no `task`, each robot meets its own. `policy(observation)`
    takes the controller's place; so does the `Brain` that `brain(body, controller)` makes. The rows also go to the
    file `csv`. With `trajectories`, each episode is saved in that folder and its row names the file. If no row has a
    score, nothing is written.
    """
    check_seed(seed)
    check_trials(trials)
    if policy is not None and brain is not None:
        raise InputError("evaluate(): give a policy or a brain, not both")
    brain = brain or brain_for(policy)
    with writing(force) as outputs, evaluator_for(workers, scheduler) as evaluator:
        named = [task] if isinstance(task, Task | str | os.PathLike) else task or []
        tasks: Sequence[Task | None] = [load_task(each) for each in named] or [None]
        # A wrong setting is refused here, before any work.
        fallbacks = [conditions_for(None, each, settings).rules.task.name for each in tasks]
        entries = list(_expand([robots] if isinstance(robots, Robot | Run | str | os.PathLike) else robots))
        if csv is not None:
            outputs.claim(as_path(csv), _SCORES)
        if trajectories is not None:
            outputs.claim_series(as_path(trajectories), _TRAJECTORY_NAMES, _TRAJECTORY)
        labels: deque[tuple[str, str, int]] = deque()

        def jobs() -> Iterator[Job | Outcome]:
            for entry in entries:
                for name, job in _prepare(entry, tasks, fallbacks, settings):
                    for number in range(trials):
                        labels.append((label_of(entry), name, number))
                        if isinstance(job, Outcome):
                            yield job
                        else:
                            conditions = job.conditions.in_trial(seed, number)
                            yield replace(job, conditions=conditions, recorded=trajectories is not None, brain=brain)

        rows: list[Row] = []
        for outcome in tracked(evaluator.run(jobs()), "trials", len(entries) * len(tasks) * trials):
            row = outcome.row(*labels.popleft())
            if trajectories is not None:
                path = as_path(trajectories) / f"row{len(rows):06d}.npz"
                row["trajectory"] = outcome.trajectory and str(path)
                if outcome.trajectory:
                    outputs.write(path, _archive(outcome.trajectory))
            rows.append(row)
        if csv is not None:
            outputs.write(as_path(csv), csv_text(rows))
        if all(row["status"] != "ok" for row in rows):
            outputs.discard()
    return rows


def _expand(robots: Iterable[RobotLike]) -> Iterator[RobotLike]:
    for robot in robots:
        check_type(robot, RobotLike, "evaluate(): a robot")
        if not isinstance(robot, str | os.PathLike) or is_run(robot):
            yield robot
            continue
        found: list[PathLike] = []
        if os.path.isdir(folder := as_path(robot)):
            visible = (path for path in folder.iterdir() if not path.name.startswith("."))
            found = [path for path in sorted(visible) if path.suffix.lower() == ".json" or is_run(path)]
        # A folder with nothing to score stays in, to be reported like any unreadable entry.
        for entry in found or [robot]:
            note_input(as_path(entry))
            yield entry


def _prepare(
    entry: RobotLike, tasks: Sequence[Task | None], fallbacks: Sequence[str], settings: Mapping[str, Any] | None
) -> list[tuple[str, Job | Outcome]]:
    """For each task, its name and either a job to repeat or the reason why there is none."""
    try:
        robot = load_robot(entry)
        conditions = [conditions_for(robot, task, settings) for task in tasks]
    except MorphogenError as error:
        return [(name, Outcome("unreadable", reason=str(error))) for name in fallbacks]
    refused = refusal(robot.body)
    return [(each.rules.task.name, refused or Job(creature_of(robot), each)) for each in conditions]


def _archive(trajectory: Mapping[str, Any]) -> bytes:
    buffer = io.BytesIO()
    np.savez_compressed(buffer, allow_pickle=False, **trajectory)
    return buffer.getvalue()
