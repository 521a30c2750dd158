"""Random gaits for a body that has none. Like joints move alike, and a wave runs along the body."""

import math
from typing import NamedTuple

from morphogen.creature.body import Body
from morphogen.creature.controller import RHYTHM, Connection, Controller, Neuron, motor_names
from morphogen.creature.symmetry import side_of
from morphogen.seeds import Rng, pick

# In rad: the range from which a gait draws its widest swing. A tall robot needs a gentle one.
_SWINGS = (0.1, 0.7)
_SHARE_STILL, _SHARE_TAKING_TURNS = 0.25, 0.75


class _Role(NamedTuple):
    """What a hinge does in a gait."""

    kind: tuple[int, int]
    """The number of hinges before it in its limb, and the axis that its own is nearest to."""
    sign: float
    """That of the command which moves it as its like on the left would."""
    side: int
    place: float
    """Of its limb, from 0 for the foremost to 1 for the hindmost."""


def random_gait(body: Body, frequencies: tuple[float, float], rng: Rng) -> Controller:
    roles = _roles(body)
    side_lag = math.pi * (rng.random() < _SHARE_TAKING_TURNS)
    # A trot on four legs, a tripod gait on six, or any wave.
    wave = pick((math.pi, math.pi, math.tau, rng.uniform(-3 * math.pi, 3 * math.pi)), rng)
    widest = rng.uniform(*_SWINGS)
    motions = {
        kind: (rng.uniform(0, widest) * (rng.random() >= _SHARE_STILL), rng.uniform(-math.pi, math.pi))
        for kind in dict.fromkeys(role.kind for role in roles)
    }
    steering, links = rng.uniform(0, 1), []
    for hinge, motor, role in zip(body.hinges, motor_names(body), roles, strict=True):
        swing, phase = motions[role.kind]
        weight, lag = role.sign * min(swing / hinge.joint.limit, 1.0), wave * role.place + side_lag * (role.side < 0)
        links.append(Connection(RHYTHM, motor, weight, math.remainder(phase - lag, math.tau)))
        # Shorter strides on the goal's side turn a walker toward it.
        links.append(Connection("goal_left", motor, -steering * role.side, modulates=True))
    frequency = rng.uniform(sum(frequencies) / 2, frequencies[1])
    return Controller(frequency, tuple(map(Neuron, motor_names(body))), tuple(links))


def _roles(body: Body) -> list[_Role]:
    # For each part: the hinges from its limb's root up to it, the x of that root, and its side.
    limbs: dict[str, tuple[int, float, int]] = {}
    for part in body.parts:
        own = 0, part.pivot[0], side_of(part, body)
        depth, x, side = limbs[part.joint.parent] if part.joint and not part.trunk else own
        moves = len(part.joint.axes) if part.joint and not part.trunk else 0
        limbs[part.name] = (depth + moves, x, side or own[2]) if depth else (moves, *own[1:])
    xs = [limbs[hinge.part.name][1] for hinge in body.hinges]
    roles = []
    for hinge in body.hinges:
        depth, x, side = limbs[hinge.part.name]
        nearest = max(range(3), key=lambda axis: round(abs(hinge.axis[axis]), 6))
        # In a mirror, a turn about the sideways axis stays as it is, and the others are reversed.
        sign = math.copysign(1.0, hinge.axis[nearest]) * (-1 if side < 0 and nearest != 1 else 1)
        roles.append(_Role((depth, nearest), sign, side, (max(xs) - x) / ((max(xs) - min(xs)) or 1.0)))
    return roles
