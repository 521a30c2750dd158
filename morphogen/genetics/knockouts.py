"""Gene knock-outs: the body and the score without each gene."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice
from statistics import fmean
from typing import Any

from morphogen.creature.body import Body
from morphogen.encodings.developmental.develop import Creature, Inviable, develop
from morphogen.encodings.developmental.genes import Gene
from morphogen.encodings.developmental.structure import delete
from morphogen.evaluation.evaluator import LocalEvaluator
from morphogen.evaluation.outcome import Job
from morphogen.runs.lookup import RobotLike, check_seed, check_trials, conditions_for, heredity_of, load_robot
from morphogen.tasks.task import TaskLike
from morphogen.tasks.trial import draw_trial

DEFAULT_TRIALS = 3


@dataclass(frozen=True)
class Knockout:
    gene: Gene | None
    """None for the intact genome."""
    body: Body | None
    fitness: float | None
    """Mean over the trials, where one that failed earns nothing. None if nothing grew."""
    effect: str

    def summary(self) -> dict[str, Any]:
        return {
            "gene": self.gene and self.gene.marking,
            "kind": self.gene and self.gene.effect.kind,
            "links": self.body and len(self.body.parts),
            "limbs": self.body and self.body.limbs,
            "fitness": self.fitness,
            "effect": self.effect,
        }


def knockouts(
    robot: RobotLike,
    task: TaskLike | None = None,
    *,
    trials: int = DEFAULT_TRIALS,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    workers: int | None = None,
) -> list[Knockout]:
    """The intact genome first, then one without each gene in turn, all on the same trials."""
    check_seed(seed)
    check_trials(trials)
    loaded = load_robot(robot)
    heredity = heredity_of(loaded)
    rules, physics = conditions_for(loaded, task, settings)
    genes = [None, *heredity.genes]
    grown = [develop(delete(heredity.genes, [gene] if gene else [])[0], heredity.encoding) for gene in genes]
    distinct = list(dict.fromkeys(creature for creature in grown if isinstance(creature, Creature)))
    conditions = [draw_trial(rules.task, seed, number) for number in range(trials)]
    with LocalEvaluator(workers) as evaluator:
        outcomes = evaluator.run(Job(c.body, c.controller, rules, physics, t) for c in distinct for t in conditions)
        scores = {creature: fmean(o.fitness or 0.0 for o in islice(outcomes, trials)) for creature in distinct}
    return [
        Knockout(gene, None, None, f"inviable: {creature.reason}")
        if isinstance(creature, Inviable)
        else Knockout(gene, creature.body, scores[creature], _effect(creature, grown[0]) if gene else "intact")
        for gene, creature in zip(genes, grown, strict=True)
    ]


def _effect(mutant: Creature, intact: Creature | Inviable) -> str:
    if mutant == intact:
        return "none"
    return "controller" if isinstance(intact, Creature) and mutant.body == intact.body else "body"
