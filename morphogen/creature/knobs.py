"""The numbers of a controller as named knobs, for learning and training.

All that one gene made shares a knob, so a symmetric gait stays symmetric, and a long body has few of them.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from morphogen.creature.controller import RHYTHM, Connection, Controller, Neuron, motor_names
from morphogen.creature.robot import Creature
from morphogen.creature.senses import lateral

Turns = Mapping[str, float]
"""By how much each knob is turned. That of a time constant is in its logarithm."""

FREQUENCY = "frequency"
# A turn of each kind of knob that changes a gait by about as much as the others.
_UNITS = {FREQUENCY: 0.5, "bias": 0.5, "time_constant": 1.0, "weight": 1.0, "phase": 1.5}
_USUAL_LIMIT = 1.1
_TIME_CONSTANTS = (0.01, 10.0)
_LARGEST_WEIGHT = 1e3


def _owner(item: Neuron | Connection) -> str:
    if isinstance(item, Neuron):
        return item.name if item.gene is None else f"gene {item.gene}"
    # In an L-system, one gene makes both a drive and a link that modulates it.
    sign = "x" if item.modulates else ">"
    return f"{item.source} {sign} {item.target}" if item.gene is None else f"gene {item.gene} {sign}"


def knobs_of(creature: Creature) -> dict[str, float]:
    """The name and the unit of each."""
    limits = dict(zip(motor_names(creature.body), (hinge.joint.limit for hinge in creature.body.hinges), strict=True))

    def finer(neuron: str) -> float:
        """A command is a share of the joint's limit, so a wide joint needs small turns."""
        return min(_USUAL_LIMIT / limits.get(neuron, _USUAL_LIMIT), 1.0)

    knobs = {FREQUENCY: _UNITS[FREQUENCY]}
    for neuron in creature.controller.neurons:
        knobs[f"{_owner(neuron)} bias"] = _UNITS["bias"] * finer(neuron.name)
        knobs[f"{_owner(neuron)} time_constant"] = _UNITS["time_constant"]
    for link in creature.controller.connections:
        knobs[f"{_owner(link)} weight"] = _UNITS["weight"] * (1.0 if link.modulates else finer(link.target))
        if link.source == RHYTHM:
            knobs[f"{_owner(link)} phase"] = _UNITS["phase"]
    return knobs


def turned(controller: Controller, turns: Turns, frequencies: tuple[float, float]) -> Controller:
    """Knobs that it lacks are ignored. No turn takes the rhythm further outside `frequencies` than it was."""

    def moved(value: float, target: float, low: float, high: float) -> float:
        return min(max(target, min(low, value)), max(high, value))

    def added(value: float, turn: float) -> float:
        return moved(value, value + turn, -_LARGEST_WEIGHT, _LARGEST_WEIGHT)

    def neuron(each: Neuron) -> Neuron:
        owner, time = _owner(each), each.time_constant
        slowed = time * math.exp(min(turns.get(f"{owner} time_constant", 0.0), math.log(_LARGEST_WEIGHT)))
        bias = added(each.bias, turns.get(f"{owner} bias", 0.0))
        return Neuron(each.name, bias, moved(time, slowed, *_TIME_CONSTANTS), each.gene)

    def link(each: Connection) -> Connection:
        owner = _owner(each)
        # One gene's weights may have opposite signs on the two sides. They grow and shrink together.
        weight = added(each.weight, math.copysign(1.0, each.weight) * turns.get(f"{owner} weight", 0.0))
        return replace(each, weight=weight, phase=each.phase + turns.get(f"{owner} phase", 0.0))

    frequency = moved(controller.frequency, controller.frequency + turns.get(FREQUENCY, 0.0), *frequencies)
    return Controller(frequency, tuple(map(neuron, controller.neurons)), tuple(map(link, controller.connections)))


def wired(creature: Creature, company: Sequence[str] = ()) -> Creature:
    """The same behaviour, but every hinge has a motor neuron that the rhythm can drive and the goal can steer.

    So can each lateral sense in `company`.
    """
    controller = creature.controller
    neurons, links = list(controller.neurons), list(controller.connections)
    known, linked = {neuron.name for neuron in neurons}, {(link.source, link.target) for link in links}
    unused = [each for each in ("goal_left", *lateral(company)) if all(link.source != each for link in links)]
    for motor in motor_names(creature.body):
        neurons += [Neuron(motor)] * (motor not in known)
        links += [Connection(RHYTHM, motor, 0.0)] * ((RHYTHM, motor) not in linked)
        links += [Connection(sense, motor, 0.0, modulates=True) for sense in unused]
    return replace(creature, controller=replace(controller, neurons=tuple(neurons), connections=tuple(links)))
