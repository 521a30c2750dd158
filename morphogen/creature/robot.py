"""A robot and its JSON file."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import with_config

from morphogen.arguments import check_type
from morphogen.creature.body import Body
from morphogen.creature.controller import Controller, check_wiring
from morphogen.creature.part import Name
from morphogen.files import check_format, read_json
from morphogen.notebook import VIEWS
from morphogen.schema import CHECKED, explained, from_data, to_data

ROBOT_FORMAT = 2


@with_config(CHECKED)
@dataclass(frozen=True)
class Creature:
    """What a genome grows into. A part, neuron or connection may name the gene that made it."""

    body: Body
    controller: Controller

    def unlabelled(self) -> "Creature":
        """All that matters to a score. Two genomes can share it."""
        return Creature(self.body.unlabelled(), self.controller.unlabelled())


@dataclass(frozen=True)
class Inviable:
    """What a genome grows into if it makes no creature."""

    reason: str


@with_config(CHECKED)
@dataclass(frozen=True)
class Heredity:
    """A genome and the settings of its encoding, as plain data: a robot needs neither in order to move."""

    genes: Any
    encoding: dict[str, Any]


@with_config(CHECKED)
@dataclass(frozen=True, repr=False)
class Robot:
    """A body with its controller. An evolved one also remembers its genome, and its task and physics as plain data."""

    name: Name
    body: Body
    controller: Controller = field(default_factory=Controller)
    genome: Heredity | None = None
    task: dict[str, Any] | None = None
    physics: dict[str, Any] | None = None

    def __post_init__(self) -> None:
        check_type(self.body, Body, "Robot: body")
        check_type(self.controller, Controller, "Robot: controller")
        with explained("Robot: the controller should hold sequences of Neuron and of Connection"):
            check_wiring(self.body, self.controller)

    def __repr__(self) -> str:
        return f"<Robot {self.name!r}: {len(self.body.parts)} links, {self.body.limbs} limbs>"

    def _repr_html_(self) -> str:
        """In a notebook, the robot moving in 3D."""
        return VIEWS["Robot"](self)


def robot_json(robot: Robot) -> str:
    """The text of a robot file, with one line for each part, neuron, connection and gene."""
    return _layout({"format": ROBOT_FORMAT} | to_data(robot), "") + "\n"


def _layout(value: Any, indent: str) -> str:
    inner = indent + "  "
    if isinstance(value, dict):
        lines = [f"{inner}{json.dumps(key)}: {_layout(item, inner)}" for key, item in value.items()]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return "[\n" + ",\n".join(inner + json.dumps(item) for item in value) + f"\n{indent}]"
    return json.dumps(value)


def robot_from_data(data: dict[str, Any], source: Path) -> Robot:
    check_format(data.pop("format", ROBOT_FORMAT), ROBOT_FORMAT, source)
    return from_data(Robot, {"name": source.stem} | data, source)


def read_robot(path: Path) -> Robot:
    return robot_from_data(read_json(path), path)
