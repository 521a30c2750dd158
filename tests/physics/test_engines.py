"""The contract that scores rely on. Every engine meets all of it."""

import math
from dataclasses import replace
from statistics import fmean
from typing import get_args

import numpy as np
import pytest

import morphogen as mg
from morphogen.bundled import bundled
from morphogen.creature.body import MAX_LINKS, Body, Joint, Part
from morphogen.evaluation.rollout import rollout
from morphogen.physics.engines import open_simulation
from morphogen.physics.ground import Block, Ground
from morphogen.physics.settings import GRAVITY, Engine, Physics
from tests.support import job

BOULDER = Part("boulder", (0, 0, 0), (0, 2, 0), 1.0)


@pytest.fixture(scope="module", params=get_args(Engine))
def simulation(request):
    engine = open_simulation(request.param)
    yield engine
    engine.close()


def aloft(simulation, body, hz=240):
    simulation.reset(body, Physics(hz=hz), Ground(), friction=1.0, heading=0.0, height=500.0)


def with_arm(torque):
    return Body((BOULDER, Part("arm", (1, 1, 0), (1.3, 1, 0), 0.03, Joint("boulder", (0, 0, 1), 1.0, torque))))


def steps(simulation, targets, count):
    for _ in range(count):
        simulation.step(np.array(targets))
    return simulation.joint_motion()


@pytest.mark.parametrize("hz", [120, 240, 480])
def test_a_motor_gives_its_stated_torque_at_any_step(simulation, hz):
    body = with_arm(0.01)
    mass, _, across = body.parts[1].mass_and_inertia(500)
    aloft(simulation, body, hz)
    _, (speed,) = steps(simulation, [1.0], 6)
    assert speed == pytest.approx(0.01 / (across + mass * 0.15**2) * 0.2, rel=0.01)


@pytest.mark.parametrize("hz", [120, 240, 480])
def test_a_servo_follows_with_its_time_constant_at_any_step(simulation, hz):
    aloft(simulation, with_arm(100.0), hz)
    (angle,), _ = steps(simulation, [0.1], 2)
    # Each step closes the same share of the gap.
    assert angle == pytest.approx(0.1 * (1 - (1 - 1 / hz / 0.04) ** (2 * hz / 30)), rel=0.02)


def test_a_joint_stops_at_its_limit(simulation):
    aloft(simulation, with_arm(0.3))
    assert steps(simulation, [3.0], 60)[0] == pytest.approx([1.0], abs=0.02)


def test_a_falling_body_meets_no_drag(simulation):
    aloft(simulation, mg.load_robot("quadruped").body)
    height = simulation.centre_of_mass()[2]
    steps(simulation, [0.0] * 8, 90)
    assert height - simulation.centre_of_mass()[2] == pytest.approx(GRAVITY * 3**2 / 2, rel=0.002)


def test_a_standing_body_touches_with_its_feet(simulation):
    body = mg.load_robot("quadruped").body
    simulation.reset(body, Physics(), Ground(), 1.0, 0.0, 0.005)
    steps(simulation, [0.0] * 8, 15)
    assert {body.parts[index].name for index in simulation.touching()} == {
        p.name for p in body.parts if "shin" in p.name
    }


def test_parts_collide_with_one_another(simulation):
    arms = [
        Part(f"arm{y}", (1, y, 0), (1.3, y, 0), 0.03, Joint("boulder", (0, 0, sign), 1.0, 0.5))
        for y, sign in ((0.9, 1), (1.1, -1))
    ]
    aloft(simulation, Body((BOULDER, *arms)))
    angles, _ = steps(simulation, [1.0, 1.0], 30)
    assert sum(angles) == pytest.approx(2 * math.asin(0.07 / 0.3), abs=0.05)


def test_the_heads_axes_are_the_bodys_whichever_way_its_capsule_lies(simulation):
    simulation.reset(
        Body((Part("head", (0, 0, 0), (0.1, 0.2, 0.3), 0.05),)), Physics(), Ground(), 1.0, math.pi / 2, 1.0
    )
    assert sum(simulation.head_axes(), ()) == pytest.approx((0, 1, 0, -1, 0, 0, 0, 0, 1), abs=1e-6)


def test_the_last_motor_of_the_largest_body_works(simulation):
    spine = replace(BOULDER, end=(0, 15, 0))
    arms = [
        Part(f"arm{n}", (1, n / 10, 0), (1.1, n / 10, 0), 0.02, Joint("boulder", (0, 1, 0), 1.0, 3.0))
        for n in range(MAX_LINKS - 1)
    ]
    aloft(simulation, Body((spine, *arms)), hz=60)
    assert steps(simulation, [0.5] * len(arms), 10)[0][-1] == pytest.approx(0.5, abs=0.01)


