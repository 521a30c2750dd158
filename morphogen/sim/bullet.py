"""One body on the ground in PyBullet."""

import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from morphogen.robot.body import Body
from morphogen.robot.geometry import Vector, add, dot, pitch_and_yaw
from morphogen.robot.urdf import to_urdf
from morphogen.sim.native import pybullet
from morphogen.sim.settings import CONTROL_HZ, CONTROL_STEP, GRAVITY, Physics

_LOAD_FLAGS = pybullet.URDF_MAINTAIN_LINK_ORDER | pybullet.URDF_USE_INERTIA_FROM_FILE | pybullet.URDF_USE_SELF_COLLISION


class Simulation:
    """A long-lived engine connection. `reset` makes it identical to a fresh one."""

    def __init__(self, client: int | None = None) -> None:
        # Building the shapes to draw takes milliseconds, and only a window needs them.
        self._flags = _LOAD_FLAGS | (pybullet.URDF_IGNORE_VISUAL_SHAPES if client is None else 0)
        self.client: int = pybullet.connect(pybullet.DIRECT) if client is None else client
        self.engine_seconds = 0.0
        """Processor time spent stepping since the last reset."""

    def close(self) -> None:
        if pybullet.isConnected(self.client):
            pybullet.disconnect(self.client)

    def reset(self, body: Body, physics: Physics, friction: float, heading: float, height: float) -> None:
        """Start again with the body at rest and its lowest point `height` above the ground."""
        client = self.client
        substeps = physics.hz // CONTROL_HZ
        # Only a full reset repeats bit for bit, and it also clears most of these parameters.
        pybullet.resetSimulation(physicsClientId=client)
        pybullet.setPhysicsEngineParameter(
            fixedTimeStep=CONTROL_STEP,
            numSubSteps=substeps,
            numSolverIterations=physics.iterations,
            enableFileCaching=0,
            deterministicOverlappingPairs=1,
            physicsClientId=client,
        )
        pybullet.setGravity(0, 0, -GRAVITY, physicsClientId=client)
        plane = pybullet.createCollisionShape(pybullet.GEOM_PLANE, physicsClientId=client)
        self.ground: int = pybullet.createMultiBody(0, plane, useMaximalCoordinates=True, physicsClientId=client)
        pybullet.changeDynamics(self.ground, -1, lateralFriction=friction, physicsClientId=client)
        self.robot = self._load(body, heading, height)

        self._joints = list(range(len(body.joints)))
        # The engine multiplies a motor's force by the substeps, and applies its gain in each.
        self._forces = [joint.torque / substeps for joint in body.joints]
        self._gains = [1 / (physics.hz * physics.servo_time)] * len(self._joints)
        self._masses = [part.mass_and_inertia(body.density)[0] for part in body.parts]
        # The engine reports the head's inertial frame; this turns it back to the body's axes.
        head = pybullet.getQuaternionFromEuler((0, *pitch_and_yaw(body.parts[0].direction)))
        self._head_to_body = pybullet.invertTransform((0, 0, 0), head)[1]
        self.engine_seconds = 0.0

    def _load(self, body: Body, heading: float, height: float) -> int:
        position = (0, 0, body.parts[0].start[2] - body.bounds[2][0] + height)
        orientation = pybullet.getQuaternionFromEuler((0, 0, heading))
        with tempfile.TemporaryDirectory(prefix="morphogen-") as folder:
            path = Path(folder, "robot.urdf")
            path.write_text(to_urdf(body, "robot", for_engine=True), encoding="utf-8")
            robot: int = pybullet.loadURDF(
                str(path), position, orientation, flags=self._flags, physicsClientId=self.client
            )
        # The default damping is a hidden drag.
        pybullet.changeDynamics(robot, -1, linearDamping=0, angularDamping=0, physicsClientId=self.client)
        # Friction is the product of two bodies' values, so this leaves it to the ground.
        for link in range(-1, len(body.joints)):
            pybullet.changeDynamics(robot, link, lateralFriction=1, physicsClientId=self.client)
        return robot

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
        started = time.thread_time()
        pybullet.stepSimulation(self.client)
        self.engine_seconds += time.thread_time() - started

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

    def touching(self) -> list[int]:
        """The indices of the parts that press on the ground."""
        return [contact[3] + 1 for contact in self._ground_contacts()]

    def _ground_contacts(self) -> list[Any]:
        contacts = pybullet.getContactPoints(self.robot, self.ground, physicsClientId=self.client)
        return [contact for contact in contacts if contact[9] > 0]

    def centre_of_mass(self) -> Vector:
        head, _ = pybullet.getBasePositionAndOrientation(self.robot, self.client)
        links = pybullet.getLinkStates(self.robot, self._joints, 0, 1, self.client) if self._joints else ()
        x = y = z = 0.0
        for mass, position in zip(self._masses, [head, *(link[0] for link in links)], strict=True):
            x += mass * position[0]
            y += mass * position[1]
            z += mass * position[2]
        total = sum(self._masses)
        return x / total, y / total, z / total

    def sliding(self, direction: Vector) -> tuple[float, float]:
        """The load on the ground, and that load times the speed at which it slides along `direction`.

        The load's unit depends on the physics step, so only the ratio of the two has meaning.
        """
        load = sliding = 0.0
        for contact in self._ground_contacts():
            centre, velocity, spin = self._part_motion(contact[3])
            x, y, z = add(contact[5], centre, -1)
            turning = (spin[1] * z - spin[2] * y, spin[2] * x - spin[0] * z, spin[0] * y - spin[1] * x)
            load += contact[9]
            sliding += contact[9] * dot(add(velocity, turning), direction)
        return load, sliding

    def _part_motion(self, link: int) -> tuple[Vector, Vector, Vector]:
        if link < 0:
            position, _ = pybullet.getBasePositionAndOrientation(self.robot, self.client)
            velocity, spin = pybullet.getBaseVelocity(self.robot, self.client)
            return position, velocity, spin
        state = pybullet.getLinkState(self.robot, link, 1, 0, self.client)
        return state[0], state[6], state[7]
