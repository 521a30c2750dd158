"""Evolve the bundled champions again, each by the default run on its task, and write them to robots/.

Of a task's seeds, the fittest champion that passes `verify` is kept. A run that is already in the output
folder is resumed, so the script can be stopped and restarted.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import morphogen as mg

ROBOTS = Path(__file__).parent.parent / "robots"
SEEDS = {
    "flat": (401, 402, 403, 404, 405),
    **dict.fromkeys(("rough", "stairs", "swim", "jump", "push"), (401, 402)),
    **dict.fromkeys(("slope", "follow", "gap", "cube"), (401,)),
}


def evolved(task: str, seed: int, runs: Path, workers: int | None) -> mg.Run:
    folder = runs / f"{task}-seed{seed}"
    if folder.exists():
        return mg.resume(folder, workers=workers)
    return mg.evolve(mg.Experiment(task=task, seed=seed), folder, workers=workers)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", default=list(SEEDS), help="by default all")
    parser.add_argument("--seeds", type=int, nargs="+", help="by default those of the bundled champions")
    parser.add_argument("--out", type=Path, default=Path("runs/champions"))
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    for task in options.tasks:
        verified = {}
        for seed in options.seeds or SEEDS[task]:
            run = evolved(task, seed, options.out, options.workers)
            champion = run.summary()["champion"]
            passed = champion["verification"]["passed"]
            print(f"{task}, seed {seed}: fitness {champion['fitness']}, {champion['links']} links, verified: {passed}")
            if passed:
                verified[run] = champion["fitness"]
        if not verified:
            raise SystemExit(f"no champion of {task} passes verify; give more --seeds")
        best = max(verified, key=verified.__getitem__).champion()
        mg.export(replace(best, name=f"champion-{task}"), ROBOTS / f"champion-{task}.json", force=True)


if __name__ == "__main__":
    main()
