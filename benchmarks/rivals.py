"""Running a release from outside, and printing what it cost."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median
from tempfile import TemporaryFile
from typing import NamedTuple

import morphogen as mg
from morphogen.creature.robot import robot_json

# A robot of 25 links that every release reads, so that all are timed on the same.
RUNNER = Path(__file__).parent.parent.absolute() / "tests" / "stored" / "0.3.1" / "champions" / "flat.json"


class Cost(NamedTuple):
    cpu_seconds: float
    """Of the process and all its workers."""
    seconds: float
    output: str


@dataclass(frozen=True)
class Release:
    python: str
    folder: Path
    is_baseline: bool = False

    @property
    def name(self) -> str:
        return "baseline" if self.is_baseline else "ours"

    def command(self, *words: object, may_fail: bool = False, **environment: str) -> Cost:
        return self.run("-m", "morphogen", *words, may_fail=may_fail, **environment)

    def run(self, *words: object, may_fail: bool = False, **environment: str) -> Cost:
        self.folder.mkdir(parents=True, exist_ok=True)
        started = time.perf_counter()
        with TemporaryFile("w+") as output, TemporaryFile("w+") as errors:
            command = [self.python, "-P", *map(str, words)]
            process = subprocess.Popen(
                command, cwd=self.folder, stdout=output, stderr=errors, env=os.environ | environment
            )
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
            output.seek(0)
            errors.seek(0)
            if process.returncode > may_fail:
                sys.exit(f"{' '.join(command)} failed:\n{errors.read()[-2000:]}")
            seconds = time.perf_counter() - started
            return Cost(usage.ru_utime + usage.ru_stime, seconds, output.read())


@dataclass(frozen=True)
class Bench:
    ours: Release
    baseline: Release | None
    seeds: list[int]

    @property
    def releases(self) -> list[Release]:
        return [self.baseline, self.ours] if self.baseline else [self.ours]


def cpu_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def in_turns(rivals: Mapping[str, Callable[[], float]], rounds: int) -> dict[str, float]:
    """Medians, after a round to warm up. Rivals take turns, so that a busy moment hits all alike."""
    readings = [{name: measure() for name, measure in rivals.items()} for _ in range(rounds + 1)][1:]
    return {name: median(reading[name] for reading in readings) for name in rivals}


def heading(*names: str) -> None:
    row(*names)
    row(*["---"] * len(names))


def row(*cells: object) -> None:
    texts = [f"{cell:,.{0 if abs(cell) >= 100 else 2}f}" if isinstance(cell, float) else str(cell) for cell in cells]
    print("|", " | ".join(texts), "|", flush=True)


def write_for_any_release(robot: mg.Robot, path: Path) -> None:
    """In format 1, which has only capsules on hinges, and without its genome."""
    data = json.loads(robot_json(replace(robot, genome=None))) | {"format": 1}
    for part in data["body"]["parts"]:
        del part["shape"]
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(data))
