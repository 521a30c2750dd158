"""A controller: a recurrent network of leaky neurons, wired by name to senses and motors."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, with_config

from morphogen.creature.body import AXIS_MARKS, Body
from morphogen.creature.geometry import Floats
from morphogen.creature.part import Name
from morphogen.creature.senses import COMPANY_SENSES, RHYTHM_SENSES, hinge_signals, observation_names, signal_name
from morphogen.errors import InputError, suggest
from morphogen.schema import CHECKED, explained

MAX_NEURONS = 5_000
MAX_CONNECTIONS = 20_000

RHYTHM = "rhythm"
MOTOR = "motor"

_LARGEST_WEIGHT = 1e6
_TIME_CONSTANTS = (0.001, 1000.0)
_HIGHEST_FREQUENCY = 1000.0
_Weight = Annotated[float, Field(ge=-_LARGEST_WEIGHT, le=_LARGEST_WEIGHT)]


@with_config(CHECKED)
@dataclass(frozen=True, slots=True)
class Neuron:
    """The neuron named `PART/motor` drives the joint of that part, and `PART/motor2` its second axis."""

    name: Name
    bias: _Weight = 0.0
    time_constant: Annotated[float, Field(ge=_TIME_CONSTANTS[0], le=_TIME_CONSTANTS[1])] = 0.03
    gene: int | None = None


@with_config(CHECKED)
@dataclass(frozen=True, slots=True)
class Connection:
    """A weighted link from a sense, the rhythm or a neuron to a neuron."""

    source: Name
    target: Name
    weight: _Weight
    phase: float = 0.0
    """Radians by which the rhythm is advanced, if that is the source."""
    modulates: bool = False
    """If true, it scales the target's other inputs and adds nothing of its own."""
    gene: int | None = None


@with_config(CHECKED)
@dataclass(frozen=True, slots=True)
class Controller:
    """A rhythm and a recurrent network of neurons, as data. `Network` runs it."""

    frequency: Annotated[float, Field(ge=0, le=_HIGHEST_FREQUENCY)] = 1.0
    """Of the rhythm, in Hz."""
    neurons: Annotated[tuple[Neuron, ...], Field(max_length=MAX_NEURONS)] = ()
    connections: Annotated[tuple[Connection, ...], Field(max_length=MAX_CONNECTIONS)] = ()

    def vector(self) -> Floats:
        """The frequency, then all biases, time constants and weights, then the phases of the links from the rhythm."""
        return np.array(
            [
                self.frequency,
                *(neuron.bias for neuron in self.neurons),
                *(neuron.time_constant for neuron in self.neurons),
                *(link.weight for link in self.connections),
                *(link.phase for link in self.connections if link.source == RHYTHM),
            ],
            dtype=float,
        )

    def with_vector(self, vector: ArrayLike) -> "Controller":
        """The same wiring with other numbers, in the order of `vector`. One that is out of range is clipped."""
        size = len(self.vector())
        expected = f"with_vector(): it should be {size} finite numbers, as vector() gives"
        with explained(expected):
            numbers = np.asarray(vector, dtype=float)
        if numbers.shape != (size,) or not np.isfinite(numbers).all():
            raise InputError(expected)
        lengths = [1, len(self.neurons), len(self.neurons), len(self.connections)]
        (frequency,), biases, time_constants, weights, phases = np.split(
            numbers.clip(-_LARGEST_WEIGHT, _LARGEST_WEIGHT), np.cumsum(lengths)
        )
        neurons = zip(self.neurons, biases.tolist(), time_constants.clip(*_TIME_CONSTANTS).tolist(), strict=True)
        next_phase = iter(phases.tolist())
        return Controller(
            float(frequency.clip(0, _HIGHEST_FREQUENCY)),
            tuple(replace(neuron, bias=bias, time_constant=time) for neuron, bias, time in neurons),
            tuple(
                replace(link, weight=weight, phase=next(next_phase) if link.source == RHYTHM else link.phase)
                for link, weight in zip(self.connections, weights.tolist(), strict=True)
            ),
        )

    def unlabelled(self) -> "Controller":
        """Without the record of which gene made what."""
        neurons = tuple(replace(neuron, gene=None) for neuron in self.neurons)
        return Controller(self.frequency, neurons, tuple(replace(link, gene=None) for link in self.connections))


def motor_names(body: Body) -> list[str]:
    return hinge_signals(body, MOTOR)


def is_motor(name: str) -> bool:
    return name.endswith(tuple(signal_name("", MOTOR + mark) for mark in AXIS_MARKS))


def check_wiring(body: Body, controller: Controller) -> None:
    """Raise InputError if the controller names a signal that does not exist."""
    sources = dict.fromkeys([RHYTHM, *(name for name in observation_names(body) if name not in RHYTHM_SENSES)])
    motors = motor_names(body)
    for neuron in controller.neurons:
        if neuron.name in sources or neuron.name in RHYTHM_SENSES:
            raise InputError(f"the neuron '{neuron.name}' has the name of a sense or another neuron; rename it")
        if is_motor(neuron.name) and neuron.name not in motors:
            raise InputError(f"the neuron '{neuron.name}' has no joint to drive; {suggest(neuron.name, motors)}")
        sources[neuron.name] = None
    sources |= dict.fromkeys(COMPANY_SENSES)
    targets = dict.fromkeys(neuron.name for neuron in controller.neurons)
    for index, connection in enumerate(controller.connections):
        for end, name, valid in (("source", connection.source, sources), ("target", connection.target, targets)):
            if name not in valid:
                raise InputError(f"controller.connections[{index}].{end} '{name}' is unknown; {suggest(name, valid)}")
