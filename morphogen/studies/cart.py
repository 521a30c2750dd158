"""Two poles on a cart: Wieland's equations of motion, and Gruau's tests for a controller that sees no speeds.

A state is the place and speed of the cart, then the angle and speed of the long pole and of the short
one. A policy is a network's matrix of weights. The loop is compiled: a study takes a billion steps.
"""

import math
from itertools import product

import numpy as np
from numba import njit

from morphogen.creature.geometry import Floats

State = tuple[float, float, float, float, float, float]

GRAVITY = 9.8
CART_MASS, LONG_MASS, SHORT_MASS = 1.0, 0.1, 0.01
LONG_HALF, SHORT_HALF = 0.5, 0.05
TRACK_FRICTION, HINGE_FRICTION = 5e-4, 2e-6
FORCE, TRACK_END, FALLEN = 10.0, 2.4, math.radians(36)
TIME_STEP = 0.01
STEPS_FOR_SUCCESS, STEPS_IN_A_TRIAL, STARTS_FOR_SUCCESS = 100_000, 1000, 200
_START_RANGES = (2.16, 1.35, math.radians(3.6), math.radians(8.6))
_STEPS_OF_JIGGLE = 100
_PLACE_SCALE, _ANGLE_SCALE, _SPEED_SCALE = 4.8, 0.52, 2.0


@njit(cache=True)
def _accelerations(force: float, v: float, a: float, da: float, b: float, db: float) -> tuple[float, float, float]:
    sin_a, cos_a, sin_b, cos_b = math.sin(a), math.cos(a), math.sin(b), math.cos(b)
    pull_a = GRAVITY * sin_a - HINGE_FRICTION / (LONG_MASS * LONG_HALF) * da
    pull_b = GRAVITY * sin_b - HINGE_FRICTION / (SHORT_MASS * SHORT_HALF) * db
    push = LONG_MASS * (LONG_HALF * da * da * sin_a - 0.75 * cos_a * pull_a)
    push += SHORT_MASS * (SHORT_HALF * db * db * sin_b - 0.75 * cos_b * pull_b)
    mass = CART_MASS + LONG_MASS * (1 - 0.75 * cos_a * cos_a) + SHORT_MASS * (1 - 0.75 * cos_b * cos_b)
    cart = (force + push - TRACK_FRICTION * np.sign(v)) / mass
    return cart, 0.75 / LONG_HALF * (pull_a - cart * cos_a), 0.75 / SHORT_HALF * (pull_b - cart * cos_b)


@njit(cache=True)
def advance(state: State, force: float) -> State:
    """One control step, which is two steps of fourth-order Runge-Kutta."""
    x, v, a, da, b, db = state
    h, half, sixth = TIME_STEP, TIME_STEP / 2, TIME_STEP / 6
    for _ in range(2):
        p1, q1, r1 = _accelerations(force, v, a, da, b, db)
        v2, da2, db2 = v + half * p1, da + half * q1, db + half * r1
        p2, q2, r2 = _accelerations(force, v2, a + half * da, da2, b + half * db, db2)
        v3, da3, db3 = v + half * p2, da + half * q2, db + half * r2
        p3, q3, r3 = _accelerations(force, v3, a + half * da2, da3, b + half * db2, db3)
        v4, da4, db4 = v + h * p3, da + h * q3, db + h * r3
        p4, q4, r4 = _accelerations(force, v4, a + h * da3, da4, b + h * db3, db4)
        x, v = x + sixth * (v + 2 * (v2 + v3) + v4), v + sixth * (p1 + 2 * (p2 + p3) + p4)
        a, da = a + sixth * (da + 2 * (da2 + da3) + da4), da + sixth * (q1 + 2 * (q2 + q3) + q4)
        b, db = b + sixth * (db + 2 * (db2 + db3) + db4), db + sixth * (r1 + 2 * (r2 + r3) + r4)
    return x, v, a, da, b, db


@njit(cache=True)
def balance(weights: Floats, state: State, steps: int) -> tuple[int, float]:
    """The steps for which the poles stood, and how far from rest cart and long pole were in the last hundred.

    A network with three inputs is told the places, and one with six the speeds too.
    """
    neurons, signals = weights.shape
    bias = signals - neurons - 1
    values, jiggles = np.zeros(signals), np.zeros(_STEPS_OF_JIGGLE)
    values[bias] = 1.0
    for step in range(steps):
        x, v, a, da, b, db = state
        senses = (
            x / _PLACE_SCALE,
            a / _ANGLE_SCALE,
            b / _ANGLE_SCALE,
            v / _SPEED_SCALE,
            da / _SPEED_SCALE,
            db / _SPEED_SCALE,
        )
        for place in range(bias):
            values[place] = senses[place]
        for neuron in range(neurons):
            drive = 0.0
            for source in range(signals):
                drive += weights[neuron, source] * values[source]
            values[bias + 1 + neuron] = math.tanh(drive)
        x, v, a, da, b, db = state = advance(state, FORCE * values[-1])
        if not (abs(x) <= TRACK_END and abs(a) <= FALLEN and abs(b) <= FALLEN):
            return step, jiggles.sum()
        jiggles[step % _STEPS_OF_JIGGLE] = abs(x) + abs(v) + abs(a) + abs(da)
    return steps, jiggles.sum()


def tilted(angle: float) -> State:
    """At rest, with the long pole at that angle."""
    return 0.0, 0.0, angle, 0.0, 0.0, 0.0


def damping_fitness(weights: Floats, start: State) -> float:
    """Mostly for standing still at the end, since shaking the cart keeps poles up without knowing their speeds."""
    steps, jiggle = balance(weights, start, STEPS_IN_A_TRIAL)
    stillness = 0.75 / max(jiggle, 1e-12) if steps >= _STEPS_OF_JIGGLE else 0.0
    return float(0.1 * steps / STEPS_IN_A_TRIAL + 0.9 * stillness)


def start_states(shares: Floats) -> list[State]:
    """From rows of four numbers between 0 and 1, for the cart and the long pole. The short pole is at rest."""
    return [(x, v, a, da, 0.0, 0.0) for x, v, a, da in ((2 * shares - 1) * _START_RANGES).tolist()]


GRID_OF_STARTS = start_states(np.array(list(product((0.05, 0.25, 0.5, 0.75, 0.95), repeat=4))))


def count_balanced(weights: Floats, starts: list[State]) -> int:
    return sum(balance(weights, start, STEPS_IN_A_TRIAL)[0] == STEPS_IN_A_TRIAL for start in starts)


def passes_without_velocities(weights: Floats, start: State) -> bool:
    return (
        balance(weights, start, STEPS_FOR_SUCCESS)[0] == STEPS_FOR_SUCCESS
        and count_balanced(weights, GRID_OF_STARTS) >= STARTS_FOR_SUCCESS
    )
