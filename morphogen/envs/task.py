"""A task: the ground, how an episode starts, how long it lasts and what earns fitness."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from morphogen.bundled import bundled
from morphogen.errors import InputError, suggest
from morphogen.files import check_format, read_toml
from morphogen.robot.body import Name
from morphogen.schema import AnyCase, Ascending, Settings, from_data, merge, to_data

TASK_FORMAT = 1
DEFAULT_TASK = "flat"
_Friction = Annotated[float, Field(ge=0, le=10)]


class Terrain(Settings):
    """The ground."""

    kind: Annotated[Literal["plane"], AnyCase] = "plane"
    """Its shape."""
    friction: Annotated[tuple[_Friction, _Friction], Ascending] = (0.7, 1.1)
    """Range from which each trial draws its coefficient of friction."""


class Start(Settings):
    """How the start varies between trials."""

    heading: float = Field(default=0.3, ge=0, le=3.1416)
    """Largest angle between the body and the way to the goal, in rad."""
    posture: float = Field(default=0.05, ge=0, le=1)
    """Largest offset of a joint from rest while the body settles, as a share of its limit."""


class Objective(Settings):
    """What earns fitness."""

    kind: Annotated[Literal["travel"], AnyCase] = "travel"
    """`travel` pays for sustained speed toward the goal."""
    tilt: float = Field(default=1.0, gt=0, le=3.1416)
    """Tilt of the head from upright at which the creature has fallen and the episode ends, in rad."""
    buzz: float = Field(default=3.0, gt=0, le=100)
    """Mean frequency of joint motion above which pay declines, to nothing at 1.5 times this, in Hz."""
    skate: float = Field(default=0.4, ge=0, le=100)
    """Share of the progress made by sliding above which pay declines, to nothing at twice this."""


class Task(Settings):
    """What creatures are scored on."""

    name: Name = DEFAULT_TASK
    """In an experiment, the bundled task or task file that the other keys change."""
    description: str = Field(default="", max_length=1000)
    """One line for listings."""
    duration: float = Field(default=6.0, ge=0.1, le=3600)
    """Scored time, after settling, in s."""
    settle: float = Field(default=0.5, ge=0, le=60)
    """Time for which the joints hold still before scoring starts, in s."""
    terrain: Terrain = Terrain()
    start: Start = Start()
    objective: Objective = Objective()


TaskLike = Task | str | os.PathLike[str]


def load_task(task: TaskLike, folder: Path = Path()) -> Task:
    """A bundled task by name, or a task file, whose path may be relative to `folder`."""
    if isinstance(task, Task):
        return task
    known = bundled("tasks")
    path = known.get(str(task).lower(), folder / task)
    if not os.path.exists(path):  # noqa: PTH110 - unlike Path.exists, this never raises
        raise InputError(f"'{task}' is neither a task file nor a bundled task; {suggest(str(task), known)}")
    data = read_toml(path)
    check_format(data.pop("format", TASK_FORMAT), TASK_FORMAT, path)
    return from_data(Task, {"name": path.stem} | data, path)


def change_task(task: Task, change: object, source: object, folder: Path = Path()) -> Task:
    """Apply a `task` setting: another task's name or path, or a table of changes that may name one."""
    if isinstance(change, Task | str | os.PathLike):
        return load_task(change, folder)
    if not isinstance(change, Mapping):
        raise InputError(f"{source}: task = {change!r:.60}: it should be a task's name, a file or a table")
    changes = merge({}, change)
    if "name" in changes:
        task = load_task(str(changes.pop("name")), folder)
    return from_data(Task, merge(to_data(task), changes), source, "task")
