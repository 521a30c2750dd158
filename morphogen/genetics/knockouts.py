"""Gene knock-outs: the body and the score without each gene."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

from morphogen.arguments import checked
from morphogen.creature.body import Body
from morphogen.creature.robot import Creature, Inviable, Robot
from morphogen.encodings.bound import is_marked
from morphogen.encodings.developmental.structure import delete
from morphogen.errors import InputError
from morphogen.evaluation.evaluator import Evaluator
from morphogen.evaluation.opening import Workers, evaluator_for
from morphogen.evaluation.outcome import Conditions, Job, mean_score
from morphogen.genetics.mechanism import has_territories
from morphogen.genetics.mutants import Stock
from morphogen.progress import tracked
from morphogen.runs.lookup import RobotLike, check_trials, conditions_for, load_robot
from morphogen.tasks.task import TaskLike

DEFAULT_TRIALS = 3


@dataclass(frozen=True)
class Knockout:
    gene: Any
    """None for the intact genome."""
    body: Body | None
    fitness: float | None
    """Mean over the trials; None if nothing grew, or if a trial failed."""
    effect: str

    def summary(self) -> dict[str, Any]:
        return {
            "gene": self.gene and self.gene.marking,
            "kind": self.gene and kind_of(self.gene),
            "links": self.body and len(self.body.parts),
            "limbs": self.body and self.body.limbs,
            "fitness": self.fitness,
            "effect": self.effect,
        }


def kind_of(gene: Any) -> str:
    return str(getattr(getattr(gene, "effect", gene), "kind", type(gene).__name__.lower()))


@checked
def knockouts(
    robot: RobotLike,
    task: TaskLike | None = None,
    *,
    trials: int = DEFAULT_TRIALS,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    workers: Workers = None,
) -> list[Knockout]:
    """The intact genome first, then one without each gene in turn, all on the same trials."""
    check_trials(trials)
    loaded = load_robot(robot)
    conditions = conditions_for(loaded, task, settings, seed)
    with evaluator_for(workers) as evaluator:
        return knock_out(loaded, [conditions.in_trial(seed, number) for number in range(trials)], evaluator)


def knock_out(robot: Robot, trials: list[Conditions], evaluator: Evaluator) -> list[Knockout]:
    stock = Stock(robot)
    if not is_marked(stock.genome):
        raise InputError(f"the genome of '{robot.name}' is no tuple of genes with markings, so none can be knocked out")
    genes = [None, *stock.genome]
    grown = [_without(gene, stock) for gene in genes]
    distinct = list(dict.fromkeys(each.unlabelled() for each in grown if isinstance(each, Creature)))
    jobs = [Job(creature, conditions) for creature in distinct for conditions in trials]
    outcomes = tracked(evaluator.run(jobs), "knock-outs", len(jobs))
    scores = {creature: mean_score(each.fitness for each in islice(outcomes, len(trials))) for creature in distinct}
    return [
        Knockout(gene, None, None, f"inviable: {creature.reason}")
        if isinstance(creature, Inviable)
        else Knockout(
            gene, creature.body, scores[creature.unlabelled()], _effect(creature, grown[0]) if gene else "intact"
        )
        for gene, creature in zip(genes, grown, strict=True)
    ]


def _without(gene: Any, stock: Stock) -> Creature | Inviable:
    rest = tuple(other for other in stock.genome if other is not gene)
    if gene is not None and has_territories(stock.encoding):
        rest, _ = delete(stock.genome, [gene])
    if gene is not None and stock.encoding.plugins:
        # A plug-in need not foresee genomes that its own operators never make.
        try:
            stock.encoding.develop(rest)
        except InputError:
            return Inviable("the encoding cannot grow the rest")
    return stock.mutant(rest)


def _effect(mutant: Creature, intact: Creature | Inviable) -> str:
    if isinstance(intact, Inviable) or mutant.body.unlabelled() != intact.body.unlabelled():
        return "body"
    return "none" if mutant.controller.unlabelled() == intact.controller.unlabelled() else "controller"
