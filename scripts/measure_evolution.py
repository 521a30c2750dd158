"""Measure the default run over several seeds: its champions, its cost and its memory.

Prints a Markdown table, and exits with 1 if a target is missed. Five seeds take up to an hour
on two cores. Seeds already measured in the output folder are not run again.
"""

import argparse
import json
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path
from statistics import fmean, median

import psutil

import morphogen as mg

HELD_OUT = {"trials": 20, "seed": 9000}


def watch_run(folder: Path, seed: int) -> dict[str, float]:
    """Run `morphogen evolve` and sample its processes from outside."""
    started = time.monotonic()
    command = [sys.executable, "-m", "morphogen", "evolve", "--seed", str(seed), "--out", str(folder)]
    driver = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    memory, cpu_seconds = [], {}

    def sample() -> float:
        with suppress(psutil.NoSuchProcess):
            family = [driver, *driver.children()]
            cpu_seconds.update({process.pid: sum(process.cpu_times()[:2]) for process in family})
            return max(process.memory_info().rss for process in family) / 1e6
        return 0.0

    for line in driver.stderr:
        print(line, end="", file=sys.stderr, flush=True)
        if line.startswith("generation"):
            memory.append(sample())
        if "final trials" in line:
            break
    workers_seconds, peak = sum(cpu_seconds.values()) - cpu_seconds.get(driver.pid, 0), max(memory, default=0)
    while driver.poll() is None:
        peak = max(peak, sample())
        time.sleep(1)
    if driver.returncode:
        sys.exit(f"seed {seed}: evolve failed")
    with closing(sqlite3.connect(folder / "run.sqlite")) as database:
        (engine_seconds,) = database.execute("SELECT sum(engine_seconds) FROM timings").fetchone()
    quarter = len(memory) // 4
    return {
        "minutes": (time.monotonic() - started) / 60,
        "CPU minutes": sum(cpu_seconds.values()) / 60,
        # These two end with the last generation: the final trials are not timed, and load the other engine.
        "engine share": engine_seconds / workers_seconds,
        "MB growth": max(memory[3 * quarter :]) - max(memory[quarter : 2 * quarter]),
        "peak MB": peak,
    }


def measure_champion(folder: Path) -> dict[str, float]:
    champion = mg.load_robot(folder)
    usual, fine = (mg.evaluate(champion, settings={"physics.hz": hz}, **HELD_OUT) for hz in (240, 480))
    speed, fine_speed = (fmean(row["speed"] or 0 for row in rows) for rows in (usual, fine))
    summary = champion.summary()
    return {
        "m/s": speed,
        "fitness": fmean(row["fitness"] or 0 for row in usual),
        "kept at 480 Hz": fine_speed / speed,
        **{key.replace("_", " "): summary[key] for key in ("links", "limbs", "genes", "expressed_duplicates")},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3, 4, 5])
    parser.add_argument("--out", type=Path, default=Path("runs/measure"))
    options = parser.parse_args()
    rows = []
    for seed in options.seeds:
        folder = options.out / f"seed{seed}"
        costs = folder / "costs.json"
        if not costs.exists():
            measured = watch_run(folder, seed)
            costs.write_text(json.dumps(measured))
        rows.append({"seed": seed, **measure_champion(folder), **json.loads(costs.read_text())})
        if len(rows) == 1:
            print("| " + " | ".join(rows[0]) + " |\n" + "| --- " * len(rows[0]) + "|")
        print(
            "| " + " | ".join(f"{v:.2f}" if isinstance(v, float) else str(v) for v in rows[-1].values()),
            "|",
            flush=True,
        )

    def column(name: str) -> list[float]:
        return [row[name] for row in rows]

    targets = {
        "every champion makes 1.0 m/s": min(column("m/s")) >= 1.0,
        "the median makes 1.5 m/s": median(column("m/s")) >= 1.5,
        "every champion keeps 85% at 480 Hz": min(column("kept at 480 Hz")) >= 0.85,
        "every champion has four limbs": min(column("limbs")) >= 4,
        "every champion expresses two duplicates": min(column("expressed duplicates")) >= 2,
        "75% of worker time is in the engine": min(column("engine share")) >= 0.75,
        "memory is flat and under 300 MB": max(column("peak MB")) < 300 and max(column("MB growth")) < 10,
    }
    for target, met in targets.items():
        print(f"{'met' if met else 'MISSED'}: {target}")
    sys.exit(not all(targets.values()))


if __name__ == "__main__":
    main()
