"""What an episode needs from whatever moves a body, and a controller in the form of a sparse matrix."""

import math
from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from morphogen.creature.body import Body
from morphogen.creature.controller import RHYTHM, Controller, motor_names
from morphogen.creature.geometry import Floats, Records
from morphogen.creature.senses import RHYTHM_SENSES, observation_names

CONTROL_HZ = 30
CONTROL_STEP = 1 / CONTROL_HZ
NO_NEURON = -1

_LINK = np.dtype([("neuron", "i8"), ("signal", "i8"), ("weight", "f8"), ("modulates", "?")], align=True)
_NEURON = np.dtype([("bias", "f8"), ("rate", "f8"), ("input", "f8"), ("gain", "f8")], align=True)


class Mover(Protocol):
    def step(self, observation: Floats) -> ArrayLike:
        """A command for each joint, from -1 to 1, for the next thirtieth of a second."""


class Brain(Mover, Protocol):
    """It may have memory, so each episode gets a new one."""

    def vector(self) -> Floats:
        """Its parameters."""

    def with_vector(self, vector: ArrayLike) -> "Brain":
        """A new brain with these parameters, and no memory yet."""


BrainMaker = Callable[[Body, Controller], Mover]


class Circuit(NamedTuple):
    links: Records
    neurons: Records
    """`rate` is the share of the way to its drive that a neuron covers in a step."""
    motors: NDArray[np.int64]
    """For each joint, the index of its neuron, or NO_NEURON."""
    signals: Floats
    """Every sense, followed by the neurons' outputs."""


NO_CIRCUIT = Circuit(np.zeros(0, _LINK), np.zeros(0, _NEURON), np.zeros(0, np.int64), np.zeros(0))


def circuit_of(body: Body, controller: Controller) -> Circuit:
    rows = {neuron.name: row for row, neuron in enumerate(controller.neurons)}
    signals = [*observation_names(body, company=True), *rows]
    columns = {name: column for column, name in enumerate(signals)}
    sine, cosine = (columns[name] for name in RHYTHM_SENSES)
    links = []
    for link in controller.connections:
        row = rows[link.target]
        if link.source == RHYTHM:
            # A sine wave of any phase is a sum of a sine and a cosine.
            links.append((row, sine, link.weight * math.cos(link.phase), link.modulates))
            links.append((row, cosine, link.weight * math.sin(link.phase), link.modulates))
        else:
            links.append((row, columns[link.source], link.weight, link.modulates))
    neurons = [(each.bias, -math.expm1(-CONTROL_STEP / each.time_constant), 0, 0) for each in controller.neurons]
    motors = [rows.get(name, NO_NEURON) for name in motor_names(body)]
    return Circuit(
        np.array(links, _LINK), np.array(neurons, _NEURON), np.array(motors, np.int64), np.zeros(len(signals))
    )
