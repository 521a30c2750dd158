"""Files written in format 1 must open, whole, in every later release. Never rewrite them."""

import json
import shutil
from pathlib import Path

import morphogen as mg

STORED = Path(__file__).parent / "format1"


def test_a_stored_run_opens_and_goes_on():
    run = mg.Run(shutil.copytree(STORED / "run", "run"))
    then, now = json.loads((STORED / "summary.json").read_text()), run.summary()
    assert then.pop("champion").items() <= now["champion"].items()
    assert then.items() <= now.items()
    assert run.champion() == mg.load_robot(STORED / "robot.json")
    assert mg.resume(run, 4, workers=0).summary()["history"][:3] == then["history"]


def test_stored_experiment_and_task_files_open():
    assert mg.Experiment.load(STORED / "experiment.toml").population.size == 100
    assert mg.load_task(STORED / "task.toml").goal.bearing == (0.8, 1.3)
