"""Scoring a batch: robots x tasks x trials."""

import csv
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from morphogen.envs.task import Task, TaskLike, load_task
from morphogen.envs.trial import draw_trial
from morphogen.errors import InputError, MorphogenError
from morphogen.evaluation.evaluator import Evaluator
from morphogen.evaluation.outcome import Job, Outcome, Row, refusal
from morphogen.experiment.lookup import RobotLike, check_seed, conditions_for, label_of, load_robot
from morphogen.experiment.run import Run, is_run
from morphogen.store.robot import Robot

DEFAULT_TRIALS = 5
MAX_TRIALS = 100_000


def evaluate(
    robots: RobotLike | Iterable[RobotLike],
    task: TaskLike | Iterable[TaskLike] | None = None,
    *,
    trials: int = DEFAULT_TRIALS,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    workers: int | None = None,
    on_progress: Callable[[int, int], None] | None = None,
) -> list[Row]:
    """One row for each robot, task and trial, in that order. A bad file costs only its own rows.

    A folder of robot files counts as its files. With no `task`, each robot meets its own.
    `on_progress` gets the number of rows done and the total.
    """
    check_seed(seed)
    if not 1 <= trials <= MAX_TRIALS:
        raise InputError(f"trials = {trials}: it should be between 1 and {MAX_TRIALS}")
    named = [task] if isinstance(task, Task | str | os.PathLike) else task or []
    tasks: Sequence[Task | None] = [load_task(each) for each in named] or [None]
    # A wrong setting is refused here, before any work.
    conditions_for(None, tasks[0], settings)
    entries = list(_expand([robots] if isinstance(robots, Robot | Run | str | os.PathLike) else robots))
    labels: deque[tuple[str, str, int]] = deque()

    def jobs() -> Iterator[Job | Outcome]:
        for entry in entries:
            robot, failure = _load(entry)
            for given in tasks:
                chosen, physics = conditions_for(robot, given, settings)
                for number in range(trials):
                    labels.append((label_of(entry), chosen.name, number))
                    if failure:
                        yield failure
                    elif robot:
                        yield Job(robot.body, robot.controller, chosen, physics, draw_trial(chosen, seed, number))

    rows = []
    with Evaluator(workers) as evaluator:
        for outcome in evaluator.run(jobs()):
            rows.append(outcome.row(*labels.popleft()))
            if on_progress:
                on_progress(len(rows), len(entries) * len(tasks) * trials)
    return rows


def _expand(robots: Iterable[RobotLike]) -> Iterator[RobotLike]:
    for robot in robots:
        if isinstance(robot, Robot | Run) or not os.path.isdir(robot) or is_run(robot):  # noqa: PTH112
            yield robot
            continue
        visible = (path for path in Path(robot).iterdir() if not path.name.startswith("."))
        # A folder with nothing to score stays in, to be reported like any unreadable entry.
        found: list[RobotLike] = [path for path in sorted(visible) if path.suffix.lower() == ".json" or is_run(path)]
        yield from found or [robot]


def _load(entry: RobotLike) -> tuple[Robot | None, Outcome | None]:
    try:
        robot = load_robot(entry)
    except MorphogenError as error:
        return None, Outcome("unreadable", reason=str(error))
    return robot, refusal(robot.body)


def write_csv(rows: Sequence[Row], path: Path) -> None:
    """The rows as a table, with a column for each measure."""
    flat = [{key: value for key, value in row.items() if key != "measures"} | row["measures"] for row in rows]
    with path.open("w", newline="", encoding="utf-8", errors="backslashreplace") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(key for row in flat for key in row)))
        writer.writeheader()
        writer.writerows({key: _inert(value) for key, value in row.items()} for row in flat)


def _inert(cell: object) -> object:
    """Spreadsheets run a cell that starts like a formula; a leading apostrophe keeps it text."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
