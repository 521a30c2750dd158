"""Goals: the direction in which the creature should go, and its progress."""

import math
from typing import Protocol

from morphogen.creature.geometry import Vector
from morphogen.seeds import Rng
from morphogen.tasks.task import Goal


class Pursuit(Protocol):
    direction: Vector
    """A level unit vector toward the goal."""
    progress: float
    target: Vector | None
    reached: dict[str, float]

    def update(self, time: float, centre: Vector, forward: Vector) -> None: ...


class Ahead:
    def __init__(self, centre: Vector) -> None:
        self.direction: Vector = (1.0, 0.0, 0.0)
        self.progress = 0.0
        self.target: Vector | None = None
        self.reached: dict[str, float] = {}
        self._start = centre[0]

    def update(self, time: float, centre: Vector, forward: Vector) -> None:
        self.progress = centre[0] - self._start


class MovingTarget:
    """Progress adds up how much nearer the creature came to each target, at its nearest.

    Overshooting then costs only time, so evolution need not slow down before it can learn to steer.
    """

    def __init__(self, goal: Goal, centre: Vector, forward: Vector, rng: Rng) -> None:
        self._goal, self._rng = goal, rng
        self._side = 1 if rng.random() < 0.5 else -1
        self.progress = 0.0
        self.reached = {"targets_left": 0.0, "targets_right": 0.0}
        self._x = self._y = self._nearest = self._leaves = 0.0
        self._place(0.0, centre, forward)

    def update(self, time: float, centre: Vector, forward: Vector) -> None:
        x, y = self._x - centre[0], self._y - centre[1]
        distance = math.hypot(x, y)
        self.progress += max(self._nearest - distance, 0.0)
        self._nearest = min(self._nearest, distance)
        if distance < self._goal.reach:
            self.reached["targets_left" if self._side > 0 else "targets_right"] += 1
        if distance < self._goal.reach or time >= self._leaves:
            self._place(time, centre, forward)
        else:
            self.direction = (x / distance, y / distance, 0.0)

    def _place(self, time: float, centre: Vector, forward: Vector) -> None:
        goal = self._goal
        self._side = -self._side
        angle = math.atan2(forward[1], forward[0]) + self._side * self._rng.uniform(*goal.bearing)
        self.direction = (math.cos(angle), math.sin(angle), 0.0)
        self._x, self._y = centre[0] + goal.distance * self.direction[0], centre[1] + goal.distance * self.direction[1]
        self.target: Vector | None = (self._x, self._y, centre[2])
        self._nearest, self._leaves = goal.distance, time + goal.patience
