"""Evolve the bundled champions again, from the recipes below, and write them to robots/.

A recipe is a list of runs, each starting from the champion of the one before. A run that is already
in the output folder is resumed, so the script can be stopped and restarted.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import morphogen as mg

ROBOTS = Path(__file__).parent.parent / "robots"

SMALL = {"population.size": 80, "population.warm_up": 30}
# Descendants of one ancestor are close kin, and their new task calls for new wiring.
ADAPT = {"population": {"size": 50, "threshold": 0.5, "species": 4, "warm_up": 10}, "mutation.connect": 0.2}
HEXAPODS = {"founders": {"segments": (2, 3), "limb_parts": (2, 2)}, "encoding.max_links": 15}
EELS = {"founders": {"segments": (3, 8), "limb_parts": (0, 2), "trunk_drive": 0.8}, "encoding.max_links": 16}
WALKER = SMALL | HEXAPODS | {"task": "flat", "seed": 4, "generations": 20}
CLIMBER = ADAPT | {"task": "slope", "seed": 2, "generations": 40}

# On hard ground and on `follow`, random founders score too little to select among. So those
# searches start from a walker.
RECIPES = {
    "flat": [{"task": "flat", "seed": 1}],
    "rough": [{"task": "flat", "seed": 3}, ADAPT | {"task": "rough", "seed": 1, "generations": 24}],
    "slope": [
        WALKER,
        CLIMBER,
        # The climber slips when `verify` lowers the friction.
        ADAPT | {"task": {"name": "slope", "terrain.friction": (0.5, 0.9)}, "seed": 7, "generations": 25},
    ],
    "stairs": [{"task": "flat", "seed": 2}, ADAPT | {"task": "stairs", "seed": 3, "generations": 24}],
    "follow": [
        WALKER,
        CLIMBER,
        # With a distant target, speed still pays while there is no steering yet.
        ADAPT
        | {"task": {"name": "follow", "goal.distance": 12}, "seed": 8, "generations": 30, "mutation.connect": 0.4},
        ADAPT | {"task": "follow", "seed": 9, "generations": 45},
    ],
    "swim": [
        SMALL | EELS | {"task": "swim", "seed": 5, "generations": 25},
        # The first champion tips over just after six seconds.
        ADAPT | {"task": {"name": "swim", "duration": 18}, "seed": 5, "generations": 14},
    ],
    "jump": [SMALL | {"task": "jump", "seed": 6, "generations": 40, "encoding.max_links": 20}],
}


def evolve(settings: dict, ancestor: mg.Robot | None, runs: Path, workers: int | None) -> mg.Robot:
    experiment = mg.Experiment().changed(settings)
    folder = runs / f"{experiment.task.name}-seed{experiment.seed}{'-adapted' if ancestor else ''}"
    common = {"workers": workers, "on_generation": lambda latest: print(folder.name, latest, flush=True)}
    if folder.exists():
        return mg.resume(folder, experiment.generations, **common).champion()
    return mg.evolve(experiment, folder, start_from=ancestor, **common).champion()


def publish(champion: mg.Robot, task: str) -> None:
    published = replace(champion, name=f"champion-{task}", task=mg.load_task(task).model_dump(mode="json"))
    mg.export(published, ROBOTS / f"champion-{task}.json", force=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", default=list(RECIPES), help="by default all")
    parser.add_argument("--out", type=Path, default=Path("runs/champions"))
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    for task in options.tasks:
        champion = None
        for settings in RECIPES[task]:
            champion = evolve(settings, champion, options.out, options.workers)
        publish(champion, task)


if __name__ == "__main__":
    main()
