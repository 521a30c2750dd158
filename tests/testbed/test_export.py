import json
import subprocess
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import mujoco
import numpy as np
import pytest
import trimesh

import morphogen as mg
from morphogen.creature.controller import Controller
from morphogen.physics.native import pybullet
from tests.support import cli, needs

ROBOTS = ["quadruped", "snake", "champion-flat"]


@pytest.fixture
def awkward():
    robot = mg.load_robot("quadruped")
    names = ["world", "world_", '=<a b="c">&\'', "../../up", "robot", "floor", "root", "é", "a b"]
    renamed = dict(zip((part.name for part in robot.body.parts), names, strict=True))
    parts = tuple(
        replace(
            part, name=renamed[part.name], joint=part.joint and replace(part.joint, parent=renamed[part.joint.parent])
        )
        for part in robot.body.parts
    )
    return mg.Robot(names[2], replace(robot.body, parts=parts), Controller())


@pytest.mark.parametrize("name", ROBOTS)
def test_the_ros_parser_reads_the_urdf(name):
    needs("check_urdf")
    result = subprocess.run(["check_urdf", mg.export(name, "robot.urdf")[0]], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    joints = mg.load_robot(name).body.joints
    assert result.stdout.count("child(") - 1 == sum(max(len(joint.axes), 1) for joint in joints)


@pytest.mark.parametrize("name", ROBOTS)
def test_stl_parts_are_watertight_and_have_the_urdfs_mass_and_inertia(name):
    whole, _, *parts = mg.export(name, "robot.stl")
    assert trimesh.load_mesh(whole).is_watertight
    links = ElementTree.parse(mg.export(name, "robot.urdf")[0]).findall("link")
    inertials = {link.get("name"): link.find("inertial") for link in links}
    for path, part in zip(parts, mg.load_robot(name).body.parts, strict=True):
        link = inertials[part.name]
        mesh = trimesh.load_mesh(path)
        mesh.density = 500
        assert mesh.is_volume
        assert mesh.mass == pytest.approx(float(link.find("mass").get("value")), rel=0.02)
        offset, angles = (np.array(link.find("origin").get(key).split(), float) for key in ("xyz", "rpy"))
        assert mesh.center_mass == pytest.approx(part.start + offset, abs=1e-5)
        turn = trimesh.transformations.euler_matrix(*angles)[:3, :3]
        moments = [float(link.find("inertia").get(key)) for key in ("ixx", "iyy", "izz")]
        assert np.diag(turn.T @ mesh.moment_inertia @ turn) == pytest.approx(moments, rel=0.03)


@pytest.mark.parametrize("name", ROBOTS)
def test_the_glb_holds_every_part_in_place_facing_z_with_y_up(name):
    body = mg.load_robot(name).body
    scene = trimesh.load_scene(mg.export(name, "robot.glb")[0])
    forward, left, up = body.bounds
    assert len(scene.geometry) == len(body.parts)
    assert pytest.approx(np.array([left, up, forward]), abs=0.001) == scene.bounds.T
    # The bounds of a symmetric body would not show a mirror image.
    for index, part in enumerate(body.parts):
        pose, _ = scene.graph[f"{index}_{part.name}"]
        forward, left, up = part.start
        assert pose[:3, 3] == pytest.approx([left, up, forward], abs=1e-6)
        assert np.linalg.det(pose) == pytest.approx(1)


@pytest.mark.parametrize("name", ROBOTS)
def test_mujoco_loads_a_free_body_with_our_masses_and_actuators(name):
    body = mg.load_robot(name).body
    model = mujoco.MjModel.from_xml_path(str(mg.export(name, "robot.xml")[0]))
    assert (model.nu, model.nv) == (len(body.hinges), 6 + len(body.hinges))
    for part in body.parts:
        mass, *moments = part.mass_and_inertia(500)
        assert model.body(part.name).mass == pytest.approx(mass, rel=1e-4)
        assert sorted(model.body(part.name).inertia) == pytest.approx(sorted(moments), rel=1e-4)
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    assert min(data.contact.dist, default=0) > -1e-6


@pytest.mark.parametrize("name", ["quadruped", "champion-follow"])
def test_the_exported_weights_give_the_same_commands_as_the_network(name):
    robot = mg.load_robot(name)
    net = json.loads(mg.export(robot, "robot.urdf")[1].read_text())
    senses = [net["inputs"].index(name) for name in mg.observation_names(robot.body)]
    joints = [net["joints"].index(f"{hinge.part.name}_joint{hinge.mark}") for hinge in robot.body.hinges]
    network, state = mg.Network(robot.body, robot.controller), np.zeros(len(net["neurons"]))
    for inputs in np.random.default_rng(0).uniform(-1, 1, (10, len(net["inputs"]))):
        signals, sums = np.concatenate([inputs, state]), np.zeros((2, len(state)))
        for layer, key in enumerate(("weights", "gains")):
            for neuron, signal, weight in net[key]:
                sums[layer, neuron] += weight * signals[signal]
        state += net["rate"] * (np.tanh(net["bias"] + sums[0] * (1 + sums[1])) - state)
        commands = np.array([0 if motor is None else state[motor] for motor in net["motors"]])
        assert commands[joints] == pytest.approx(network.step(inputs[senses]))


def test_awkward_names_stay_text_and_stay_in_the_folder(awkward):
    model = mujoco.MjModel.from_xml_path(str(mg.export(awkward, "robot.xml")[0]))
    assert model.body(awkward.name).mass > 0
    assert len(trimesh.load_scene(mg.export(awkward, "robot.glb")[0]).geometry) == 9
    assert {path.parent for path in mg.export(awkward, "robot.stl")[2:]} == {Path("robot-parts")}


def test_an_export_that_cannot_finish_leaves_nothing():
    Path("robot.controller.json").mkdir()
    with pytest.raises(mg.InputError, match="is a folder"):
        mg.export("quadruped", "robot.urdf")
    assert [path.name for path in Path().iterdir()] == ["robot.controller.json"]


@pytest.mark.parametrize("name", ["hexapod", "champion-flat", "champion-jump"])
def test_every_loader_lists_the_joints_in_the_order_of_the_controller(name, engine):
    urdf, weights = mg.export(name, "robot.urdf")
    joints = json.loads(weights.read_text())["joints"]
    pybullet.resetSimulation(physicsClientId=engine.client)
    pybullet.setPhysicsEngineParameter(enableFileCaching=0, physicsClientId=engine.client)
    loaded = pybullet.loadURDF(str(urdf.absolute()), physicsClientId=engine.client)
    infos = [
        pybullet.getJointInfo(loaded, n, engine.client) for n in range(pybullet.getNumJoints(loaded, engine.client))
    ]
    assert [info[1].decode() for info in infos if info[2] == pybullet.JOINT_REVOLUTE] == joints
    welded, free = (mujoco.MjModel.from_xml_path(str(path)) for path in (urdf, mg.export(name, "robot.xml")[0]))
    assert [welded.joint(n).name for n in range(welded.njnt)] == joints
    assert (
        [free.joint(n).name for n in range(1, free.njnt)] == [free.actuator(n).name for n in range(free.nu)] == joints
    )


def test_a_urdf_comes_with_its_load_flags_and_points_mujoco_to_the_mjcf():
    printed = cli("export", "quadruped", "--out", "robot.urdf").stdout
    for text in (printed, Path("robot.urdf").read_text()):
        assert all(word in text for word in ("URDF_USE_INERTIA_FROM_FILE", "URDF_USE_SELF_COLLISION", ".xml"))
