"""Evolve the bundled champions again, from the recipes below, and write them to robots/.

A run that is already in the output folder is resumed, so the script can be stopped and restarted.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import morphogen as mg

ROBOTS = Path(__file__).parent.parent / "robots"

# `champion-flat` is a default run. The others are smaller, to keep all seven within about an hour.
SMALL = {"population.size": 80, "population.warm_up": 30, "encoding.max_links": 20, "generations": 40}
FEW_LONG_LEGS = {"founders": {"segments": (2, 4), "limb_parts": (2, 3)}, "encoding.max_links": 21}
EELS_AND_ROWERS = {"founders": {"segments": (3, 8), "limb_parts": (0, 2), "trunk_drive": 0.8}, "encoding.max_links": 16}
HEXAPODS = {"founders": {"segments": (2, 3), "limb_parts": (2, 2)}, "encoding.max_links": 15}
RECIPES = {
    "flat": {"seed": 1},
    "rough": SMALL | FEW_LONG_LEGS | {"seed": 1},
    "slope": SMALL | FEW_LONG_LEGS | {"seed": 2},
    "stairs": SMALL | {"seed": 3},
    "follow": SMALL | HEXAPODS | {"seed": 4, "generations": 30, "mutation.connect": 0.3},
    "swim": SMALL | EELS_AND_ROWERS | {"seed": 5, "generations": 25},
    "jump": SMALL | {"seed": 6},
}
# A blind walker gains nothing on `follow` by being fast, so that search starts from a walker.
WALKER = SMALL | HEXAPODS | {"seed": 4, "generations": 20}


def evolve(task: str, recipe: dict, runs: Path, workers: int | None) -> mg.Run:
    experiment = mg.Experiment(task=task).changed(recipe)
    folder = runs / f"{task}-seed{experiment.seed}"
    common = {"workers": workers, "on_progress": lambda progress: print(progress, flush=True)}
    if folder.exists():
        return mg.resume(folder, experiment.generations, **common)
    ancestor = evolve("flat", WALKER, runs / "walker", workers) if task == "follow" else None
    return mg.evolve(experiment, folder, start_from=ancestor, **common)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", default=list(RECIPES), help="by default all")
    parser.add_argument("--out", type=Path, default=Path("runs/champions"))
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    for task in options.tasks:
        run = evolve(task, RECIPES[task], options.out, options.workers)
        mg.export(replace(run.champion(), name=f"champion-{task}"), ROBOTS / f"champion-{task}.json")
        champion = run.summary()["champion"]
        failed = [check["name"] for check in champion["verification"]["checks"] if not check["passed"]]
        print(f"{task}: held-out fitness {champion['fitness']:.2f}; failed checks: {failed or 'none'}", flush=True)


if __name__ == "__main__":
    main()
