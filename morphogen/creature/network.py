"""The brain that runs a robot's own controller."""

import math

import numpy as np
from numpy.typing import ArrayLike

from morphogen.compiler import compiled
from morphogen.creature.body import Body
from morphogen.creature.brain import NO_NEURON, Circuit, circuit_of
from morphogen.creature.controller import Controller
from morphogen.creature.geometry import Floats
from morphogen.creature.senses import COMPANY_SENSES
from morphogen.errors import InputError


class Network:
    """The bundled `Brain`: a controller at work on a body."""

    def __init__(self, body: Body, controller: Controller) -> None:
        self.body, self.controller = body, controller
        self.circuit = circuit_of(body, controller)

    def step(self, observation: Floats) -> Floats:
        circuit, observation = self.circuit, np.ascontiguousarray(observation, dtype=np.float64)
        most = len(circuit.signals) - len(circuit.neurons)
        if observation.shape not in ((size := most - len(COMPANY_SENSES),), (most,)):
            raise InputError(f"an observation of this body should be {size} numbers, or {most} with company")
        commands = np.empty(len(circuit.motors))
        think(circuit, observation, commands)
        return commands

    def vector(self) -> Floats:
        return self.controller.vector()

    def with_vector(self, vector: ArrayLike) -> "Network":
        return Network(self.body, self.controller.with_vector(vector))


@compiled
def think(circuit: Circuit, observation: Floats, commands: Floats) -> None:
    """Each neuron relaxes toward tanh(bias + inputs * (1 + modulating inputs))."""
    links, neurons, motors, signals = circuit
    first_output = len(signals) - len(neurons)
    for index in range(len(observation)):
        signals[index] = observation[index]
    for index in range(len(links)):
        link = links[index]
        target, value = neurons[link["neuron"]], link["weight"] * signals[link["signal"]]
        if link["modulates"]:
            target["gain"] += value
        else:
            target["input"] += value
    for index in range(len(neurons)):
        neuron, output = neurons[index], signals[first_output + index]
        drive = neuron["bias"] + neuron["input"] * (1 + neuron["gain"])
        signals[first_output + index] = output + neuron["rate"] * (math.tanh(drive) - output)
        neuron["input"] = neuron["gain"] = 0.0
    for joint in range(len(motors)):
        commands[joint] = 0.0 if motors[joint] == NO_NEURON else signals[first_output + motors[joint]]
