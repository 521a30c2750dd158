"""One episode. Scoring, the window and Gymnasium all run this."""

import math
from itertools import accumulate

import numpy as np

from morphogen.creature.brain import CONTROL_HZ, CONTROL_STEP, NO_CIRCUIT, Circuit
from morphogen.creature.geometry import Floats
from morphogen.creature.robot import Creature
from morphogen.creature.senses import signals_by_sense
from morphogen.physics.engine import Diverged, Engine, Readings
from morphogen.physics.scene import Scene
from morphogen.physics.settings import Physics
from morphogen.tasks import state as arrays
from morphogen.tasks.goals import REACHED, new_pursuit
from morphogen.tasks.rules import Rules
from morphogen.tasks.state import STEPS_BETWEEN_SAMPLES, State
from morphogen.tasks.stepping import DIVERGED_JOINT_SPEED, DIVERGED_SPEED, play, play_compiled
from morphogen.tasks.stopping import NOTHING, checkpoints, forecast_method
from morphogen.tasks.trace import Trace
from morphogen.tasks.trial import Trial

_DROP_HEIGHT = 0.005
_SHARE_INSPECTED = 0.25
_DIVERGENCES = {
    arrays.NOT_A_NUMBER: "the pose is not a number",
    arrays.RACING_JOINT: f"a joint turned faster than {DIVERGED_JOINT_SPEED:g} rad/s",
    arrays.RACING_BODY: f"the body moved faster than {DIVERGED_SPEED:g} m/s",
}


