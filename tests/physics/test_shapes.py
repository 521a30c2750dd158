"""Boxes, spheres, rigid joints and second axes, in both engines and every export."""

import math
from contextlib import closing
from dataclasses import replace

import mujoco
import numpy as np
import pytest
import trimesh
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import morphogen as mg
from morphogen.creature.meshes import part_meshes
from morphogen.creature.overlap import collide
from morphogen.physics.engines import engine_named
from morphogen.physics.ground import Ground
from morphogen.physics.scene import Scene
from morphogen.testbed.engine_contract import ALOFT, after
from tests.support import CHIMERA

BOTH = pytest.mark.parametrize("name", ["pybullet", "mujoco"])
TARGETS = (0.3, -0.4, 0.5, 0.2)


def readings(name, scene, steps, targets=0.0):
    with closing(engine_named(name)()) as engine:
        return after(engine, scene, steps, targets)


def test_a_second_axis_has_its_own_senses_and_a_rigid_joint_has_none():
    angles = [name for name in mg.observation_names(CHIMERA) if "angle" in name]
    assert angles == ["leg/angle", "leg/angle2", "fin/angle", "toe/angle"]


@pytest.mark.parametrize("index", range(len(CHIMERA.parts)))
def test_mass_inertia_and_bounds_agree_with_the_mesh(index):
    part, mesh = CHIMERA.parts[index], part_meshes(CHIMERA)[index]
    mass, *moments = part.mass_and_inertia(1.0)
    assert mesh.is_watertight
    assert mesh.volume == pytest.approx(mass, rel=0.02)
    frame = np.array(part.frame)
    assert frame @ mesh.moment_inertia @ frame.T == pytest.approx(np.diag(moments), abs=0.03 * max(moments))
    assert pytest.approx(np.array(mg.Body((replace(part, joint=None),)).bounds), abs=0.001) == mesh.bounds.T


@BOTH
def test_at_rest_each_part_lies_as_the_body_says(name):
    parts = readings(name, Scene(CHIMERA, Ground(), height=ALOFT), 0).parts
    centres = np.array([part.centre for part in CHIMERA.parts])
    assert parts["centre"] - parts["centre"][0] == pytest.approx(centres - centres[0], abs=1e-4)
    for part, reading in zip(CHIMERA.parts, parts, strict=True):
        assert reading["axis"] == pytest.approx(part.direction, abs=1e-5)
        assert part.shape != "box" or reading["across"] == pytest.approx(part.frame[1], abs=1e-5)


@BOTH
def test_each_hinge_follows_its_own_command_and_the_second_axis_turns_with_the_first(name):
    whole, parts, joints = readings(name, Scene(CHIMERA, Ground(), height=ALOFT), 20, TARGETS)
    assert joints["angle"] == pytest.approx(TARGETS, abs=0.003)
    leg = CHIMERA.parts[1]
    first, second = (
        Rotation.from_rotvec(np.multiply(axis, angle)) for axis, angle in zip(leg.joint.axes, TARGETS[:2], strict=True)
    )
    assert whole["head"][0] @ parts["axis"][1] == pytest.approx((first * second).apply(leg.direction), abs=0.005)


@BOTH
@pytest.mark.parametrize(
    ("shape", "width", "height"), [("sphere", None, 0.04), ("box", (0, 0.2, 0), 0.04), ("box", (0, 0, 0.1), 0.05)]
)
def test_a_shape_rests_on_the_floor_at_its_own_height(name, shape, width, height):
    body = mg.Body((mg.Part("only", (0, 0, 0), (0.3, 0, 0), 0.04, shape=shape, width=width),))
    parts = readings(name, Scene(body, Ground(), height=0.01), 20).parts
    assert (parts["centre"][0, 2], parts["touch"][0]) == pytest.approx((height, 1), abs=0.002)


