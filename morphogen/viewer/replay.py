"""Playing a robot in the PyBullet window, in real time."""

import time
from collections.abc import Callable, Mapping
from contextlib import closing
from functools import cache
from typing import Any

from morphogen.envs.episode import Episode
from morphogen.envs.task import TaskLike
from morphogen.envs.trial import draw_trial
from morphogen.errors import InputError, MorphogenError
from morphogen.evaluation.outcome import Job, Outcome, Row, refusal
from morphogen.evaluation.rollout import rollout
from morphogen.evaluation.worker import Worker, WorkerLost
from morphogen.experiment.lookup import RobotLike, check_seed, conditions_for, label_of, load_robot
from morphogen.sim.settings import CONTROL_STEP
from morphogen.sim.window import EngineError, Window


def replay(
    robot: RobotLike,
    task: TaskLike | None = None,
    *,
    seed: int = 0,
    once: bool = False,
    settings: Mapping[str, Any] | None = None,
    on_episode: Callable[[Row], None] | None = None,
) -> list[Row]:
    """Play trial after trial until the window closes. The rows are those that `evaluate` gives."""
    check_seed(seed)
    loaded = load_robot(robot)
    rules, physics = conditions_for(loaded, task, settings)
    if refused := refusal(loaded.body):
        raise InputError(f"{label_of(robot)}: {refused.reason}; move them apart")
    rows: list[Row] = []
    # PyBullet ends its process when it finds no display, so the window gets a process of its own.
    with closing(Worker()) as worker:
        open_window_in(worker)
        while not (once and rows):
            job = Job(loaded.body, loaded.controller, rules, physics, draw_trial(rules.task, seed, len(rows)))
            try:
                outcome = worker.call(_play, job)
            except WorkerLost:
                outcome = None
            if outcome is None:
                break
            rows.append(outcome.row(label_of(robot), rules.task.name, len(rows)))
            if on_episode:
                on_episode(rows[-1])
    return rows


def open_window_in(worker: Worker) -> None:
    try:
        worker.call(_open)
    except (WorkerLost, EngineError):
        raise MorphogenError(
            "cannot open a window: there is no display, or it lacks OpenGL. `morphogen evaluate` needs none"
        ) from None


@cache
def _window() -> Window:
    return Window()


def _open() -> None:
    _window()


def _play(job: Job) -> Outcome | None:
    """None if the user closed the window."""
    window = _window()
    try:
        return rollout(job, window, RealTime(window))
    except EngineError:
        return None


class RealTime:
    """Keeps a window's view up to date, and holds an episode back to the pace of the clock."""

    def __init__(self, window: Window) -> None:
        self._window = window
        self._due = 0.0

    def __call__(self, episode: Episode) -> None:
        self._window.update(episode.steps == 0, episode.goal.target)
        time.sleep(max(self._due - time.monotonic(), 0))
        self._due = max(self._due, time.monotonic() - CONTROL_STEP) + CONTROL_STEP
