"""One creature in an episode: the state that it starts with, and the trace that it leaves."""

import math
from itertools import accumulate

import numpy as np

from morphogen.creature.brain import CONTROL_HZ, CONTROL_STEP
from morphogen.creature.geometry import Floats
from morphogen.creature.robot import Creature
from morphogen.creature.senses import COMPANY_SENSES, signals_by_sense
from morphogen.physics.engine import Readings
from morphogen.physics.scene import Scene
from morphogen.physics.settings import Physics
from morphogen.seeds import Rng
from morphogen.tasks import state as arrays
from morphogen.tasks.goals import REACHED, new_pursuit
from morphogen.tasks.rules import Rules
from morphogen.tasks.state import NOBODY, STEPS_BETWEEN_SAMPLES, State
from morphogen.tasks.trace import Trace, Track


class Player:
    def __init__(
        self, creature: Creature, side: int, sides: int, scene: Scene, readings: Readings, rules: Rules, goal_rng: Rng
    ) -> None:
        """Of the scene's bodies, the first `sides` are creatures, and this one is number `side`."""
        self.creature, self.scene, self._side, self._sides = creature, scene, side, sides
        task, body, bodies = rules.task, creature.body, scene.bodies
        length, settling = round(task.duration * CONTROL_HZ), round(task.settle * CONTROL_HZ)
        # Whoever has company senses it in every step, and may be judged by where it is.
        needs = rules.needs | ({"every_step", "parts"} if scene.others else set())
        self.readings = own = readings.by_body(bodies)[side]
        self._first_parts = list(accumulate((len(each.parts) for each in bodies), initial=0))
        *starts, width = accumulate(map(len, signals_by_sense(body).values()), initial=0)
        masses = np.array([part.mass_and_inertia(body.density)[0] for part in body.parts])
        members = np.zeros(len(body.parts), arrays.MEMBER)
        members["share"] = masses / masses.sum()
        members["half_length"] = [part.length / 2 for part in body.parts]
        self.state = State(
            own,
            readings.parts,
            np.zeros(1, arrays.COURSE),
            np.array([tuple(starts)], arrays.COLUMNS),
            *new_pursuit(task.goal, length, -1 if side else 1, goal_rng),
            members,
            limits=np.array([hinge.joint.limit for hinge in body.hinges], float),
            observation=np.zeros(width),
            commands=np.zeros(len(own.joints)),
            plan=np.zeros(length + 1, arrays.PLAN),
            angles=np.zeros((length + 1, len(own.joints))),
            samples=np.zeros(length + 1, arrays.SAMPLE),
            poses=np.zeros((length + 1 if "parts" in needs else 0, len(readings.parts)), arrays.POSE),
        )
        self.observation = self.state.observation[
            : width - len(COMPANY_SENSES) * (not rules.company_senses(scene.ground))
        ]
        self.course, self.pursuit = self.state.course[0], self.state.pursuit[0]
        ground = scene.ground
        for field, value in {
            "step": -settling - 1,
            "first_step": -settling,
            "length": length,
            "sample_every": 1 if "every_step" in needs else STEPS_BETWEEN_SAMPLES,
            "reads_clearance": "clearance" in needs,
            "upright": math.cos(task.objective.tilt),
            "plays_on": task.is_contest,
            "floor": (-math.sin(ground.slope), math.cos(ground.slope), ground.level if ground.pits else -math.inf),
            "object": self._first_parts[sides] if len(bodies) > sides else NOBODY,
            "opponent": self._first_parts[1 - side] if sides > 1 else NOBODY,
            "frequency": creature.controller.frequency,
        }.items():
            self.course[field] = value

    def take_position(self, physics: Physics, phase: float, posture: Floats) -> None:
        """`posture` has a share of each joint's limit."""
        self.course["slew"], self.course["phase"] = physics.joint_speed * CONTROL_STEP, phase
        self.readings.joints["target"] = self.state.limits * posture

    def trace(self) -> Trace:
        """What has happened so far, for the objective to score."""
        state, course, others = self.state, self.course, self.scene.placed[self._sides :]
        samples, own = state.samples[: course["samples"]], self._track(self._side)
        cut_short = course["status"] in (arrays.FELL, arrays.SUNK)
        return Trace(
            body=own.body,
            duration=float(course["length"] * CONTROL_STEP if cut_short else samples["time"][-1]),
            times=samples["time"].copy(),
            centre=samples["centre"].copy(),
            progress=samples["progress"].copy(),
            clearance=samples["clearance"].copy(),
            touch=own.touch,
            positions=own.positions,
            axes=own.axes,
            joint_angles=state.angles[: course["step"] + 1].copy(),
            rearmost_progress=float(state.members["advance"].min()),
            sliding_speed=float(course["sliding"] / course["load"]) if course["load"] else 0.0,
            work=float(self.readings.whole[0]["work"] - course["settling_work"]),
            reached=self._reached(),
            fell=bool(course["fell"]),
            across=own.across,
            objects={each.name: self._track(number) for number, each in enumerate(others, self._sides)},
            opponent=self._track(1 - self._side) if self._sides > 1 else None,
        )

    def _track(self, number: int) -> Track:
        first, end = self._first_parts[number : number + 2]
        poses = self.state.poses[: self.course["samples"], first:end]
        return Track(self.scene.bodies[number], *(poses[name].copy() for name in ("centre", "axis", "across", "touch")))

    def _reached(self) -> dict[str, float]:
        reached = {side: float(self.pursuit[side]) for side in REACHED} if self.pursuit["moves"] else {}
        if pits := self.scene.ground.pits:
            parts, slope = self.readings.parts, self.scene.ground.slope
            rearmost = (parts["centre"] @ (math.cos(slope), 0, math.sin(slope))).min() - self.scene.start_line
            reached["pits_crossed"] = float(sum(far <= rearmost for _, far in pits))
        return reached
