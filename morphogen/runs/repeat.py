"""The commands that repeat a run."""

import shlex
from collections.abc import Iterable, Mapping
from typing import Any

from morphogen.bundled import bundled
from morphogen.runs.heredity import heredity_of
from morphogen.runs.provenance import experiment_of, records_in_force
from morphogen.runs.run import Run
from morphogen.runs.settings import Experiment
from morphogen.runs.store.database import reading
from morphogen.runs.store.queries import count_generations
from morphogen.runs.store.records import load_ancestor
from morphogen.schema import differences, to_data, toml_value
from morphogen.tasks.task import Task, change_tasks, load_task

ANCESTOR_FILE = "ancestor.json"
# Each command says where it ends, and tasks are treated by themselves.
_NOT_SET = ("seed", "generations", "stop", "task", "further_tasks")


def repeat_commands(run: Run) -> list[str]:
    """One `evolve`, and a `resume` for each later change of settings. They need no file but plug-ins and ancestor."""
    with reading(run.folder) as database:
        done, ancestor, records = count_generations(database), load_ancestor(database), records_in_force(database)
    tasks, settings = Experiment().tasks, _settings_of(Experiment())
    opening = ["evolve", "--out", "again", "--seed", str(records[0].experiment["seed"])]
    if ancestor:
        settings["encoding"] = heredity_of(ancestor).encoding
        opening += ["--from", ANCESTOR_FILE]
    stages: list[tuple[int, list[str]]] = []
    for record in records:
        experiment = experiment_of(record)
        changes = {} if experiment.tasks == tasks else _task_changes(experiment.tasks)
        changes |= {
            key: new for key, (_, new) in differences(settings, _settings_of(experiment)).items() if new is not None
        }
        # A run that was only made longer needs no command for that.
        if changes or not stages:
            stages.append((record.generation, [*set_options(changes), *plugin_options(record.plugins.values())]))
        tasks, settings = experiment.tasks, _settings_of(experiment)
    ends = [*(start for start, _ in stages[1:]), done]
    return [
        shlex.join(["morphogen", *(["resume", "again"] if start else opening), "--generations", str(end), *options])
        for (start, options), end in zip(stages, ends, strict=True)
    ]


def set_options(settings: Mapping[str, Any]) -> list[str]:
    return [word for key, value in settings.items() for word in ("--set", f"{key}={toml_value(value)}")]


def plugin_options(plugins: Iterable[Mapping[str, Any]]) -> list[str]:
    """Code that came from no file, as in a notebook, has to be put into one."""
    files = dict.fromkeys(plugin["file"] or "YOUR_CODE.py" for plugin in plugins)
    return [word for file in files for word in ("--plugin", file)]


def _settings_of(experiment: Experiment) -> dict[str, Any]:
    return {key: value for key, value in to_data(experiment).items() if key not in _NOT_SET}


def _task_changes(tasks: tuple[Task, ...]) -> dict[str, Any]:
    """Bundled tasks by name, if the same changes to each give these; otherwise each one spelt out."""
    names = [task.name for task in tasks]
    if set(names) <= bundled("tasks").keys():
        changed = differences(to_data(load_task(names[0])), to_data(tasks[0]))
        changes = {"name": names} | {key: new for key, (_, new) in changed.items()}
        # An option's key could hold anything, such as the = that ends a key on the command line.
        if not any("options" in key for key in changes) and tuple(change_tasks(tasks, changes, "")) == tasks:
            return {f"task.{key}": value for key, value in changes.items()}
    return {"task.name": [task.model_dump(mode="json", exclude_defaults=True) for task in tasks]}
