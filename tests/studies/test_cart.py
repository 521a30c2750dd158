import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import solve_discrete_are

from morphogen.encoding.network import Link, Node, network
from morphogen.studies import cart

POLES = ((cart.LONG_MASS, cart.LONG_HALF), (cart.SHORT_MASS, cart.SHORT_HALF))


def momentum_and_energy(state):
    """From mechanics alone: each pole is a thin rod."""
    _, speed, *poles = state
    momentum, energy = cart.CART_MASS * speed, cart.CART_MASS * speed**2 / 2
    for (mass, half), angle, spin in zip(POLES, poles[::2], poles[1::2], strict=True):
        along, up = speed + half * spin * math.cos(angle), half * spin * math.sin(angle)
        momentum += mass * along
        energy += mass * ((along**2 + up**2) / 2 + (half * spin) ** 2 / 6 + cart.GRAVITY * half * math.cos(angle))
    return momentum, energy


@given(st.tuples(*[st.floats(-0.5, 0.5)] * 6), st.floats(-10, 10))
def test_a_step_adds_the_impulse_and_the_work_of_the_force(state, force):
    after = cart.advance(state, force)
    gains = np.subtract(momentum_and_energy(after), momentum_and_energy(state))
    # What is left is friction.
    assert gains == pytest.approx([force * 0.02, force * (after[0] - state[0])], abs=2e-5)


def regulator():
    """The optimal linear controller, in the order and scale of the network's senses."""
    plant = np.array([cart.advance(tuple(1e-3 * row), 0.0) for row in np.eye(6)]).T / 1e-3
    drive = np.array([cart.advance((0.0,) * 6, 1.0)]).T
    cost = solve_discrete_are(plant, drive, np.eye(6), np.eye(1))
    gains = -np.linalg.solve(1 + drive.T @ cost @ drive, drive.T @ cost @ plant)[0]
    weights = gains[[0, 2, 4, 1, 3, 5]] * (4.8, 0.52, 0.52, 2, 2, 2) / cart.FORCE
    return lambda senses: [np.tanh(sum(weight * sense for weight, sense in zip(weights, senses, strict=True)))]


def test_a_regulator_balances_and_idleness_does_not():
    assert len(cart.balance(regulator(), True, 2000)) == 2000
    assert 10 < len(cart.balance(lambda _: [0.0], True, 2000)) < 100
    assert cart.damping_fitness(lambda _: [0.0]) < 0.01
    assert not cart.passes_without_velocities(lambda *_: lambda _: [0.0])


def test_many_starts_at_once_end_as_each_does_alone(monkeypatch):
    starts, policy, alone = cart.GRID_OF_STARTS[:, ::27], regulator(), 0
    for start in starts.T.tolist():
        monkeypatch.setattr(cart, "START", tuple(start))
        alone += len(cart.balance(policy, True, 1000)) == 1000
    assert 0 < cart.count_balanced(policy, True, starts) == alone < starts.shape[1]
    assert cart.count_balanced(policy, True, starts, needed=alone + 1) == 0
    assert np.unique(cart.GRID_OF_STARTS, axis=1).shape == (6, 625)


def test_a_loop_carries_the_last_output():
    step = network((Node(1, 0.0), Node(2, 0.0), Node(3, 1.0), Link(4, 1, 3, 0.2), Link(5, 3, 3, 0.4)))
    (first,), (second,) = step([1.0]), step([0.0])
    assert (first, second) == pytest.approx((math.tanh(2.45 * 0.2), math.tanh(2.45 * 0.4 * first)))
