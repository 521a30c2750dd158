"""Applying one operator to a robot's genome and growing the result."""

from dataclasses import replace
from typing import Any, Literal

from morphogen.arguments import checked
from morphogen.creature.robot import Inviable, Robot
from morphogen.encodings.developmental.develop import express
from morphogen.encodings.developmental.duplicate import Scope, duplicate, in_scope
from morphogen.encodings.developmental.perturb import perturb
from morphogen.encodings.developmental.settings import MutationSettings
from morphogen.encodings.developmental.structure import delete
from morphogen.encodings.developmental.traits import trait_ranges
from morphogen.encodings.settings import MAX_GENES
from morphogen.errors import InputError, MorphogenError
from morphogen.genetics.mechanism import has_territories
from morphogen.genetics.mutants import Stock
from morphogen.neat.encoding import Mutation
from morphogen.neat.markings import Markings
from morphogen.runs.lookup import RobotLike, check_seed, load_robot
from morphogen.seeds import Stream, pick, random_stream

Operator = Literal["duplicate", "delete", "perturb"]


@checked
def mutate(
    robot: RobotLike, operator: Operator, *, scope: Scope = "gene", gene: int | None = None, seed: int = 0
) -> tuple[Robot, Mutation]:
    """The mutant, and a record of what was done. Without `gene`, an expressed one is drawn.

    If the robot's controller was edited or trained, the mutant's has the same changes.
    """
    if (operator, scope) == ("delete", "genome"):
        raise InputError("deleting the whole genome leaves nothing to grow; use the scope gene or cluster")
    check_seed(seed)
    parent = load_robot(robot)
    stock, rng = Stock(parent), random_stream(seed, Stream.MUTATE)
    genome, encoding = stock.genome, stock.encoding
    if not has_territories(encoding):
        if operator != "perturb" or gene is not None:
            raise InputError(f"the encoding '{encoding.name}' has only its own mutation; ask for perturb, with no gene")
        genome, records = encoding.mutate(genome, Markings(encoding.next_marking(genome)), rng)
        return _grown(stock, genome, records[0] if records else Mutation(operator))
    expression = express(genome, encoding.settings)
    genes = {each.marking: each for each in genome}
    if gene is not None and gene not in genes:
        raise InputError(f"the robot '{parent.name}' has no gene {gene}; choose from {', '.join(map(str, genes))}")
    expressed = [each for each in genome if each.marking in expression.territories] or genome
    chosen = in_scope(genome, pick(expressed, rng) if gene is None else genes[gene], scope, expression)
    match operator:
        case "duplicate":
            if len(genome) + len(chosen) > MAX_GENES:
                raise InputError(f"that would pass the limit of {MAX_GENES} genes; use a smaller scope")
            markings = Markings(encoding.next_marking(genome))
            genome, mutation = duplicate(genome, chosen, expression, MutationSettings(), markings, rng)
        case "delete":
            genome, mutation = delete(genome, chosen)
        case "perturb":
            genome, mutation = perturb(genome, chosen, trait_ranges(encoding.settings), MutationSettings(), rng)
    return _grown(stock, genome, mutation)


def _grown(stock: Stock, genome: Any, mutation: Mutation) -> tuple[Robot, Mutation]:
    creature = stock.mutant(genome)
    if isinstance(creature, Inviable):
        change = f"'{mutation.operator}' on gene {', '.join(map(str, mutation.genes))}"
        raise MorphogenError(f"after {change} the mutant is inviable: {creature.reason}")
    heredity = stock.encoding.heredity(genome)
    return replace(stock.robot, body=creature.body, controller=creature.controller, genome=heredity), mutation
