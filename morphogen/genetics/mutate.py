"""Applying one operator to a robot's genome and growing the result."""

from dataclasses import replace
from typing import Any, Literal, cast

from morphogen.arguments import checked
from morphogen.creature.body import MAX_LINKS
from morphogen.creature.robot import Inviable, Robot
from morphogen.encodings.developmental.copying import Copier
from morphogen.encodings.developmental.develop import unfold
from morphogen.encodings.developmental.duplicate import Scope, duplicate, in_scope
from morphogen.encodings.developmental.encoding import DevelopmentalEncoding, Draft
from morphogen.encodings.developmental.modules import DUPLICATIONS, Module
from morphogen.encodings.developmental.perturb import perturb
from morphogen.encodings.developmental.remodel import delete_module
from morphogen.encodings.developmental.settings import FounderSettings, MutationSettings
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
_DELETABLE = ("segment", "limb")


@checked
def mutate(
    robot: RobotLike, operator: Operator, *, scope: Scope | Module = "gene", gene: int | None = None, seed: int = 0
) -> tuple[Robot, Mutation]:
    """The mutant, and a record of what was done. Without `gene`, an expressed one is drawn.

    The scopes `gene`, `cluster` and `genome` copy genes and add no part. The others copy that module of the body.
    If the robot's controller was edited or trained, the mutant's has the same changes.
    """
    if (operator, scope) == ("delete", "genome"):
        raise InputError("deleting the whole genome leaves nothing to grow; use the scope gene or cluster")
    check_seed(seed)
    parent = load_robot(robot)
    stock, rng = Stock(parent), random_stream(seed, Stream.MUTATE)
    genome, encoding = stock.genome, stock.encoding
    if not has_territories(encoding):
        if operator != "perturb" or gene is not None or scope in DUPLICATIONS:
            raise InputError(f"the encoding '{encoding.name}' has only its own mutation; ask for perturb, with no gene")
        genome, records = encoding.mutate(genome, Markings(encoding.next_marking(genome)), rng)
        return _grown(stock, genome, records[0] if records else Mutation(operator))
    draft = Draft(genome, *unfold(genome, encoding.settings), Markings(encoding.next_marking(genome)), rng)
    genes = {each.marking: each for each in genome}
    if gene is not None and gene not in genes:
        raise InputError(f"the robot '{parent.name}' has no gene {gene}; choose from {', '.join(map(str, genes))}")
    if scope in DUPLICATIONS:
        return _with_module(stock, draft, operator, scope, gene)
    anchor = pick(draft.expressed, rng) if gene is None else genes[gene]
    chosen, ranges = in_scope(genome, anchor, cast(Scope, scope), draft.expression), trait_ranges(encoding.settings)
    match operator:
        case "duplicate":
            copier = Copier(genome, "free", ranges, draft.markings, rng)
            genome, mutation = duplicate(genome, chosen, draft.expression, MutationSettings(), copier, rng)
        case "delete":
            genome, mutation = delete(genome, chosen)
        case "perturb":
            genome, mutation = perturb(genome, chosen, ranges, MutationSettings(), rng)
    return _grown(stock, genome, mutation)


def _with_module(
    stock: Stock, draft: Draft, operator: Operator, module: Module, gene: int | None
) -> tuple[Robot, Mutation]:
    """By hand, a body may outgrow the `max_links` that it evolved under."""
    name, settings = stock.robot.name, stock.encoding.settings
    if settings.kind == "direct" or operator == "perturb" or (operator == "delete" and module not in _DELETABLE):
        raise InputError(
            f"the scope '{module}' does not go with '{operator}' on a {settings.kind} genome; use gene or cluster. "
            f"A developmental genome can duplicate any module, and delete a {' or a '.join(_DELETABLE)}"
        )
    roomy = DevelopmentalEncoding(
        settings.model_copy(update={"max_links": MAX_LINKS}), MutationSettings(), FounderSettings()
    )
    organs = [organ for organ in draft.organs if gene in (None, organ.gene.marking)]
    for index in draft.rng.permutation(len(organs)).tolist():
        focused = replace(draft, candidates=[organs[index]])
        if operator == "duplicate":
            event = roomy.add_module(module, focused)
        else:
            event = delete_module(*roomy.embryo(focused)) if bool(organs[index].path) == (module == "limb") else None
        if event:
            links = len(unfold(event[0], roomy.settings)[1]) if operator == "duplicate" else 0
            stock.make_room(links, len(event[0]))
            return _grown(stock, *event)
    whose = "" if gene is None else f" of gene {gene}"
    raise InputError(
        f"the robot '{name}' has no part{whose} at which to {operator} a {module}; try another scope or gene"
    )


def _grown(stock: Stock, genome: Any, mutation: Mutation) -> tuple[Robot, Mutation]:
    if has_territories(stock.encoding) and len(genome) > MAX_GENES:
        raise InputError(f"that would pass the limit of {MAX_GENES} genes; use a smaller scope")
    creature = stock.mutant(genome)
    if isinstance(creature, Inviable):
        change = f"'{mutation.operator}' on gene {', '.join(map(str, mutation.genes))}"
        raise MorphogenError(f"after {change} the mutant is inviable: {creature.reason}")
    heredity = stock.encoding.heredity(genome)
    return replace(stock.robot, body=creature.body, controller=creature.controller, genome=heredity), mutation
