"""Putting the ground and the bodies into a PyBullet world."""

import math
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from morphogen.creature.body import Body
from morphogen.creature.geometry import Vector
from morphogen.creature.urdf import link_numbers, to_urdf
from morphogen.physics.ground import Solid
from morphogen.physics.native import pybullet
from morphogen.physics.scene import PART_FRICTION, Pose, Quaternion, Scene

_BODY_FLAGS = pybullet.URDF_MAINTAIN_LINK_ORDER | pybullet.URDF_USE_INERTIA_FROM_FILE | pybullet.URDF_USE_SELF_COLLISION
# Friction is the product of two bodies' values.
_OWN_FRICTION = math.sqrt(PART_FRICTION)
_DECIMAL = re.compile(r"\.(\d+)(?:e([-+]\d+))?")


def add_ground(client: int, scene: Scene, drawn: bool) -> list[int]:
    """The engine's ids of the floor and the blocks."""
    ground = scene.ground
    if ground.fluid is not None:
        return []
    origin, tilt = scene.ground_pose
    plane = pybullet.createCollisionShape(pybullet.GEOM_PLANE, physicsClientId=client)
    ids = [pybullet.createMultiBody(0, plane, baseOrientation=tilt, useMaximalCoordinates=True, physicsClientId=client)]
    if solids := ground.solids:
        ids.append(_load(client, _blocks_urdf(solids), origin, tilt, 0, drawn, useMaximalCoordinates=True))
    for identity in ids:
        pybullet.changeDynamics(identity, -1, lateralFriction=scene.friction / _OWN_FRICTION, physicsClientId=client)
    return ids


def add_body(client: int, body: Body, pose: Pose, drawn: bool) -> int:
    robot = _load(client, to_urdf(body, "robot", for_engine=True), *pose, _BODY_FLAGS, drawn)
    # The default damping is a hidden drag.
    pybullet.changeDynamics(robot, -1, linearDamping=0, angularDamping=0, physicsClientId=client)
    links = dict(zip((part.name for part in body.parts), link_numbers(body)[0], strict=True))
    for part in body.parts:
        pybullet.changeDynamics(robot, links[part.name], lateralFriction=_OWN_FRICTION, physicsClientId=client)
        if part.joint and len(part.joint.axes) == 2:
            # The engine takes the knuckle for the parent, and would let the part hit its real one.
            pybullet.setCollisionFilterPair(robot, robot, links[part.name], links[part.joint.parent], False, client)
    for one, other in body.overlaps or ():
        pybullet.setCollisionFilterPair(robot, robot, links[one], links[other], False, client)
    return robot


def head_to_body(body: Body) -> Quaternion:
    """The engine gives and takes the head's inertial frame; this turns it to the body's axes."""
    head = pybullet.getQuaternionFromEuler(body.parts[0].angles)
    turn: Quaternion = pybullet.invertTransform((0, 0, 0), head)[1]
    return turn


def _load(client: int, urdf: str, at: Vector, turn: Quaternion, flags: int, drawn: bool, **options: bool) -> int:
    # Building the shapes to draw takes milliseconds.
    flags |= 0 if drawn else pybullet.URDF_IGNORE_VISUAL_SHAPES
    with tempfile.TemporaryDirectory(prefix="morphogen-") as folder:
        path = Path(folder, "model.urdf")
        path.write_text(_without_decimal_points(urdf), encoding="utf-8")
        identity: int = pybullet.loadURDF(str(path), at, turn, flags=flags, physicsClientId=client, **options)
    return identity


def _without_decimal_points(urdf: str) -> str:
    """With 0.25 as 025e-2. The engine reads numbers by the process's locale, in which the point may be a comma."""
    declaration, end, elements = urdf.rpartition("?>")
    return declaration + end + _DECIMAL.sub(lambda found: f"{found[1]}e{int(found[2] or 0) - len(found[1])}", elements)


def _blocks_urdf(blocks: Sequence[Solid]) -> str:
    boxes = [
        '<collision><origin xyz="{} {} {}"/><geometry><box size="{} {} {}"/></geometry></collision>'.format(
            *block.centre, *block.size
        )
        for block in blocks
    ]
    fixed = '<inertial><mass value="0"/><inertia ixx="0" iyy="0" izz="0" ixy="0" ixz="0" iyz="0"/></inertial>'
    return "\n".join(['<robot name="blocks"><link name="blocks">', fixed, *boxes, "</link></robot>"])
