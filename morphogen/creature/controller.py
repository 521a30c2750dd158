"""A controller: a recurrent network of leaky neurons, wired by name to senses and motors."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field, with_config

from morphogen.creature.body import Body, Name
from morphogen.errors import suggest
from morphogen.schema import CHECKED

MAX_NEURONS = 5_000
MAX_CONNECTIONS = 20_000

RHYTHM = "rhythm"
RHYTHM_SIGNALS = ("rhythm_sin", "rhythm_cos")
MOTOR = "motor"
HEAD_SENSES = ("pitch", "roll", "goal_ahead", "goal_left")

_Weight = Annotated[float, Field(ge=-1e6, le=1e6)]


def signal_name(part: str, signal: str) -> str:
    return f"{part}/{signal}"


@with_config(CHECKED)
@dataclass(frozen=True, slots=True)
class Neuron:
    """The neuron named `PART/motor` drives the joint of that part; any other is hidden."""

    name: Name
    bias: _Weight = 0.0
    time_constant: Annotated[float, Field(ge=0.001, le=1000)] = 0.03
    gene: int | None = None


@with_config(CHECKED)
@dataclass(frozen=True, slots=True)
class Connection:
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
    frequency: Annotated[float, Field(ge=0, le=1000)] = 1.0
    """Of the rhythm, in Hz."""
    neurons: Annotated[tuple[Neuron, ...], Field(max_length=MAX_NEURONS)] = ()
    connections: Annotated[tuple[Connection, ...], Field(max_length=MAX_CONNECTIONS)] = ()


def sense_names(body: Body) -> list[str]:
    """The senses of a body, in the order of its observations."""
    jointed = body.parts[1:]
    return [
        *HEAD_SENSES,
        *(signal_name(part.name, "angle") for part in jointed),
        *(signal_name(part.name, "speed") for part in jointed),
        *(signal_name(part.name, "touch") for part in body.parts),
    ]


def motor_names(body: Body) -> list[str]:
    return [signal_name(part.name, MOTOR) for part in body.parts[1:]]


def check_wiring(body: Body, controller: Controller) -> None:
    """Raise ValueError if the controller names a signal that does not exist."""
    sources = dict.fromkeys([RHYTHM, *sense_names(body)])
    motors = motor_names(body)
    for neuron in controller.neurons:
        if neuron.name in sources or neuron.name in RHYTHM_SIGNALS:
            raise ValueError(f"the neuron '{neuron.name}' has the name of a sense or another neuron; rename it")
        if neuron.name.endswith(f"/{MOTOR}") and neuron.name not in motors:
            raise ValueError(f"the neuron '{neuron.name}' has no joint to drive; {suggest(neuron.name, motors)}")
        sources[neuron.name] = None
    targets = dict.fromkeys(neuron.name for neuron in controller.neurons)
    for index, connection in enumerate(controller.connections):
        for end, name, valid in (("source", connection.source, sources), ("target", connection.target, targets)):
            if name not in valid:
                raise ValueError(f"controller.connections[{index}].{end} '{name}' is unknown; {suggest(name, valid)}")
