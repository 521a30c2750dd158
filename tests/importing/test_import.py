import math
from dataclasses import replace
from pathlib import Path

import gymnasium
import numpy as np
import pybullet_data
import pytest
import trimesh

import morphogen as mg
from morphogen.creature.symmetry import symmetry
from morphogen.evaluation.evaluator import run_job
from tests.support import CHIMERA, cli, cli_json, contents, files_here, job, tiny, with_controller

GYMNASIUM = Path(gymnasium.__file__).parent / "envs" / "mujoco" / "assets"
PYBULLET = Path(pybullet_data.getDataPath())


def link(name, shape='<box size="0.3 0.1 0.05"/>', at="0 0 0", mass=1):
    origin, inertia = f'<origin xyz="{at}"/>', '<inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/>'
    collision = f"<collision>{origin}<geometry>{shape}</geometry></collision>" if shape else ""
    return f'<link name="{name}"><inertial>{origin}<mass value="{mass}"/>{inertia}</inertial>{collision}</link>'


def joint(parent, child, kind="revolute", at="0.2 0 0", limits=(-1, 1), axis="0 1 0"):
    limit = f'<limit lower="{limits[0]}" upper="{limits[1]}" effort="2.5" velocity="1"/>' * (kind != "continuous")
    ends = f'<parent link="{parent}"/><child link="{child}"/>'
    return f'<joint name="{child}_joint" type="{kind}">{ends}<origin xyz="{at}"/><axis xyz="{axis}"/>{limit}</joint>'


