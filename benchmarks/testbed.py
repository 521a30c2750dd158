"""Objects, contests, training and importing, each beside the plain work that it cannot do without."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import mujoco
import pybullet_data

import morphogen as mg
from benchmarks.rivals import RUNNER, Bench, cpu_seconds, heading, in_turns, row
from morphogen.evaluation.evaluator import run_job

ROBOTS = {"9 links": "quadruped", "25 links": RUNNER}
ROUNDS, TRAINING_TRIALS = 2, 160
# They end no trial early, so that every trial takes the same simulated time.
WHOLE = {"task.duration": 4, "task.objective.tilt": 3.14}
UNJUDGED = {"finalists": 1, "final_trials": 1, "held_out_trials": 1, "verify_trials": 0}


def testbed(bench: Bench) -> None:
    """From Python with no workers, and as a command with its start-up."""
    heading("work", "size", "beside", "CPU s", "ratio", "as a command, CPU s")

    def compare(work: str, size: str, plain: str, rivals: list[Callable[[], object]], *words: object) -> None:
        ours, theirs = in_turns({n: partial(cpu_seconds, each) for n, each in enumerate(rivals)}, ROUNDS).values()
        row(work, size, plain, ours, ours / theirs, bench.ours.command(*words).cpu_seconds)

    whole = [word for key, value in WHOLE.items() for word in ("--set", f"{key}={value}")]
    for size, robot in ROBOTS.items():
        one = {"trials": 1, "settings": WHOLE, "workers": 0}
        alone, options = partial(mg.evaluate, robot, "flat", **one), ("--trials", 1, "--workers", 0, *whole)
        pushing = partial(mg.evaluate, robot, "push", **one)
        compare("`push`", size, "`flat`", [pushing, alone], "evaluate", robot, "--task", "push", *options)
        match, four = partial(mg.contest, robot, robot, **one), partial(alone, trials=4)
        compare("`contest`", size, "4 trials alone", [match, four], "contest", robot, robot, *options)
        training = partial(
            mg.train, robot, "flat", evaluations=TRAINING_TRIALS, settings={"selection": UNJUDGED}, workers=0
        )
        unjudged = [word for key, value in UNJUDGED.items() for word in ("--set", f"selection.{key}={value}")]
        words = ("train", robot, "--evaluations", TRAINING_TRIALS, "--workers", 0, "--out", "trained.json", "--force")
        compare("`train`", size, f"its {TRAINING_TRIALS} trials", [training, _screening(robot)], *words, *unjudged)

    with TemporaryDirectory() as folder:
        models = {
            "25 links": mg.export(RUNNER, Path(folder, "runner.xml"))[0],
            "A1": Path(pybullet_data.getDataPath(), "a1", "a1.urdf"),
        }
        for size, model in models.items():
            rivals = [partial(mg.import_robot, model), partial(mujoco.MjModel.from_xml_path, str(model))]
            compare("`import`", size, "MuJoCo's loading", rivals, "import", model, "--out", "imported.json", "--force")


def _screening(name: str | Path) -> Callable[[], object]:
    robot = mg.load_robot(name)
    (job,) = mg.Experiment().courses().training(True, 0).jobs(mg.Creature(robot.body, robot.controller))
    return lambda: [run_job(job) for _ in range(TRAINING_TRIALS)]
