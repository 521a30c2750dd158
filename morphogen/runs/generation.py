"""Scoring one generation. All its members meet the same conditions, and the next meets new ones."""

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import islice

from morphogen.encodings.developmental.develop import Creature, Inviable, develop
from morphogen.encodings.developmental.genes import Gene
from morphogen.errors import MorphogenError
from morphogen.evaluation.evaluator import Evaluator
from morphogen.evaluation.outcome import Job, Outcome
from morphogen.neat.individual import Individual
from morphogen.neat.population import Population, State
from morphogen.physics.settings import CONTROL_HZ, MIN_HZ, Physics
from morphogen.runs.settings import Experiment, SelectionSettings
from morphogen.runs.store.generations import Showing
from morphogen.seeds import Stream, random_stream
from morphogen.tasks.rules import Rules
from morphogen.tasks.trial import draw_trial


def training_physics(experiment: Experiment, generation: int) -> Physics:
    finest = experiment.physics.hz
    coarsest = max(finest / experiment.selection.coarsest_step, MIN_HZ)
    rng = random_stream(experiment.seed, Stream.TIME_STEP, generation)
    substeps = int(rng.integers(math.ceil(coarsest / CONTROL_HZ), finest // CONTROL_HZ, endpoint=True))
    return experiment.physics_for(generation).model_copy(update={"hz": substeps * CONTROL_HZ})


def score_generation(population: Population[Gene], experiment: Experiment, evaluator: Evaluator) -> dict[int, Showing]:
    """The showing of each individual, by id."""
    individuals, generation = population.ask(), population.state.generations
    rules = [Rules.of(task) for task in experiment.tasks]
    bars = _bars(individuals, population.state) if experiment.selection.stop_early and len(rules) == 1 else {}
    trials = [draw_trial(task, experiment.seed, generation, Stream.TRAINING) for task in experiment.tasks]
    physics = training_physics(experiment, generation)
    showings: dict[int, Showing] = {}
    twins: dict[Hashable, tuple[Creature, list[int]]] = {}
    for individual in individuals:
        grown = develop(individual.genome, experiment.encoding)
        if isinstance(grown, Inviable):
            showings[individual.id] = Showing(Outcome("inviable", reason=grown.reason), 0, 0)
        else:
            key = grown.phenotype if experiment.selection.reuse_scores else individual.id
            twins.setdefault(key, (grown, []))[1].append(individual.id)
    # Big bodies go first, so that no core is left waiting for one at the end.
    queue = sorted(twins.values(), key=lambda item: -len(item[0].body.parts))
    outcomes = evaluator.run(
        Job(creature.body, creature.controller, task_rules, physics, trial, min(bars.get(each, 0) for each in ids))
        for creature, ids in queue
        for task_rules, trial in zip(rules, trials, strict=True)
    )
    for creature, ids in queue:
        outcome = over_tasks(list(islice(outcomes, len(rules))), experiment.selection)
        for identity in ids:
            showings[identity] = Showing(outcome, len(creature.body.parts), creature.body.limbs)
            outcome = replace(outcome, simulated_seconds=0.0, engine_seconds=0.0)
    if all(showing.outcome.fitness is None for showing in showings.values()):
        (status, reason), _ = Counter((s.outcome.status, s.outcome.reason) for s in showings.values()).most_common()[0]
        raise MorphogenError(
            f"nobody in generation {generation} could be scored; most were {status}: {reason}. "
            "The run is kept; resume it with other settings"
        )
    return showings


def over_tasks(outcomes: Sequence[Outcome], selection: SelectionSettings) -> Outcome:
    """One outcome from those on each task. A failure on any task is a failure."""
    total = replace(
        next((outcome for outcome in outcomes if outcome.status != "ok"), outcomes[0]),
        simulated_seconds=sum(outcome.simulated_seconds for outcome in outcomes),
        engine_seconds=sum(outcome.engine_seconds for outcome in outcomes),
    )
    if total.status != "ok":
        return total
    return replace(total, fitness=selection.combined([outcome.fitness or 0.0 for outcome in outcomes]))


def _bars(individuals: Sequence[Individual[Gene]], state: State[Gene]) -> dict[int, float]:
    """The fitness that each newborn has to approach: that of its weaker parent, if positive."""
    known = {member.id: member.standing for species in state.species for member in species.members if member.trials}
    newborns = (each for each in individuals if each.born == state.generations and each.parents)
    bars = {each.id: min(known.get(parent, 0.0) for parent in each.parents) for each in newborns}
    return {identity: bar for identity, bar in bars.items() if bar > 0}
