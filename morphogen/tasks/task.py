"""A task: the ground, how an episode starts, how long it lasts and what earns fitness."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from morphogen.arguments import checked
from morphogen.bundled import bundled
from morphogen.creature.part import Name
from morphogen.errors import InputError, suggest
from morphogen.files import PathLike, as_path, check_format, read_toml
from morphogen.physics.objects import MAX_OBJECTS, Movable
from morphogen.physics.settings import GRAVITY
from morphogen.schema import AnyCase, Ascending, Settings, from_data, merge, to_data

TASK_FORMAT = 1
DEFAULT_TASK, DEFAULT_CONTEST = "flat", "cube"
_Friction = Annotated[float, Field(ge=0, le=10)]
_Kind = Annotated[Name, AnyCase]
_Options = dict[Name, bool | int | float | str]
_Bearing = Annotated[float, Field(ge=0, le=3.1416)]


class Terrain(Settings):
    """The ground, or the water."""

    kind: _Kind = "plane"
    """`plane`, `rough`, `stairs`, `widening-pits`, `water`, or the name of a terrain of your own."""
    friction: Annotated[tuple[_Friction, _Friction], Ascending] = (0.7, 1.1)
    """Range from which each trial draws its coefficient of friction."""
    slope: float = Field(default=0.0, ge=-1.2, le=1.2)
    """Angle at which the floor rises toward the goal, in rad."""
    height: float = Field(default=0.08, gt=0, le=2)
    """Of the highest block of rough ground, or of one stair; or the depth of a pit, in m."""
    spacing: float = Field(default=0.4, ge=0.15, le=100)
    """Depth of a row of blocks or of one stair, or length of the floor between two pits, in m."""
    widening: float = Field(default=0.05, ge=0.001, le=10)
    """Width of the first pit, and by how much each is wider than the last, in m."""
    density: float = Field(default=1000.0, ge=0, le=30_000)
    """Of the water, in kg/m3; 0 is a vacuum."""
    options: _Options = Field(default_factory=dict)
    """Any values for a terrain of your own."""


class Goal(Settings):
    """Where the creature should go. It senses the direction."""

    kind: Annotated[Literal["ahead", "target", "object"], AnyCase] = "ahead"
    """`ahead` is a fixed direction; `target` moves to the left and to the right in turn; `object` is the first one."""
    mover: Annotated[Literal["creature", "object"], AnyCase] = "creature"
    """What has to get there: the `creature`, or the first `object`."""
    distance: float = Field(default=3.0, gt=0, le=1000)
    """At which the target appears, in m."""
    bearing: Annotated[tuple[_Bearing, _Bearing], Ascending] = (0.8, 1.3)
    """Range of angles from the creature's heading at which the target appears, in rad."""
    reach: float = Field(default=0.5, gt=0, le=1000)
    """Distance from the mover's centre at which the target is reached and moves on, in m."""
    patience: float = Field(default=5.0, ge=0.1, le=3600)
    """Time after which a target moves on although it was not reached, in s."""

    @property
    def moves(self) -> bool:
        return self.kind == "target"

    @property
    def needs_object(self) -> bool:
        return "object" in (self.kind, self.mover)

    @model_validator(mode="after")
    def _two_things(self) -> "Goal":
        if self.kind == self.mover:
            raise ValueError("the object cannot be brought to itself; change kind or mover")
        return self


class Start(Settings):
    """Where creatures start, and how that varies between trials."""

    heading: float = Field(default=0.3, ge=0, le=3.1416)
    """Largest angle between the body and the way to the goal, in rad."""
    posture: float = Field(default=0.05, ge=0, le=1)
    """Largest offset of a joint from rest while the body settles, as a share of its limit."""
    opponent: float | None = Field(default=None, ge=-50, le=50, examples=[3.0])
    """Makes the task a contest: the distance from the start line to the opponent's, which faces it, in m."""
    slant: float = Field(default=0.0, ge=0, le=10)
    """Each point of a body starts behind its line by this many times its height, so that toppling gains nothing."""


