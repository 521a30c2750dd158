"""The engine MuJoCo."""

import ctypes
from typing import Any

import mujoco
import numpy as np

from morphogen.compiler import compiled
from morphogen.creature.brain import CONTROL_HZ
from morphogen.creature.geometry import Records, Vector
from morphogen.creature.part import Part
from morphogen.physics import engine
from morphogen.physics.drag import NO_WATER, water_around
from morphogen.physics.engine import Diverged, Readings
from morphogen.physics.mujoco_kernel import CONTACT_FIELDS, DATA_FIELDS, FUNCTIONS, LINK, MOTOR, SETUP, Kernel
from morphogen.physics.mujoco_memory import function_address, stop_profiling, struct
from morphogen.physics.mujoco_model import ROOT_SPEEDS, model_of
from morphogen.physics.scene import Scene
from morphogen.physics.settings import Physics

# A foot that slides chatters here, where in PyBullet it stays down. With gaps this long bridged, in s, the two agree.
_TOUCH_TIME = 0.025


class MujocoEngine:
    def close(self) -> None:
        """There is no connection to end."""

    def build(self, scene: Scene, physics: Physics) -> Readings:
        body = scene.body
        self.model = model = model_of(scene, physics)
        self.data = data = mujoco.MjData(model)
        stop_profiling()
        try:
            mujoco.mj_step1(model, data)
        except mujoco.FatalError as error:
            raise Diverged(f"MuJoCo gave up: {error}") from None
        order = body.depth_first()
        links = np.zeros(len(order), LINK)
        links["part"] = order
        links["directions"] = [_directions(body.parts[index]) for index in order]
        places = {body.parts[index].name: place for place, index in enumerate(order)}
        motors = np.zeros(model.nv - ROOT_SPEEDS, MOTOR)
        motors["hinge"] = np.argsort([places[hinge.part.name] for hinge in body.hinges], kind="stable")
        motors["powered"] = model.dof_frictionloss[ROOT_SPEEDS:] > 0
        readings, water = Readings.of(body), NO_WATER
        readings.whole["head"] = data.xmat[1].reshape(3, 3).T
        if scene.ground.fluid is not None:
            readings.parts["centre"][order] = data.xipos[1:]
            water = water_around(body, readings.parts, scene.ground.fluid, 1 / physics.hz)
        views = (data.qpos, data.qvel, data.xmat, data.xipos, data.cvel, data.subtree_com, data.xfrc_applied)
        self.kernel = Kernel(_setup(model, data, scene, physics), links, motors, readings, water, *views)
        return readings

    def step(self, sliding: bool) -> None:
        _step(self.kernel, sliding)

    def read(self, wanted: int) -> None:
        _read(self.kernel, wanted)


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
        "ground_shapes": model.ngeom - len(scene.body.parts),
        "metered": scene.metered,
    }
    return np.array([tuple(values[name] for name in SETUP.names or ())], SETUP)


@compiled
def _step(kernel: Kernel, sliding: bool) -> None:
    engine.step(kernel, sliding)


@compiled
def _read(kernel: Kernel, wanted: int) -> None:
    engine.read(kernel, wanted)
