"""One body on its ground in PyBullet."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from morphogen.robot.body import Body
from morphogen.robot.geometry import Vector, add, dot, pitch_and_yaw
from morphogen.robot.network import Floats
from morphogen.sim.drag import Drag
from morphogen.sim.ground import Ground
from morphogen.sim.native import pybullet
from morphogen.sim.scene import add_body, add_ground, foremost
from morphogen.sim.settings import CONTROL_HZ, GRAVITY, Physics

_FARTHEST_CLEARANCE = 5.0


class Simulation:
    """A long-lived engine connection. `reset` makes it identical to a fresh one."""

    def __init__(self, client: int | None = None, *, drawn: bool = False) -> None:
        self.client: int = pybullet.connect(pybullet.DIRECT) if client is None else client
        self._drawn = drawn
        self.engine_seconds = 0.0
        """Processor time spent stepping since the last reset."""

    def close(self) -> None:
        if pybullet.isConnected(self.client):
            pybullet.disconnect(self.client)

    def reset(
        self,
        body: Body,
        physics: Physics,
        ground: Ground,
        friction: float,
        heading: float,
        height: float,
        metered: bool = False,
    ) -> None:
        """Start again with the body at rest and its lowest point `height` above the floor.

        If `metered`, the motors' work is added up, at some cost in speed.
        """
        client = self.client
        self.body, self.ground, self._metered = body, ground, metered
        self.gravity = GRAVITY if ground.fluid is None else 0.0
        self._drag = None if ground.fluid is None else Drag(body, ground.fluid, 1 / physics.hz)
        # The engine takes all steps of a control step in one call, unless we act between them.
        self._calls = physics.hz // CONTROL_HZ if metered or self._drag else 1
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
        self._front = foremost(body, heading)
        self.ground_ids = add_ground(client, ground, friction, self._front, self._drawn)
        self.robot = add_body(client, body, ground.slope, heading, height, self._drawn)

        self._joints = list(range(len(body.joints)))
        # The engine multiplies a motor's force by the substeps, and applies its gain in each.
        self._forces = [joint.torque / substeps for joint in body.joints]
        self._gains = [1 / (physics.hz * physics.servo_time)] * len(self._joints)
        self._masses = [part.mass_and_inertia(body.density)[0] for part in body.parts]
        self._mass_shares = np.array(self._masses)[:, None] / sum(self._masses)
        # The engine reports the head's inertial frame; this turns it back to the body's axes.
        head = pybullet.getQuaternionFromEuler((0, *pitch_and_yaw(body.parts[0].direction)))
        self._head_to_body = pybullet.invertTransform((0, 0, 0), head)[1]
        if self._drag:
            self._due_centre, self._due_velocity = np.array(self.centre_of_mass()), np.zeros(3)
        self._joint_speeds = [0.0] * len(self._joints)
        self.engine_seconds = 0.0
        self.work = self.net_work = 0.0
        """Of the motors, in J. Braking adds to `work` and takes from `net_work`."""

    def step(self, targets: list[float]) -> None:
        """Advance by one control step, with each joint's servo pulling toward its target angle."""
        pybullet.setJointMotorControlArray(
            self.robot,
            self._joints,
            pybullet.POSITION_CONTROL,
            targetPositions=targets,
            forces=self._forces,
            positionGains=self._gains,
            physicsClientId=self.client,
        )
        for _ in range(self._calls):
            if self._drag:
                self._immerse(self._drag)
            started = time.thread_time()
            pybullet.stepSimulation(self.client)
            self.engine_seconds += time.thread_time() - started
            if self._metered and self._joints:
                self._meter()

    def _immerse(self, drag: Drag) -> None:
        centres, axes, velocities, spins = self.part_motion()
        self._conserve_momentum(centres, velocities, spins)
        forces, offsets = drag.forces(axes, velocities, spins)
        self._due_velocity += forces.sum((0, 1)) * self._call_time / sum(self._masses)
        self._due_centre += self._due_velocity * self._call_time
        for point_forces, points in zip(forces.tolist(), (centres + offsets).tolist(), strict=True):
            for link, (force, point) in enumerate(zip(point_forces, points, strict=True), start=-1):
                pybullet.applyExternalForce(self.robot, link, force, point, pybullet.WORLD_FRAME, self.client)

    def _conserve_momentum(self, centres: Floats, velocities: Floats, spins: Floats) -> None:
        """Put the centre of mass where drag alone would have brought it, in the engine and in the arrays.

        The engine's errors in velocity, and in position too, are enough to swim through a vacuum.
        """
        centres += self._due_centre - (self._mass_shares * centres).sum(0)
        velocities += self._due_velocity - (self._mass_shares * velocities).sum(0)
        _, orientation = pybullet.getBasePositionAndOrientation(self.robot, self.client)
        pybullet.resetBasePositionAndOrientation(self.robot, centres[0].tolist(), orientation, self.client)
        pybullet.resetBaseVelocity(self.robot, velocities[0].tolist(), spins[0].tolist(), self.client)

    def _meter(self) -> None:
        _, speeds, _, torques = zip(*pybullet.getJointStates(self.robot, self._joints, self.client), strict=True)
        for torque, before, after in zip(torques, self._joint_speeds, speeds, strict=True):
            work = torque * (before + after) / 2 * self._call_time
            self.work += abs(work)
            self.net_work += work
        self._joint_speeds = list(speeds)

    def joint_motion(self) -> tuple[Sequence[float], Sequence[float]]:
        """The angle and the speed of every joint."""
        if not self._joints:
            return (), ()
        angles, speeds, _, _ = zip(*pybullet.getJointStates(self.robot, self._joints, self.client), strict=True)
        return angles, speeds

    def head_axes(self) -> tuple[Vector, Vector, Vector]:
        """Where the head's forward, left and up point in the world."""
        position, orientation = pybullet.getBasePositionAndOrientation(self.robot, self.client)
        _, orientation = pybullet.multiplyTransforms(position, orientation, position, self._head_to_body)
        matrix = pybullet.getMatrixFromQuaternion(orientation)
        return matrix[0::3], matrix[1::3], matrix[2::3]

    def part_motion(self) -> tuple[Floats, Floats, Floats, Floats]:
        """Each part's centre, long axis, velocity and angular velocity, in the world."""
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

    def blocks(self) -> Floats:
        """Rows of x0, x1, y0, y1 and height, measured along the floor from the world's origin."""
        rows = [(*np.add(block.x, self._front), *block.y, block.height) for block in self.ground.blocks]
        return np.array(rows).reshape(-1, 5)

    def _contacts(self) -> Any:
        return pybullet.getContactPoints(self.robot, physicsClientId=self.client)

    def _ground_contacts(self) -> list[Any]:
        return [contact for contact in self._contacts() if contact[9] > 0 and contact[2] != self.robot]

    def touching(self) -> list[int]:
        """The indices of the parts that press on the ground."""
        return [contact[3] + 1 for contact in self._ground_contacts()]

    def penetration(self) -> float:
        """How deep any part is inside the ground or another part."""
        return float(max([0.0, *(-contact[8] for contact in self._contacts())]))

    def clearance(self) -> float:
        """The gap between the body and the ground; 0 where there is no ground."""
        gap = _FARTHEST_CLEARANCE if self.ground_ids else 0.0
        for ground in self.ground_ids:
            points = pybullet.getClosestPoints(self.robot, ground, max(gap, 0.0), physicsClientId=self.client)
            gap = min([gap, *(point[8] for point in points)])
        return max(gap, 0.0)

    def sliding(self, direction: Vector) -> tuple[float, float]:
        """The load on the ground, and that load times the speed at which it slides along `direction`.

        The load's unit depends on the physics step, so only the ratio of the two has meaning.
        Call it straight after `step`: other readings move the links on from where contacts were found.
        """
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