class ObjectiveSettings(Settings):
    """What earns fitness."""

    kind: _Kind = "travel"
    """`travel` pays for sustained speed; `way-made`, `jump` or `possession`; or an objective of your own."""
    energy: float = Field(default=0.0, ge=0, le=1e6)
    """Fitness charged for each W/kg of mean motor power."""
    pitch: float = Field(default=0.0, ge=-1.5, le=1.5)
    """Angle above level at which each trunk segment should rise toward the head, if `pitch_penalty` is set, in rad."""
    pitch_penalty: float = Field(default=0.0, ge=0, le=1000)
    """Gains are multiplied by exp(-this * the mean error in `pitch`), in 1/rad. A trunk on the ground errs too."""
    tilt: float = Field(default=1.0, gt=0, le=3.1416)
    """Tilt of the head from upright at which the creature has fallen and the episode ends, in rad."""
    buzz: float = Field(default=3.0, gt=0, le=100)
    """Mean frequency of joint motion above which pay declines, to nothing at 1.5 times this, in Hz."""
    skate: float = Field(default=0.4, ge=0, le=100)
    """Share of the progress made by sliding above which pay declines, to nothing at twice this."""
    strength: float = Field(default=3000.0, gt=0, le=1e12)
    """Torque for each m2 of a part's cross-section above which pay declines, to nothing at twice this, in N m."""
    options: _Options = Field(default_factory=dict)
    """Any values for an objective of your own."""


class Task(Settings):
    """What creatures are scored on."""

    name: Name = DEFAULT_TASK
    """In an experiment, the bundled task or task file that the other keys change; or a list of them."""
    description: str = Field(default="", max_length=1000)
    """One line for listings."""
    duration: float = Field(default=6.0, ge=0.1, le=3600)
    """Scored time, after settling, in s."""
    settle: float = Field(default=0.5, ge=0, le=60)
    """Time for which the joints hold still before scoring starts, in s."""
    gravity: float = Field(default=GRAVITY, ge=0, le=100)
    """In m/s2. A body in water is weightless."""
    objects: tuple[Movable, ...] = Field(default=(), max_length=MAX_OBJECTS)
    """Things that can be moved, each a table with the keys of [an object](#objects). Creatures sense the first."""
    terrain: Terrain = Terrain()
    goal: Goal = Goal()
    start: Start = Start()
    objective: ObjectiveSettings = ObjectiveSettings()

    @property
    def is_contest(self) -> bool:
        return self.start.opponent is not None


TaskLike = Task | PathLike


def find_task(name: PathLike, folder: Path) -> Path | None:
    path = bundled("tasks").get(str(name).lower(), folder / as_path(name))
    return path if os.path.exists(path) and not os.path.isdir(path) else None


@checked
def load_task(task: TaskLike, folder: PathLike = ".") -> Task:
    """A bundled task by name, or a task file, whose path may be relative to `folder`."""
    if isinstance(task, Task):
        return task
    if (path := find_task(task, as_path(folder))) is None:
        raise InputError(f"'{task}' is neither a task file nor a bundled task; {suggest(str(task), bundled('tasks'))}")
    data = read_toml(path)
    check_format(data.pop("format", TASK_FORMAT), TASK_FORMAT, path)
    return from_data(Task, {"name": path.stem} | data, path)


def change_tasks(tasks: Sequence[Task], change: object, source: object, folder: Path = Path()) -> list[Task]:
    """Apply a `task` setting: a name or path, a list of them, or a table of changes to every task.

    A name, alone or in the table, takes the place of the first task; a list takes the place of all.
    A table within the list spells a task out, as its file would.
    """
    changes = merge({}, change) if isinstance(change, Mapping) else {"name": change}
    named = changes.pop("name", tasks[0])
    chosen: list[Any] = list(named) if isinstance(named, list | tuple) else [named, *tasks[1:]]
    if not chosen or not all(isinstance(each, Task | str | os.PathLike | Mapping) for each in chosen):
        raise InputError(f"{source}: task = {named!r:.60}: it should be a task's name or file, or a list of them")
    try:
        loaded = [
            from_data(Task, merge({}, each), "list") if isinstance(each, Mapping) else load_task(each, folder)
            for each in chosen
        ]
    except InputError as error:
        raise InputError(f"{source}: task: {error}") from None
    if not changes:
        return loaded
    return [from_data(Task, merge(to_data(task), changes), source, "task") for task in loaded]
