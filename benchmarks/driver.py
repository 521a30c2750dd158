"""The work of the one process that no number of workers can speed up."""

import json
from pathlib import Path
from statistics import median

from benchmarks.rivals import Bench, Release, heading, row
from morphogen.searches.bound import SEARCHES

PROBE = Path(__file__).with_name("driver_probe.py").absolute()
CORES = 64
ROUNDS = 3


def driver(bench: Bench) -> None:
    """Runs from `champion-flat`, whose genome is as large as a run's become. Times are for each member."""
    heading("release", "population", "driver ms", "of which serial", "workers ms", f"implied use of {CORES} cores")
    for size in (100, 1000):
        for release in bench.releases:
            if release.is_baseline and size > 100:
                continue
            cost = _probe(release, size, 2)
            parallel = cost["workers"] / CORES
            busy = parallel / (parallel + cost["serial"])
            row(release.name, size, f"{cost['driver']:.3f}", f"{cost['serial']:.3f}", cost["workers"], f"{busy:.0%}")
    gains = [_probe(bench.ours, 200, 1)["clock"] / _probe(bench.ours, 200, 2)["clock"] for _ in range(ROUNDS)]
    print(f"\ntwo workers over one: {median(gains):.2f}x")


def searches(bench: Bench) -> None:
    """The driver's time for each member, once each search has had some generations to fill its memory."""
    heading("search", "population", "driver ms", "over neat's")
    for size in (80, 1000):
        costs = {
            kind: _probe(bench.ours, size, 2, kind)["driver"] for kind in SEARCHES.bundled if kind != "coevolution"
        }
        for kind, cost in costs.items():
            row(kind, size, f"{cost:.3f}", cost / costs["neat"])


def _probe(release: Release, size: int, workers: int, *search: str) -> dict[str, float]:
    callback = "on_progress" if release.is_baseline else "on_generation"
    return json.loads(release.run(PROBE, size, workers, callback, *search).output)
