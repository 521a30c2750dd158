"""The facts about PyBullet that scores rely on."""

import math
from dataclasses import replace

import numpy as np
import pytest

import morphogen as mg
from morphogen.evaluation.rollout import rollout
from morphogen.robot.body import MAX_LINKS, Body, Joint, Part
from morphogen.sim.bullet import Simulation
from morphogen.sim.drag import Drag
from morphogen.sim.ground import Block, Ground
from morphogen.sim.native import pybullet
from morphogen.sim.settings import GRAVITY, Physics
from tests.support import job

BOULDER = Part("boulder", (0, 0, 0), (0, 2, 0), 1.0)


def aloft(simulation, body, hz=240):
    simulation.reset(body, Physics(hz=hz), Ground(), friction=1.0, heading=0.0, height=500.0)


def with_arm(torque):
    return Body((BOULDER, Part("arm", (1, 1, 0), (1.3, 1, 0), 0.03, Joint("boulder", (0, 0, 1), 1.0, torque))))


def steps(simulation, targets, count):
    for _ in range(count):
        simulation.step(targets)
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
    assert angle == pytest.approx(0.1 * (1 - math.exp(-2 / 30 / 0.04)), rel=0.05)


def test_a_joint_stops_at_its_limit(simulation):
    aloft(simulation, with_arm(0.3))
    assert steps(simulation, [3.0], 60)[0] == pytest.approx([1.0], abs=0.02)


def test_a_falling_body_meets_no_drag(simulation):
    aloft(simulation, mg.load_robot("quadruped").body)
    height = simulation.centre_of_mass()[2]
    steps(simulation, [0.0] * 8, 90)
    assert height - simulation.centre_of_mass()[2] == pytest.approx(GRAVITY * 3**2 / 2, rel=0.002)


@pytest.mark.parametrize("friction", [0.3, 0.9])
def test_friction_is_the_trials_and_sliding_is_measured(simulation, friction):
    simulation.reset(mg.load_robot("quadruped").body, Physics(), Ground(), friction, 0.0, 0.0)
    steps(simulation, [0.0] * 8, 10)
    pybullet.resetBaseVelocity(simulation.robot, (3, 0, 0), physicsClientId=simulation.client)
    steps(simulation, [0.0] * 8, 6)
    load, sliding = simulation.sliding((1, 0, 0))
    assert sliding / load == pytest.approx(3 - friction * GRAVITY * 0.2, abs=0.15)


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


def test_the_engine_uses_our_inertia(simulation):
    body = with_arm(1.0)
    aloft(simulation, body)
    mass, _, inertia, *_ = pybullet.getDynamicsInfo(simulation.robot, 0, simulation.client)
    assert (mass, *inertia[:2]) == pytest.approx(body.parts[1].mass_and_inertia(500))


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
    fresh = Simulation()
    assert rollout(job(duration=2), simulation) == rollout(job(duration=2), fresh)
    fresh.close()


def test_an_exported_urdf_loads_with_its_joints_and_mass(simulation):
    robot = mg.load_robot("hexapod")
    pybullet.resetSimulation(physicsClientId=simulation.client)
    loaded = pybullet.loadURDF(str(mg.export(robot, "hexapod.urdf")[0].absolute()), physicsClientId=simulation.client)
    joints = pybullet.getNumJoints(loaded, simulation.client)
    mass = sum(pybullet.getDynamicsInfo(loaded, link, simulation.client)[0] for link in range(-1, joints))
    assert (joints, mass) == (12, pytest.approx(robot.summary()["mass"]))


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


@pytest.mark.parametrize("slope", [0.0, 0.3])
def test_blocks_start_just_ahead_of_the_body_and_bear_it(simulation, slope):
    body = mg.load_robot("quadruped").body
    simulation.reset(body, Physics(), Ground((Block((0, 9), (-9, 9), 0.5),), slope), 1.0, 0.3, 0.005)
    steps(simulation, [0.0] * 8, 10)
    assert simulation.penetration() < 0.002
    assert simulation.head_axes()[2][2] == pytest.approx(math.cos(slope), abs=0.01)
    above = (3 * math.cos(slope), 0, 3 * math.sin(slope) + 1)
    pybullet.resetBasePositionAndOrientation(simulation.robot, above, (0, 0, 1, 0), simulation.client)
    assert simulation.clearance() > 0.1
    steps(simulation, [0.0] * 8, 30)
    x, _, z = simulation.centre_of_mass()
    assert z * math.cos(slope) - x * math.sin(slope) == pytest.approx(0.5 + 0.15, abs=0.03)


@pytest.mark.parametrize(("density", "hz"), [(1000, 240), (1000, 480), (30_000, 60)])
def test_drag_slows_a_part_across_far_more_than_along_and_never_reverses_it(density, hz):
    rod = Body((Part("rod", (0, 0, 0), (0.2, 0, 0), 0.02),))
    forces, _ = Drag(rod, density, 1 / hz).forces(np.array([[1.0, 0, 0]]), np.array([[0.1, 0.1, 0]]), np.zeros((1, 3)))
    along, across, _ = -forces.sum((0, 1))
    assert across / hz < rod.mass * 0.1
    assert across > 5 * along > 0
    if density == 1000:
        assert across == pytest.approx(1000 / 2 * (0.04 * 0.24) * 0.1**2, rel=0.02)
