from dataclasses import replace

import pytest

import morphogen as mg
from morphogen.creature.symmetry import symmetry
from morphogen.evaluation.evaluator import run_job
from morphogen.tasks.descriptors import DESCRIPTORS
from tests.support import CHIMERA, job, with_controller


def described(robot, names=DESCRIPTORS.bundled, **changes):
    plain = job(robot, duration=3, **changes)
    conditions = replace(plain.conditions, rules=plain.conditions.rules.measuring(names))
    return run_job(replace(plain, conditions=conditions))


@pytest.mark.parametrize("engine", ["pybullet", "mujoco"])
def test_a_trotting_quadruped_is_described_as_one(engine):
    outcome = described("quadruped", engine=engine, objective={"energy": 1e-9})
    measured = outcome.descriptors
    assert (measured["length"], measured["height"], measured["symmetry"]) == pytest.approx((0.61, 0.225, 1))
    assert 0.3 < measured["duty_factor"] < 0.6
    assert measured["cost_of_transport"] == pytest.approx(outcome.measures["power"] / 9.81 / outcome.speed, rel=1e-3)
    assert outcome.speed == pytest.approx(run_job(job("quadruped", duration=3, engine=engine)).speed, abs=0.05)


def test_a_statue_stands_on_its_feet_and_has_the_highest_cost():
    measured = described(with_controller("quadruped", connections=())).descriptors
    assert (measured["duty_factor"], measured["cost_of_transport"]) == pytest.approx((1, 100), abs=0.02)


def test_symmetry_falls_as_a_limb_moves_away_from_its_mirror_image():
    body = mg.load_robot("quadruped").body

    def with_foot_moved(distance):
        *others, shin = body.parts
        return symmetry(replace(body, parts=(*others, replace(shin, end=(shin.end[0] + distance, *shin.end[1:])))))

    assert 1 == with_foot_moved(0) > with_foot_moved(0.02) > with_foot_moved(0.1) > 0.75
    assert symmetry(CHIMERA) < 0.5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"name": "links"}, "a name that no bundled one has"),
        ({"name": "Fitness"}, "another name"),
        ({"span": (1, 0)}, "the lower end first"),
        ({"span": 3}, "span = 3"),
        ({"cells": 0}, "in 0 cells"),
        ({"needs": ["smell"]}, "needs is"),
    ],
)
def test_a_descriptor_that_could_not_work_is_refused(options, message):
    with pytest.raises(mg.InputError, match=message):
        mg.descriptor(**{"name": "mine"} | options)(lambda trace: 0)


def test_a_descriptor_that_fails_is_named():
    mg.descriptor("odd")(lambda trace: float("nan"))
    with pytest.raises(mg.MorphogenError, match=r"descriptor 'odd' .* must be finite"):
        described("quadruped", ["odd"])
