"""Extra readings of an episode, taken after settling and after every control step."""

import math
from collections import defaultdict
from typing import Any

import numpy as np

from morphogen.creature.body import Body
from morphogen.creature.brain import CONTROL_STEP
from morphogen.creature.geometry import Floats
from morphogen.physics.engine import PENETRATION, VELOCITIES
from morphogen.tasks.episode import Episode


class Auditor:
    """Looks for what real physics would not allow. The episode must be metered and tracked."""

    def __init__(self, body: Body) -> None:
        self._masses, *self._moments = np.array([p.mass_and_inertia(body.density) for p in body.parts]).T
        self._limits = np.array([hinge.joint.limit for hinge in body.hinges])
        self._lowest_balance = math.inf
        self.measures = {"free_energy": 0.0, "penetration": 0.0, "beyond_limit": 0.0}

    def __call__(self, episode: Episode) -> None:
        episode.engine.read(VELOCITIES | PENETRATION)
        (whole,), parts, joints = episode.readings
        along, across = (np.square((parts["spin"] * parts[vector]).sum(1)) for vector in ("axis", "across"))
        squared_spins = along, across, np.square(parts["spin"]).sum(1) - along - across
        turning = np.multiply(self._moments, squared_spins).sum(0)
        moving = self._masses * np.square(parts["velocity"]).sum(1)
        potential = episode.scene.gravity * self._masses * parts["centre"][:, 2]
        energy = ((moving + turning) / 2 + potential).sum()
        # Friction and impacts can only lower this balance, so any rise is energy from nowhere.
        balance = (energy - whole["net_work"]) / self._masses.sum()
        self._lowest_balance = min(self._lowest_balance, balance)
        readings = {
            "free_energy": balance - self._lowest_balance,
            "penetration": whole["penetration"],
            "beyond_limit": (np.abs(joints["angle"]) - self._limits).max(initial=0.0),
        }
        self.measures = {name: float(max(worst, readings[name])) for name, worst in self.measures.items()}


class Recorder:
    """The episode must be tracked."""

    def __init__(self) -> None:
        self._rows: dict[str, list[Any]] = defaultdict(list)
        self._ground: dict[str, Any] = {}

    def __call__(self, episode: Episode) -> None:
        if episode.steps == 0:
            ground = episode.scene.ground
            self._ground = {"blocks": episode.scene.blocks(), "slope": ground.slope, "water": ground.fluid is not None}
        (whole,), parts, joints = episode.readings
        readings = {
            "time": episode.steps * CONTROL_STEP,
            "centre_of_mass": episode.centre,
            "head_axes": whole["head"],
            "part_centres": parts["centre"],
            "part_axes": parts["axis"],
            "part_widths": parts["across"],
            "joint_angles": joints["angle"],
            "touch": parts["touch"],
            "goal_direction": episode.goal_direction,
            "progress": episode.progress,
        }
        if episode.target is not None:
            readings["target"] = episode.target
        for name, reading in readings.items():
            self._rows[name].append(np.array(reading))

    def trajectory(self) -> dict[str, Floats]:
        return {name: np.array(rows) for name, rows in (self._rows | self._ground).items()}
