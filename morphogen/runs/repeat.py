"""The commands that repeat a run."""

import json
import shlex

from morphogen.bundled import bundled
from morphogen.runs.lookup import heredity_of
from morphogen.runs.run import Run
from morphogen.runs.settings import Experiment
from morphogen.runs.store.database import transaction
from morphogen.runs.store.generations import count_generations
from morphogen.runs.store.records import load_ancestor, load_settings
from morphogen.schema import flatten, to_data
from morphogen.tasks.task import DEFAULT_TASK

ANCESTOR_FILE = "ancestor.json"


def repeat_commands(run: Run) -> list[str]:
    """One `evolve`, and a `resume` for each later change of settings."""
    with transaction(run.folder) as database:
        done, ancestor = count_generations(database), load_ancestor(database)
        records = {record.generation: record.experiment for record in load_settings(database)}
    stages: list[tuple[int, Experiment]] = []
    for start, data in records.items():
        # A run that was only made longer needs no command for that.
        experiment = Experiment.stored(data | {"generations": 1}, run.folder)
        if start < done and not (stages and to_data(stages[-1][1]) == to_data(experiment)):
            stages.append((start, experiment))
    before = Experiment(generations=1)
    opening = ["evolve", "--out", "again", "--seed", str(stages[0][1].seed)]
    if ancestor:
        before = Experiment(generations=1, encoding=heredity_of(ancestor).encoding)
        opening += ["--from", ANCESTOR_FILE]
    commands = []
    for (start, experiment), end in zip(stages, [*(start for start, _ in stages[1:]), done], strict=True):
        words = [*(["resume", "again"] if start else opening), "--generations", str(end)]
        for key, value in _differences(before, experiment).items():
            words += ["--set", f"{key}={json.dumps(value, separators=(',', ':'), ensure_ascii=False)}"]
        commands.append(shlex.join(["morphogen", *words]))
        before = experiment
    return commands


def _differences(before: Experiment, after: Experiment) -> dict[str, object]:
    changes: dict[str, object] = {}
    if [task.name for task in before.tasks] != [task.name for task in after.tasks]:
        known = bundled("tasks")
        base = [task.name if task.name in known else DEFAULT_TASK for task in after.tasks]
        before = before.changed({"task": base})
        # One task of the user's own can be spelt out in settings; several need their files.
        files = [task.name if task.name in known else f"{task.name}.toml" for task in after.tasks]
        changes["task.name"] = files if after.further_tasks else base
    old, new = flatten(to_data(before)), flatten(to_data(after))
    skipped = ("seed", "further_tasks", "task.name", "task.description")
    own_files = bool(after.further_tasks) and after.task.name not in bundled("tasks") and "task.name" in changes
    return changes | {
        key: value
        for key, value in new.items()
        if old.get(key) != value and key not in skipped and not (own_files and key.startswith("task."))
    }
