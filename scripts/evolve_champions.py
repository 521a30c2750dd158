"""Evolve the bundled champions again, from the recipes below, and write them to robots/.

A run that is already in the output folder is resumed, so the script can be stopped and restarted.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import morphogen as mg

ROBOTS = Path(__file__).parent.parent / "robots"

# `champion-flat` is a default run. The others are smaller, to keep all seven within an hour or so.
SMALL = {"population.size": 80, "population.warm_up": 30, "encoding.max_links": 20}
EELS_AND_ROWERS = {"segments": (3, 8), "limb_parts": (0, 2), "trunk_drive": 0.8}
RECIPES = {
    "flat": {"seed": 1},
    "rough": SMALL | {"seed": 1, "generations": 40},
    "slope": SMALL | {"seed": 2, "generations": 40},
    "stairs": SMALL | {"seed": 3, "generations": 40},
    "follow": SMALL | {"seed": 4, "generations": 40, "mutation.connect": 0.3},
    "swim": SMALL | {"seed": 5, "generations": 25, "encoding.max_links": 16, "founders": EELS_AND_ROWERS},
    "jump": SMALL | {"seed": 6, "generations": 40},
}
# A blind walker gains nothing on `follow` by being fast, so the search there starts from a walker.
ANCESTORS = {"follow": "champion-slope"}


def evolve(task: str, runs: Path, workers: int | None) -> mg.Run:
    experiment = mg.Experiment(task=task).changed(RECIPES[task])
    folder = runs / f"{task}-seed{experiment.seed}"
    common = {"workers": workers, "on_progress": lambda progress: print(progress, flush=True)}
    if folder.exists():
        return mg.resume(folder, experiment.generations, **common)
    return mg.evolve(experiment, folder, start_from=ANCESTORS.get(task), **common)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", default=list(RECIPES), help="by default all")
    parser.add_argument("--out", type=Path, default=Path("runs/champions"))
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    for task in options.tasks:
        run = evolve(task, options.out, options.workers)
        mg.export(replace(run.champion(), name=f"champion-{task}"), ROBOTS / f"champion-{task}.json")
        champion = run.summary()["champion"]
        failed = [check["name"] for check in champion["verification"]["checks"] if not check["passed"]]
        print(f"{task}: held-out fitness {champion['fitness']:.2f}; failed checks: {failed or 'none'}", flush=True)


if __name__ == "__main__":
    main()
