"""Goals: the direction in which the creature should go, and its progress."""

import math
from typing import Any

import numpy as np

from morphogen.compiler import compiled_part
from morphogen.creature.geometry import Floats, Records
from morphogen.seeds import Rng
from morphogen.tasks.task import Goal

_PURSUIT = np.dtype(
    [
        ("direction", "f8", 3),  # a level unit vector toward the goal
        ("progress", "f8"),
        ("by_object", "?"),  # whether it is the object, and not the creature, that has to get there
        ("to_object", "?"),  # whether the object is the goal
        ("start", "f8", 2),  # x and y: at first if the goal lies ahead, and a step ago if it is the object
        ("moves", "?"),  # the rest is for a target that moves
        ("distance", "f8"),
        ("reach", "f8"),
        ("patience", "f8"),
        ("target", "f8", 3),
        ("placed", "i8"),  # how many targets there have been
        ("side", "f8"),  # 1 for the left, -1 for the right
        ("nearest", "f8"),
        ("leaves", "f8"),
        ("targets_left", "f8"),
        ("targets_right", "f8"),
    ],
    align=True,
)
REACHED = ("targets_left", "targets_right")


def new_pursuit(goal: Goal, steps: int, forward: int, rng: Rng) -> tuple[Records, Floats]:
    """The state of the chase, and the bearing of every target that it could come to need.

    `forward` is the way along x that the creature faces, 1 or -1.
    """
    pursuit = np.zeros(1, _PURSUIT)
    pursuit["direction"] = (forward, 0, 0)
    pursuit["by_object"], pursuit["to_object"] = goal.mover == "object", goal.kind == "object"
    if not goal.moves:
        return pursuit, np.zeros(0)
    side = 1 if rng.random() < 0.5 else -1
    pursuit[["moves", "distance", "reach", "patience", "side"]] = True, goal.distance, goal.reach, goal.patience, side
    return pursuit, rng.uniform(*goal.bearing, steps + 2)


@compiled_part
def pursue(pursuit: Any, bearings: Floats, time: float, centre: Floats, forward: Floats) -> None:
    """With a moving target, progress adds up how much nearer the creature came to each, at its nearest.

    Overshooting then costs only time, so evolution need not slow down before it can learn to steer.
    """
    if not pursuit["moves"]:
        if time == 0:
            pursuit["start"][0] = centre[0]
        pursuit["progress"] = (centre[0] - pursuit["start"][0]) * pursuit["direction"][0]
        return
    direction, target = pursuit["direction"], pursuit["target"]
    if time > 0:
        x, y = target[0] - centre[0], target[1] - centre[1]
        distance = math.sqrt(x * x + y * y)
        pursuit["progress"] += max(pursuit["nearest"] - distance, 0.0)
        pursuit["nearest"] = min(pursuit["nearest"], distance)
        if distance < pursuit["reach"]:
            pursuit["targets_left"] += pursuit["side"] > 0
            pursuit["targets_right"] += pursuit["side"] < 0
        elif time < pursuit["leaves"]:
            direction[0], direction[1] = x / distance, y / distance
            return
    pursuit["side"] = -pursuit["side"]
    angle = math.atan2(forward[1], forward[0]) + pursuit["side"] * bearings[pursuit["placed"]]
    pursuit["placed"] += 1
    direction[0], direction[1] = math.cos(angle), math.sin(angle)
    for k in range(3):
        target[k] = centre[k] + pursuit["distance"] * direction[k]
    pursuit["nearest"], pursuit["leaves"] = pursuit["distance"], time + pursuit["patience"]


@compiled_part
def approach(pursuit: Any, time: float, centre: Floats, goal: Floats) -> None:
    """Progress adds up the creature's own moves toward a goal that may move too."""
    direction, last = pursuit["direction"], pursuit["start"]
    if time > 0:
        pursuit["progress"] += (centre[0] - last[0]) * direction[0] + (centre[1] - last[1]) * direction[1]
    last[0], last[1] = centre[0], centre[1]
    x, y = goal[0] - centre[0], goal[1] - centre[1]
    distance = math.sqrt(x * x + y * y)
    if distance > 0:
        direction[0], direction[1] = x / distance, y / distance
