"""One body on its ground in MuJoCo."""

import logging
import time
from typing import TYPE_CHECKING

import mujoco
import numpy as np

from morphogen.creature.brain import Floats
from morphogen.creature.geometry import Vector
from morphogen.physics.mujoco_scene import scene_xml
from morphogen.physics.settings import CONTROL_HZ, Physics
from morphogen.physics.simulation import FARTHEST_CLEARANCE, Diverged, Pose, Simulation

if TYPE_CHECKING:
    from morphogen.physics.drag import Water

# Left alone, the engine prints to standard output and writes a log file into the current folder.
mujoco.set_mju_user_warning(logging.getLogger("mujoco").warning)

_ROOT_POSITIONS, _ROOT_SPEEDS = 7, 6
# For a cross product, which is then several times as fast as NumPy's on arrays this small.
_NEXT, _LAST = np.array([1, 2, 0]), np.array([2, 0, 1])


class MujocoSimulation(Simulation):
    """A step has two halves: the first finds poses, velocities and contacts, the second forces and motion.

    Between them, each motor's constraint is given the speed at which its servo should turn.
    """

    def close(self) -> None:
        """There is no connection to end."""

    def _build(self, physics: Physics, friction: float, pose: Pose) -> None:
        parts = self.body.parts
        xml, order = scene_xml(self.body, physics, self.ground, friction, self.gravity, pose, self.ground_pose)
        try:
            self.model = mujoco.MjModel.from_xml_string(xml)
        except ValueError as error:
            raise Diverged(f"MuJoCo cannot simulate this body: {' '.join(str(error).split())}") from None
        self.data = data = mujoco.MjData(self.model)
        self._substeps, self._step_time = physics.hz // CONTROL_HZ, 1 / physics.hz
        self._gains = np.full(len(parts) - 1, physics.hz / physics.servo_time)
        self._ground_geoms = self.model.ngeom - len(parts)
        self._part_of_geom = [-1] * self._ground_geoms + order
        self._bodies = np.argsort(order) + 1
        self._joint_places = self._bodies[1:] - 2
        self._joint_order = np.array(order[1:], dtype=np.intp) - 1
        # A joint with no torque has no constraint.
        powered = np.flatnonzero(self.model.dof_frictionloss[_ROOT_SPEEDS:])
        self._motors, self._powered = len(powered), slice(None) if len(powered) == len(parts) - 1 else powered
        self._angles, self._speeds = data.qpos[_ROOT_POSITIONS:], data.qvel[_ROOT_SPEEDS:]
        self._head, self._centre = data.xmat[1], data.subtree_com[1]
        self._directions = np.array([part.direction for part in parts])[:, None, :]
        self._surveyed = False

    def _survey(self) -> None:
        """Take the first half of the next step, once."""
        if not self._surveyed:
            try:
                mujoco.mj_step1(self.model, self.data)
            except mujoco.FatalError as error:
                raise Diverged(f"MuJoCo gave up: {error}") from None
            self._surveyed = True

    def step(self, targets: Floats) -> None:
        model, data, powered, motors = self.model, self.data, self._powered, self._motors
        targets = targets[self._joint_order]
        pull, gains, angles = np.empty_like(targets), self._gains, self._angles
        started = time.thread_time()
        for _ in range(self._substeps):
            self._survey()
            if self._water:
                self._immerse(self._water)
            before = self._speeds.copy() if self._metered else None
            # In place: with arrays this small, making new ones would take a tenth of the step.
            np.multiply(np.subtract(targets, angles, pull), gains, pull)
            wanted = data.efc_aref[:motors]
            wanted += pull[powered]
            try:
                mujoco.mj_step2(model, data)
            except mujoco.FatalError as error:
                raise Diverged(f"MuJoCo gave up: {error}") from None
            self._surveyed = False
            if before is not None:
                self._add_work(data.efc_force[:motors] * (before + self._speeds)[powered] / 2 * self._step_time)
        self.engine_seconds += time.thread_time() - started

    def _immerse(self, water: "Water") -> None:
        shift, kick, _, _, wrenches = water.act(*self.part_motion())
        # Moving the whole body leaves the first half of the step valid.
        self.data.qpos[:3] += shift
        self.data.qvel[:3] += kick
        self.data.xfrc_applied[self._bodies] = wrenches

    def joint_motion(self) -> tuple[Floats, Floats]:
        return self._angles[self._joint_places], self._speeds[self._joint_places]

    def head_axes(self) -> tuple[Vector, Vector, Vector]:
        self._survey()
        matrix = self._head.tolist()
        return tuple(matrix[0::3]), tuple(matrix[1::3]), tuple(matrix[2::3])

    def part_motion(self) -> tuple[Floats, Floats, Floats, Floats]:
        self._survey()
        data, bodies = self.data, self._bodies
        centres, motions = data.xipos.take(bodies, 0), data.cvel.take(bodies, 0)
        axes = np.vecdot(data.xmat.take(bodies, 0).reshape(-1, 3, 3), self._directions)
        # The engine gives each part's velocity at the centre of mass of the whole.
        spins, arms = motions[:, :3], centres - self._centre
        turning = spins.take(_NEXT, 1) * arms.take(_LAST, 1) - spins.take(_LAST, 1) * arms.take(_NEXT, 1)
        return centres, axes, motions[:, 3:] + turning, spins

    def centre_of_mass(self) -> Vector:
        self._survey()
        x, y, z = self._centre.tolist()
        return x, y, z

    def touching(self) -> list[int]:
        self._survey()
        pairs = self.data.contact.geom.tolist()
        return [self._part_of_geom[max(pair)] for pair in pairs if min(pair) < self._ground_geoms]

    def penetration(self) -> float:
        self._survey()
        return float(-self.data.contact.dist.min(initial=0.0))

    def clearance(self) -> float:
        self._survey()
        gap = FARTHEST_CLEARANCE if self._ground_geoms else 0.0
        for ground in range(self._ground_geoms):
            for part in range(self._ground_geoms, self.model.ngeom):
                gap = min(gap, mujoco.mj_geomDistance(self.model, self.data, ground, part, max(gap, 0.0), None))
        return max(gap, 0.0)

    def sliding(self, direction: Vector) -> tuple[float, float]:
        data = self.data
        contacts, speeds = data.contact, np.empty(data.nefc)
        mujoco.mj_mulJacVec(self.model, data, speeds, data.qvel)
        forces, slips = data.efc_force.tolist(), speeds.tolist()
        alignments = (contacts.frame.reshape(-1, 3, 3) * direction).sum(2).tolist()
        load = sliding = 0.0
        for pair, row, along in zip(contacts.geom.tolist(), contacts.efc_address.tolist(), alignments, strict=True):
            if row >= 0 and min(pair) < self._ground_geoms:
                # A contact's three rows give the second shape's velocity relative to the first.
                speed = along[0] * slips[row] + along[1] * slips[row + 1] + along[2] * slips[row + 2]
                load += forces[row]
                sliding += forces[row] * (speed if pair[0] < pair[1] else -speed)
        return load, sliding
