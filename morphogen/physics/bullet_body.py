"""Driving and reading one body in PyBullet."""

from typing import Any

import numpy as np

from morphogen.creature.body import Body
from morphogen.creature.geometry import Vector, add
from morphogen.creature.urdf import link_numbers
from morphogen.physics.bullet_scene import head_to_body
from morphogen.physics.drag import Water, immerse, water_around
from morphogen.physics.engine import CLEARANCE, FARTHEST_CLEARANCE, PENETRATION, POSES, VELOCITIES, Readings
from morphogen.physics.native import pybullet
from morphogen.physics.settings import Physics

_BASE = -1
# Places in the tuples that the engine returns for a contact, and for a link.
_OTHER_BODY, _LINK, _POINT, _DISTANCE, _NORMAL_FORCE = 2, 3, 5, 8, 9
_POSITION, _ORIENTATION, _VELOCITY, _SPIN = 0, 1, 6, 7


class BulletBody:
    def __init__(
        self,
        client: int,
        robot: int,
        ground: list[int],
        body: Body,
        readings: Readings,
        physics: Physics,
        substeps: int,
    ) -> None:
        """`robot` and `ground` are the engine's ids. It takes `substeps` physics steps in each call."""
        self.client, self.robot, self._ground, self._body = client, robot, ground, body
        self._call_time = substeps / physics.hz
        links, self._joints = link_numbers(body)
        self._links, self._part_at = links[1:], {link: index for index, link in enumerate(links)}
        # The engine multiplies a motor's force by the substeps, and applies its gain in each.
        self._forces = [hinge.joint.torque / substeps for hinge in body.hinges]
        self._gains = [1 / (physics.hz * physics.servo_time)] * len(self._joints)
        self._head_to_body = head_to_body(body)
        self._parts = readings.parts
        # A view of each field, as looking one up by name takes as long as a call to the engine.
        self._out = {name: records[name] for records in readings for name in records.dtype.names or ()}
        self._water: Water | None = None
        self._read_head()

    def submerge(self, density: float) -> None:
        self.read(POSES)
        self._water = water_around(self._body, self._parts, density, self._call_time)

    def aim_motors(self) -> None:
        pybullet.setJointMotorControlArray(
            self.robot,
            self._joints,
            pybullet.POSITION_CONTROL,
            targetPositions=self._out["target"].tolist(),
            forces=self._forces,
            positionGains=self._gains,
            physicsClientId=self.client,
        )

    def sense(self, sliding: bool) -> None:
        self._read_joints()
        self._read_head()
        pressing = [c for c in self._contacts() if c[_NORMAL_FORCE] > 0 and c[_OTHER_BODY] != self.robot]
        touch = self._out["touch"]
        touch.fill(0)
        for contact in pressing:
            touch[self._part_at[contact[_LINK]]] = 1
        if sliding:
            self._read_sliding([contact for contact in pressing if contact[_OTHER_BODY] in self._ground])

    def read(self, wanted: int) -> None:
        if wanted & (POSES | VELOCITIES):
            self._read_parts(bool(wanted & VELOCITIES))
        if wanted & CLEARANCE:
            self._out["clearance"][0] = self._clearance()
        if wanted & PENETRATION:
            self._out["penetration"][0] = max([0.0, *(-contact[_DISTANCE] for contact in self._contacts())])

    def immerse(self) -> None:
        robot, client, out, water = self.robot, self.client, self._out, self._water
        if water is None:
            return
        self._read_parts(with_velocities=True)
        immerse(water, self._parts)
        centres = out["centre"] + water.course["shift"]
        velocity = out["velocity"][0] + water.course["kick"][0]
        _, orientation = pybullet.getBasePositionAndOrientation(robot, client)
        pybullet.resetBasePositionAndOrientation(robot, centres[0].tolist(), orientation, client)
        pybullet.resetBaseVelocity(robot, velocity.tolist(), out["spin"][0].tolist(), client)
        points = (centres[:, None] + water.drags["offsets"]).tolist()
        for link, forces, places in zip(self._part_at, water.drags["forces"].tolist(), points, strict=True):
            for force, place in zip(forces, places, strict=True):
                pybullet.applyExternalForce(robot, link, force, place, pybullet.WORLD_FRAME, client)

    def meter(self) -> None:
        if not self._joints:
            return
        before = self._out["speed"].copy()
        works = self._read_joints() * (before + self._out["speed"]) / 2 * self._call_time
        self._out["work"] += np.abs(works).sum()
        self._out["net_work"] += works.sum()

    def _read_joints(self) -> tuple[float, ...]:
        """Returns the motors' torques."""
        if not self._joints:
            return ()
        angles, speeds, _, torques = zip(*pybullet.getJointStates(self.robot, self._joints, self.client), strict=True)
        self._out["angle"][:], self._out["speed"][:] = angles, speeds
        return torques

    def _read_head(self) -> None:
        position, orientation = pybullet.getBasePositionAndOrientation(self.robot, self.client)
        _, orientation = pybullet.multiplyTransforms(position, orientation, position, self._head_to_body)
        matrix = pybullet.getMatrixFromQuaternion(orientation)
        self._out["head"][0] = matrix[0::3], matrix[1::3], matrix[2::3]

    def _read_parts(self, with_velocities: bool) -> None:
        out = self._out
        position, orientation = pybullet.getBasePositionAndOrientation(self.robot, self.client)
        # Without forward kinematics, the positions are a step old.
        links = pybullet.getLinkStates(self.robot, self._links, with_velocities, 1, self.client) if self._links else ()
        orientations = [orientation, *(link[_ORIENTATION] for link in links)]
        out["centre"][:] = [position, *(link[_POSITION] for link in links)]
        matrices = np.array([pybullet.getMatrixFromQuaternion(each) for each in orientations])
        out["axis"][:], out["across"][:] = matrices[:, 0::3], matrices[:, 1::3]
        if with_velocities:
            velocity, spin = pybullet.getBaseVelocity(self.robot, self.client)
            out["velocity"][:] = [velocity, *(link[_VELOCITY] for link in links)]
            out["spin"][:] = [spin, *(link[_SPIN] for link in links)]

    def _contacts(self) -> Any:
        return pybullet.getContactPoints(self.robot, physicsClientId=self.client)

    def _clearance(self) -> float:
        gap = FARTHEST_CLEARANCE if self._ground else 0.0
        for ground in self._ground:
            points = pybullet.getClosestPoints(self.robot, ground, max(gap, 0.0), physicsClientId=self.client)
            gap = min([gap, *(point[_DISTANCE] for point in points)])
        return max(gap, 0.0)

    def _read_sliding(self, contacts: list[Any]) -> None:
        load, sliding = 0.0, (0.0, 0.0, 0.0)
        for contact in contacts:
            centre, velocity, spin = self._link_motion(contact[_LINK])
            x, y, z = add(contact[_POINT], centre, -1)
            turning = (spin[1] * z - spin[2] * y, spin[2] * x - spin[0] * z, spin[0] * y - spin[1] * x)
            load += contact[_NORMAL_FORCE]
            sliding = add(sliding, add(velocity, turning), contact[_NORMAL_FORCE])
        self._out["load"][0], self._out["sliding"][0] = load, sliding

    def _link_motion(self, link: int) -> tuple[Vector, Vector, Vector]:
        if link == _BASE:
            position, _ = pybullet.getBasePositionAndOrientation(self.robot, self.client)
            velocity, spin = pybullet.getBaseVelocity(self.robot, self.client)
            return position, velocity, spin
        state = pybullet.getLinkState(self.robot, link, 1, 0, self.client)
        return state[_POSITION], state[_VELOCITY], state[_SPIN]
