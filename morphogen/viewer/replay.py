"""Playing a robot in the PyBullet window, in real time."""

import colorsys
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
from morphogen.robot.body import Part
from morphogen.sim.settings import CONTROL_STEP
from morphogen.sim.window import Colour, EngineError, Window

_GOLDEN_RATIO = 0.618034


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
    chosen, physics = conditions_for(loaded, task, settings)
    if refused := refusal(loaded.body):
        raise InputError(f"{label_of(robot)}: {refused.reason}; move them apart")
    rows: list[Row] = []
    # PyBullet ends its process when it finds no display, so the window gets a process of its own.
    with closing(Worker()) as worker:
        try:
            worker.call(_open)
        except (WorkerLost, EngineError):
            raise MorphogenError(
                "cannot open a window: there is no display, or it lacks OpenGL. `morphogen evaluate` needs none"
            ) from None
        while not (once and rows):
            job = Job(loaded.body, loaded.controller, chosen, physics, draw_trial(chosen, seed, len(rows)))
            try:
                outcome = worker.call(_play, job)
            except WorkerLost:
                outcome = None
            if outcome is None:
                break
            rows.append(outcome.row(label_of(robot), chosen.name, len(rows)))
            if on_episode:
                on_episode(rows[-1])
    return rows


@cache
def _window() -> Window:
    return Window()


def _open() -> None:
    _window()


def _play(job: Job) -> Outcome | None:
    """None if the user closed the window."""
    window = _window()
    started = 0.0

    def watch(episode: Episode) -> None:
        nonlocal started
        if episode.steps == 0:
            window.paint([_colour(part) for part in job.body.parts])
            window.aim(0.5 + job.body.length)
            started = time.monotonic()
        x, y, _ = window.centre_of_mass()
        window.follow((x, y, 0.15))
        time.sleep(max(started + episode.steps * CONTROL_STEP - time.monotonic(), 0))

    try:
        return rollout(job, window, watch)
    except EngineError:
        return None


def _colour(part: Part) -> Colour:
    """Parts that one gene grew share a hue."""
    return colorsys.hsv_to_rgb((part.gene or 2 - part.trunk) * _GOLDEN_RATIO % 1, 0.6, 0.9)
