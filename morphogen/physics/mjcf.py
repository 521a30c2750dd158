"""A body in MuJoCo's terms: for our own engine, and as an MJCF file for other programs."""

import logging
from collections.abc import Sequence
from typing import Any

import mujoco

from morphogen.creature.body import AXIS_MARKS, Body
from morphogen.creature.colours import colour_of
from morphogen.creature.geometry import add
from morphogen.creature.part import Part
from morphogen.creature.urdf import joint_name

# Left alone, the engine prints to standard output and writes a log file into the current folder.
mujoco.set_mju_user_warning(logging.getLogger("mujoco").warning)

# MuJoCo's actuator is a spring and a damper, where ours is a rigid speed servo. With this error
# in speed, in rad/s, it gives its full torque; a stiffer one chatters.
_FULL_TORQUE_SPEED = 3.0
_EXPORTED_TIME_STEP = 0.002
_FLOOR_COLOUR = (0.85, 0.85, 0.85, 1)
ENDLESS_PLANE = (0, 0, 1)


def spec_from(xml: str) -> Any:
    """Of URDF or MJCF."""
    return mujoco.MjSpec.from_string(xml)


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
            element = parent.add_body(pos=add(part.pivot, origin, -1))
            for axis in joint.axes:
                element.add_joint(axis=axis, range=(-joint.limit, joint.limit))
        else:
            element = spec.worldbody.add_body(pos=position, quat=turn)
            element.add_freejoint()
        density = body.density if part.mass is None else part.mass / part.volume
        element.add_geom(density=density, **_shape(part))
        placed[part.name] = element, part.pivot
    return [element for element, _ in placed.values()]


def add_overlaps(spec: Any, body: Body, elements: Sequence[Any], prefix: str = "") -> None:
    """`elements` are the parts', and are given names if they need one."""
    places = {part.name: place for place, part in enumerate(body.parts)}
    for pair in sorted({tuple(sorted(places[name] for name in pair)) for pair in body.overlaps or ()}):
        for place in pair:
            elements[place].name = elements[place].name or f"{prefix}part{place}"
        spec.add_exclude(bodyname1=elements[pair[0]].name, bodyname2=elements[pair[1]].name)


def _shape(part: Part) -> dict[str, Any]:
    kinds = mujoco.mjtGeom
    if part.shape == "capsule":
        ends = *add(part.start, part.pivot, -1), *add(part.end, part.pivot, -1)
        return {"type": kinds.mjGEOM_CAPSULE, "fromto": ends, "size": (part.radius, 0, 0)}
    centre = add(part.centre, part.pivot, -1)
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
    elements = add_parts(spec, body, (0, 0, height), (1, 0, 0, 0))
    for part, element in zip(body.parts, elements, strict=True):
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
    add_overlaps(spec, body, elements)
    return str(spec.to_xml())
