import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import solve_discrete_are

from morphogen.encodings.network import Link, Node, last_output, weight_matrix
from morphogen.studies import cart
from morphogen.studies.networks import DoublePole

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
    plant = np.array([cart.advance(tuple((1e-3 * row).tolist()), 0.0) for row in np.eye(6)]).T / 1e-3
    drive = np.array([cart.advance((0.0,) * 6, 1.0)]).T
    cost = solve_discrete_are(plant, drive, np.eye(6), np.eye(1))
    gains = -np.linalg.solve(1 + drive.T @ cost @ drive, drive.T @ cost @ plant)[0]
    weights = gains[[0, 2, 4, 1, 3, 5]] * (4.8, 0.52, 0.52, 2, 2, 2) / cart.FORCE
    return np.array([[*weights, 0.0, 0.0]])


IDLE = np.zeros((1, 5))
START = cart.tilted(DoublePole().start_angle)


def test_the_long_pole_starts_at_four_degrees():
    assert math.degrees(START[2]) == pytest.approx(4, abs=0.02)


def test_a_regulator_balances_and_idleness_does_not():
    steps, jiggle = cart.balance(regulator(), START, cart.STEPS_FOR_SUCCESS)
    assert (steps, jiggle < 0.1) == (cart.STEPS_FOR_SUCCESS, True)
    assert cart.damping_fitness(regulator(), START) > 1
    fallen_after, _ = cart.balance(IDLE, START, 2000)
    assert 10 < fallen_after < 100
    assert cart.damping_fitness(IDLE, START) == pytest.approx(0.1 * fallen_after / 1000)
    assert not cart.passes_without_velocities(IDLE, START)


def test_the_grid_of_starts_has_some_that_even_a_regulator_fails():
    assert len(set(cart.GRID_OF_STARTS)) == 625
    assert 0 < cart.count_balanced(regulator(), cart.GRID_OF_STARTS) < 625


def test_a_signal_passes_a_hidden_neuron_within_one_step():
    nodes = Node(1, 0.0), Node(2, 0.0), Node(3, 1.0), Node(4, 0.5)
    weights = weight_matrix((*nodes, Link(5, 1, 4, 0.2), Link(6, 4, 3, 0.4), Link(7, 2, 3, -0.1)))
    expected = math.tanh(2.45 * (0.4 * math.tanh(2.45 * 0.2 * 3) - 0.1))
    assert last_output(weights, np.array([[3.0]])) == pytest.approx([expected])