def urdf(*elements, name="model.urdf"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(f'<?xml version="1.0"?>\n<robot name="r">\n{"".join(elements)}\n</robot>')
    return name


def mjcf(limb, rest=""):
    torso = f'<body name="torso"><freejoint/><geom size="0.1"/><body name="limb" pos="0.1 0 0">{limb}</body></body>'
    Path("model.xml").write_text(f'<mujoco><compiler angle="radian"/><worldbody>{torso}</worldbody>{rest}</mujoco>')
    return "model.xml"


ROD = '<geom type="capsule" fromto="0 0 0 0.3 0 0" size="0.02"/>'
HINGE = '<joint name="hip" axis="0 1 0" range="-1 1"/>'
ARM = link("base", mass=3), link("arm", at="0.2 0 0.1", mass=0.5)


def changes_of(imported):
    return "; ".join(f"{each['change']}: {', '.join(each['where'])}" for each in imported.changes)


@pytest.mark.parametrize("suffix", ["urdf", "xml"])
@pytest.mark.parametrize("robot", ["quadruped", "champion-jump", mg.Robot("chimera", CHIMERA)], ids=str)
def test_our_own_export_comes_back_unchanged(robot, suffix):
    robot = mg.load_robot(robot)
    imported = mg.import_robot(mg.export(robot, f"model.{suffix}")[0])
    body, back = robot.body, {part.name: part for part in imported.robot.body.parts}
    assert (imported.changes, len(back)) == ([], len(body.parts))
    shift = np.subtract(back[body.parts[0].name].centre, body.parts[0].centre)
    for part in body.parts:
        twin = back[part.name]
        assert (twin.shape, twin.mass) == (part.shape, pytest.approx(part.mass_and_inertia(body.density)[0], rel=1e-3))
        assert [*(twin.centre - shift), *twin.halves] == pytest.approx([*part.centre, *part.halves], abs=1e-5)
        if part.joint:
            assert (twin.joint.parent, len(twin.joint.axes)) == (part.joint.parent, len(part.joint.axes))
            assert twin.pivot - shift == pytest.approx(part.start, abs=1e-5)
            for axis, own in zip(twin.joint.axes, part.joint.axes, strict=True):
                assert axis == pytest.approx(own / np.linalg.norm(own), abs=1e-5)
                assert (twin.joint.limit, twin.joint.torque) == pytest.approx(
                    (part.joint.limit, part.joint.torque), rel=1e-4
                )
    if robot.name == "quadruped":
        before, after = (row["fitness"] for row in mg.evaluate([robot, imported.robot], trials=1, workers=0))
        assert after == pytest.approx(before, rel=0.05)


@pytest.mark.parametrize(
    ("model", "hinges", "mass"),
    [
        (GYMNASIUM / "ant.xml", 8, 0.91),
        (GYMNASIUM / "half_cheetah.xml", 6, 14.0),
        (GYMNASIUM / "humanoid.xml", 17, 42.12),
        (PYBULLET / "a1" / "a1.urdf", 12, 12.46),
        (PYBULLET / "mini_cheetah" / "mini_cheetah.urdf", 12, 8.85),
    ],
    ids=lambda value: getattr(value, "stem", ""),
)
def test_a_well_known_robot_imports_and_runs_in_both_engines(model, hinges, mass):
    robot = mg.import_robot(model).robot
    assert (len(robot.body.hinges), robot.body.mass) == (hinges, pytest.approx(mass, abs=0.01))
    for engine in ("pybullet", "mujoco"):
        outcome = run_job(replace(job(robot, engine=engine, duration=0.3), audited=True))
        assert outcome.measures["penetration"] < 0.03


@pytest.mark.parametrize("engine", ["pybullet", "mujoco"])
def test_a_part_turns_about_its_pivot_and_has_its_own_mass(engine):
    body = mg.import_robot(urdf(*ARM, joint("base", "arm"))).robot.body
    assert ([part.mass for part in body.parts], body.parts[1].pivot) == ([3, 0.5], (0.2, 0, 0))
    lifting = mg.Controller(1, (mg.Neuron("arm/motor", -0.5),))
    path = run_job(replace(job(mg.Robot("arm", body, lifting), engine=engine, duration=1), recorded=True)).trajectory
    (base, arm), angle = path["part_centres"][-1], path["joint_angles"][-1, 0]
    assert angle == pytest.approx(math.tanh(-0.5), abs=0.02)
    reach = 0.2 + 0.2 * math.cos(angle) + 0.1 * math.sin(angle), 0.1 * math.cos(angle) - 0.2 * math.sin(angle)
    assert math.dist(base, arm) == pytest.approx(math.hypot(*reach), abs=1e-3)
    assert path["centre_of_mass"][-1] == pytest.approx((3 * base + 0.5 * arm) / 3.5)


@pytest.mark.parametrize(
    ("options", "limit", "angle", "change"),
    [({}, 0.75, 0.25, "rest is the middle"), ({"rest": {"arm*": 0}}, 0.5, 0, "the range is cut")],
)
def test_an_uneven_range_moves_rest_or_is_cut(options, limit, angle, change):
    imported = mg.import_robot(urdf(*ARM, joint("base", "arm", limits=(-0.5, 1))), **options)
    arm = imported.robot.body.parts[1]
    assert (arm.joint.limit, arm.joint.torque, arm.angles[1]) == pytest.approx((limit, 2.5, angle))
    assert change in changes_of(imported)


def test_a_locked_joint_is_rigid_and_what_is_meant_for_ros_is_ignored():
    control = '<ros2_control name="x"><hardware><plugin>a/B</plugin></hardware></ros2_control>'
    imported = mg.import_robot(urdf(*ARM, joint("base", "arm", limits=(0, 0.0)), control))
    assert (len(imported.robot.body.parts), imported.robot.body.hinges) == (2, [])


def test_a_trained_champion_keeps_its_controller_if_it_is_reshaped():
    trained = with_controller("champion-swim", frequency=1.234)
    with pytest.raises(mg.InputError, match=r"encoding\.kind=reshape"):
        mg.evolve(tiny(generations=1), start_from=trained, workers=0)
    run = mg.evolve(tiny({"encoding.kind": "reshape"}, generations=1), start_from=trained, workers=0)
    assert (run.robot(0).body, run.robot(0).controller.frequency) == (trained.body, 1.234)


def test_reshaping_again_counts_from_the_robot_as_it_was_first_given():
    experiment = tiny({"encoding.kind": "reshape", "selection.verify_trials": 0}, generations=1)
    reshaped = mg.evolve(experiment, "first", start_from="quadruped", workers=0).robot(3)
    assert reshaped.body != mg.load_robot("quadruped").body
    assert mg.evolve(experiment, "second", start_from=reshaped, workers=0).robot(0).genome == reshaped.genome
    pusher = mg.evolve(
        experiment.changed({"task.name": "push", "task.duration": 0.3}), start_from=reshaped, workers=0
    ).robot(0)
    assert pusher.body == reshaped.body
    assert any(link.source == "object_left" for link in pusher.controller.connections)


def test_a_model_with_other_axes_is_turned():
    body = mg.import_robot(urdf(*ARM, joint("base", "arm")), forward="-z", up="y").robot.body
    assert (body.parts[1].pivot, body.parts[1].joint.axis) == ((0, -0.2, 0), (0, 0, 1))


@pytest.mark.parametrize(
    ("model", "hinges", "change"),
    [
        (lambda: urdf(*ARM, joint("base", "arm", "continuous")), 1, "a joint with no limits now moves 1.57"),
        (
            lambda: urdf(link("base", '<cylinder radius="0.02" length="0.3"/>')),
            0,
            "capsule stands for a cylinder: base",
        ),
        (
            lambda: urdf(link("base", None), ARM[1], link("b"), joint("base", "arm"), joint("base", "b", at="0 1 0")),
            2,
            "no shape",
        ),
        (lambda: mjcf(f'<joint name="ball" type="ball"/>{ROD}'), 3, "a ball joint became three hinges: ball"),
        (lambda: mjcf(f'{HINGE}<joint axis="0 0 1" range="-0.5 0.5"/>{ROD}'), 2, "a small sphere between them: limb"),
        (lambda: mjcf(f'{HINGE}{ROD}<geom size="0.05"/>'), 1, "further shapes became rigid parts of their own: limb"),
        (lambda: mjcf(f'<joint name="hip" damping="2"/>{ROD}'), 1, "joints have no damping: hip"),
        (lambda: mjcf(HINGE + ROD), 1, "a motor of unknown strength"),
        (
            lambda: mjcf(HINGE + ROD, '<actuator><motor joint="hip" gear="50" ctrlrange="-2 2"/></actuator>'),
            1,
            "79,578 N",
        ),
    ],
)
def test_what_is_not_held_exactly_is_listed(model, hinges, change):
    imported = mg.import_robot(model())
    assert (change in changes_of(imported), len(imported.robot.body.hinges)) == (True, hinges)
    assert mg.evaluate(imported.robot, trials=1, settings={"task.duration": 0.2}, workers=0)[0]["status"] == "ok"


def test_a_rated_strength_is_not_cut_but_anything_beyond_it_is():
    quadruped = mg.load_robot("quadruped")
    parts = [replace(part, joint=part.joint and replace(part.joint, torque=20.0)) for part in quadruped.body.parts]

    def cut(rating):
        robot = replace(quadruped, body=mg.Body(tuple(parts), rated_strength=rating))
        return run_job(job(robot, duration=1)).terms["overpowered"] < 0

    assert [cut(None), cut(9000), cut(11_000)] == [True, True, False]


def mesh_link(name):
    return link("base", f'<mesh filename="{name}"/>')


@pytest.mark.parametrize("name", ["package://dog/meshes/body.stl", "../meshes/body.stl", "..\\meshes\\body.stl"])
def test_a_mesh_in_the_package_is_fitted(name):
    urdf(mesh_link(name), name="dog/urdf/dog.urdf")
    Path("dog/meshes").mkdir()
    trimesh.creation.box((0.4, 0.2, 0.1)).export("dog/meshes/body.stl")
    if not name.startswith("package"):
        Path("dog/package.xml").touch()
    imported = mg.import_robot("dog/urdf/dog.urdf")
    assert sorted(imported.robot.body.parts[0].halves) == pytest.approx([0.05, 0.1, 0.2], abs=1e-6)
    assert "a box stands for a mesh: base" in changes_of(imported)


@pytest.mark.parametrize(
    "name", ["../outside.stl", "ABSOLUTE", "file://ABSOLUTE", "package://dog/../../outside.stl", "link.stl"]
)
def test_no_file_outside_the_models_folder_is_read(name):
    trimesh.creation.box().export(outside := Path("outside.stl").absolute())
    model = urdf(mesh_link(name.replace("ABSOLUTE", str(outside))), name="dog/dog.urdf")
    Path("dog/link.stl").symlink_to(outside)
    with pytest.raises(mg.InputError, match="lies outside its folder"):
        mg.import_robot(model)


def test_includes_are_read_within_the_folder_and_a_file_as_windows_saves_it_is_the_same():
    plain = mg.import_robot(mjcf(HINGE + ROD)).robot
    Path("limb.xml").write_text(f"<mujocoinclude>{HINGE}{ROD}</mujocoinclude>")
    text = Path(mjcf('<include file="limb.xml"/>')).read_text().replace("><", ">\r\n<")
    for encoding in ("utf-8-sig", "utf-16"):
        Path("model.xml").write_bytes(text.encode(encoding))
        assert mg.import_robot("model.xml").robot == plain


def written(text):
    Path("model.xml").write_text(text)
    return "model.xml"


MIMIC = '<mimic joint="arm_joint"/>'
LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (
            lambda: mjcf(
                HINGE + ROD, '<equality><connect name="knee" body1="limb" body2="torso" anchor="0 0 0"/></equality>'
            ),
            "'knee' closes a loop",
        ),
        (lambda: urdf(*ARM, joint("base", "arm", "prismatic")), "the joint 'arm_joint' slides"),
        (lambda: urdf(*ARM, joint("base", "arm", limits=(1, 1))), "'arm_joint' is locked at 1"),
        (
            lambda: urdf(*ARM, link("b"), joint("base", "arm"), joint("arm", "b").replace("<axis", MIMIC + "<axis")),
            "'b_joint' is coupled",
        ),
        (lambda: urdf(link("base", None)), "no link with a collision shape"),
        (lambda: urdf(mesh_link("gone.stl")), "there is no file .*gone.stl"),
        (lambda: urdf(ARM[0], joint("base", "nobody")), "MuJoCo cannot read it"),
        (lambda: urdf('<xacro:leg xmlns:xacro="http://ros.org/wiki/xacro"/>'), "expand them first"),
        (lambda: mjcf(ROD, '<include file="model.xml"/>'), "does one include itself"),
        (lambda: mjcf('<include file="../other.xml"/>'), "lies outside its folder"),
        (
            lambda: mjcf(f'<replicate count="999"><replicate count="999">{ROD}</replicate></replicate>'),
            "50,000 elements",
        ),
        (lambda: mjcf(ROD * 130), "limit of 120 parts"),
        (lambda: mjcf("<body>" * 300 + "</body>" * 300), "200 levels"),
        (lambda: mjcf('<flexcomp name="cloth"/>'), "a soft object"),
        (lambda: written("<mujoco>" + " " * 4_000_000 + "</mujoco>"), "larger than the limit"),
        (lambda: written(f'<!DOCTYPE m [<!ENTITY e0 "x">{LAUGHS}]><mujoco model="&e10;"/>'), "not valid XML"),
        (lambda: written("<mujoco><worldbody>"), "cut short"),
        (lambda: written("<sdf/>"), "give a URDF"),
        (lambda: "missing.urdf", "cannot read it"),
    ],
)
def test_what_cannot_be_held_is_refused_by_name_and_nothing_is_written(model, message):
    model = model()
    before = files_here()
    with pytest.raises(mg.InputError, match=f"^{model}: .*{message}"):
        mg.import_robot(model, "robot.json")
    assert files_here() == before


