"""One episode, a control step at a time. Headless scoring and the window both run this."""

import math

import numpy as np

from morphogen.envs.objective import Trace
from morphogen.envs.task import Task
from morphogen.envs.trial import Trial
from morphogen.robot.body import Body
from morphogen.robot.controller import HEAD_SENSES
from morphogen.robot.geometry import dot
from morphogen.robot.network import Floats
from morphogen.sim.bullet import Simulation
from morphogen.sim.settings import CONTROL_HZ, CONTROL_STEP, Physics

GOAL = (1.0, 0.0, 0.0)
_DROP_HEIGHT = 0.005
STEPS_BETWEEN_SAMPLES = 6
_SPEED_SENSE_RANGE = 10.0
# The engine holds joints at 100 rad/s, so a body that gets there has blown up.
_DIVERGED_JOINT_SPEED = 99.0
_DIVERGED_SPEED = 50.0


class Diverged(Exception):
    """The simulation blew up."""


class Episode:
    """Settles the body on creation; then call `step` with motor commands until `done`."""

    def __init__(
        self, simulation: Simulation, body: Body, frequency: float, task: Task, physics: Physics, trial: Trial
    ) -> None:
        self._simulation = simulation
        self._frequency = frequency
        self._phase = trial.phase
        self._upright = math.cos(task.objective.tilt)
        self._limits = np.array([joint.limit for joint in body.joints])
        self._slew = physics.joint_speed * CONTROL_STEP
        self.length = round(task.duration * CONTROL_HZ)
        self._settling = round(task.settle * CONTROL_HZ)
        self.steps = 0
        self.fell = False

        joints, first = len(self._limits), 2 + len(HEAD_SENSES)
        self.observation: Floats = np.zeros(first + 2 * joints + len(body.parts))
        self._head, self._angles, self._speeds, self._touch = np.split(
            self.observation, [first, first + joints, first + 2 * joints]
        )
        self._joint_speeds = np.zeros((self.length + 1, joints))
        self._joint_angles = np.zeros((self.length + 1, joints))

        rng = np.random.default_rng(trial.seed)
        # Sliding is costly to read. Random moments give a gait no fixed beat to hide from.
        self._inspected = (rng.random(self.length + 1) < 0.25).tolist()
        self._load = self._sliding = 0.0
        self._targets = self._limits * rng.uniform(-task.start.posture, task.start.posture, joints)
        simulation.reset(body, physics, trial.friction, trial.heading, _DROP_HEIGHT)
        for _ in range(self._settling):
            simulation.step(self._targets.tolist())
        self._start = simulation.centre_of_mass()
        self._times, self._progress = [0.0], [0.0]
        self._sense()

    @property
    def done(self) -> bool:
        return self.fell or self.steps == self.length

    @property
    def simulated_seconds(self) -> float:
        return (self._settling + self.steps) * CONTROL_STEP

    def step(self, commands: Floats) -> None:
        """Move each joint toward its command, a share of its limit in [-1, 1]."""
        change = commands * self._limits - self._targets
        self._targets += np.minimum(np.maximum(change, -self._slew), self._slew)
        self._simulation.step(self._targets.tolist())
        self.steps += 1
        self._sense()
        if self._inspected[self.steps]:
            load, sliding = self._simulation.sliding(GOAL)
            self._load += load
            self._sliding += sliding
        if self.steps % STEPS_BETWEEN_SAMPLES == 0 or self.done:
            self._sample()

    def _sense(self) -> None:
        simulation, step = self._simulation, self.steps
        forward, left, up = simulation.head_axes()
        if math.isnan(up[2]):
            raise Diverged("the pose is not a number")
        self.fell = up[2] < self._upright
        phase = self._phase + 2 * math.pi * self._frequency * step * CONTROL_STEP
        self._head[:] = math.sin(phase), math.cos(phase), forward[2], left[2], dot(forward, GOAL), dot(left, GOAL)
        self._joint_angles[step], self._joint_speeds[step] = simulation.joint_motion()
        np.divide(self._joint_angles[step], self._limits, out=self._angles)
        np.divide(self._joint_speeds[step], _SPEED_SENSE_RANGE, out=self._speeds)
        self._touch.fill(0)
        for part in simulation.touching():
            self._touch[part] = 1

    def _sample(self) -> None:
        centre, time = self._simulation.centre_of_mass(), self.steps * CONTROL_STEP
        if not math.dist(centre, self._start) <= _DIVERGED_SPEED * time:
            raise Diverged(f"the body moved faster than {_DIVERGED_SPEED:g} m/s")
        self._times.append(time)
        self._progress.append(dot(centre, GOAL) - dot(self._start, GOAL))

    def trace(self) -> Trace:
        """What has happened so far, for the objective to score."""
        if not np.all(np.abs(self._joint_speeds) < _DIVERGED_JOINT_SPEED):
            raise Diverged(f"a joint turned faster than {_DIVERGED_JOINT_SPEED:g} rad/s")
        return Trace(
            duration=self.length * CONTROL_STEP if self.fell else self._times[-1],
            times=np.array(self._times),
            progress=np.array(self._progress),
            sliding_speed=self._sliding / self._load if self._load else 0.0,
            joint_angles=self._joint_angles[: self.steps + 1],
            fell=self.fell,
        )
