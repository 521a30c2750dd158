from dataclasses import replace
from pathlib import Path

import pytest

import morphogen as mg
from tests.support import cli, cli_json, files_here

BRIEF = {"task.duration": 2, "selection": {"verify_trials": 0, "held_out_trials": 3, "final_trials": 2}}


def test_training_speeds_up_a_hand_built_robot_and_keeps_its_body():
    training = mg.train("quadruped", evaluations=480, settings=BRIEF, workers=0)
    assert training.after.fitness > 1.3 * training.before
    assert (training.robot.body, training.evaluations) == (mg.load_robot("quadruped").body, 480)
    assert training.robot.controller.frequency <= 2
    before, after = mg.summarise(mg.evaluate(["quadruped", replace(training.robot, name="after")], "flat", workers=0))
    assert after["fitness"] > 1.2 * before["fitness"]


def test_a_robot_with_no_controller_gets_a_gait():
    bare = mg.Robot("bare", mg.load_robot("quadruped").body)
    training = mg.train(bare, evaluations=640, settings=BRIEF, workers=0)
    assert training.before < 0.01
    assert training.after.fitness > 0.2


def test_the_command_repeats_at_any_worker_count_and_writes_a_robot_that_remembers_its_task():
    words = ["train", "champion-swim", "--task", "rough", "--evaluations", 26, "--set", "task.duration=0.5"]
    words += ["--set", "selection.verify_trials=1", "--set", "selection.held_out_trials=1"]
    summary = cli_json(*words, "--out", "one.json", "--workers", 0)
    assert "held-out" in cli(*words, "--out", "two.json", "--workers", 1).stdout
    assert Path("one.json").read_text() == Path("two.json").read_text()
    assert (summary["evaluations"], summary["task"], bool(summary["verification"])) == (24, "rough", True)
    trained = mg.load_robot("one.json")
    assert (trained.task["name"], trained.genome) == ("rough", mg.load_robot("champion-swim").genome)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"out": "mine.json", "force": True}, "mine.json"),
        ({"out": "other.json"}, "--force"),
        ({"out": "robot.urdf"}, "unknown suffix"),
        ({"evaluations": 3}, "evaluations = 3"),
        ({"settings": {"population.size": 5}}, "'population.size' has no effect here"),
        ({"robot": mg.Robot("log", mg.Body((mg.Part("head", (0, 0, 0), (1, 0, 0), 0.1),)))}, "no joint that moves"),
    ],
)
def test_bad_input_is_refused_before_any_work(arguments, message):
    for name in ("mine.json", "other.json"):
        mg.export("quadruped", name)
    before = files_here()
    with pytest.raises(mg.InputError, match=message):
        mg.train(**{"robot": "mine.json", "evaluations": 10**8, "workers": 0} | arguments)
    assert files_here() == before