class Episode:
    """Settles the body on creation; then call `step` or `run` until `done`. Each may raise Diverged."""

    def __init__(
        self,
        engine: Engine,
        creature: Creature,
        rules: Rules,
        physics: Physics,
        trial: Trial,
        *,
        metered: bool = False,
        coarse: bool = False,
        tracked: bool = False,
    ) -> None:
        """If `tracked`, the poses, `centre` and `progress` are up to date after every step. No score changes."""
        task, body, needs = rules.task, creature.body, rules.needs
        self.engine, self.rules = engine, rules
        self.length = round(task.duration * CONTROL_HZ)
        self._settling = round(task.settle * CONTROL_HZ)
        rng = np.random.default_rng(trial.seed)
        terrain_rng, goal_rng = rng.spawn(2)
        ground = rules.ground(terrain_rng)
        self.scene = Scene(
            body, ground, trial.friction, trial.heading, _DROP_HEIGHT, metered or "work" in needs, coarse
        )
        self.readings = engine.build(self.scene, physics)
        self._state = state = self._new_state(self.readings, new_pursuit(task.goal, self.length, goal_rng))
        self.observation = state.observation
        self._course, self._pursuit = state.course[0], state.pursuit[0]

        even_course = not ground.blocks and ground.fluid is None and not task.goal.moves
        self._forecast_by = forecast_method(rules.objective.forecast, even_course)
        for field, value in {
            "step": -self._settling - 1,
            "first_step": -self._settling,
            "length": self.length,
            "sample_every": 1 if "every_step" in needs else STEPS_BETWEEN_SAMPLES,
            "tracked": tracked,
            "reads_clearance": "clearance" in needs,
            "forecast_by": self._forecast_by,
            "upright": math.cos(task.objective.tilt),
            "slew": physics.joint_speed * CONTROL_STEP,
            "phase": trial.phase,
            "frequency": creature.controller.frequency,
        }.items():
            self._course[field] = value
        # Sliding is costly to read. Random moments give a gait no fixed beat to hide from.
        state.plan["inspected"] = rng.random(self.length + 1) < _SHARE_INSPECTED
        posture = rng.uniform(-task.start.posture, task.start.posture, len(state.commands))
        self.readings.joints["target"] = state.limits * posture

        kernel = getattr(engine, "kernel", None)
        self._play = play if kernel is None else play_compiled
        self._world: object = engine if kernel is None else kernel
        self.run(NO_CIRCUIT, self._settling + 1)

    def _new_state(self, readings: Readings, goal: tuple[np.ndarray, Floats]) -> State:
        body, needs, rows = self.scene.body, self.rules.needs, self.length + 1
        *starts, width = accumulate(map(len, signals_by_sense(body).values()), initial=0)
        masses = np.array([part.mass_and_inertia(body.density)[0] for part in body.parts])
        members = np.zeros(len(body.parts), arrays.MEMBER)
        members["share"] = masses / masses.sum()
        members["half_length"] = [part.length / 2 for part in body.parts]
        return State(
            readings,
            np.zeros(1, arrays.COURSE),
            np.array([tuple(starts)], arrays.COLUMNS),
            *goal,
            members,
            limits=np.array([hinge.joint.limit for hinge in body.hinges], float),
            observation=np.zeros(width),
            commands=np.zeros(len(readings.joints)),
            plan=np.zeros(rows, arrays.PLAN),
            angles=np.zeros((rows, len(readings.joints))),
            samples=np.zeros(rows, arrays.SAMPLE),
            poses=np.zeros((rows if "parts" in needs else 0, len(body.parts)), arrays.POSE),
        )

    def step(self, commands: Floats) -> None:
        """Move each joint toward its command, a share of its limit in [-1, 1]."""
        self._state.commands[:] = commands
        self.run(NO_CIRCUIT, 1)

    def run(self, circuit: Circuit, steps: int) -> None:
        """Let a controller take that many steps, or as many as are left."""
        self._play(self._world, self._state, circuit, steps)
        self._status = int(self._course["status"])
        if self._status in _DIVERGENCES:
            raise Diverged(_DIVERGENCES[self._status])

    def stop_below(self, bar: float) -> dict[int, float]:
        """End the episode once its forecast falls short of `bar`.

        Returns the checks that are left to the caller, if the objective forecasts by a function of its own.
        """
        checks = checkpoints(self._forecast_by, self.length)
        if self._forecast_by == NOTHING:
            return checks if self.rules.objective.forecast else {}
        for step, share in checks.items():
            self._state.plan[step]["needed"] = share * bar
        return {}

    @property
    def done(self) -> bool:
        return self._status != arrays.RUNNING

    @property
    def fell(self) -> bool:
        return self._status == arrays.FELL

    @property
    def forecast(self) -> float | None:
        """What the objective was set to pay, if the episode was ended as hopeless."""
        return float(self._course["forecast"]) if self._status == arrays.HOPELESS else None

    @property
    def steps(self) -> int:
        return int(self._course["step"])

    @property
    def simulated_seconds(self) -> float:
        return (self._settling + self.steps) * CONTROL_STEP

    @property
    def centre(self) -> Floats:
        return np.array(self._course["centre"])

    @property
    def progress(self) -> float:
        return float(self._pursuit["progress"])

    @property
    def goal_direction(self) -> Floats:
        return np.array(self._pursuit["direction"])

    @property
    def target(self) -> Floats | None:
        return np.array(self._pursuit["target"]) if self._pursuit["moves"] else None

    def trace(self) -> Trace:
        """What has happened so far, for the objective to score."""
        state, course = self._state, self._course
        samples, poses = state.samples[: course["samples"]], state.poses[: course["samples"]]
        return Trace(
            body=self.scene.body,
            duration=self.length * CONTROL_STEP if self.fell else float(samples["time"][-1]),
            times=samples["time"].copy(),
            centre=samples["centre"].copy(),
            progress=samples["progress"].copy(),
            clearance=samples["clearance"].copy(),
            touch=poses["touch"].copy(),
            positions=poses["centre"].copy(),
            axes=poses["axis"].copy(),
            joint_angles=state.angles[: self.steps + 1].copy(),
            rearmost_progress=float(state.members["advance"].min()),
            sliding_speed=float(course["sliding"] / course["load"]) if course["load"] else 0.0,
            work=float(self.readings.whole[0]["work"] - course["settling_work"]),
            reached={side: float(self._pursuit[side]) for side in REACHED} if self._pursuit["moves"] else {},
            fell=self.fell,
        )
