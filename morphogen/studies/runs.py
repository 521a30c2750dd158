"""Running every condition on every seed. Each run is saved as it ends, whatever becomes of the others."""

import json
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from morphogen.errors import MorphogenError
from morphogen.evaluation.evaluator import Caller, Evaluator
from morphogen.evaluation.worker import WorkerLost
from morphogen.files import read_json
from morphogen.outputs import store_files
from morphogen.physics.engines import current_versions
from morphogen.progress import announce
from morphogen.studies.folder import RESULT_FILE, result_json, run_folder
from morphogen.studies.problem import Runner
from morphogen.studies.study import Study

_CLOCK_FILE = "clock.json"
_TRIES = 4
_SECONDS_BETWEEN_LOOKS = 5.0

Files = dict[str, bytes]


def run_missing(study: Study, seeds: range, folder: Path, evaluator: Evaluator) -> None:
    """Seed by seed, so that conditions share the machine's moods."""
    runners = {name: (each.runner(), study.evaluations // each.size) for name, each in study.conditions.items()}
    places = {run_folder(folder, name, seed): (*runners[name], seed) for seed in seeds for name in study.conditions}
    missing = [place for place in places if not (place / RESULT_FILE).exists()]

    def start(place: Path) -> Future[Files | None]:
        work = partial(_run, folder=place.absolute()) if evaluator.shares_disk else _run_elsewhere
        return evaluator.submit(partial(_persevere, work=partial(work, *places[place])))

    done, lost = len(places) - len(missing), []
    announce("runs", done, len(places))
    for place, files in _as_they_end(missing, start, evaluator):
        if files is None:
            lost.append(place)
        else:
            # The result goes last, as it marks the run as done.
            store_files({place / name: files[name] for name in sorted(files, key=lambda name: name == RESULT_FILE)})
        announce("runs", done := done + 1, len(places))
    if lost:
        raise MorphogenError(
            f"{lost[0]}: its worker died {_TRIES} times; the machine may be short of memory. "
            "The other runs are kept, and the same command goes on from here"
        )


def _as_they_end(
    places: list[Path], start: Callable[[Path], Future[Files | None]], evaluator: Evaluator
) -> Iterator[tuple[Path, Files | None]]:
    waiting = iter(places)
    running: dict[Future[Files | None], Path] = {}
    place = Path()
    try:
        while True:
            for place in islice(waiting, max(evaluator.width() - len(running), 0)):
                running[start(place)] = place
            if not running:
                return
            # The time-out lets workers that have joined a cluster get work.
            ended, _ = wait(running, _SECONDS_BETWEEN_LOOKS, FIRST_COMPLETED)
            for future in sorted(ended, key=lambda each: each.exception() is not None):
                place = running.pop(future)
                yield place, future.result()
    except MorphogenError as error:
        raise type(error)(f"{place}: {error}") from None


def _persevere(worker: Caller, work: Callable[[], Files]) -> Files | None:
    """A run whose worker dies goes on from its last generation. None if that keeps happening."""
    for _ in range(_TRIES):
        try:
            return worker.call(work)
        except WorkerLost:
            continue
    return None


def _run(runner: Runner, generations: int, seed: int, folder: Path) -> Files:
    clock = folder / _CLOCK_FILE
    started = time.process_time() - (read_json(clock)["cpu_seconds"] if clock.exists() else 0.0)

    def checkpoint() -> None:
        store_files({clock: json.dumps({"cpu_seconds": time.process_time() - started})})

    result = runner(seed, generations, folder, checkpoint)
    result = replace(result, cpu_seconds=time.process_time() - started, versions=current_versions())
    store_files({folder / RESULT_FILE: result_json(result)})
    clock.unlink(missing_ok=True)
    return {}


def _run_elsewhere(runner: Runner, generations: int, seed: int) -> Files:
    """On a machine that need not see the study's folder. Returns the run's files."""
    with tempfile.TemporaryDirectory(prefix="morphogen-") as folder:
        _run(runner, generations, seed, Path(folder))
        return {path.name: path.read_bytes() for path in Path(folder).iterdir()}
