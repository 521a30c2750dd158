"""Applying one operator to a robot's genome and growing the result."""

from dataclasses import replace
from typing import Literal, get_args

from morphogen.creature.robot import Robot
from morphogen.encodings.developmental.develop import Inviable, develop, express
from morphogen.encodings.developmental.duplicate import Scope, duplicate, in_scope
from morphogen.encodings.developmental.genes import MAX_GENES, next_marking
from morphogen.encodings.developmental.perturb import perturb
from morphogen.encodings.developmental.settings import MutationSettings
from morphogen.encodings.developmental.structure import delete
from morphogen.encodings.developmental.traits import trait_ranges
from morphogen.errors import InputError, MorphogenError, suggest
from morphogen.neat.encoding import Mutation
from morphogen.neat.markings import Markings
from morphogen.runs.lookup import RobotLike, check_seed, heredity_of, load_robot
from morphogen.seeds import Stream, pick, random_stream

Operator = Literal["duplicate", "delete", "perturb"]


def mutate(
    robot: RobotLike, operator: Operator, *, scope: Scope = "gene", gene: int | None = None, seed: int = 0
) -> tuple[Robot, Mutation]:
    """The mutant, and a record of what was done. Without `gene`, an expressed one is drawn."""
    for what, word, valid in (("operator", operator, get_args(Operator)), ("scope", scope, get_args(Scope))):
        if word not in valid:
            raise InputError(f"there is no {what} '{word}'; {suggest(word, valid)}")
    if (operator, scope) == ("delete", "genome"):
        raise InputError("deleting the whole genome leaves nothing to grow; use the scope gene or cluster")
    check_seed(seed)
    parent = load_robot(robot)
    heredity = heredity_of(parent)
    genome, rng = heredity.genes, random_stream(seed, Stream.MUTATE)
    expression = express(genome, heredity.encoding)
    genes = {each.marking: each for each in genome}
    if gene is not None and gene not in genes:
        raise InputError(f"the robot '{parent.name}' has no gene {gene}; choose from {', '.join(map(str, genes))}")
    expressed = [each for each in genome if each.marking in expression.territories] or genome
    chosen = in_scope(genome, pick(expressed, rng) if gene is None else genes[gene], scope, expression)
    match operator:
        case "duplicate":
            if len(genome) + len(chosen) > MAX_GENES:
                raise InputError(f"that would pass the limit of {MAX_GENES} genes; use a smaller scope")
            markings = Markings(next_marking(genome))
            genome, mutation = duplicate(genome, chosen, expression, MutationSettings(), markings, rng)
        case "delete":
            genome, mutation = delete(genome, chosen)
        case "perturb":
            genome, mutation = perturb(genome, chosen, trait_ranges(heredity.encoding), MutationSettings(), rng)
    creature = develop(genome, heredity.encoding)
    if isinstance(creature, Inviable):
        markings_text = ", ".join(map(str, mutation.genes))
        raise MorphogenError(f"after '{operator}' on gene {markings_text} the mutant is inviable: {creature.reason}")
    mutant = replace(parent, body=creature.body, controller=creature.controller, genome=replace(heredity, genes=genome))
    return mutant, mutation
