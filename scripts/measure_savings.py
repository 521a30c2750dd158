"""Measure the processor time to a held-out fitness, with the savings of `[selection]` on and off.

Each run stops every few generations for its champion to be chosen and held out, as at the end of a
run. The time to that point is that of its generations and of that one choice. Runs already measured
in the output folder are not repeated.
"""

import argparse
import json
import time
from pathlib import Path

import numpy as np

import morphogen as mg
from morphogen.evaluation.evaluator import LocalEvaluator

SAVINGS = ("stop_early", "reuse_scores", "race_finals")
STOPS = {False: (8, 16), True: (8, 16, 22)}
# Verification follows the choice and is the same either way.
SETTINGS = {"physics.engine": "mujoco", "selection.verify_trials": 1, "selection.held_out_trials": 10}


def measure(folder: Path, seed: int, saving: bool) -> list[list[float]]:
    """Processor seconds and held-out fitness at each stop."""
    record = folder / "curve.json"
    # Each row ends with the seconds of the generations alone.
    curve, clock = json.loads(record.read_text()) if record.exists() else [], []
    switches = {f"selection.{name}": saving for name in SAVINGS}
    experiment = mg.Experiment(seed=seed, generations=STOPS[saving][0]).changed(SETTINGS | switches)
    options = {"workers": 0, "on_progress": lambda _: clock.append(time.process_time())}
    for stop in STOPS[saving][len(curve) :]:
        started = time.process_time() - (curve[-1][2] if curve else 0.0)
        run = mg.resume(folder, stop, **options) if curve else mg.evolve(experiment, folder, **options)
        curve.append([time.process_time() - started, run.summary()["champion"]["fitness"], clock[-1] - started])
        record.write_text(json.dumps(curve))
    return [row[:2] for row in curve]


def time_share(off: np.ndarray, on: np.ndarray, stop: int) -> float:
    """Time with savings to reach the mean fitness that runs without them have at a stop, over their time."""
    (seconds, fitness), curve = off.mean(0)[stop], on.mean(0)
    return np.interp(fitness, [0, *np.maximum.accumulate(curve[:, 1])], [0, *curve[:, 0]], right=np.inf) / seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=list(range(1, 9)))
    parser.add_argument("--out", type=Path, default=Path("runs/savings"))
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    runs = [(options.out / f"{saving}-{seed}", seed, saving) for seed in options.seeds for saving in (False, True)]
    with LocalEvaluator(options.workers) as evaluator:
        curves = list(evaluator.map(lambda run: measure(*run), runs))
    off, on = np.array(curves[::2]), np.array(curves[1::2])
    for name, curve in (("off", off), ("on", on)):
        print(f"{name}:", ", ".join(f"{fitness:.2f} in {seconds:.0f} s" for seconds, fitness in curve.mean(0)))
    resamples = np.random.default_rng(0).integers(len(off), size=(2000, len(off)))
    for stop, generations in enumerate(STOPS[False]):
        shares = [time_share(off[seeds], on[seeds], stop) for seeds in resamples]
        low, high = np.quantile(shares, [0.025, 0.975], method="nearest")
        print(f"to match {generations} generations: {time_share(off, on, stop):.2f} ({low:.2f} to {high:.2f})")


if __name__ == "__main__":
    main()
