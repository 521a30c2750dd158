"""One episode, a control step at a time. Scoring, the window and Gymnasium all run this."""

import math

import numpy as np

from morphogen.creature.body import Body
from morphogen.creature.brain import Floats
from morphogen.creature.controller import HEAD_SENSES
from morphogen.creature.geometry import Vector, dot
from morphogen.physics.settings import CONTROL_HZ, CONTROL_STEP, Physics
from morphogen.physics.simulation import Diverged, Simulation
from morphogen.tasks.goals import Ahead, MovingTarget, Pursuit
from morphogen.tasks.rules import Rules
from morphogen.tasks.trace import Trace
from morphogen.tasks.trial import Trial
from morphogen.tasks.trunk import Trunk

STEPS_BETWEEN_SAMPLES = 6
SPEED_SENSE_RANGE = 10.0
_DROP_HEIGHT = 0.005
# PyBullet holds joints at 100 rad/s, so a body that gets there has blown up.
_DIVERGED_JOINT_SPEED = 99.0
_DIVERGED_SPEED = 50.0


class Episode:
    """Settles the body on creation; then call `step` with motor commands until `done`."""

    def __init__(
        self,
        simulation: Simulation,
        body: Body,
        frequency: float,
        rules: Rules,
        physics: Physics,
        trial: Trial,
        metered: bool = False,
    ) -> None:
        task = rules.task
        self.simulation = simulation
        self.length = round(task.duration * CONTROL_HZ)
        self.steps = 0
        self.fell = False
        self._body = body
        self._frequency, self._phase = frequency, trial.phase
        self._upright = math.cos(task.objective.tilt)
        self._limits = np.array([joint.limit for joint in body.joints])
        self._slew = physics.joint_speed * CONTROL_STEP
        self._settling = round(task.settle * CONTROL_HZ)
        self._sample_every = 1 if rules.watches_every_step else STEPS_BETWEEN_SAMPLES
        self._reads_clearance = task.objective.kind != "travel"
        self._trunk = Trunk(body) if rules.needs_pitch else None

        joints, first = len(self._limits), 2 + len(HEAD_SENSES)
        self.observation: Floats = np.zeros(first + 2 * joints + len(body.parts))
        self._head, self._angles, self._speeds, self.touch = np.split(
            self.observation, [first, first + joints, first + 2 * joints]
        )
        self._joint_speeds = np.zeros((self.length + 1, joints))
        self._joint_angles = np.zeros((self.length + 1, joints))
        self._samples: list[tuple[float, ...]] = []
        self._pitches: list[Floats] = []
        self._dragging: list[bool] = []
        self._load = self._sliding = 0.0

        rng = np.random.default_rng(trial.seed)
        terrain_rng, goal_rng = rng.spawn(2)
        # Sliding is costly to read. Random moments give a gait no fixed beat to hide from.
        self._inspected = (rng.random(self.length + 1) < 0.25).tolist()
        self._targets = self._limits * rng.uniform(-task.start.posture, task.start.posture, joints)
        ground, metered = rules.ground(terrain_rng), metered or rules.needs_work
        simulation.reset(body, physics, ground, trial.friction, trial.heading, _DROP_HEIGHT, metered)
        for _ in range(self._settling):
            simulation.step(self._targets)
        self._start, self._settling_work = simulation.centre_of_mass(), simulation.work
        self.goal: Pursuit = Ahead(self._start)
        if task.goal.kind == "target":
            self.goal = MovingTarget(task.goal, self._start, simulation.head_axes()[0], goal_rng)
        self._sense()

    @property
    def done(self) -> bool:
        return self.fell or self.steps == self.length

    @property
    def simulated_seconds(self) -> float:
        return (self._settling + self.steps) * CONTROL_STEP

    @property
    def clearance(self) -> float:
        """The latest gap under the body, if the objective reads it."""
        return self._samples[-1][2]

    def step(self, commands: Floats) -> None:
        """Move each joint toward its command, a share of its limit in [-1, 1]."""
        change = commands * self._limits - self._targets
        self._targets += np.minimum(np.maximum(change, -self._slew), self._slew)
        self.simulation.step(self._targets)
        self.steps += 1
        if self._inspected[self.steps]:
            load, sliding = self.simulation.sliding(self.goal.direction)
            self._load += load
            self._sliding += sliding
        self._sense()

    def progress(self) -> float:
        """Progress toward the goal as of now, even between two samples."""
        if self.steps % self._sample_every:
            self.goal.update(self.steps * CONTROL_STEP, self.simulation.centre_of_mass(), self._forward)
        return self.goal.progress

    def _sense(self) -> None:
        simulation, step = self.simulation, self.steps
        forward, left, up = simulation.head_axes()
        if math.isnan(up[2]):
            raise Diverged("the pose is not a number")
        self._forward: Vector = forward
        self.fell = up[2] < self._upright
        self._joint_angles[step], self._joint_speeds[step] = simulation.joint_motion()
        np.divide(self._joint_angles[step], self._limits, out=self._angles)
        np.divide(self._joint_speeds[step], SPEED_SENSE_RANGE, out=self._speeds)
        touching = simulation.touching()
        self.touch.fill(0)
        for part in touching:
            self.touch[part] = 1
        if step % self._sample_every == 0 or self.done:
            self._sample(airborne=not touching)
        phase, goal = self._phase + 2 * math.pi * self._frequency * step * CONTROL_STEP, self.goal.direction
        self._head[:] = math.sin(phase), math.cos(phase), forward[2], left[2], dot(forward, goal), dot(left, goal)

    def _sample(self, airborne: bool) -> None:
        centre, time = self.simulation.centre_of_mass(), self.steps * CONTROL_STEP
        if not math.dist(centre, self._start) <= _DIVERGED_SPEED * time:
            raise Diverged(f"the body moved faster than {_DIVERGED_SPEED:g} m/s")
        self.goal.update(time, centre, self._forward)
        clearance = self.simulation.clearance() if airborne and self._reads_clearance else 0.0
        self._samples.append((time, self.goal.progress, clearance, *centre))
        if self._trunk:
            self._pitches.append(self._trunk.pitches(self.simulation.part_motion()[1]))
            self._dragging.append(self._trunk.drags(self.touch))

    def trace(self) -> Trace:
        """What has happened so far, for the objective to score."""
        if not np.all(np.abs(self._joint_speeds) < _DIVERGED_JOINT_SPEED):
            raise Diverged(f"a joint turned faster than {_DIVERGED_JOINT_SPEED:g} rad/s")
        samples = np.array(self._samples)
        return Trace(
            body=self._body,
            duration=self.length * CONTROL_STEP if self.fell else self._samples[-1][0],
            times=samples[:, 0],
            progress=samples[:, 1],
            clearance=samples[:, 2],
            pitch=np.array(self._pitches),
            dragging=np.array(self._dragging, dtype=bool),
            centre=samples[:, 3:],
            joint_angles=self._joint_angles[: self.steps + 1].copy(),
            sliding_speed=self._sliding / self._load if self._load else 0.0,
            work=self.simulation.work - self._settling_work,
            reached=dict(self.goal.reached),
            fell=self.fell,
        )
