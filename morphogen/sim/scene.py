"""Putting the ground and the body into a PyBullet world."""

import math
import tempfile
from collections.abc import Sequence
from pathlib import Path

from morphogen.robot.body import Body
from morphogen.robot.geometry import Vector
from morphogen.robot.urdf import to_urdf
from morphogen.sim.ground import Block, Ground
from morphogen.sim.native import pybullet

_BODY_FLAGS = pybullet.URDF_MAINTAIN_LINK_ORDER | pybullet.URDF_USE_INERTIA_FROM_FILE | pybullet.URDF_USE_SELF_COLLISION
# Parts tunnel through thin boxes and heightfields, so blocks reach this far below the floor.
_BLOCK_DEPTH = 1.0

Quaternion = tuple[float, float, float, float]


def add_ground(client: int, ground: Ground, friction: float, front: float, drawn: bool) -> list[int]:
    """The engine's ids of the floor and the blocks, which start at x = `front`."""
    if ground.fluid is not None:
        return []
    origin, tilt = _on_slope(ground.slope, front, 0.0, 0.0)
    plane = pybullet.createCollisionShape(pybullet.GEOM_PLANE, physicsClientId=client)
    ids = [pybullet.createMultiBody(0, plane, baseOrientation=tilt, useMaximalCoordinates=True, physicsClientId=client)]
    if ground.blocks:
        ids.append(_load(client, _blocks_urdf(ground.blocks), origin, tilt, 0, drawn, useMaximalCoordinates=True))
    for identity in ids:
        pybullet.changeDynamics(identity, -1, lateralFriction=friction, physicsClientId=client)
    return ids


def add_body(client: int, body: Body, slope: float, heading: float, height: float, drawn: bool) -> int:
    pose = _on_slope(slope, 0.0, body.parts[0].start[2] - body.bounds[2][0] + height, heading)
    robot = _load(client, to_urdf(body, "robot", for_engine=True), *pose, _BODY_FLAGS, drawn)
    # The default damping is a hidden drag.
    pybullet.changeDynamics(robot, -1, linearDamping=0, angularDamping=0, physicsClientId=client)
    # Friction is the product of two bodies' values, so this leaves it to the ground.
    for link in range(-1, len(body.joints)):
        pybullet.changeDynamics(robot, link, lateralFriction=1, physicsClientId=client)
    return robot


def foremost(body: Body, heading: float) -> float:
    """How far along x the body reaches when `add_body` has placed it."""
    origin, cos, sin = body.parts[0].start, math.cos(heading), math.sin(heading)
    return max(
        (end[0] - origin[0]) * cos - (end[1] - origin[1]) * sin + part.radius
        for part in body.parts
        for end in (part.start, part.end)
    )


def _on_slope(slope: float, along: float, above: float, heading: float) -> tuple[Vector, Quaternion]:
    """A pose given relative to the sloping floor, in the world."""
    cos, sin = math.cos(slope), math.sin(slope)
    _, _, z, w = pybullet.getQuaternionFromEuler((0, 0, heading))
    half_cos, half_sin = math.cos(-slope / 2), math.sin(-slope / 2)
    position = (along * cos - above * sin, 0.0, along * sin + above * cos)
    return position, (half_sin * z, half_sin * w, half_cos * z, half_cos * w)


def _load(client: int, urdf: str, at: Vector, turn: Quaternion, flags: int, drawn: bool, **options: bool) -> int:
    # Building the shapes to draw takes milliseconds.
    flags |= 0 if drawn else pybullet.URDF_IGNORE_VISUAL_SHAPES
    with tempfile.TemporaryDirectory(prefix="morphogen-") as folder:
        path = Path(folder, "model.urdf")
        path.write_text(urdf, encoding="utf-8")
        identity: int = pybullet.loadURDF(str(path), at, turn, flags=flags, physicsClientId=client, **options)
    return identity


def _blocks_urdf(blocks: Sequence[Block]) -> str:
    boxes = [
        f'<collision><origin xyz="{sum(b.x) / 2} {sum(b.y) / 2} {(b.height - _BLOCK_DEPTH) / 2}"/><geometry>'
        f'<box size="{b.x[1] - b.x[0]} {b.y[1] - b.y[0]} {b.height + _BLOCK_DEPTH}"/></geometry></collision>'
        for b in blocks
    ]
    fixed = '<inertial><mass value="0"/><inertia ixx="0" iyy="0" izz="0" ixy="0" ixz="0" iyz="0"/></inertial>'
    return "\n".join(['<robot name="blocks"><link name="blocks">', fixed, *boxes, "</link></robot>"])
