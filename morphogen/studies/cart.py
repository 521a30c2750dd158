"""Two poles on a cart: Wieland's equations of motion, and Gruau's tests for a controller that sees no speeds.

A state is the place and speed of the cart, then the angle and speed of the long pole and of the short
one. Its entries are numbers or, to run many starts at once, arrays.
"""

import math
from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

import numpy as np

from morphogen.robot.network import Floats

State = tuple[Any, Any, Any, Any, Any, Any]
Policy = Callable[[Sequence[Any]], Sequence[Any]]

GRAVITY = 9.8
CART_MASS, LONG_MASS, SHORT_MASS = 1.0, 0.1, 0.01
LONG_HALF, SHORT_HALF = 0.5, 0.05
TRACK_FRICTION, HINGE_FRICTION = 5e-4, 2e-6
FORCE, TRACK_END, FALLEN = 10.0, 2.4, math.radians(36)
TIME_STEP = 0.01
START: State = (0.0, 0.0, math.radians(1), 0.0, 0.0, 0.0)
STEPS_FOR_SUCCESS, STEPS_IN_A_TRIAL, STARTS_FOR_SUCCESS = 100_000, 1000, 200
_START_RANGES = (2.16, 1.35, math.radians(3.6), math.radians(8.6))
_STEPS_OF_JIGGLE = 100

# Products of the above, which would otherwise be worked out many million times.
_LONG_DRAG, _SHORT_DRAG = HINGE_FRICTION / (LONG_MASS * LONG_HALF), HINGE_FRICTION / (SHORT_MASS * SHORT_HALF)
_LONG_MOMENT, _SHORT_MOMENT = LONG_MASS * LONG_HALF, SHORT_MASS * SHORT_HALF
_LONG_SHARE, _SHORT_SHARE = 0.75 * LONG_MASS, 0.75 * SHORT_MASS
_LONG_GAIN, _SHORT_GAIN = 0.75 / LONG_HALF, 0.75 / SHORT_HALF
_TOTAL_MASS = CART_MASS + LONG_MASS + SHORT_MASS


def _accelerations(force: Any, v: Any, a: Any, da: Any, b: Any, db: Any, maths: Any) -> tuple[Any, Any, Any]:
    sin_a, cos_a, sin_b, cos_b = maths.sin(a), maths.cos(a), maths.sin(b), maths.cos(b)
    pull_a, pull_b = GRAVITY * sin_a - _LONG_DRAG * da, GRAVITY * sin_b - _SHORT_DRAG * db
    share_a, share_b = _LONG_SHARE * cos_a, _SHORT_SHARE * cos_b
    push = _LONG_MOMENT * da * da * sin_a + _SHORT_MOMENT * db * db * sin_b - share_a * pull_a - share_b * pull_b
    friction = TRACK_FRICTION * v / (abs(v) + 1e-300)
    cart = (force + push - friction) / (_TOTAL_MASS - share_a * cos_a - share_b * cos_b)
    return cart, _LONG_GAIN * (pull_a - cart * cos_a), _SHORT_GAIN * (pull_b - cart * cos_b)


def advance(state: State, force: Any, maths: Any = math) -> State:
    """One control step, which is two steps of fourth-order Runge-Kutta."""
    x, v, a, da, b, db = state
    h, half, sixth = TIME_STEP, TIME_STEP / 2, TIME_STEP / 6
    for _ in range(2):
        p1, q1, r1 = _accelerations(force, v, a, da, b, db, maths)
        v2, da2, db2 = v + half * p1, da + half * q1, db + half * r1
        p2, q2, r2 = _accelerations(force, v2, a + half * da, da2, b + half * db, db2, maths)
        v3, da3, db3 = v + half * p2, da + half * q2, db + half * r2
        p3, q3, r3 = _accelerations(force, v3, a + half * da2, da3, b + half * db2, db3, maths)
        v4, da4, db4 = v + h * p3, da + h * q3, db + h * r3
        p4, q4, r4 = _accelerations(force, v4, a + h * da3, da4, b + h * db3, db4, maths)
        x, v = x + sixth * (v + 2 * (v2 + v3) + v4), v + sixth * (p1 + 2 * (p2 + p3) + p4)
        a, da = a + sixth * (da + 2 * (da2 + da3) + da4), da + sixth * (q1 + 2 * (q2 + q3) + q4)
        b, db = b + sixth * (db + 2 * (db2 + db3) + db4), db + sixth * (r1 + 2 * (r2 + r3) + r4)
    return x, v, a, da, b, db


def _senses(state: State, velocities: bool) -> tuple[Any, ...]:
    x, v, a, da, b, db = state
    places = x / 4.8, a / 0.52, b / 0.52
    return (*places, v / 2, da / 2, db / 2) if velocities else places


def _standing(state: State) -> Any:
    return (abs(state[0]) <= TRACK_END) & (abs(state[2]) <= FALLEN) & (abs(state[4]) <= FALLEN)


def balance(policy: Policy, velocities: bool, steps: int) -> list[State]:
    """The state after each step that the poles survived."""
    state, history = START, []
    for _ in range(steps):
        state = advance(state, FORCE * policy(_senses(state, velocities))[0])
        if not _standing(state):
            break
        history.append(state)
    return history


def damping_fitness(policy: Policy) -> float:
    """Mostly for standing still at the end, since shaking the cart keeps poles up without knowing their speeds."""
    history = balance(policy, False, STEPS_IN_A_TRIAL)
    jiggle = sum(abs(value) for state in history[-_STEPS_OF_JIGGLE:] for value in state[:4])
    stillness = 0.75 / max(jiggle, 1e-12) if len(history) >= _STEPS_OF_JIGGLE else 0.0
    return 0.1 * len(history) / STEPS_IN_A_TRIAL + 0.9 * stillness


def start_states(shares: Floats) -> Floats:
    """From four rows of numbers between 0 and 1, for the cart and the long pole. The short pole is at rest."""
    return np.vstack([(2 * shares - 1) * np.array(_START_RANGES)[:, None], np.zeros((2, shares.shape[1]))])


GRID_OF_STARTS = start_states(np.array(list(product((0.05, 0.25, 0.5, 0.75, 0.95), repeat=4))).T)


def count_balanced(policy: Policy, velocities: bool, starts: Floats, needed: int = 1) -> int:
    """From how many starts the poles stand for a whole trial. It gives up once fewer than `needed` are left."""
    state: Any = tuple(starts)
    standing = np.ones(starts.shape[1], dtype=bool)
    # Fallen poles go on spinning, and may overflow.
    with np.errstate(all="ignore"):
        for _ in range(STEPS_IN_A_TRIAL):
            state = advance(state, FORCE * policy(_senses(state, velocities))[0], np)
            standing &= _standing(state)
            if np.count_nonzero(standing) < needed:
                return 0
    return int(np.count_nonzero(standing))


def passes_without_velocities(new_policy: Callable[..., Policy]) -> bool:
    """`new_policy` makes a controller with no memory yet; given NumPy's `tanh`, one for arrays."""
    return (
        len(balance(new_policy(), False, STEPS_IN_A_TRIAL)) == STEPS_IN_A_TRIAL
        and count_balanced(new_policy(np.tanh), False, GRID_OF_STARTS, STARTS_FOR_SUCCESS) > 0
        and len(balance(new_policy(), False, STEPS_FOR_SUCCESS)) == STEPS_FOR_SUCCESS
    )
