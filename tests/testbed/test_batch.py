import csv
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import morphogen as mg
from morphogen.testbed.tables import csv_text
from tests.support import robot_data, write_json

SHORT = {"settings": {"task.duration": 0.5}, "workers": 0}


def test_rows_come_by_robot_then_task_then_trial():
    Path("icy.toml").write_text("[terrain]\nfriction = [0.1, 0.1]")
    rows = mg.evaluate(["hexapod", mg.load_robot("quadruped")], ["flat", "icy.toml"], trials=2, **SHORT)
    expected = [(r, task, n) for r in ("hexapod", "quadruped") for task in ("flat", "icy") for n in (0, 1)]
    assert [(row["robot"], row["task"], row["trial"]) for row in rows] == expected
    assert len({row["speed"] for row in rows}) == 8


def test_a_trial_depends_on_the_seed_and_its_number_and_not_on_the_batch():
    alone = mg.evaluate("quadruped", trials=2, seed=3, **SHORT)
    assert mg.evaluate(["hexapod", "quadruped"], trials=3, seed=3, **SHORT)[3:5] == alone
    assert mg.evaluate("quadruped", trials=2, seed=4, **SHORT) != alone


def test_a_folder_counts_as_its_files_and_a_bad_one_costs_only_its_rows():
    Path("zoo").mkdir()
    overlapping = robot_data()
    overlapping["body"]["parts"][2]["end"] = [0, -0.2, 0]
    write_json("zoo/a.json", overlapping)
    Path("zoo/b.json").write_text("{")
    write_json("zoo/c.json", robot_data())
    Path("zoo/notes.txt").write_text("not a robot")
    rows = mg.evaluate(["zoo", "missing"], trials=1, **SHORT)
    assert [(row["robot"], row["status"], row["fitness"] is None) for row in rows] == [
        ("zoo/a.json", "inviable", True),
        ("zoo/b.json", "unreadable", True),
        ("zoo/c.json", "ok", False),
        ("missing", "unreadable", True),
    ]
    assert "overlap" in rows[0]["reason"]
    assert "zoo/b.json" in rows[1]["reason"]


def test_a_robot_meets_the_task_and_physics_that_it_evolved_under(finished_run):
    champion = finished_run.champion()
    forgetful = replace(champion, task=None, physics=None)
    settings = {"task.duration": 0.6, "task.settle": 0.1, "physics.hz": 120}
    assert mg.evaluate(champion, workers=0) == mg.evaluate(forgetful, settings=settings, workers=0)


def test_a_setting_that_cannot_matter_is_refused():
    with pytest.raises(mg.InputError, match="'population' has no effect"):
        mg.evaluate("quadruped", settings={"population.size": 5})


def test_a_name_stays_text_in_csv_and_numbers_stay_numbers():
    robot = replace(mg.load_robot("quadruped"), name='=cmd("a,b")')
    (row,) = mg.evaluate(robot, trials=1, **SHORT)
    (written,) = csv.DictReader(csv_text([row | {"fitness": -0.5}]).splitlines())
    assert (written["robot"], written["fitness"]) == ("'" + robot.name, "-0.5")


def test_the_summary_gives_students_interval_and_no_mean_if_a_trial_failed():
    rows = [{"robot": "r", "task": "t", "trial": n, "status": "ok", "fitness": n, "speed": 1} for n in range(5)]
    rows[4] |= {"status": "crashed", "fitness": None}
    first, again, failed = mg.summarise(rows[:4] + rows[:1] + rows)
    assert (failed["trials"], failed["scored"], failed["fitness"], failed["fitness_margin"]) == (5, 4, None, None)
    assert first["fitness"] == 1.5
    assert first["fitness_margin"] == pytest.approx(3.182 * 1.291 / 2, rel=1e-3)
    assert again["fitness_margin"] is None


def test_trajectories_are_saved_on_request_and_agree_with_their_rows():
    good, bad = mg.evaluate(["hexapod", "missing"], trials=1, trajectories="paths", **SHORT)
    assert bad["trajectory"] is None
    with np.load(good["trajectory"], allow_pickle=False) as saved:
        assert (saved["joint_angles"].shape, saved["part_centres"].shape) == ((16, 12), (16, 13, 3))
        x = saved["centre_of_mass"][:, 0]
        assert (x[-1] - x[0]) / saved["time"][-1] == pytest.approx(good["speed"])


def test_a_brain_takes_the_place_of_the_controller():
    class Asleep(mg.Network):
        def step(self, observation):
            return 0 * super().step(observation)

    usual, same, asleep = (
        mg.evaluate("quadruped", trials=1, brain=brain, **SHORT) for brain in (None, mg.Network, Asleep)
    )
    assert usual == same
    assert abs(asleep[0]["speed"]) < 0.1 * usual[0]["speed"]
