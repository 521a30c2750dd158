"""The generation loop: breed and score, save, and in the end choose the champion."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from sqlite3 import Connection

from morphogen.encodings.bound import markings_in
from morphogen.evaluation.evaluator import Evaluator
from morphogen.evaluation.finals import appraise
from morphogen.evaluation.generation import Breeding, Ledger
from morphogen.evaluation.judge import Docket
from morphogen.evaluation.worker import Parcel
from morphogen.runs.champion import choose_champion, finalists
from morphogen.runs.founding import starting_genome
from morphogen.runs.provenance import experiment_of, scores_alike, scoring_period
from morphogen.runs.run import limits_reached
from morphogen.runs.settings import Experiment
from morphogen.runs.store import queries
from morphogen.runs.store.database import reading
from morphogen.runs.store.records import load_ancestor, load_champion, load_settings, save_appraisals, save_champion
from morphogen.runs.store.schema import RUN_FILE
from morphogen.runs.store.writing import Checkpoint, Scribe
from morphogen.schema import adapter_for, from_data
from morphogen.searches.search import Member


@dataclass(frozen=True)
class Generation:
    """What `on_generation` gets. The fields up to `evaluations` are those of a row of the run's history."""

    generation: int
    best: float | None
    mean: float | None
    species: int
    population: int
    simulated_seconds: float
    fidelity: str
    engine: str
    hz: int
    forecasts: int
    agreement: float | None
    evaluations: int
    genes: int
    """Of its fittest member, like `links`."""
    links: int
    growth: tuple[int, ...]
    """That member's line of descent: its founder's links, and each later count."""
    seconds: float
    generations_left: int


OnGeneration = Callable[[Generation], object]


def advance(folder: Path, experiment: Experiment, evaluator: Evaluator, on_generation: OnGeneration | None) -> None:
    """Go on from the last whole generation, under the run's latest settings, which `experiment` holds."""
    scribe = Scribe(folder)
    with reading(folder) as database:
        breeding = _restored(database, experiment, evaluator)
        spent, stopped = queries.seconds_spent(database), bool(limits_reached(database, experiment.stop))
        evaluations = queries.evaluations_spent(database)
    search, ledger = breeding.search, breeding.ledger
    while ledger.generation < experiment.generations and not stopped:
        started = time.perf_counter()
        scored = breeding.next_generation()
        state, remembered = search.save()
        ledger.docket.keep_only(remembered)
        seconds = time.perf_counter() - started
        checkpoint = Checkpoint(
            scored, search.species(), search.elites(), adapter_for(Ledger).dump_json(ledger).decode(), state, seconds
        )
        scribe.save(checkpoint.write)
        spent, evaluations = spent + seconds, evaluations + scored.evaluations
        stopped = bool(experiment.stop.reached(scored.best, spent, evaluations))
        if on_generation:
            fittest = max(scored.results, key=lambda result: result.individual.standing)
            left = 0 if stopped else experiment.generations - ledger.generation
            genes, links = int(fittest.descriptors["genes"]), int(fittest.descriptors["links"])
            with reading(folder) as database:
                growth = tuple(step["links"] for step in queries.lineage(database, fittest.individual.id)) or (links,)
            on_generation(
                Generation(
                    **checkpoint.history(),
                    genes=genes,
                    links=links,
                    growth=growth,
                    seconds=seconds,
                    generations_left=left,
                )
            )
    scribe.catch_up()
    with reading(folder) as database:
        if load_champion(database, ledger.generation):
            return
        experiment = experiment_of(scoring_period(database)[1])
        field = finalists(database, search.contenders(), experiment.selection.finalists)
    champion = choose_champion(field, experiment, evaluator)
    appraisals = appraise([elite.individual for elite in search.elites()], breeding)

    def conclude(database: Connection) -> None:
        save_champion(database, ledger.generation, champion)
        save_appraisals(database, appraisals)

    scribe.save(conclude)
    scribe.catch_up()


def _restored(database: Connection, experiment: Experiment, evaluator: Evaluator) -> Breeding:
    encoding = experiment.bound_encoding(breeding=True)
    search, ledger, ancestor = experiment.bound_search(encoding), Ledger(), None
    if robot := load_ancestor(database):
        genome = starting_genome(robot, encoding)
        ancestor, ledger.next_marking = encoding.pack(genome), encoding.next_marking(genome)

    def member(identity: int, fitness: float | None, trials: int) -> Member:
        individual = queries.load_individual(database, identity)
        assert individual is not None
        packed = individual.genome._replace(markings=markings_in(encoding.unpack(individual.genome)))
        return replace(individual, genome=packed, fitness=fitness, trials=trials)

    if state := queries.load_state(database):
        ledger = from_data(Ledger, json.loads(state[0]), RUN_FILE)
        search.restore(state[1], member)
        if not scores_alike(scoring_period(database)[1], load_settings(database)[-1]):
            # The present ranking serves for one more breeding, but no old score counts after it.
            ledger.fidelity, ledger.docket = None, Docket()
    courses, size, trials = experiment.courses(), experiment.population.size, experiment.coevolution.dominance_trials
    return Breeding(search, Parcel(encoding), courses, size, evaluator, ledger, experiment.learning, trials, ancestor)
