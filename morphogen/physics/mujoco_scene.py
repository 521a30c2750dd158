"""The ground and the body as a MuJoCo model that behaves as much like PyBullet's as it can."""

import math
from collections import defaultdict

from morphogen.creature.body import Body, Part
from morphogen.creature.geometry import Vector, add
from morphogen.creature.urdf import numbers
from morphogen.physics.ground import Ground
from morphogen.physics.settings import Physics
from morphogen.physics.simulation import Pose

# How nearly rigid a motor is. Nearer 1, the solver needs more iterations and gaits are the same.
_MOTOR_IMPEDANCE = 0.95
# Time constant of contacts and joint limits, in s. The engine raises it to two steps if they are longer.
_CONTACT_TIME = 0.01
_TOLERANCE = 1e-3
_KILOGRAMS_PER_SQUARED_TORQUE = 5.0
# Without autoreset, a simulation that blows up stays so. Islands would reorder the motors' constraints.
_DISABLED = ("autoreset", "island", "actuation", "sensor", "equality", "spring", "damper")


def scene_xml(
    body: Body, physics: Physics, ground: Ground, friction: float, gravity: float, pose: Pose, ground_pose: Pose
) -> tuple[str, list[int]]:
    """The model, and the index of each part in it. The engine lists parts depth first.

    A motor is the friction of its joint: MuJoCo's only constraint with a limited force. By itself
    it would stop the joint within one step.
    """
    children = defaultdict(list)
    for index, part in enumerate(body.parts):
        if part.joint:
            children[part.joint.parent].append(index)
    order: list[int] = []

    def subtree(index: int, origin: Vector) -> str:
        part = body.parts[index]
        order.append(index)
        inside = "".join([subtree(child, part.start) for child in children[part.name]])
        capsule = f'<geom fromto="0 0 0 {numbers(add(part.end, part.start, -1))}" size="{part.radius}"/>'
        return f"<body {_attachment(part, origin, pose)}{capsule}{inside}</body>"

    flags = " ".join(f'{flag}="disable"' for flag in _DISABLED)
    xml = f"""<mujoco>
        <compiler angle="radian"/>
        <option timestep="{1 / physics.hz}" gravity="0 0 {-gravity}" cone="elliptic"
                iterations="{physics.iterations}" tolerance="{_tolerance(body)}"><flag {flags}/></option>
        <default>
            <geom type="capsule" density="{body.density}" friction="{friction}" solref="{_CONTACT_TIME} 1"/>
            <joint solreflimit="{_CONTACT_TIME} 1" solreffriction="-1 {-_MOTOR_IMPEDANCE * physics.hz}"
                   solimpfriction="{_MOTOR_IMPEDANCE} {_MOTOR_IMPEDANCE} 0.001"/>
        </default>
        <worldbody>{_ground(ground, ground_pose)}{subtree(0, body.parts[0].start)}</worldbody>
    </mujoco>"""
    return xml, order


def _tolerance(body: Body) -> float:
    """The engine scales it by the body's mass, so that a heavy body's weak motor could count for nothing."""
    weakest = min((joint.torque for joint in body.joints if joint.torque), default=math.inf)
    return _TOLERANCE * min(1.0, _KILOGRAMS_PER_SQUARED_TORQUE * weakest**2 / body.mass)


def _placed(pose: Pose) -> str:
    position, (x, y, z, w) = pose
    return f'pos="{numbers(position)}" quat="{numbers((w, x, y, z))}"'


def _attachment(part: Part, origin: Vector, pose: Pose) -> str:
    if (joint := part.joint) is None:
        return f"{_placed(pose)}><freejoint/>"
    return (
        f'pos="{numbers(add(part.start, origin, -1))}"><joint axis="{numbers(joint.axis)}" '
        f'range="{-joint.limit} {joint.limit}" frictionloss="{joint.torque}"/>'
    )


def _ground(ground: Ground, pose: Pose) -> str:
    if ground.fluid is not None:
        return ""
    boxes = [
        f'<geom type="box" pos="{numbers(block.centre)}" size="{numbers(side / 2 for side in block.size)}"/>'
        for block in ground.blocks
    ]
    return f'<frame {_placed(pose)}><geom type="plane" size="0 0 1"/>{"".join(boxes)}</frame>'
