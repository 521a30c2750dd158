"""Run by either release: prints the milliseconds that a few generations take for each member."""

import json
import os
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import morphogen as mg

size, workers, callback, search = int(sys.argv[1]), int(sys.argv[2]), sys.argv[3], sys.argv[4:]
UNTIMED, TIMED = (max(3000 // size, 4), max(800 // size, 2)) if search else (2, 3)
readings = []


def workers_seconds() -> float:
    children = [pid for file in Path("/proc/self/task").glob("*/children") for pid in file.read_text().split()]
    ticks = [Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13] for pid in children]
    return sum(int(user) + int(system) for user, system in ticks) / os.sysconf("SC_CLK_TCK")


def note(_: object) -> None:
    # The driver's other threads only carry chunks, while the workers work.
    own = {"driver": time.process_time(), "serial": time.thread_time(), "clock": time.perf_counter()}
    readings.append(own | {"workers": workers_seconds()})
    if len(readings) == UNTIMED + TIMED:
        raise KeyboardInterrupt


with TemporaryDirectory() as folder, suppress(KeyboardInterrupt):
    experiment = mg.Experiment(population={"size": size})
    if search:
        # Brief trials save the workers' time, and make no difference to the driver's.
        experiment = experiment.changed({"search.kind": search[0], "task.duration": 1})
    mg.evolve(experiment, Path(folder, "run"), start_from="champion-flat", workers=workers, **{callback: note})
first, last = readings[UNTIMED - 1], readings[-1]
print(json.dumps({key: 1000 * (last[key] - first[key]) / (size * TIMED) for key in last}))
