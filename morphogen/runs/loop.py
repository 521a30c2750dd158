"""Starting and resuming a run."""

import os
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from morphogen.creature.robot import Robot
from morphogen.encodings.developmental.encoding import DevelopmentalEncoding
from morphogen.encodings.developmental.genes import Gene, Genome, next_marking
from morphogen.encodings.direct import DirectEncoding, spell_out
from morphogen.errors import InputError
from morphogen.evaluation.evaluator import Evaluator, open_evaluator
from morphogen.neat.markings import Markings
from morphogen.neat.population import Population, forget_scores, initial_state
from morphogen.runs.champion import choose_champion, finalists
from morphogen.runs.generation import score_generation
from morphogen.runs.lookup import RobotLike, heredity_of, load_robot
from morphogen.runs.run import Run, is_run, scoring_period
from morphogen.runs.settings import Experiment
from morphogen.runs.store.database import exclusive, new_database, transaction
from morphogen.runs.store.generations import count_generations, load_state, save_generation
from morphogen.runs.store.records import load_ancestor, load_champion, save_ancestor, save_champion, save_settings
from morphogen.schema import to_data


@dataclass(frozen=True)
class Progress:
    """Reported after each generation is saved. `genes` and `links` are those of its best member."""

    generations_done: int
    generations: int
    best: float
    species: int
    genes: int
    links: int
    seconds: float


OnProgress = Callable[[Progress], None]


def evolve(
    experiment: Experiment | None = None,
    out: str | os.PathLike[str] | None = None,
    *,
    start_from: RobotLike | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    on_progress: OnProgress | None = None,
) -> Run:
    """Run an experiment to its end in the folder `out`, by default a new one under `runs/`.

    With `start_from`, the first generation descends from that robot's genome, which develops
    under the robot's own encoding settings except where the experiment sets others.
    """
    experiment = experiment or Experiment()
    ancestor = None if start_from is None else load_robot(start_from)
    if ancestor:
        inherited = to_data(heredity_of(ancestor).encoding) | experiment.encoding.model_dump(exclude_unset=True)
        experiment = experiment.changed({"encoding": inherited})
        _starting_genome(ancestor, experiment)
    experiment.check_runnable()
    folder = unused_folder(experiment) if out is None else Path(out)
    with open_evaluator(workers, scheduler) as evaluator, exclusive(folder):
        if is_run(folder):
            raise InputError(f"{folder}: already holds a run; choose another folder, or resume that run")
        with new_database(folder) as database:
            save_settings(database, 0, to_data(experiment))
            if ancestor:
                save_ancestor(database, ancestor)
        _advance(folder, experiment, evaluator, on_progress)
    return Run(folder)


def resume(
    run: Run | str | os.PathLike[str],
    generations: int | None = None,
    *,
    settings: Mapping[str, Any] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    on_progress: OnProgress | None = None,
) -> Run:
    """Go on to `generations` in all, or to the run's own end. Changed `settings` are recorded."""
    run = run if isinstance(run, Run) else Run(run)
    with open_evaluator(workers, scheduler) as evaluator, exclusive(run.folder):
        before = run.experiment
        experiment = before.changed(
            {**(settings or {}), **({} if generations is None else {"generations": generations})}
        )
        experiment.check_runnable()
        with transaction(run.folder, write=True) as database:
            done = count_generations(database)
            _check_change(run.folder, before, experiment, done)
            save_settings(database, done, to_data(experiment))
        _advance(run.folder, experiment, evaluator, on_progress)
    return run


def unused_folder(experiment: Experiment) -> Path:
    task = "".join(letter if letter.isalnum() else "-" for letter in experiment.task.name[:40])
    names = (f"{task}-seed{experiment.seed}" + (f"-{number}" if number > 1 else "") for number in count(1))
    return next(path for name in names if not (path := Path("runs", name)).exists())


def _check_change(folder: Path, before: Experiment, after: Experiment, done: int) -> None:
    if after.seed != before.seed:
        raise InputError(f"{folder}: the seed of a run cannot change; start another run")
    if after.encoding.kind != before.encoding.kind:
        raise InputError(f"{folder}: the encoding.kind of a run cannot change; start another run with --from")
    if after.generations < done:
        raise InputError(f"{folder}: already has {done} generations; ask for {done} or more")
    if after.generations == done and to_data(after) | {"generations": 0} != to_data(before) | {"generations": 0}:
        raise InputError(f"{folder}: no generation is left for the new settings; ask for more than {done}")


def _starting_genome(ancestor: Robot, experiment: Experiment) -> Genome:
    heredity = heredity_of(ancestor)
    if (heredity.encoding.kind, experiment.encoding.kind) == ("developmental", "direct"):
        return spell_out(heredity.genes, heredity.encoding, Markings(next_marking(heredity.genes)))
    return heredity.genes


def _population(database: Connection, experiment: Experiment) -> Population[Gene]:
    ancestor = load_ancestor(database)
    genome = _starting_genome(ancestor, experiment) if ancestor else None
    state = load_state(database)
    if state is None:
        state = initial_state(experiment.population, experiment.seed, next_marking(genome or ()))
    elif not scoring_period(database)[1].scores_like(experiment):
        state = forget_scores(state)
    founders = genome or experiment.founders
    if experiment.encoding.kind == "direct":
        return Population(
            DirectEncoding(experiment.encoding, experiment.direct, founders), experiment.population, state
        )
    encoding = DevelopmentalEncoding(experiment.encoding, experiment.mutation, founders)
    return Population(encoding, experiment.population, state)


def _advance(folder: Path, experiment: Experiment, evaluator: Evaluator, on_progress: OnProgress | None) -> None:
    with transaction(folder) as database:
        population = _population(database, experiment)
    while population.state.generations < experiment.generations:
        started = time.perf_counter()
        showings = score_generation(population, experiment, evaluator)
        population.tell([showings[individual.id].outcome.fitness for individual in population.ask()])
        state, seconds = population.state, time.perf_counter() - started
        with transaction(folder, write=True) as database:
            save_generation(database, state, showings, seconds)
        if on_progress:
            best = max((species.members[0] for species in state.species), key=lambda member: member.standing)
            sizes = len(state.species), len(best.genome), showings[best.id].links
            on_progress(Progress(state.generations, experiment.generations, best.standing, *sizes, seconds))
    _finish(folder, experiment, evaluator)


def _finish(folder: Path, experiment: Experiment, evaluator: Evaluator) -> None:
    with transaction(folder) as database:
        if load_champion(database, experiment.generations):
            return
        since, experiment = scoring_period(database)
        done = count_generations(database)
        contenders = finalists(database, since, experiment.selection.finalists)
    champion = choose_champion(contenders, experiment, evaluator)
    with transaction(folder, write=True) as database:
        save_champion(database, done, champion)
