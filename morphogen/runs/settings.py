"""An experiment: every setting of a run, and how files and overrides change them."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field, model_validator

from morphogen.encodings.developmental.founders import FOUNDER_GENES
from morphogen.encodings.developmental.settings import (
    DirectSettings,
    EncodingSettings,
    FounderSettings,
    MutationSettings,
)
from morphogen.errors import InputError
from morphogen.files import check_format, read_toml
from morphogen.neat.settings import PopulationSettings
from morphogen.physics.engines import check_installed
from morphogen.physics.settings import Physics
from morphogen.schema import AnyCase, Settings, from_data, merge
from morphogen.tasks.rules import Rules
from morphogen.tasks.task import DEFAULT_TASK, Task, TaskLike, change_tasks, load_task

EXPERIMENT_FORMAT = 1
MAX_SEED = 2**63 - 1


class SelectionSettings(Settings):
    """Keeping luck and the simulator out of the result."""

    coarsest_step: float = Field(default=2.0, ge=1, le=16)
    """Each generation draws a physics step between that of `physics.hz` and this many times it."""
    both_engines: bool = False
    """Whether generations, and the final trials, take turns in PyBullet and MuJoCo."""
    combine: Annotated[Literal["mean", "min"], AnyCase] = "mean"
    """How the scores on several tasks make one fitness."""
    stop_early: bool = True
    """Whether a newborn's trial ends once it is set to fall short of its parent's fitness. Single tasks only."""
    reuse_scores: bool = True
    """Whether members of a generation that grow into the same creature share one trial."""
    race_finals: bool = True
    """Whether the worse half of the finalists drop out after a quarter of the final trials, and again after half."""
    finalists: int = Field(default=12, ge=1, le=1000)
    """Individuals that compete for champion at the end."""
    final_trials: int = Field(default=8, ge=1, le=1000)
    """Fresh trials on which the finalists are compared."""
    held_out_trials: int = Field(default=20, ge=1, le=1000)
    """Further fresh trials that give the champion's reported fitness."""
    verify_trials: int = Field(default=16, ge=1, le=1000)
    """Trials with which the champion is verified."""

    def combined(self, scores: Sequence[float]) -> float:
        return min(scores) if self.combine == "min" else sum(scores) / len(scores)


class Experiment(Settings):
    """The run as a whole."""

    seed: int = Field(default=0, ge=0, le=MAX_SEED)
    """Decides every random choice, so the same seed gives the same run."""
    generations: int = Field(default=70, ge=1, le=10_000_000)
    """Length of the run."""
    task: Task = Field(default_factory=lambda: load_task(DEFAULT_TASK))
    further_tasks: tuple[Task, ...] = Field(default=(), max_length=31)
    """Filled in when `task` is a list."""
    population: PopulationSettings = PopulationSettings()
    founders: FounderSettings = FounderSettings()
    mutation: MutationSettings = MutationSettings()
    direct: DirectSettings = DirectSettings()
    encoding: EncodingSettings = EncodingSettings()
    physics: Physics = Physics()
    selection: SelectionSettings = SelectionSettings()

    if TYPE_CHECKING:
        # A task may be given by name, and any table as a dict.
        def __init__(self, **settings: Any) -> None: ...

    @model_validator(mode="before")
    @classmethod
    def _resolve_tasks(cls, settings: Any) -> Any:
        if not isinstance(settings, Mapping) or isinstance(settings.get("task"), Task) or "task" not in settings:
            return settings
        return {**settings, **_as_fields(change_tasks([load_task(DEFAULT_TASK)], settings["task"], "Experiment"))}

    @property
    def tasks(self) -> tuple[Task, ...]:
        return self.task, *self.further_tasks

    @classmethod
    def load(cls, path: str | os.PathLike[str], tasks: Sequence[TaskLike] = ()) -> "Experiment":
        """Read an experiment file. A task file that it names is looked for beside it.

        `tasks` take the place of those that the file names; the file's changes to them still apply.
        """
        data = read_toml(Path(path))
        check_format(data.pop("format", EXPERIMENT_FORMAT), EXPERIMENT_FORMAT, path)
        if tasks:
            data = merge(data, {"task.name": [load_task(task) for task in tasks]})
        return cls().changed(data, path, Path(path).parent)

    @classmethod
    def stored(cls, data: Mapping[str, Any], source: object) -> "Experiment":
        """Settings as a run keeps them: tasks are spelt out, and their files are no longer needed."""
        return from_data(cls, {**data, "task": from_data(Task, data["task"], source, "task")}, source)

    def changed(self, changes: Mapping[str, Any], source: object = "settings", folder: Path = Path()) -> "Experiment":
        """A copy with some settings changed, such as `{"population.size": 50}`."""
        tables = merge({}, changes)
        tasks = change_tasks(self.tasks, tables.pop("task", {}), source, folder)
        chosen = self.model_dump(exclude_unset=True, exclude={"task", "further_tasks"})
        return from_data(Experiment, merge(chosen | _as_fields(tasks), tables), source)

    def physics_for(self, turn: int) -> Physics:
        """For the generation or final trial with this number."""
        return self.physics.in_other_engine() if self.selection.both_engines and turn % 2 else self.physics

    def check_runnable(self) -> None:
        """Refuse what is valid to store, but cannot be evolved here."""
        for turn in range(2):
            check_installed(self.physics_for(turn).engine)
        if (genes := FOUNDER_GENES + self.founders.random_genes) > self.encoding.max_genes:
            raise InputError(f"founders.random_genes: founders would have {genes} genes; raise encoding.max_genes")
        strength = max(self.encoding.limb_strength, self.encoding.trunk_strength)
        for task in self.tasks:
            Rules.of(task)
            if strength > task.objective.strength:
                raise InputError(
                    f"encoding: a strength of {strength:g} is more than the task '{task.name}' pays for; "
                    "lower it, or raise task.objective.strength"
                )

    def scores_like(self, other: "Experiment") -> bool:
        """Whether a genome's scores under the two can be compared."""
        mine, theirs = ((each.tasks, each.physics, each.encoding, each.selection.combine) for each in (self, other))
        return mine == theirs


def _as_fields(tasks: Sequence[Task]) -> dict[str, Any]:
    return {"task": tasks[0], "further_tasks": tuple(tasks[1:])}
