"""Scoring a batch: robots x tasks x trials."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from morphogen.creature.robot import Robot
from morphogen.errors import MorphogenError
from morphogen.evaluation.evaluator import open_evaluator
from morphogen.evaluation.outcome import Job, Outcome, Row, refusal
from morphogen.files import check_writable, replacing
from morphogen.runs.lookup import RobotLike, check_seed, check_trials, conditions_for, label_of, load_robot
from morphogen.runs.run import Run, is_run
from morphogen.tasks.task import Task, TaskLike, load_task
from morphogen.tasks.trial import draw_trial

DEFAULT_TRIALS = 5


def evaluate(
    robots: RobotLike | Iterable[RobotLike],
    task: TaskLike | Iterable[TaskLike] | None = None,
    *,
    trials: int = DEFAULT_TRIALS,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    trajectories: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    on_progress: Callable[[int, int], None] | None = None,
) -> list[Row]:
    """One row for each robot, task and trial, in that order. A bad file costs only its own rows.

    A folder of robot files counts as its files. With no `task`, each robot meets its own.
    With `trajectories`, each episode is saved in that folder and its row names the file.
    `on_progress` gets the number of rows done and the total.
    """
    check_seed(seed)
    check_trials(trials)
    named = [task] if isinstance(task, Task | str | os.PathLike) else task or []
    tasks: Sequence[Task | None] = [load_task(each) for each in named] or [None]
    # A wrong setting is refused here, before any work.
    fallbacks = [conditions_for(None, each, settings)[0].task.name for each in tasks]
    entries = list(_expand([robots] if isinstance(robots, Robot | Run | str | os.PathLike) else robots))
    if trajectories is not None:
        check_writable(Path(trajectories, "trajectory.npz"))
    labels: deque[tuple[str, str, int]] = deque()

    def jobs() -> Iterator[Job | Outcome]:
        for entry in entries:
            for name, job in _prepare(entry, tasks, fallbacks, settings):
                for number in range(trials):
                    labels.append((label_of(entry), name, number))
                    if isinstance(job, Outcome):
                        yield job
                    else:
                        trial = draw_trial(job.rules.task, seed, number)
                        yield replace(job, trial=trial, recorded=trajectories is not None)

    rows: list[Row] = []
    with open_evaluator(workers, scheduler) as evaluator:
        for outcome in evaluator.run(jobs()):
            row = outcome.row(*labels.popleft())
            if trajectories is not None:
                row["trajectory"] = outcome.trajectory and _save(outcome.trajectory, Path(trajectories), len(rows))
            rows.append(row)
            if on_progress:
                on_progress(len(rows), len(entries) * len(tasks) * trials)
    return rows


def _expand(robots: Iterable[RobotLike]) -> Iterator[RobotLike]:
    for robot in robots:
        if isinstance(robot, Robot | Run) or not os.path.isdir(robot) or is_run(robot):
            yield robot
            continue
        visible = (path for path in Path(robot).iterdir() if not path.name.startswith("."))
        # A folder with nothing to score stays in, to be reported like any unreadable entry.
        found: list[RobotLike] = [path for path in sorted(visible) if path.suffix.lower() == ".json" or is_run(path)]
        yield from found or [robot]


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
    return [
        (rules.task.name, refused or Job(robot.body, robot.controller, rules, physics, draw_trial(rules.task, 0, 0)))
        for rules, physics in conditions
    ]


def _save(trajectory: Mapping[str, Any], folder: Path, row: int) -> str:
    path = folder / f"row{row:06d}.npz"
    with replacing(path) as scratch:
        np.savez_compressed(scratch, allow_pickle=False, **trajectory)
    return str(path)
