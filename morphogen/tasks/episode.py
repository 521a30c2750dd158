"""One episode. Scoring, the window and Gymnasium all run this."""

import math
from dataclasses import replace

import numpy as np

from morphogen.creature.brain import CONTROL_STEP, NO_CIRCUIT, Circuit, circuit_of
from morphogen.creature.geometry import Floats
from morphogen.creature.robot import Creature
from morphogen.physics.engine import Diverged, Engine
from morphogen.physics.settings import Physics
from morphogen.registry import broken
from morphogen.tasks import state as arrays
from morphogen.tasks.arena import set_scene
from morphogen.tasks.player import Player
from morphogen.tasks.rules import Rules
from morphogen.tasks.stepping import DIVERGED_JOINT_SPEED, DIVERGED_SPEED, play, play_compiled
from morphogen.tasks.stopping import NOTHING, checkpoints, forecast_method
from morphogen.tasks.trace import Trace
from morphogen.tasks.trial import Trial

_SHARE_INSPECTED = 0.25
_DIVERGENCES = {
    arrays.NOT_A_NUMBER: "the pose is not a number",
    arrays.RACING_JOINT: f"a joint turned faster than {DIVERGED_JOINT_SPEED:g} rad/s",
    arrays.RACING_BODY: f"a body moved faster than {DIVERGED_SPEED:g} m/s",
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
        opponent: Creature | None = None,
        side: int = 0,
        metered: bool = False,
        coarse: bool = False,
        tracked: bool = False,
    ) -> None:
        """With an `opponent`, which its own controller moves, the creature takes the near `side`, 0, or the far one.

        If `tracked`, the poses, `centre` and `progress` are up to date after every step. No score changes.
        """
        task, self.engine, self.rules = rules.task, engine, rules
        self.side = side = side if opponent else 0
        creatures = [creature] if opponent is None else [opponent, creature] if side else [creature, opponent]
        rng = np.random.default_rng(trial.seed)
        terrain_rng, goal_rng, scene_rng = rng.spawn(3)
        ground = rules.ground(terrain_rng)
        scene = set_scene([each.body for each in creatures], task, trial, ground, scene_rng)
        self.scene = scene = replace(scene, metered=metered or "work" in rules.needs, coarse=coarse)
        self.all_readings = engine.build(scene, physics)
        if len(self.all_readings.whole) != len(scene.bodies):
            raise broken("engine", physics.engine, "build", "leaves out scene.others", "readings of all scene.bodies")
        self.players = [
            Player(each, number, len(creatures), scene, self.all_readings, rules, goal_rng)
            for number, each in enumerate(creatures)
        ]
        own = self.players[side]
        self.readings, self.observation, self._state = own.readings, own.observation, own.state
        self._course, self._pursuit, self.length = own.course, own.pursuit, int(own.course["length"])
        self._settling = -int(own.course["first_step"])

        even_course = not (ground.solids or scene.others or task.goal.moves) and ground.fluid is None
        self._course["forecast_by"] = self._forecast_by = forecast_method(rules.objective.forecast, even_course)
        # Sliding is costly to read. Random moments give a gait no fixed beat to hide from.
        inspected = rng.random(self.length + 1) < _SHARE_INSPECTED
        for number, player in enumerate(self.players):
            player.course["tracked"], player.state.plan["inspected"] = tracked, inspected
            posture = rng.uniform(-task.start.posture, task.start.posture, len(player.state.commands))
            player.take_position(physics, scene_rng.uniform(0, math.tau) if number else trial.phase, posture)

        kernel = getattr(engine, "kernel", None)
        self._play = play if kernel is None else play_compiled
        self._world: object = engine if kernel is None else kernel
        self._states = tuple(player.state for player in self.players)
        self._circuits = [
            NO_CIRCUIT if each is own else circuit_of(each.creature.body, each.creature.controller)
            for each in self.players
        ]
        self.run(NO_CIRCUIT, self._settling + 1)

    def step(self, commands: Floats) -> None:
        """Move each joint toward its command, a share of its limit in [-1, 1]."""
        self._state.commands[:] = commands
        self.run(NO_CIRCUIT, 1)

    def run(self, circuit: Circuit, steps: int) -> None:
        """Let a controller take that many steps, or as many as are left."""
        self._circuits[self.side] = circuit
        self._play(self._world, self._states, tuple(self._circuits), steps)
        statuses = [int(player.course["status"]) for player in self.players]
        self._status = statuses[self.side]
        if culprits := [number for number, status in enumerate(statuses) if status in _DIVERGENCES]:
            raise Diverged(_DIVERGENCES[statuses[culprits[0]]], culprits)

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
    def ended_early(self) -> bool:
        """By a fall, or in a pit."""
        return self._status in (arrays.FELL, arrays.SUNK)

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

    def traces(self) -> list[Trace]:
        """What has happened so far, for the objective to score: the creature's own, and then any opponent's."""
        return [player.trace() for player in (self.players[::-1] if self.side else self.players)]
