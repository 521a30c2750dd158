"""Between a genome and its robot."""

from dataclasses import replace
from typing import Any

from morphogen.creature.robot import Creature, Heredity, Inviable, Robot
from morphogen.encodings.bound import BoundEncoding
from morphogen.encodings.encoding import ENCODINGS
from morphogen.errors import InputError, MorphogenError
from morphogen.evaluation.learning import as_learnt
from morphogen.runs.settings import Experiment
from morphogen.schema import to_data

_LONGEST_TASK_NAME = 100


def grown_robot(genome: Any, encoding: BoundEncoding, experiment: Experiment, label: object, learnt: str = "") -> Robot:
    creature = encoding.develop(genome)
    if isinstance(creature, Inviable):
        raise MorphogenError(f"individual {label} grows no creature: {creature.reason}")
    return Robot(
        name=f"{experiment.task.name[:_LONGEST_TASK_NAME]}-seed{experiment.seed}-{label}",
        body=creature.body,
        controller=as_learnt(creature, learnt, encoding.settings.frequency).controller,
        genome=encoding.heredity(genome),
        task=to_data(experiment.task),
        physics=to_data(experiment.physics),
    )


def creature_of(robot: Robot) -> Creature:
    return Creature(robot.body, robot.controller)


def heredity_of(robot: Robot) -> Heredity:
    if robot.genome is None:
        raise InputError(f"the robot '{robot.name}' has no genome; use an evolved one, such as champion-flat")
    return robot.genome


def open_genome(robot: Robot, source: object = None) -> tuple[BoundEncoding, Any]:
    """The robot's encoding, and its genome as that encoding's own type."""
    heredity, source = heredity_of(robot), source or robot.name
    encoding = _DEFAULTS.changed({"encoding": heredity.encoding}, f"{source}: genome").bound_encoding()
    return encoding, encoding.from_data(heredity.genes, source)


def can_open_genome(robot: Robot) -> bool:
    """Not if it has none, or if its encoding is a plug-in that is not loaded."""
    return robot.genome is not None and str(robot.genome.encoding.get("kind", "developmental")).lower() in ENCODINGS


def with_checked_genome(robot: Robot, source: object) -> Robot:
    if not can_open_genome(robot):
        return robot
    encoding, genome = open_genome(robot, source)
    return replace(robot, genome=encoding.heredity(genome))


def genes_of(robot: Robot) -> list[Any]:
    """As plain data. A genome that is not a list counts as one gene."""
    if robot.genome is None:
        return []
    return robot.genome.genes if isinstance(robot.genome.genes, list) else [robot.genome.genes]


def expressed_markings(robot: Robot) -> set[int] | None:
    """Of the genes that make something; None if neither the encoding nor the creature's labels say."""
    if can_open_genome(robot):
        encoding, genome = open_genome(robot)
        if (parts := encoding.expressed(genome)) is not None:
            return set(parts)
    products: tuple[Any, ...] = (*robot.body.parts, *robot.controller.neurons, *robot.controller.connections)
    return {product.gene for product in products if product.gene is not None} or None


def describe(robot: Robot) -> dict[str, Any]:
    genes, markings = genes_of(robot), expressed_markings(robot)
    fields = [gene if isinstance(gene, dict) else {} for gene in genes]
    expressed = [gene for gene in fields if markings is None or "marking" not in gene or gene["marking"] in markings]
    return {
        "name": robot.name,
        "links": len(robot.body.parts),
        "limbs": robot.body.limbs,
        "body_length": robot.body.length,
        "mass": robot.body.mass,
        "neurons": len(robot.controller.neurons),
        "connections": len(robot.controller.connections),
        "genes": len(genes),
        "expressed_genes": len(expressed),
        "expressed_duplicates": sum(gene.get("source") is not None and "marking" in gene for gene in expressed),
    }


_DEFAULTS = Experiment()
