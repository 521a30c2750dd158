"""Running every condition on every seed, and keeping the results so that a study can go on where it stopped."""

import json
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from morphogen.errors import InputError, MorphogenError
from morphogen.evaluation.evaluator import Evaluator
from morphogen.files import check_format, read_json, replacing, write_text
from morphogen.runs.store.records import current_versions
from morphogen.schema import flatten, from_data, to_data
from morphogen.studies.problem import Result, Runner
from morphogen.studies.study import Study

RESULT_FORMAT = 1
_SETTINGS_FILE, _RESULT_FILE, _CLOCK_FILE = "settings.json", "result.json", "clock.json"


def run_folder(folder: Path, condition: str, seed: int) -> Path:
    return folder / "runs" / condition / f"seed{seed}"


def check_settings(study: Study, folder: Path) -> None:
    """Record each condition's settings, or refuse a folder whose runs had others."""
    records = {}
    for name, problem in study.conditions.items():
        path = run_folder(folder, name, 0).with_name(_SETTINGS_FILE)
        records[path] = now = {"problem": study.problem, "evaluations": study.evaluations, **to_data(problem)}
        # Only what was recorded is compared, so that a setting added by a later release does no harm.
        before = flatten(read_json(path)) if path.exists() else {}
        for key, value in flatten(now).items():
            if before.get(key, value) != value:
                raise InputError(
                    f"{folder}: holds runs of '{name}' with {key.removeprefix('experiment.')} = {before[key]!r:.60}, "
                    f"not {value!r:.60}; choose another folder, or go on with the same settings"
                )
    for path, record in records.items():
        if not path.exists():
            write_text(path, json.dumps(record, indent=1))


def run_missing(study: Study, seeds: range, folder: Path, evaluator: Evaluator, remote: bool) -> Iterator[None]:
    """Yields once for each run, finished before or now. Seed by seed, so that conditions share the machine's moods."""
    runners = {name: (each.runner(), study.evaluations // each.size) for name, each in study.conditions.items()}
    places = {run_folder(folder, name, seed): (*runners[name], seed) for seed in seeds for name in study.conditions}
    missing = [place for place in places if not (place / _RESULT_FILE).exists()]
    yield from [None] * (len(places) - len(missing))
    work = [partial(_run_elsewhere, *places[p]) if remote else partial(_run, *places[p], p.absolute()) for p in missing]
    finished = evaluator.map(_call, work, ahead=len(work))
    for place in missing:
        try:
            files = next(finished)
        except MorphogenError as error:
            raise type(error)(f"{place}: {error}") from None
        # The result goes last, as it marks the run as done.
        for name in sorted(files, key=lambda name: name == _RESULT_FILE):
            with replacing(place / name) as scratch:
                scratch.write_bytes(files[name])
        yield None


def _call(work: Callable[[], dict[str, bytes]]) -> dict[str, bytes]:
    return work()


def _run(runner: Runner, generations: int, seed: int, folder: Path) -> dict[str, bytes]:
    clock = folder / _CLOCK_FILE
    started = time.process_time() - (read_json(clock)["cpu_seconds"] if clock.exists() else 0.0)

    def checkpoint() -> None:
        write_text(clock, json.dumps({"cpu_seconds": time.process_time() - started}))

    result = runner(seed, generations, folder, checkpoint)
    result = replace(result, cpu_seconds=time.process_time() - started, versions=current_versions())
    write_text(
        folder / _RESULT_FILE, json.dumps({"format": RESULT_FORMAT} | to_data(result) | {"solved": result.solved})
    )
    clock.unlink(missing_ok=True)
    return {}


def _run_elsewhere(runner: Runner, generations: int, seed: int) -> dict[str, bytes]:
    """On a machine that need not see the study's folder. Returns the run's files."""
    with tempfile.TemporaryDirectory(prefix="morphogen-") as folder:
        _run(runner, generations, seed, Path(folder))
        return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def load_result(place: Path) -> Result:
    data = read_json(path := place / _RESULT_FILE)
    check_format(data.pop("format", RESULT_FORMAT), RESULT_FORMAT, path)
    return from_data(Result, data, path)
