"""What PyBullet makes of our URDF."""

import os
import subprocess
from importlib.metadata import version
from pathlib import Path

import pytest

import morphogen as mg
from morphogen.physics.engines import _version_of
from morphogen.physics.native import pybullet
from morphogen.physics.settings import Physics
from morphogen.testbed.engine_contract import with_arm
from tests.support import needs, script


def test_the_engine_uses_our_inertia(engine):
    body = with_arm(1.0)
    engine.build(mg.Scene(body, mg.Ground()), Physics())
    mass, _, inertia, *_ = pybullet.getDynamicsInfo(engine.bodies[0].robot, 0, engine.client)
    assert (mass, *inertia) == pytest.approx(body.parts[1].mass_and_inertia(500))


def test_an_exported_urdf_loads_with_its_joints_and_mass(engine):
    robot = mg.load_robot("hexapod")
    pybullet.resetSimulation(physicsClientId=engine.client)
    loaded = pybullet.loadURDF(str(mg.export(robot, "hexapod.urdf")[0].absolute()), physicsClientId=engine.client)
    joints = pybullet.getNumJoints(loaded, engine.client)
    mass = sum(pybullet.getDynamicsInfo(loaded, link, engine.client)[0] for link in range(-1, joints))
    assert (joints, mass) == (12, pytest.approx(robot.body.mass))


def test_scores_are_the_same_in_a_locale_that_writes_a_decimal_comma():
    needs("localedef")
    if subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", "./de_DE.UTF-8"], capture_output=True).returncode:
        needs("the sources of locales")
    program = """
import locale, sys, morphogen as mg
locale.setlocale(locale.LC_ALL, sys.argv[1])
print(locale.localeconv()["decimal_point"])
for engine in ("pybullet", "mujoco"):
    print(mg.evaluate("hexapod", "rough", trials=1, settings={"task.duration": 1, "physics.engine": engine}, workers=0))
print(mg.export("hexapod", "hexapod.xml")[0].read_text())
"""
    environment = os.environ | {"LOCPATH": str(Path.cwd())}
    plain, german = (script(program, name, env=environment).stdout for name in ("C", "de_DE.UTF-8"))
    assert (plain[0], german[0]) == (".", ",")
    assert german[1:] == plain[1:]


def test_a_module_is_found_under_whatever_name_it_was_distributed():
    assert _version_of("PIL") == f"pillow {version('pillow')}"
