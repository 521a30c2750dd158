"""A robot and its JSON file."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, with_config

from morphogen.creature.body import Body, Name
from morphogen.creature.controller import Controller, check_wiring
from morphogen.encodings.developmental.develop import express
from morphogen.encodings.developmental.genes import MAX_GENES, Gene
from morphogen.encodings.developmental.settings import EncodingSettings
from morphogen.files import check_format, read_json
from morphogen.physics.settings import Physics
from morphogen.schema import CHECKED, from_data, to_data
from morphogen.tasks.task import Task

ROBOT_FORMAT = 1


@with_config(CHECKED)
@dataclass(frozen=True)
class Heredity:
    """A genome, with the settings under which it develops."""

    genes: Annotated[tuple[Gene, ...], Field(min_length=1, max_length=MAX_GENES)]
    encoding: EncodingSettings

    def __post_init__(self) -> None:
        markings = [gene.marking for gene in self.genes]
        if markings != sorted(set(markings)):
            raise ValueError("the genes' markings should all differ, and stand in rising order")
        for gene in self.genes:
            if gene.source is not None and not 0 < gene.source < gene.marking:
                raise ValueError(f"the source of gene {gene.marking} should be an older gene, with a lower marking")


@with_config(CHECKED)
@dataclass(frozen=True, repr=False)
class Robot:
    """A body with its controller. An evolved one also remembers its genome, task and physics."""

    name: Name
    body: Body
    controller: Controller
    genome: Heredity | None = None
    task: Task | None = None
    physics: Physics | None = None

    def __post_init__(self) -> None:
        check_wiring(self.body, self.controller)

    def __repr__(self) -> str:
        return f"<Robot {self.name!r}: {len(self.body.parts)} links, {self.body.limbs} limbs>"

    def _repr_html_(self) -> str:
        """In a notebook, the robot moving in 3D."""
        from morphogen.views.pages.player import notebook_html

        return notebook_html(self)

    def expressed(self) -> set[int]:
        """The markings of the genes that make something when the genome develops."""
        return set(self.parts_by_gene())

    def parts_by_gene(self) -> dict[int, set[str]]:
        """For each expressed gene, the names of the parts in which it acts."""
        return express(self.genome.genes, self.genome.encoding).parts if self.genome else {}

    def summary(self) -> dict[str, Any]:
        genes = self.genome.genes if self.genome else ()
        expressed = self.expressed()
        return {
            "name": self.name,
            "links": len(self.body.parts),
            "limbs": self.body.limbs,
            "body_length": self.body.length,
            "mass": self.body.mass,
            "neurons": len(self.controller.neurons),
            "connections": len(self.controller.connections),
            "genes": len(genes),
            "expressed_genes": len(expressed),
            "expressed_duplicates": sum(gene.source is not None and gene.marking in expressed for gene in genes),
        }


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
    return from_data(Robot, {"name": source.stem, "controller": {}} | data, source)


def read_robot(path: Path) -> Robot:
    return robot_from_data(read_json(path), path)
