"""The engine PyBullet."""

import weakref
from typing import Any

import numpy as np

from morphogen.creature.brain import CONTROL_HZ
from morphogen.creature.geometry import Vector, add
from morphogen.creature.urdf import link_numbers
from morphogen.physics.bullet_scene import add_body, add_ground, head_to_body
from morphogen.physics.drag import Water, immerse, water_around
from morphogen.physics.engine import CLEARANCE, FARTHEST_CLEARANCE, PENETRATION, POSES, VELOCITIES, Readings
from morphogen.physics.native import pybullet
from morphogen.physics.scene import Scene
from morphogen.physics.settings import Physics

_BASE = -1
# Places in the tuples that the engine returns for a contact, and for a link.
_OTHER_BODY, _LINK, _POINT, _DISTANCE, _NORMAL_FORCE = 2, 3, 5, 8, 9
_POSITION, _ORIENTATION, _VELOCITY, _SPIN = 0, 1, 6, 7


class BulletEngine:
    def __init__(self) -> None:
        self.client: int = pybullet.connect(pybullet.DIRECT)
        # A connection holds 36 MB, so it also ends when its owner is dropped.
        self._disconnect = weakref.finalize(self, _disconnect, self.client)

    def close(self) -> None:
        self._disconnect()

    def build(self, scene: Scene, physics: Physics) -> Readings:
        client, body = self.client, scene.body
        # The engine takes all steps of a control step in one call, unless we act between them.
        self._calls = physics.hz // CONTROL_HZ if scene.metered or scene.ground.fluid is not None else 1
        self._call_time = 1 / (CONTROL_HZ * self._calls)
        substeps = physics.hz // CONTROL_HZ // self._calls
        # Only a full reset repeats bit for bit, and it also clears most of these parameters.
        pybullet.resetSimulation(physicsClientId=client)
        pybullet.setPhysicsEngineParameter(
            fixedTimeStep=self._call_time,
            numSubSteps=substeps,
            numSolverIterations=physics.iterations,
            enableFileCaching=0,
            deterministicOverlappingPairs=1,
            physicsClientId=client,
        )
        pybullet.setGravity(0, 0, -scene.gravity, physicsClientId=client)
        self._ground = add_ground(client, scene, drawn=False)
        self.robot = add_body(client, scene, drawn=False)

        links, self._joints = link_numbers(body)
        self._links, self._part_at = links[1:], {link: index for index, link in enumerate(links)}
        # The engine multiplies a motor's force by the substeps, and applies its gain in each.
        self._forces = [hinge.joint.torque / substeps for hinge in body.hinges]
        self._gains = [1 / (physics.hz * physics.servo_time)] * len(self._joints)
        self._head_to_body = head_to_body(body)
        self._metered = scene.metered and bool(self._joints)

        readings = Readings.of(body)
        self._parts = readings.parts
        # A view of each field, as looking one up by name takes as long as a call to the engine.
        self._out = {name: records[name] for records in readings for name in records.dtype.names or ()}
        self._water: Water | None = None
        self._read_head()
        if scene.ground.fluid is not None:
            self.read(POSES)
            self._water = water_around(body, readings.parts, scene.ground.fluid, self._call_time)
        return readings

    def step(self, sliding: bool) -> None:
        pybullet.setJointMotorControlArray(
            self.robot,
            self._joints,
            pybullet.POSITION_CONTROL,
            targetPositions=self._out["target"].tolist(),
            forces=self._forces,
            positionGains=self._gains,
            physicsClientId=self.client,
        )
        for _ in range(self._calls):
            if self._water:
                self._immerse(self._water)
            pybullet.stepSimulation(self.client)
            if self._metered:
                self._meter()
        self._read_joints()
        self._read_head()
        pressing = [c for c in self._contacts() if c[_NORMAL_FORCE] > 0 and c[_OTHER_BODY] != self.robot]
        touch = self._out["touch"]
        touch.fill(0)
        for contact in pressing:
            touch[self._part_at[contact[_LINK]]] = 1
        if sliding:
            self._read_sliding(pressing)

    def read(self, wanted: int) -> None:
        if wanted & (POSES | VELOCITIES):
            self._read_parts(bool(wanted & VELOCITIES))
        if wanted & CLEARANCE:
            self._out["clearance"][0] = self._clearance()
        if wanted & PENETRATION:
            self._out["penetration"][0] = max([0.0, *(-contact[_DISTANCE] for contact in self._contacts())])

    def _immerse(self, water: Water) -> None:
        robot, client, out = self.robot, self.client, self._out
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

    def _meter(self) -> None:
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


def _disconnect(client: int) -> None:
    if pybullet.isConnected(client):
        pybullet.disconnect(client)
