"""Starting a run from a robot."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from morphogen.creature.knobs import wired
from morphogen.creature.overlap import check_no_overlap
from morphogen.creature.robot import Inviable, Robot
from morphogen.encodings import reshape
from morphogen.encodings.bound import BoundEncoding
from morphogen.encodings.settings import EncodingSettings
from morphogen.errors import InputError
from morphogen.runs.edits import is_edited
from morphogen.runs.heredity import creature_of, heredity_of, open_genome
from morphogen.runs.settings import Experiment


def as_ancestor(robot: Robot, experiment: Experiment, force: bool) -> Robot:
    """The robot as its genome grows it. Evolution can take nothing else along.

    One that has no genome, or is to be reshaped, gets a genome that holds it as it is.
    """
    reshaped = _is_reshaped(robot)
    if reshaped or robot.genome is None or experiment.encoding.kind == reshape.KIND:
        return _to_be_reshaped(robot, experiment.company(), keeps_genome=reshaped)
    encoding, genome = open_genome(robot)
    grown = encoding.develop(genome)
    if isinstance(grown, Inviable) or not is_edited(creature_of(robot), grown):
        return robot
    if not force:
        raise InputError(
            f"--from: the body or controller of '{robot.name}' is not what its genome grows, and evolution takes "
            "only the genome; to start from that all the same, add --force. "
            f"To keep the robot as it is, add --set encoding.kind={reshape.KIND}"
        )
    return replace(robot, body=grown.body, controller=grown.controller)


def _to_be_reshaped(robot: Robot, company: Sequence[str], keeps_genome: bool) -> Robot:
    check_no_overlap(robot.body, f"--from '{robot.name}'")
    if keeps_genome:
        # With a new one, its limits would count anew from where the last run took it.
        encoding, genome = open_genome(robot)
        genome = reshape.steered(genome, company)
    else:
        encoding = Experiment(encoding={"kind": reshape.KIND}).bound_encoding()
        genome = reshape.genome_of(creature_of(robot), company)
    return replace(robot, controller=wired(creature_of(robot), company).controller, genome=encoding.heredity(genome))


def _is_reshaped(robot: Robot) -> bool:
    """Whether it is just what a genome of that encoding grows."""
    if robot.genome is None or robot.genome.encoding.get("kind") != reshape.KIND:
        return False
    encoding, genome = open_genome(robot)
    return not is_edited(creature_of(robot), encoding.develop(genome))


def inheriting(experiment: Experiment, ancestor: Robot) -> Experiment:
    """With the ancestor's encoding settings, except where the experiment sets others."""
    own, inherited = experiment.chosen().get("encoding", {}), heredity_of(ancestor).encoding
    if own.get("kind", inherited["kind"]) != inherited["kind"]:
        inherited = {key: value for key, value in inherited.items() if key in EncodingSettings.model_fields}
    return experiment.changed({"encoding": inherited | own})


def starting_genome(ancestor: Robot, encoding: BoundEncoding) -> Any:
    donor, genome = open_genome(ancestor)
    return encoding.adopt(genome, donor)


def check_room(ancestor: Robot, encoding: BoundEncoding) -> None:
    genes = encoding.count_genes(starting_genome(ancestor, encoding))
    if genes > encoding.max_genes:
        raise InputError(
            f"--from: '{ancestor.name}' gives {genes} genes, and this run allows {encoding.max_genes}; "
            "raise encoding.max_genes"
        )
