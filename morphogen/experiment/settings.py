"""An experiment: every setting of a run, and how files and overrides change them."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import Field, field_validator

from morphogen.encoding.settings import EncodingSettings, MutationSettings
from morphogen.envs.task import DEFAULT_TASK, Task, TaskLike, change_task, load_task
from morphogen.files import check_format, read_toml
from morphogen.neat.settings import PopulationSettings
from morphogen.schema import Settings, from_data, merge
from morphogen.sim.settings import Physics

EXPERIMENT_FORMAT = 1
MAX_SEED = 2**63 - 1


class SelectionSettings(Settings):
    """Keeping luck and the simulator out of the result."""

    coarsest_step: float = Field(default=2.0, ge=1, le=16)
    """Each generation draws a physics step between that of `physics.hz` and this many times it."""
    stop_early: bool = True
    """Whether a newborn's trial ends as soon as it falls far short of its parent's fitness."""
    finalists: int = Field(default=12, ge=1, le=1000)
    """Individuals that compete for champion at the end."""
    final_trials: int = Field(default=8, ge=1, le=1000)
    """Fresh trials on which the finalists are compared."""
    held_out_trials: int = Field(default=20, ge=1, le=1000)
    """Further fresh trials that give the champion's reported fitness."""


class Experiment(Settings):
    """The run as a whole."""

    seed: int = Field(default=0, ge=0, le=MAX_SEED)
    """Decides every random choice, so the same seed gives the same run."""
    generations: int = Field(default=70, ge=1, le=10_000_000)
    """Length of the run."""
    task: Task = Field(default_factory=lambda: load_task(DEFAULT_TASK))
    population: PopulationSettings = PopulationSettings()
    mutation: MutationSettings = MutationSettings()
    encoding: EncodingSettings = EncodingSettings()
    physics: Physics = Physics()
    selection: SelectionSettings = SelectionSettings()

    if TYPE_CHECKING:
        # A task may be given by name, and any table as a dict.
        def __init__(self, **settings: Any) -> None: ...

    @field_validator("task", mode="before")
    @classmethod
    def _resolve_task(cls, task: object) -> Task:
        return task if isinstance(task, Task) else change_task(load_task(DEFAULT_TASK), task, "Experiment")

    @classmethod
    def load(cls, path: str | os.PathLike[str], task: TaskLike | None = None) -> "Experiment":
        """Read an experiment file. A task file that it names is looked for beside it.

        `task` takes the place of the task that the file names; the file's changes to it still apply.
        """
        data = read_toml(Path(path))
        check_format(data.pop("format", EXPERIMENT_FORMAT), EXPERIMENT_FORMAT, path)
        if task is None:
            return cls().changed(data, path, Path(path).parent)
        table = data.pop("task", None)
        changes = {key: value for key, value in table.items() if key != "name"} if isinstance(table, dict) else {}
        return cls(task=load_task(task)).changed(data | {"task": changes}, path)

    @classmethod
    def stored(cls, data: Mapping[str, Any], source: object) -> "Experiment":
        """Settings as a run keeps them: the task is spelt out, and its file is no longer needed."""
        return from_data(cls, {**data, "task": from_data(Task, data["task"], source, "task")}, source)

    def changed(self, changes: Mapping[str, Any], source: object = "settings", folder: Path = Path()) -> "Experiment":
        """A copy with some settings changed, such as `{"population.size": 50}`."""
        tables = merge({}, changes)
        task = change_task(self.task, tables.pop("task", {}), source, folder)
        chosen = self.model_dump(exclude_unset=True, exclude={"task"})
        return from_data(Experiment, merge(chosen, tables) | {"task": task}, source)

    def scores_like(self, other: "Experiment") -> bool:
        """Whether a genome's scores under the two can be compared."""
        return (self.task, self.physics, self.encoding) == (other.task, other.physics, other.encoding)
