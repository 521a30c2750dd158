"""The engine MuJoCo."""

import ctypes
from collections.abc import Sequence
from typing import Any

import mujoco
import numpy as np

from morphogen.compiler import compiled
from morphogen.creature.body import Body
from morphogen.creature.brain import CONTROL_HZ
from morphogen.creature.geometry import Records, Vector
from morphogen.creature.part import Part
from morphogen.physics import engine
from morphogen.physics.drag import NO_WATER, water_around
from morphogen.physics.engine import Diverged, Readings
from morphogen.physics.mujoco_kernel import CONTACT_FIELDS, DATA_FIELDS, FUNCTIONS, LINK, MOTOR, SETUP, Kernel
from morphogen.physics.mujoco_memory import function_address, stop_profiling, struct
from morphogen.physics.mujoco_model import model_of
from morphogen.physics.scene import Scene
from morphogen.physics.settings import Physics

# A foot that slides chatters here, where in PyBullet it stays down. With gaps this long bridged, in s, the two agree.
_TOUCH_TIME = 0.025


class MujocoEngine:
    def close(self) -> None:
        """There is no connection to end."""

    def build(self, scene: Scene, physics: Physics) -> Readings:
        self.model = model = model_of(scene, physics)
        self.data = data = mujoco.MjData(model)
        stop_profiling()
        try:
            mujoco.mj_step1(model, data)
        except mujoco.FatalError as error:
            raise Diverged(f"MuJoCo gave up: {error}") from None
        links, motors = _in_engine_order(scene.bodies, model)
        readings, water = Readings.of(*scene.bodies), NO_WATER
        readings.whole["head"][links["owner"]] = data.xmat[1 + links["head"]].reshape(-1, 3, 3).swapaxes(1, 2)
        if scene.ground.fluid is not None:
            readings.parts["centre"][links["part"]] = data.xipos[1:]
            water = water_around(scene.body, readings.parts, scene.ground.fluid, 1 / physics.hz)
        views = (data.qpos, data.qvel, data.xmat, data.xipos, data.cvel, data.subtree_com, data.xfrc_applied)
        self.kernel = Kernel(_setup(model, data, scene, physics), links, motors, readings, water, *views)
        return readings

    def step(self, sliding: bool) -> None:
        _step(self.kernel, sliding)

    def read(self, wanted: int) -> None:
        _read(self.kernel, wanted)


def _in_engine_order(bodies: Sequence[Body], model: Any) -> tuple[Records, Records]:
    """The links and the motors of a kernel."""
    links: list[tuple[object, ...]] = []
    hinges: list[tuple[int, int]] = []
    for owner, body in enumerate(bodies):
        order, first_part, first_hinge = body.depth_first(), len(links), len(hinges)
        links += [(first_part + index, owner, first_part, _directions(body.parts[index])) for index in order]
        places = {body.parts[index].name: place for place, index in enumerate(order)}
        sequence = np.argsort([places[hinge.part.name] for hinge in body.hinges], kind="stable")
        hinges += [(first_hinge + index, owner) for index in sequence.tolist()]
    motors, turning = np.zeros(len(hinges), MOTOR), model.jnt_type == mujoco.mjtJoint.mjJNT_HINGE.value
    motors["hinge"], motors["owner"] = np.reshape(hinges, (-1, 2)).T
    motors["position"], motors["speed"] = model.jnt_qposadr[turning], model.jnt_dofadr[turning]
    motors["powered"] = model.dof_frictionloss[motors["speed"]] > 0
    return np.array(links, LINK), motors


def _directions(part: Part) -> tuple[Vector, ...]:
    return part.frame[:2] if part.shape == "box" else (part.direction, (0.0, 0.0, 0.0))


def _setup(model: Any, data: Any, scene: Scene, physics: Physics) -> Records:
    contact = struct("mjContact")
    values = {
        "model": model._address,
        "data": data._address,
        **{name: function_address(name) for name in FUNCTIONS},
        **{name: data._address + getattr(struct("mjData"), name).offset for name in DATA_FIELDS},
        **{f"contact_{name}": getattr(contact, name).offset for name in CONTACT_FIELDS},
        "contact_size": ctypes.sizeof(contact),
        "substeps": physics.hz // CONTROL_HZ,
        "touch_steps": max(round(_TOUCH_TIME * physics.hz), 1),
        "step_time": 1 / physics.hz,
        "gain": physics.hz / physics.servo_time,
        "ground_shapes": model.ngeom - sum(len(body.parts) for body in scene.bodies),
        "metered": scene.metered,
    }
    return np.array([tuple(values[name] for name in SETUP.names or ())], SETUP)


@compiled
def _step(kernel: Kernel, sliding: bool) -> None:
    engine.step(kernel, sliding)


@compiled
def _read(kernel: Kernel, wanted: int) -> None:
    engine.read(kernel, wanted)
