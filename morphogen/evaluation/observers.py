"""Extra readings of an episode, taken after settling and after every control step."""

import math
from collections import defaultdict
from typing import Any

import numpy as np

from morphogen.creature.brain import CONTROL_STEP
from morphogen.creature.geometry import Floats
from morphogen.physics.engine import PENETRATION, VELOCITIES
from morphogen.tasks.episode import Episode


class Auditor:
    """Looks for what real physics would not allow. The episode must be metered and tracked."""

    def __init__(self) -> None:
        self._lowest_balance = math.inf
        self.measures = {"free_energy": 0.0, "penetration": 0.0, "beyond_limit": 0.0}

    def __call__(self, episode: Episode) -> None:
        if episode.steps == 0:
            # Bodies pass energy to each other, so the balance is that of the whole scene.
            bodies = episode.scene.bodies
            inertias = [part.mass_and_inertia(body.density) for body in bodies for part in body.parts]
            self._masses, *self._moments = np.array(inertias).T
            self._limits = np.array([hinge.joint.limit for body in bodies for hinge in body.hinges])
        episode.engine.read(VELOCITIES | PENETRATION)
        whole, parts, joints = episode.all_readings
        along, across = (np.square((parts["spin"] * parts[vector]).sum(1)) for vector in ("axis", "across"))
        squared_spins = along, across, np.square(parts["spin"]).sum(1) - along - across
        turning = np.multiply(self._moments, squared_spins).sum(0)
        moving = self._masses * np.square(parts["velocity"]).sum(1)
        potential = episode.scene.gravity * self._masses * parts["centre"][:, 2]
        energy = ((moving + turning) / 2 + potential).sum()
        # Friction and impacts can only lower this balance, so any rise is energy from nowhere.
        balance = (energy - whole["net_work"].sum()) / self._masses.sum()
        self._lowest_balance = min(self._lowest_balance, balance)
        readings = {
            "free_energy": balance - self._lowest_balance,
            "penetration": whole["penetration"].max(),
            "beyond_limit": (np.abs(joints["angle"]) - self._limits).max(initial=0.0),
        }
        self.measures = {name: float(max(worst, readings[name])) for name, worst in self.measures.items()}


class Recorder:
    """The episode must be tracked."""

    def __init__(self) -> None:
        self._rows: dict[str, list[Any]] = defaultdict(list)
        self._setting: dict[str, Any] = {}

    def __call__(self, episode: Episode) -> None:
        if episode.steps == 0:
            self._setting = _setting_of(episode)
        for name, reading in _moment_of(episode).items():
            self._rows[name].append(np.array(reading))

    def trajectory(self) -> dict[str, Floats]:
        return {name: np.array(rows) for name, rows in (self._rows | self._setting).items()}


def snapshot(episode: Episode) -> dict[str, Floats]:
    """The trajectory of the present moment alone."""
    moment = {name: np.array([reading]) for name, reading in _moment_of(episode).items()}
    return moment | {name: np.array(value) for name, value in _setting_of(episode).items()}


def _setting_of(episode: Episode) -> dict[str, Any]:
    scene = episode.scene
    setting = {"blocks": scene.blocks(), "slope": scene.ground.slope, "water": scene.ground.fluid is not None}
    if scene.ground.pits:
        setting["level"] = scene.ground.level
    if scene.others:
        others = [(number, body) for number, body in enumerate(scene.bodies) if number != episode.side]
        parts = [(part, number >= len(episode.players)) for number, body in others for part in body.parts]
        setting["other_sizes"] = [part.outline for part, _ in parts]
        setting["other_is_object"] = [is_object for _, is_object in parts]
    return setting


def _moment_of(episode: Episode) -> dict[str, Any]:
    (whole,), parts, joints = episode.readings
    moment = {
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
        moment["target"] = episode.target
    if episode.scene.others:
        everyone = episode.all_readings.by_body(episode.scene.bodies)
        others = np.concatenate([each.parts for number, each in enumerate(everyone) if number != episode.side])
        moment |= {"other_centres": others["centre"], "other_axes": others["axis"], "other_widths": others["across"]}
    return moment
