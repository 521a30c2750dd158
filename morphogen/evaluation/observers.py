"""Extra readings of an episode, taken after settling and after every control step."""

import math
from collections import defaultdict
from typing import Any

import numpy as np

from morphogen.creature.body import Body
from morphogen.creature.brain import Floats
from morphogen.physics.settings import CONTROL_STEP
from morphogen.tasks.episode import Episode


class Auditor:
    """Looks for what real physics would not allow. The episode must be metered."""

    def __init__(self, body: Body) -> None:
        self._masses, self._axial, self._across = np.array([p.mass_and_inertia(body.density) for p in body.parts]).T
        self._limits = [joint.limit for joint in body.joints]
        self._lowest_balance = math.inf
        self.measures = {"free_energy": 0.0, "penetration": 0.0, "beyond_limit": 0.0}

    def __call__(self, episode: Episode) -> None:
        simulation = episode.simulation
        centres, axes, velocities, spins = simulation.part_motion()
        along = np.square((spins * axes).sum(1))
        turning = self._axial * along + self._across * (np.square(spins).sum(1) - along)
        moving = self._masses * np.square(velocities).sum(1)
        energy = (moving + turning).sum() / 2 + simulation.gravity * (self._masses * centres[:, 2]).sum()
        # Friction and impacts can only lower this balance, so any rise is energy from nowhere.
        balance = (energy - simulation.net_work) / self._masses.sum()
        self._lowest_balance = min(self._lowest_balance, balance)
        angles, _ = simulation.joint_motion()
        readings = {
            "free_energy": balance - self._lowest_balance,
            "penetration": simulation.penetration(),
            "beyond_limit": max((abs(a) - limit for a, limit in zip(angles, self._limits, strict=True)), default=0.0),
        }
        self.measures = {name: float(max(worst, readings[name])) for name, worst in self.measures.items()}


class Recorder:
    def __init__(self) -> None:
        self._rows: dict[str, list[Any]] = defaultdict(list)
        self._ground: dict[str, Any] = {}

    def __call__(self, episode: Episode) -> None:
        simulation = episode.simulation
        centres, axes, _, _ = simulation.part_motion()
        readings = {
            "time": episode.steps * CONTROL_STEP,
            "centre_of_mass": simulation.centre_of_mass(),
            "head_axes": simulation.head_axes(),
            "part_centres": centres,
            "part_axes": axes,
            "joint_angles": simulation.joint_motion()[0],
            "touch": episode.touch.copy(),
            "goal_direction": episode.goal.direction,
            "progress": episode.progress(),
        }
        if episode.goal.target is not None:
            readings["target"] = episode.goal.target
        if episode.steps == 0:
            ground = simulation.ground
            self._ground = {"blocks": simulation.blocks(), "slope": ground.slope, "water": ground.fluid is not None}
        for name, reading in readings.items():
            self._rows[name].append(reading)

    def trajectory(self) -> dict[str, Floats]:
        return {name: np.array(rows) for name, rows in (self._rows | self._ground).items()}
