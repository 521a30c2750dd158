"""Running a controller: one sparse matrix step for each control step."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morphogen.creature.body import Body
from morphogen.creature.controller import RHYTHM, RHYTHM_SIGNALS, Controller, motor_names, sense_names

Floats = NDArray[np.float64]


def observation_names(body: Body) -> list[str]:
    return [*RHYTHM_SIGNALS, *sense_names(body)]


class Network:
    """Maps observations to motor commands in [-1, 1].

    An observation is the sine and cosine of the rhythm followed by the body's senses. Each neuron
    relaxes toward tanh(bias + inputs * (1 + modulating inputs)).
    """

    def __init__(self, body: Body, controller: Controller, step: float) -> None:
        self._frequency, self._step = controller.frequency, step
        self._inputs = observation_names(body)
        self._neurons = [neuron.name for neuron in controller.neurons]
        self._observed, self._count = len(self._inputs), len(self._neurons)
        rows = {name: row for row, name in enumerate(self._neurons)}
        columns = {name: index for index, name in enumerate([*self._inputs, *rows])}
        entries = []
        for link in controller.connections:
            row = rows[link.target] + self._count * link.modulates
            if link.source == RHYTHM:
                entries.append((row, 0, link.weight * math.cos(link.phase)))
                entries.append((row, 1, link.weight * math.sin(link.phase)))
            else:
                entries.append((row, columns[link.source], link.weight))
        self._rows = np.array([entry[0] for entry in entries], dtype=np.intp)
        self._columns = np.array([entry[1] for entry in entries], dtype=np.intp)
        self._weights = np.array([entry[2] for entry in entries], dtype=np.float64)
        self._biases = np.array([neuron.bias for neuron in controller.neurons])
        self._rates = np.array([-math.expm1(-step / neuron.time_constant) for neuron in controller.neurons])
        # One more signal stays zero, for the joints that have no motor neuron.
        self._signals = np.zeros(self._observed + self._count + 1)
        self._activations = self._signals[self._observed : -1]
        self._motors = np.array([columns.get(name, -1) for name in motor_names(body)], dtype=np.intp)

    def step(self, observation: Floats) -> Floats:
        self._signals[: self._observed] = observation
        # Unlike a BLAS product, bincount adds in one fixed order on every processor.
        sums = np.bincount(self._rows, self._weights * self._signals[self._columns], 2 * self._count)
        drive = self._biases + sums[: self._count] * (1 + sums[self._count :])
        self._activations += self._rates * (np.tanh(drive) - self._activations)
        return self._signals[self._motors]

    def weights(self) -> dict[str, Any]:
        """All that another program needs to run this network; see docs/export.md."""
        entries = list(zip(self._rows.tolist(), self._columns.tolist(), self._weights.tolist(), strict=True))
        return {
            "step": self._step,
            "frequency": self._frequency,
            "inputs": self._inputs,
            "neurons": self._neurons,
            "bias": self._biases.tolist(),
            "rate": self._rates.tolist(),
            "weights": [entry for entry in entries if entry[0] < self._count],
            "gains": [(row - self._count, *rest) for row, *rest in entries if row >= self._count],
            "motors": [column - self._observed if column >= 0 else None for column in self._motors.tolist()],
        }