def test_the_command_lists_its_changes_and_every_other_command_points_to_it():
    model = urdf(*ARM, joint("base", "arm", "continuous"))
    assert "no limits now moves 1.57 rad to either side: arm_joint" in cli("import", model, "--out", "arm.json").stdout
    assert "--force" in cli("import", model, "--out", "arm.json", code=2).stderr
    assert "choose from arm_joint" in cli("import", model, "--out", "b.json", "--rest", "leg=1", code=2).stderr
    assert cli_json("import", model, "--out", "b.json", "--up", "-Z")["changes"][0]["where"] == ["arm_joint"]
    for command in ("show", "evolve"):
        assert "morphogen import model.urdf --out model.json" in cli(command, model, code=2).stderr


def test_an_imported_robots_body_evolves_in_proportion_and_stays_symmetric():
    text = (GYMNASIUM / "ant.xml").read_text()
    robot = mg.import_robot(written(text.replace("_leg", "_Leg").replace("aux_", "Aux_"))).robot
    run = mg.evolve(tiny({"selection.verify_trials": 0}, generations=3), "run", start_from=robot, workers=0)
    assert run.robot(0).body == robot.body
    late = run.robot(max(row["id"] for row in run.table() if row["status"] != "inviable"))
    assert (late.body != robot.body, round(symmetry(late.body), 6), late.body.rated_strength) == (
        True,
        1,
        robot.body.rated_strength,
    )
    for part, original in zip(late.body.parts, robot.body.parts, strict=True):
        assert 1 / 1.5 <= part.length / original.length <= 1.5
        assert part.mass / part.volume == pytest.approx(original.mass / original.volume)
    assert late.body.strength == pytest.approx(robot.body.strength)
    again = mg.evolve(tiny({"selection.verify_trials": 0}, generations=2), "again", start_from=robot, workers=0)
    assert contents(mg.resume(again, 3, workers=0).folder) == contents("run")
    assert (
        mg.evolve(tiny(generations=1), start_from=mg.export(late, "late.json")[0], workers=0).robot(0).body == late.body
    )
    assert "Knock-outs" in mg.report(run, "report.html", workers=0).read_text()
    assert mg.import_robot(mg.export(late, "late.xml")[0]).robot.body.mass == pytest.approx(late.body.mass, rel=1e-4)