@BOTH
def test_a_fin_pushes_more_water_face_first_than_edge_first(name):
    def recoil(width, radius):
        hull = mg.Part("hull", (0, 0, 0), (0, 0, 1), 0.2)
        fin = mg.Part(
            "fin", (0.3, 0, 0.5), (0.6, 0, 0.5), radius, mg.Joint("hull", (0, 1, 0), 1, 20), shape="box", width=width
        )
        body = mg.Body((hull, fin))
        centres = [readings(name, Scene(body, Ground(fluid=1000.0)), steps, 0.8).parts["centre"] for steps in (0, 8)]
        masses = [part.mass_and_inertia(body.density)[0] for part in body.parts]
        return np.average(centres[1] - centres[0], axis=0, weights=masses)[2]

    assert recoil((0, 0.16, 0), 0.01) > 3 * recoil((0, 0.02, 0), 0.08) > 0


@pytest.mark.parametrize("suffix", [".xml", ".urdf"])
def test_mujoco_reads_the_same_shapes_masses_and_hinges_from_an_export(suffix):
    mg.export(mg.Robot("chimera", CHIMERA), f"chimera{suffix}")
    spec = mujoco.MjSpec.from_file(f"chimera{suffix}")
    spec.compiler.fusestatic = False
    model = spec.compile()
    hinges = [model.joint(n).name for n in range(model.njnt) if model.jnt_type[n] == mujoco.mjtJoint.mjJNT_HINGE]
    assert hinges == ["leg_joint", "leg_joint2", "toe_joint", "fin_joint"]
    for part in CHIMERA.parts:
        mass, *moments = part.mass_and_inertia(CHIMERA.density)
        assert model.body(part.name).mass[0] == pytest.approx(mass, rel=1e-4)
        assert sorted(model.body(part.name).inertia) == pytest.approx(sorted(moments), rel=1e-3)


def test_a_file_and_a_glb_keep_every_part():
    mg.export(mg.Robot("chimera", CHIMERA), "chimera.json")
    mg.export("chimera.json", "chimera.glb")
    assert mg.load_robot("chimera.json").body == CHIMERA
    assert trimesh.load("chimera.glb").volume == pytest.approx(CHIMERA.mass / CHIMERA.density, rel=0.02)


@st.composite
def loose_parts(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    start, (along, across, _) = rng.uniform(-0.1, 0.1, 3), Rotation.random(rng=rng).as_matrix()
    shape = draw(st.sampled_from(["capsule", "box", "sphere"]))
    width = tuple(across * rng.uniform(0.01, 0.2)) if shape == "box" else None
    return mg.Part(
        "part",
        tuple(start),
        tuple(start + along * rng.uniform(0.05, 0.3)),
        rng.uniform(0.01, 0.05),
        shape=shape,
        width=width,
    )


@given(loose_parts(), loose_parts())
def test_overlap_agrees_with_the_engine(first, second):
    body = mg.Body((first, replace(second, name="other", joint=mg.Joint("part", (0, 0, 1), 1, 1))))
    engine = engine_named("mujoco")()
    engine.build(Scene(body, Ground(fluid=0.0)), mg.Experiment().physics)
    distance = mujoco.mj_geomDistance(engine.model, engine.data, 0, 1, 1.0, None)
    assume(abs(distance) > 1e-4)
    assert collide(first, second) == (distance < 0)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"shape": "box"}, "needs a width"),
        ({"width": (0, 0, 0.1)}, "has no width"),
        ({"shape": "box", "width": (0, 0.1, -0.1)}, "at right angles"),
        ({"joint": mg.Joint("shell", (1, 0, 0), 1, 1, (-2, 0, 0))}, "lies along its axis"),
    ],
)
def test_a_part_that_makes_no_sense_is_refused(changes, message):
    with pytest.raises(mg.InputError, match=message):
        mg.Body((CHIMERA.parts[0], replace(CHIMERA.parts[1], **changes)))


def test_second_axes_count_toward_the_engines_limit():
    joint = mg.Joint("shell", (1, 0, 0), 1, 1, (0, 1, 0))
    spines = [mg.Part(f"spine{n}", (n, 0, 1), (n, 0, 1 + math.e), 0.01, joint) for n in range(60)]
    with pytest.raises(mg.InputError, match="121 parts and second axes"):
        mg.Body((CHIMERA.parts[0], *spines))
