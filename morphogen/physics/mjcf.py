"""A body in MuJoCo's terms: for our own engine, and as an MJCF file for other programs."""

from collections.abc import Sequence
from typing import Any

import mujoco

from morphogen.creature.body import AXIS_MARKS, Body
from morphogen.creature.colours import colour_of
from morphogen.creature.geometry import add
from morphogen.creature.part import Part
from morphogen.creature.urdf import joint_name

# MuJoCo's actuator is a spring and a damper, where ours is a rigid speed servo. With this error
# in speed, in rad/s, it gives its full torque; a stiffer one chatters.
_FULL_TORQUE_SPEED = 3.0
_EXPORTED_TIME_STEP = 0.002
_FLOOR_COLOUR = (0.85, 0.85, 0.85, 1)
ENDLESS_PLANE = (0, 0, 1)


def new_spec() -> Any:
    spec = mujoco.MjSpec()
    spec.compiler.degree = False
    return spec


def add_parts(spec: Any, body: Body, position: Sequence[float], turn: Sequence[float]) -> list[Any]:
    """An element for each part, with its shape and its hinges. `turn` is a quaternion that starts with w."""
    placed: dict[str, tuple[Any, Any]] = {}
    for part in body.parts:
        if joint := part.joint:
            parent, origin = placed[joint.parent]
            element = parent.add_body(pos=add(part.start, origin, -1))
            for axis in joint.axes:
                element.add_joint(axis=axis, range=(-joint.limit, joint.limit))
        else:
            element = spec.worldbody.add_body(pos=position, quat=turn)
            element.add_freejoint()
        element.add_geom(density=body.density, **_shape(part))
        placed[part.name] = element, part.start
    return [element for element, _ in placed.values()]


def _shape(part: Part) -> dict[str, Any]:
    kinds = mujoco.mjtGeom
    if part.shape == "capsule":
        tip = add(part.end, part.start, -1)
        return {"type": kinds.mjGEOM_CAPSULE, "fromto": (0, 0, 0, *tip), "size": (part.radius, 0, 0)}
    centre = add(part.centre, part.start, -1)
    if part.shape == "sphere":
        return {"type": kinds.mjGEOM_SPHERE, "pos": centre, "size": (part.radius, 0, 0)}
    along, across, _ = part.frame
    return {"type": kinds.mjGEOM_BOX, "pos": centre, "size": part.halves, "xyaxes": (*along, *across)}


def to_mjcf(body: Body, name: str, servo_time: float) -> str:
    """With a free root, a floor, and a position actuator for each hinge."""
    spec = new_spec()
    spec.modelname = name
    spec.option.timestep = _EXPORTED_TIME_STEP
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    spec.worldbody.add_light(pos=(0, 0, 4), dir=(0.2, 0.4, -1), type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL)
    spec.worldbody.add_geom(name="floor", type=mujoco.mjtGeom.mjGEOM_PLANE, size=ENDLESS_PLANE, rgba=_FLOOR_COLOUR)
    # The model's origin lies on the floor, below the head.
    height = body.parts[0].start[2] - body.bounds[2][0]
    names = {part.name for part in body.parts}
    for part, element in zip(body.parts, add_parts(spec, body, (0, 0, height), (1, 0, 0, 0)), strict=True):
        label = part.name
        # MuJoCo keeps the name "world" for itself.
        while label == "world" or (label != part.name and label in names):
            label += "_"
        element.name = label
        element.first_geom().rgba = (*colour_of(part), 1)
        if (joint := part.joint) is None:
            element.first_joint().name = "root"
            continue
        for own, mark in zip(element.joints, AXIS_MARKS, strict=False):
            hinge = own.name = joint_name(part.name, mark)
            actuator = spec.add_actuator(
                name=hinge,
                target=hinge,
                trntype=mujoco.mjtTrn.mjTRN_JOINT,
                ctrlrange=(-joint.limit, joint.limit),
                forcerange=(-joint.torque, joint.torque),
            )
            damping = joint.torque / _FULL_TORQUE_SPEED
            actuator.set_to_position(kp=damping / servo_time, kv=damping)
    return str(spec.to_xml())
