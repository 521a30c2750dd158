"""Running a controller: one sparse matrix step for each control step."""

import math

import numpy as np
from numpy.typing import NDArray

from morphogen.robot.body import Body
from morphogen.robot.controller import RHYTHM, Controller, motor_names, sense_names

Floats = NDArray[np.float64]


class Network:
    """Maps observations to motor commands in [-1, 1].

    An observation is the sine and cosine of the rhythm followed by the body's senses. Each neuron
    relaxes toward tanh(bias + inputs * (1 + modulating inputs)).
    """

    def __init__(self, body: Body, controller: Controller, step: float) -> None:
        senses = sense_names(body)
        self._observed = 2 + len(senses)
        self._count = count = len(controller.neurons)
        rows = {neuron.name: row for row, neuron in enumerate(controller.neurons)}
        columns = {name: 2 + index for index, name in enumerate([*senses, *rows])}
        entries = []
        for link in controller.connections:
            row = rows[link.target] + count * link.modulates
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
        self._signals = np.zeros(self._observed + count + 1)
        self._activations = self._signals[self._observed : -1]
        self._motors = np.array([columns.get(name, -1) for name in motor_names(body)], dtype=np.intp)

    def step(self, observation: Floats) -> Floats:
        self._signals[: self._observed] = observation
        # Unlike a BLAS product, bincount adds in one fixed order on every processor.
        sums = np.bincount(self._rows, self._weights * self._signals[self._columns], 2 * self._count)
        drive = self._biases + sums[: self._count] * (1 + sums[self._count :])
        self._activations += self._rates * (np.tanh(drive) - self._activations)
        return self._signals[self._motors]
