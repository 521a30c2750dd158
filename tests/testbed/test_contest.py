from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import morphogen as mg
from morphogen.evaluation.rollout import rollout
from tests.support import cli, cli_json, job, with_controller

SMALL_ARENA = {"task.start.opponent": 4, "task.objects": [{"name": "cube", "position": (2, 0)}]}
QUICK = {"physics.engine": "mujoco", "task.duration": 4} | SMALL_ARENA


def contest(first, second, trials=1, **changes):
    return mg.contest(first, second, trials=trials, settings=QUICK | changes, workers=0)


def statue(name="hexapod"):
    return with_controller(name, connections=())


def test_whoever_reaches_the_cube_wins_and_the_scores_add_up_to_two():
    (row,) = cli_json("contest", "hexapod", "snake", "--trials", 1, "--set", "task.duration=4", "--workers", 0)
    assert (row["trial"], row["status"]) == (0, "ok")
    assert row["scores"][0] > 1.5
    assert sum(row["scores"]) == pytest.approx(2, abs=0.1)


def test_the_order_of_two_robots_makes_no_difference_and_trials_differ():
    rows, swapped = contest("hexapod", "quadruped", 2), contest("quadruped", "hexapod", 2)
    assert [row["scores"] for row in rows] == [row["scores"][::-1] for row in swapped]
    assert rows[0]["scores"] != rows[1]["scores"]


def test_neither_side_of_the_arena_is_the_better():
    # Each trial is even by construction, so the test is of its single bouts.
    leads = [np.subtract(*row["bouts"][0]) for row in contest("hexapod", "hexapod", 24)]
    assert np.std(leads) > 0.01
    assert abs(np.mean(leads)) < 2.5 * np.std(leads) / np.sqrt(len(leads))


def test_a_tall_body_starts_further_back_and_toppling_earns_next_to_nothing():
    pole = mg.Robot("pole", mg.Body((mg.Part("pole", (0, 0, 0), (0.3, 0, 2.5), 0.03),)))
    toppled, standing = contest(pole, statue())[0]["scores"]
    assert toppled < 0.7 < 1 < standing
    assert mg.evaluate(pole, "cube", trials=1, settings=SMALL_ARENA, workers=0)[0]["fitness"] < 1.05


def test_what_a_fault_gains_one_it_does_not_take_from_the_other():
    runner = mg.load_robot("champion-flat")
    parts = tuple(replace(p, joint=p.joint and replace(p.joint, torque=5 * p.joint.torque)) for p in runner.body.parts)
    brute = replace(runner, body=replace(runner.body, parts=parts), genome=None)
    brief = {"task.duration": 1.2}
    assert np.subtract(*contest(runner, "hexapod", **brief)[0]["scores"]) > 0.2
    assert np.subtract(*contest(brute, "hexapod", **brief)[0]["scores"]) < -0.1


@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize("culprit", ["itself", "opponent"])
def test_a_creature_that_diverges_loses_and_the_other_scores_as_it_would_alone(engine, culprit, side):
    def explode(episode):
        if len(episode.players) == 2 and episode.steps == 10:
            episode.players[side if culprit == "itself" else 1 - side].readings.joints["target"] = np.nan

    own, theirs = job("hexapod", "cube", duration=1), job("quadruped", "cube", duration=1)
    bout = replace(own, conditions=replace(own.conditions, opponent=theirs.creature, side=side))
    outcome = rollout(bout, engine, explode)
    scores = outcome.fitness, outcome.measures["opponent"]
    assert scores == ((None, rollout(theirs).fitness) if culprit == "itself" else (rollout(own).fitness, 0))


@pytest.mark.parametrize("engine_name", ["pybullet", "mujoco"])
def test_a_robot_that_blows_up_loses_the_match(engine_name):
    parts = (
        mg.Part("a", (0, 0, 0), (-3, 0, 0), 0.03),
        mg.Part("b", (-3, 0, 0), (-6, 0, 0), 0.03, mg.Joint("a", (0, 1, 0), 3, 1e5)),
    )
    drive = mg.Controller(7.0, (mg.Neuron("b/motor", time_constant=0.001),), (mg.Connection("rhythm", "b/motor", 9),))
    wild = {"physics": {"engine": engine_name, "joint_speed": 100, "servo_time": 0.02}, "task.duration": 1}
    bomb = mg.Robot("bomb", mg.Body(parts), drive)
    (row,) = mg.contest(bomb, statue(), trials=1, settings=wild, workers=0)
    assert (row["status"], row["reason"].split(":")[0]) == ("diverged", "the first creature diverged")
    assert row["scores"] == pytest.approx([0, 1], abs=0.01)


def test_creatures_that_overlap_and_a_task_for_one_are_refused():
    crowded = ("--set", "task.start.opponent=-0.3", "--set", "task.start.slant=0", "--workers", 0)
    message = cli("contest", "quadruped", "hexapod", *crowded, code=2).stderr
    assert "quadruped against hexapod" in message
    assert "overlap at the start" in message
    with pytest.raises(mg.InputError, match="'flat' has no opponent"):
        mg.contest("quadruped", "hexapod", "flat")


def test_a_film_shows_the_cube_and_the_opponent():
    options = {"size": (160, 120), "settings": QUICK | {"task.duration": 0.2}}
    pixels = np.asarray(Image.open(mg.render("quadruped", "match.png", opponent="hexapod", **options)), float)
    red, green, blue = pixels[..., :3].T
    assert ((red > 150) & (green > 0.7 * red) & (blue < 0.4 * red)).sum() > 20
    assert ((blue > red) & (red > 1.3 * green)).sum() > 20
