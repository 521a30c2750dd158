"""Playing robots in the PyBullet window."""

from collections.abc import Callable, Mapping
from contextlib import closing
from functools import cache
from itertools import count
from typing import Any

from morphogen.arguments import checked
from morphogen.creature.overlap import check_no_overlap
from morphogen.creature.policy import Policy, brain_for
from morphogen.errors import MorphogenError
from morphogen.evaluation.outcome import Job, Outcome, Row
from morphogen.evaluation.rollout import rollout
from morphogen.evaluation.worker import Worker, WorkerLost
from morphogen.runs.heredity import creature_of
from morphogen.runs.lookup import RobotLike, as_run, conditions_to_show, label_of, load_robot
from morphogen.tasks.task import TaskLike
from morphogen.views.window.playback import Interrupted, Playback
from morphogen.views.window.window import EngineError, Window


@checked
def replay(
    robot: RobotLike,
    task: TaskLike | None = None,
    *,
    opponent: RobotLike | None = None,
    generation: int | None = None,
    species: bool = False,
    seed: int = 0,
    once: bool = False,
    settings: Mapping[str, Any] | None = None,
    policy: Policy | None = None,
    on_episode: Callable[[Row], None] | None = None,
) -> list[Row]:
    """Play trial after trial until the window closes. The rows are those that `evaluate` gives.

    Of a run, `generation` plays the best at that time, and `species` the best of each in turn.
    `policy` takes the controller's place. In a contest it meets `opponent`, by default itself,
    and a row is that of the first bout of `contest`.
    """
    label = label_of(robot)
    if species:
        cast = {f"{label} species {key}": best for key, best in as_run(robot).species_best(generation).items()}
    else:
        cast = {label: load_robot(robot, generation)}
    programme = [(name, each, conditions_to_show(each, task, settings, seed, opponent)) for name, each in cast.items()]
    for name, each in cast.items():
        check_no_overlap(each.body, name)
    rows: list[Row] = []
    # PyBullet ends its process when it finds no display, so the window gets a process of its own.
    with closing(Worker()) as worker:
        _open_window_in(worker)
        for trial in range(1) if once else count():
            for name, each, conditions in programme:
                title = conditions.rules.task.name
                job = Job(creature_of(each), conditions.in_trial(seed, trial), brain=brain_for(policy))
                try:
                    result = worker.call(_play, job, f"{name} on {title}, trial {trial}")
                except WorkerLost:
                    return rows
                if result == "quit":
                    return rows
                if isinstance(result, Outcome):
                    rows.append(result.row(name, title, trial))
                    if on_episode:
                        on_episode(rows[-1])
    return rows


def playback_here() -> Playback:
    """A window in this process. It is tried in another first, because one that fails to open ends its process."""
    with closing(Worker()) as worker:
        _open_window_in(worker)
    return Playback(Window(), interactive=False)


def _open_window_in(worker: Worker) -> None:
    try:
        worker.call(_open)
    except (WorkerLost, EngineError):
        raise MorphogenError(
            "cannot open a window: there is no display, or it lacks OpenGL. "
            "`morphogen render ROBOT --out FILE.mp4` needs none"
        ) from None


@cache
def _screen() -> Playback:
    return Playback(Window())


def _open() -> None:
    _screen()


def _play(job: Job, title: str) -> Outcome | str:
    """The outcome, or the command with which the viewer broke the episode off."""
    playback = _screen()
    playback.title = title
    while True:
        try:
            return rollout(job, watch=playback)
        except EngineError:
            return "quit"
        except Interrupted as command:
            if str(command) != "restart":
                return str(command)
