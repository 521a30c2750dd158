"""A study's folder: what it records of each condition and run, so that nothing stale passes for new."""

import json
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

from morphogen.errors import InputError
from morphogen.files import check_format, read_json
from morphogen.outputs import store_files
from morphogen.runs.provenance import describe_plugins, edited_plugins
from morphogen.runs.run import Run
from morphogen.runs.store.database import is_run
from morphogen.runs.store.schema import RUN_FILE
from morphogen.schema import differences, from_data, merge, to_data
from morphogen.studies.problem import Problem, Result
from morphogen.studies.study import PROBLEMS, Study

RESULT_FORMAT = 1
RECORD_FORMAT = 2
RESULT_FILE = "result.json"
_SETTINGS_FILE = "settings.json"


def condition_folder(folder: Path, condition: str) -> Path:
    return folder / "runs" / condition


def run_folder(folder: Path, condition: str, seed: int) -> Path:
    return condition_folder(folder, condition) / f"seed{seed}"


def settle_conditions(study: Study, folder: Path) -> Study:
    """Record each condition, or refuse a folder whose runs had other settings or other code.

    Returns the study as it is to be run there.
    """
    conditions, records = {}, {}
    for name, problem in study.conditions.items():
        path = condition_folder(folder, name) / _SETTINGS_FILE
        if path.exists() and _holds_work(path.parent):
            conditions[name] = _as_recorded(study, name, path, folder)
        else:
            conditions[name] = problem
            records[path] = {"format": RECORD_FORMAT, "plugins": describe_plugins(problem.plugins())} | _record(
                study, problem
            )
    for path, record in records.items():
        # These hold no generation, only settings that may be out of date.
        for empty in filter(is_run, path.parent.glob("seed*") if path.exists() else ()):
            for file in (empty / RUN_FILE, empty / f"{RUN_FILE}-journal"):
                file.unlink(missing_ok=True)
        store_files({path: json.dumps(record, indent=1)})
    return replace(study, conditions=conditions)


def borrow_runs(study: Study, seeds: range, folder: Path, lender: Path) -> None:
    """Copy the finished runs of another study's folder that this one would only repeat, whatever their name there."""
    records = {path.parent: _in_todays_terms(path) for path in sorted(lender.glob(f"runs/*/{_SETTINGS_FILE}"))}
    for name in study.conditions:
        own = _in_todays_terms(condition_folder(folder, name) / _SETTINGS_FILE)
        for source, seed in product((place for place, record in records.items() if record == own), seeds):
            theirs, ours = source / f"seed{seed}", run_folder(folder, name, seed)
            if (theirs / RESULT_FILE).exists() and not ours.exists():
                files = sorted(filter(Path.is_file, theirs.iterdir()), key=lambda path: path.name == RESULT_FILE)
                store_files({ours / path.name: path.read_bytes() for path in files})


def _in_todays_terms(path: Path) -> dict[str, Any]:
    """A condition's record, in which a setting that a later release added takes its default."""
    record = read_json(path)
    check_format(found := record.pop("format", 1), RECORD_FORMAT, path)
    own = {key: record.pop(key, None) for key in ("problem", "evaluations")} | {"plugins": record.pop("plugins", {})}
    kind = PROBLEMS.get(str(own["problem"]))
    return own | (to_data(kind.stored(record, path, format_1=found == 1)) if kind else record)


def _holds_work(condition: Path) -> bool:
    """Not if every run failed at once, as with a plug-in that had a mistake in it."""
    places = condition.glob("seed*")
    return any((place / RESULT_FILE).exists() or (is_run(place) and Run(place).generations()) for place in places)


def _record(study: Study, problem: Problem) -> dict[str, Any]:
    return {"problem": study.problem, "evaluations": study.evaluations, **to_data(problem)}


def _as_recorded(study: Study, name: str, path: Path, folder: Path) -> Problem:
    kind, problem, before = PROBLEMS[study.problem], study.conditions[name], _in_todays_terms(path)
    plugins = before.pop("plugins")
    if read_json(path).get("format", 1) == 1:
        problem = kind.of(merge(kind.format_1_defaults, study.overrides[name]), path)
    advice = "choose another folder, or go on with the same"
    for key, (old, new) in differences(before, _record(study, problem)).items():
        setting = key.removeprefix("experiment.")
        raise InputError(
            f"{folder}: holds runs of '{name}' with {setting} = {old!r:.60}, not {new!r:.60}; {advice} settings"
        )
    for plugin in edited_plugins(plugins, describe_plugins(problem.plugins())):
        raise InputError(f"{folder}: holds runs of '{name}' from before the {plugin} was edited; {advice} code")
    return problem


def result_json(result: Result) -> str:
    return json.dumps({"format": RESULT_FORMAT, "score": None, "solved": None} | to_data(result))


def load_result(place: Path) -> Result:
    data = read_json(path := place / RESULT_FILE)
    check_format(data.pop("format", RESULT_FORMAT), RESULT_FORMAT, path)
    return from_data(Result, data, path)
