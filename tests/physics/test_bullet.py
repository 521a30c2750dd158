"""What PyBullet makes of our URDF."""

import pytest

import morphogen as mg
from morphogen.physics.native import pybullet
from tests.physics.test_engines import aloft, with_arm


def test_the_engine_uses_our_inertia(simulation):
    body = with_arm(1.0)
    aloft(simulation, body)
    mass, _, inertia, *_ = pybullet.getDynamicsInfo(simulation.robot, 0, simulation.client)
    assert (mass, *inertia[:2]) == pytest.approx(body.parts[1].mass_and_inertia(500))


def test_an_exported_urdf_loads_with_its_joints_and_mass(simulation):
    robot = mg.load_robot("hexapod")
    pybullet.resetSimulation(physicsClientId=simulation.client)
    loaded = pybullet.loadURDF(str(mg.export(robot, "hexapod.urdf")[0].absolute()), physicsClientId=simulation.client)
    joints = pybullet.getNumJoints(loaded, simulation.client)
    mass = sum(pybullet.getDynamicsInfo(loaded, link, simulation.client)[0] for link in range(-1, joints))
    assert (joints, mass) == (12, pytest.approx(robot.summary()["mass"]))
