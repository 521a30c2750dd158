"""One body on its ground in PyBullet."""

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from morphogen.creature.brain import Floats
from morphogen.creature.geometry import Vector, add, dot
from morphogen.physics.bullet_scene import add_body, add_ground, head_to_body
from morphogen.physics.native import pybullet
from morphogen.physics.settings import CONTROL_HZ, Physics
from morphogen.physics.simulation import FARTHEST_CLEARANCE, Pose, Simulation

if TYPE_CHECKING:
    from morphogen.physics.drag import Water


class BulletSimulation(Simulation):
    def __init__(self) -> None:
        self.client: int = pybullet.connect(pybullet.DIRECT)

    def close(self) -> None:
        if pybullet.isConnected(self.client):
            pybullet.disconnect(self.client)

    def _build(self, physics: Physics, friction: float, pose: Pose) -> None:
        client, body = self.client, self.body
        # The engine takes all steps of a control step in one call, unless we act between them.
        self._calls = physics.hz // CONTROL_HZ if self._metered or self.ground.fluid is not None else 1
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
        pybullet.setGravity(0, 0, -self.gravity, physicsClientId=client)
        self.ground_ids = add_ground(client, self.ground, friction, self.ground_pose, drawn=False)
        self.robot = add_body(client, body, pose, drawn=False)

        self._joints = list(range(len(body.joints)))
        # The engine multiplies a motor's force by the substeps, and applies its gain in each.
        self._forces = [joint.torque / substeps for joint in body.joints]
        self._gains = [1 / (physics.hz * physics.servo_time)] * len(self._joints)
        self._masses = [part.mass_and_inertia(body.density)[0] for part in body.parts]
        self._head_to_body = head_to_body(body)
        self._joint_speeds = np.zeros(len(self._joints))

    def step(self, targets: Floats) -> None:
        pybullet.setJointMotorControlArray(
            self.robot,
            self._joints,
            pybullet.POSITION_CONTROL,
            targetPositions=targets.tolist(),
            forces=self._forces,
            positionGains=self._gains,
            physicsClientId=self.client,
        )
        for _ in range(self._calls):
            if self._water:
                self._immerse(self._water)
            started = time.thread_time()
            pybullet.stepSimulation(self.client)
            self.engine_seconds += time.thread_time() - started
            if self._metered and self._joints:
                self._meter()

    def _immerse(self, water: "Water") -> None:
        centres, axes, velocities, spins = self.part_motion()
        shift, kick, forces, offsets, _ = water.act(centres, axes, velocities, spins)
        centres += shift
        _, orientation = pybullet.getBasePositionAndOrientation(self.robot, self.client)
        pybullet.resetBasePositionAndOrientation(self.robot, centres[0].tolist(), orientation, self.client)
        pybullet.resetBaseVelocity(self.robot, (velocities[0] + kick).tolist(), spins[0].tolist(), self.client)
        for point_forces, points in zip(forces.tolist(), (centres + offsets).tolist(), strict=True):
            for link, (force, point) in enumerate(zip(point_forces, points, strict=True), start=-1):
                pybullet.applyExternalForce(self.robot, link, force, point, pybullet.WORLD_FRAME, self.client)

    def _meter(self) -> None:
        _, speeds, _, torques = zip(*pybullet.getJointStates(self.robot, self._joints, self.client), strict=True)
        before, self._joint_speeds = self._joint_speeds, np.array(speeds)
        self._add_work(torques * (before + self._joint_speeds) / 2 * self._call_time)

    def joint_motion(self) -> tuple[Sequence[float], Sequence[float]]:
        if not self._joints:
            return (), ()
        angles, speeds, _, _ = zip(*pybullet.getJointStates(self.robot, self._joints, self.client), strict=True)
        return angles, speeds

    def head_axes(self) -> tuple[Vector, Vector, Vector]:
        position, orientation = pybullet.getBasePositionAndOrientation(self.robot, self.client)
        _, orientation = pybullet.multiplyTransforms(position, orientation, position, self._head_to_body)
        matrix = pybullet.getMatrixFromQuaternion(orientation)
        return matrix[0::3], matrix[1::3], matrix[2::3]

    def part_motion(self) -> tuple[Floats, Floats, Floats, Floats]:
        position, orientation = pybullet.getBasePositionAndOrientation(self.robot, self.client)
        velocity, spin = pybullet.getBaseVelocity(self.robot, self.client)
        rows = [position + pybullet.getMatrixFromQuaternion(orientation)[0::3] + velocity + spin]
        for link in self._links(with_velocity=True):
            rows.append(link[0] + pybullet.getMatrixFromQuaternion(link[1])[0::3] + link[6] + link[7])
        table = np.array(rows)
        return table[:, :3], table[:, 3:6], table[:, 6:9], table[:, 9:]

    def _links(self, with_velocity: bool = False) -> Any:
        # Without forward kinematics, the positions are a step old.
        return pybullet.getLinkStates(self.robot, self._joints, with_velocity, 1, self.client) if self._joints else ()

    def centre_of_mass(self) -> Vector:
        head, _ = pybullet.getBasePositionAndOrientation(self.robot, self.client)
        x = y = z = 0.0
        for mass, position in zip(self._masses, [head, *(link[0] for link in self._links())], strict=True):
            x += mass * position[0]
            y += mass * position[1]
            z += mass * position[2]
        total = sum(self._masses)
        return x / total, y / total, z / total

    def _contacts(self) -> Any:
        return pybullet.getContactPoints(self.robot, physicsClientId=self.client)

    def _ground_contacts(self) -> list[Any]:
        return [contact for contact in self._contacts() if contact[9] > 0 and contact[2] != self.robot]

    def touching(self) -> list[int]:
        return [contact[3] + 1 for contact in self._ground_contacts()]

    def penetration(self) -> float:
        return float(max([0.0, *(-contact[8] for contact in self._contacts())]))

    def clearance(self) -> float:
        gap = FARTHEST_CLEARANCE if self.ground_ids else 0.0
        for ground in self.ground_ids:
            points = pybullet.getClosestPoints(self.robot, ground, max(gap, 0.0), physicsClientId=self.client)
            gap = min([gap, *(point[8] for point in points)])
        return max(gap, 0.0)

    def sliding(self, direction: Vector) -> tuple[float, float]:
        load = sliding = 0.0
        for contact in self._ground_contacts():
            centre, velocity, spin = self._link_motion(contact[3])
            x, y, z = add(contact[5], centre, -1)
            turning = (spin[1] * z - spin[2] * y, spin[2] * x - spin[0] * z, spin[0] * y - spin[1] * x)
            load += contact[9]
            sliding += contact[9] * dot(add(velocity, turning), direction)
        return load, sliding

    def _link_motion(self, link: int) -> tuple[Vector, Vector, Vector]:
        if link < 0:
            position, _ = pybullet.getBasePositionAndOrientation(self.robot, self.client)
            velocity, spin = pybullet.getBaseVelocity(self.robot, self.client)
            return position, velocity, spin
        state = pybullet.getLinkState(self.robot, link, 1, 0, self.client)
        return state[0], state[6], state[7]
