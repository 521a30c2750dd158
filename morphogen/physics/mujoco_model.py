"""A scene as a MuJoCo model that behaves as much like PyBullet's as it can."""

import math
from typing import Any

import mujoco

from morphogen.creature.body import Body
from morphogen.physics.engine import Diverged
from morphogen.physics.mjcf import ENDLESS_PLANE, add_overlaps, add_parts, new_spec
from morphogen.physics.scene import PART_FRICTION, Quaternion, Scene
from morphogen.physics.settings import Physics

# How nearly rigid a motor is. Nearer 1, Newton's method needs more iterations and gaits are the same.
# The coarse solver's long steps would make a motor spongy, so there it is stiffer.
_MOTOR_IMPEDANCE, _COARSE_MOTOR_IMPEDANCE = 0.95, 0.99
# Time constant of contacts and joint limits, in s. The engine raises it to two steps if they are longer.
_CONTACT_TIME = 0.01
_TOLERANCE = 1e-3
_KILOGRAMS_PER_SQUARED_TORQUE = 5.0
# Without autoreset, a simulation that blows up stays so. Islands would reorder the motors' constraints.
_DISABLED = ("AUTORESET", "ISLAND", "ACTUATION", "SENSOR", "EQUALITY", "SPRING", "DAMPER")
_DISABLED_BITS = sum(int(getattr(mujoco.mjtDisableBit, f"mjDSBL_{flag}")) for flag in _DISABLED)


def model_of(scene: Scene, physics: Physics) -> Any:
    """The ground's shapes come first, and then those of each body's parts, depth first.

    A motor is the friction of its joint: MuJoCo's only constraint with a limited force. By itself
    it would stop the joint within one step.
    """
    spec = new_spec()
    _set_options(spec.option, scene, physics)
    shape, joint = spec.default.geom, spec.default.joint
    shape.friction[0], shape.solref[0] = PART_FRICTION, _CONTACT_TIME
    joint.solref_limit[0] = _CONTACT_TIME
    impedance = _COARSE_MOTOR_IMPEDANCE if scene.coarse else _MOTOR_IMPEDANCE
    joint.solref_friction = (-1, -impedance * physics.hz)
    joint.solimp_friction[:2] = impedance
    if scene.ground.fluid is None:
        _add_ground(spec, scene)
    for number, (body, (position, turn)) in enumerate(zip(scene.bodies, scene.poses, strict=True)):
        elements = add_parts(spec, body, position, _w_first(turn))
        add_overlaps(spec, body, elements, f"body{number}")
        for part, element in zip(body.parts, elements, strict=True):
            if part.joint:
                for hinge in element.joints:
                    hinge.frictionloss = part.joint.torque
    try:
        return spec.compile()
    except ValueError as error:
        raise Diverged(f"MuJoCo cannot simulate this body: {' '.join(str(error).split())}") from None


def _set_options(option: Any, scene: Scene, physics: Physics) -> None:
    option.timestep = 1 / physics.hz
    option.gravity = (0, 0, -scene.gravity)
    option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    option.solver = mujoco.mjtSolver.mjSOL_PGS if scene.coarse else mujoco.mjtSolver.mjSOL_NEWTON
    option.iterations = physics.iterations
    option.tolerance = min(map(_tolerance, scene.bodies))
    option.disableflags = _DISABLED_BITS


def _tolerance(body: Body) -> float:
    """The engine scales it by the body's mass, so that a heavy body's weak motor could count for nothing."""
    weakest = min((hinge.joint.torque for hinge in body.hinges if hinge.joint.torque), default=math.inf)
    return _TOLERANCE * min(1.0, _KILOGRAMS_PER_SQUARED_TORQUE * weakest**2 / body.mass)


def _add_ground(spec: Any, scene: Scene) -> None:
    position, turn = scene.ground_pose
    frame = spec.worldbody.add_frame(pos=position, quat=_w_first(turn))
    # Of two shapes that touch, the one with the higher priority decides the friction.
    surface = {"priority": 1, "friction": (scene.friction, *spec.default.geom.friction[1:])}
    frame.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=ENDLESS_PLANE, **surface)
    for block in scene.ground.solids:
        halves = [side / 2 for side in block.size]
        frame.add_geom(type=mujoco.mjtGeom.mjGEOM_BOX, pos=block.centre, size=halves, **surface)


def _w_first(quaternion: Quaternion) -> Quaternion:
    x, y, z, w = quaternion
    return w, x, y, z
