"""Reading back the controller that `export` writes beside a model."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from morphogen.creature.brain import CONTROL_STEP
from morphogen.creature.controller import RHYTHM, Controller
from morphogen.creature.senses import RHYTHM_SENSES
from morphogen.errors import InputError
from morphogen.files import check_format, read_json
from morphogen.schema import from_data
from morphogen.testbed.export import CONTROLLER_FORMAT

_Index = Annotated[int, Field(ge=0)]
_Entry = tuple[_Index, _Index, float]


@dataclass(frozen=True)
class _Weights:
    frequency: float
    inputs: list[str]
    neurons: list[str]
    bias: list[float]
    rate: list[Annotated[float, Field(gt=0, lt=1)]]
    weights: list[_Entry]
    gains: list[_Entry]
    servo_time: float
    joint_speed: float


def read_weights(path: Path) -> tuple[Controller, dict[str, Any]]:
    """With the settings of the physics that belong to it."""
    data = read_json(path)
    check_format(data.get("format"), CONTROLLER_FORMAT, path)
    net = from_data(_Weights, data, path)
    try:
        neurons = [
            {"name": name, "bias": bias, "time_constant": -CONTROL_STEP / math.log1p(-rate)}
            for name, bias, rate in zip(net.neurons, net.bias, net.rate, strict=True)
        ]
        connections = [*_connections(net, net.weights, False), *_connections(net, net.gains, True)]
    except (IndexError, ValueError):
        raise InputError(f"{path}: its lists do not fit one another; export it again, or remove it") from None
    controller = from_data(
        Controller, {"frequency": net.frequency, "neurons": neurons, "connections": connections}, path
    )
    return controller, {"servo_time": net.servo_time, "joint_speed": net.joint_speed}


def _connections(net: _Weights, entries: list[_Entry], modulates: bool) -> list[dict[str, Any]]:
    """A sine and a cosine into one neuron are one link from the rhythm."""
    signals, waves = [*net.inputs, *net.neurons], dict[int, complex]()
    links: list[dict[str, Any]] = []
    for neuron, signal, weight in entries:
        if signals[signal] in RHYTHM_SENSES:
            waves[neuron] = waves.get(neuron, 0) + weight * 1j ** RHYTHM_SENSES.index(signals[signal])
        else:
            links.append({"source": signals[signal], "target": net.neurons[neuron], "weight": weight})
    for neuron, wave in waves.items():
        weight, phase = abs(wave), math.atan2(wave.imag, wave.real)
        links.append({"source": RHYTHM, "target": net.neurons[neuron], "weight": weight, "phase": phase})
    return [link | {"modulates": modulates} for link in links]