def test_an_episode_is_the_same_after_other_robots_as_in_a_fresh_engine(simulation):
    rollout(job("hexapod", hz=120, duration=0.5), simulation)
    fresh = type(simulation)()
    assert rollout(job(duration=2), simulation) == rollout(job(duration=2), fresh)
    fresh.close()


def test_metered_work_is_the_energy_that_the_motor_gave(simulation):
    body = with_arm(0.01)
    mass, _, across = body.parts[1].mass_and_inertia(500)
    simulation.reset(body, Physics(), Ground(), 1.0, 0.0, 500.0, metered=True)
    _, (speed,) = steps(simulation, [1.0], 6)
    assert simulation.work == simulation.net_work == pytest.approx((across + mass * 0.15**2) * speed**2 / 2, rel=0.01)


def test_watching_an_episode_does_not_change_it(simulation):
    plain = job(duration=3)
    expected = rollout(plain, simulation)
    assert expected.measures["skating"] > 0
    assert rollout(replace(plain, recorded=True), simulation) == expected
    assert rollout(replace(plain, audited=True), simulation).speed == pytest.approx(expected.speed, abs=1e-6)


@pytest.mark.parametrize("friction", [0.1, 0.3, 0.9])
def test_friction_is_the_trials_and_sliding_is_measured(simulation, friction):
    slope = 0.4
    simulation.reset(mg.load_robot("quadruped").body, Physics(), Ground(slope=slope), friction, 0.0, 0.0)
    start, readings = simulation.centre_of_mass(), []
    for _ in range(30):
        simulation.step(np.zeros(8))
        readings.append(simulation.sliding((-math.cos(slope), 0, -math.sin(slope))))
    load, sliding = np.sum(readings, 0)
    mean_speed = max(math.sin(slope) - friction * math.cos(slope), 0) * GRAVITY / 2
    assert math.dist(start, simulation.centre_of_mass()) == pytest.approx(mean_speed, abs=0.05)
    assert sliding / load == pytest.approx(mean_speed, rel=0.3, abs=0.02)


@pytest.mark.parametrize(("gap", "drop", "rests_at"), [(0.3, 0.005, 0.0), (0.0, 1.0, 0.1)])
def test_blocks_start_ahead_of_the_body_and_stop_it_or_bear_it(simulation, gap, drop, rests_at):
    slope, log = -0.4, Body((Part("log", (0, -0.2, 0), (0, 0.2, 0), 0.05),))
    ground = Ground((Block((gap, 9), (-9, 9), 0.1),), slope)
    simulation.reset(log, Physics(), ground, 0.0, 0.0, drop)
    assert simulation.clearance() == pytest.approx(drop - rests_at, abs=0.003)
    steps(simulation, [], 30)
    x, _, z = simulation.centre_of_mass()
    assert z * math.cos(slope) - x * math.sin(slope) == pytest.approx(rests_at + 0.05, abs=0.005)
    assert (x * math.cos(slope) + z * math.sin(slope) == pytest.approx(gap, abs=0.005)) == (gap > 0)
    assert simulation.penetration() < 0.005


def test_joints_and_parts_are_read_in_the_bodys_order(simulation):
    body = mg.load_robot("champion-flat").body
    aloft(simulation, body)
    centres = simulation.part_motion()[0]
    middles = np.array([np.add(part.start, part.end) / 2 for part in body.parts])
    assert centres - centres[0] == pytest.approx(middles - middles[0], abs=1e-4)
    targets = np.linspace(-0.05, 0.05, len(body.joints))
    assert steps(simulation, targets, 20)[0] == pytest.approx(targets, abs=0.001)


def test_a_body_cannot_push_itself_through_a_vacuum(simulation):
    assert abs(rollout(job("snake", "swim", terrain={"density": 0}), simulation).speed) < 0.001


@pytest.mark.parametrize("task", bundled("tasks"))
def test_a_champion_scores_much_the_same_in_both_engines(task):
    scores = [
        fmean(row["fitness"] for row in mg.evaluate(f"champion-{task}", trials=3, settings=settings, workers=0))
        for settings in ({"physics.engine": engine} for engine in get_args(Engine))
    ]
    assert 0.7 * max(scores) < min(scores) < max(scores)
