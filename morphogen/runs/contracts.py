"""The contracts of an encoding, a search and an objective. A run holds a plug-in to them before it starts."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from morphogen.creature.controller import motor_names
from morphogen.creature.robot import Creature
from morphogen.encodings.bound import BoundEncoding
from morphogen.evaluation.evaluator import run_job
from morphogen.evaluation.outcome import LEAST_GAIN, Job, Outcome
from morphogen.neat.breeding import Birth
from morphogen.neat.encoding import Packed
from morphogen.neat.individual import Individual
from morphogen.neat.markings import Markings
from morphogen.registry import broken
from morphogen.runs.heredity import creature_of
from morphogen.runs.lookup import conditions_for, load_robot
from morphogen.runs.settings import Experiment
from morphogen.searches.bound import BoundSearch
from morphogen.searches.search import Member, Result
from morphogen.seeds import Rng, Stream, random_stream
from morphogen.tasks.objectives import OBJECTIVES
from morphogen.tasks.task import Task

_FOUNDERS, _MUTATIONS, _GENERATIONS = 4, 5, 6
_MOST_MEMBERS = 100
_FORECAST_TOLERANCE = 0.5
_FROM_RNG = "the same result each time: keep no state, and draw random numbers from `rng` alone"


def hold_encoding_to_contract(experiment: Experiment) -> None:
    """Found, mutate, cross, store and grow some genomes, twice over."""
    encoding = experiment.bound_encoding(breeding=True)
    markings = Markings()

    def repeatable(method: str, step: int, make: Callable[[Markings, Rng], Any]) -> Any:
        markings.start_generation()
        first, again = (make(markings, random_stream(step, Stream.CONTRACT)) for _ in range(2))
        packed = encoding.pack(first)
        if packed != encoding.pack(again):
            raise broken("encoding", encoding.name, method, "does not repeat", _FROM_RNG)
        stored = encoding.unpack(packed)
        if encoding.develop(stored) != encoding.develop(encoding.unpack(packed)):
            raise broken("encoding", encoding.name, "develop", "does not repeat", "the same creature from one genome")
        if encoding.develop(first) != encoding.develop(stored):
            fault = "loses something on the way through JSON"
            raise broken("encoding", encoding.name, "genome_type", fault, "a type that describes the whole genome")
        return stored

    genomes = [repeatable("found", step, encoding.found) for step in range(_FOUNDERS)]
    founders = list(genomes)
    for step in range(_FOUNDERS * _MUTATIONS):
        place = step % _FOUNDERS
        parents = [genomes[place], genomes[place - 1]][: 1 + (step >= _FOUNDERS * (_MUTATIONS - 2))]
        before = list(map(encoding.pack, parents))
        birth = Birth((), "blend" if step % 2 else "cross")

        def child(
            markings: Markings, rng: Rng, birth: Birth = birth, parents: Any = parents, before: Any = before
        ) -> Any:
            genome = encoding.conceive(birth, parents, markings, rng).genome
            if list(map(encoding.pack, parents)) != before:
                raise broken(
                    "encoding", encoding.name, "mutate", "changed the genome that it was given", "a changed copy"
                )
            return genome

        genomes[place] = repeatable("mutate", step, child)
        encoding.separation(genomes[place], genomes[place - 1])
    _check_some_joint_is_driven(encoding, [*founders, *genomes])


def _check_some_joint_is_driven(encoding: BoundEncoding, genomes: Sequence[Any]) -> None:
    """Creatures may start with no neuron, but neurons of which none is a motor's are misnamed."""
    creatures = [grown for grown in map(encoding.develop, genomes) if isinstance(grown, Creature)]
    names = {neuron.name for creature in creatures for neuron in creature.controller.neurons}
    if names and names.isdisjoint(name for creature in creatures for name in motor_names(creature.body)):
        fault = f"drives no joint, with neurons such as '{min(names)}'"
        raise broken("encoding", encoding.name, "develop", fault, "a neuron named PART/motor for each joint that moves")


def hold_forecast_to_contract(job: Job, whole: Outcome) -> None:
    """`whole` is the outcome of the job, which has to be baselined."""
    if whole.fitness is None or whole.gain is None:
        return
    gain = abs(whole.gain)
    forecast = run_job(replace(job, bar=whole.idle + 10 * gain + 1)).fitness
    if forecast is not None and abs(forecast - whole.fitness) > _FORECAST_TOLERANCE * max(gain, LEAST_GAIN):
        fault = f"gave {forecast:.3g} for an episode that scores {whole.fitness:.3g}"
        name = job.conditions.rules.task.objective.kind
        raise broken("objective", name, "forecast", fault, "about the score of the whole episode, or no forecast")


def hold_search_to_contract(experiment: Experiment) -> None:
    """Run a few generations on made-up scores, once straight through and once restored before each."""
    size = min(experiment.population.size, _MOST_MEMBERS)
    experiment = experiment.changed({"population.size": size})
    encoding = experiment.bound_encoding()
    straight, restored = (_rehearse(experiment, encoding, resuming) for resuming in (False, True))
    if straight != restored:
        expected = f"state and restore to carry all that it remembers, and {_FROM_RNG.partition('and ')[2]}"
        raise broken("search", experiment.search.kind, "restore", "does not go on as if it had never stopped", expected)


def _rehearse(experiment: Experiment, encoding: BoundEncoding, resuming: bool) -> list[object]:
    search, size = experiment.bound_search(encoding), experiment.population.size
    founders = [encoding.pack(encoding.found(Markings(), random_stream(n, Stream.CONTRACT))) for n in range(_FOUNDERS)]
    everyone: dict[int, Member] = {}
    record: list[object] = []
    for generation in range(_GENERATIONS):
        asked = search.ask(size, random_stream(generation, Stream.CONTRACT))
        rng, results = random_stream(generation, Stream.CONTRACT, 1), []
        for place, entry in enumerate(asked):
            if isinstance(entry, Birth):
                genome = search.own_genome(entry, encoding.check_and_pack) or founders[place % _FOUNDERS]
                entry = _born(entry, len(everyone), generation, genome)
            record.append((entry.id, entry.parents, entry.genome))
            # The last of each generation fails, as any trial may.
            score = None if place == size - 1 else float(rng.normal())
            everyone[entry.id] = entry
            results.append(_result(entry, score, search, experiment.search.measured, rng))
        search.tell(results)
        record.append([member.id for member in search.contenders()])
        if not record[-1]:
            raise broken("search", search.name, "contenders", "is empty", "at least one individual that has a score")
        record.append([elite.individual.id for elite in search.elites()])
        if resuming:
            state, _ = search.save()
            search = experiment.bound_search(encoding)
            search.restore(state, lambda identity, fitness, trials: everyone[identity].rated(fitness, trials))
    return record


def _born(birth: Birth, identity: int, generation: int, genome: Packed) -> Member:
    return Individual(identity, generation, genome, tuple(parent.id for parent in birth.parents))


def _result(member: Member, score: float | None, search: BoundSearch, measured: Iterable[str], rng: Rng) -> Result:
    descriptors = {name: int(rng.integers(1, 10)) for name in ("genes", "links", "limbs", *measured)}
    status, terms = ("diverged", {}) if score is None else ("ok", {"progress": score})
    separations = [(0, 0.0)] * len(search.landmarks())
    return Result(member.after_trial(score), score, status, "screen", terms, descriptors, separations)


def check_plugins(experiment: Experiment) -> None:
    seams = {plugin.seam for plugin in experiment.plugins()}
    if "encoding" in seams:
        hold_encoding_to_contract(experiment)
    if "search" in seams:
        hold_search_to_contract(experiment)
    objective = experiment.task.objective
    forecasts = experiment.selection.stop_early and not experiment.further_tasks
    if "objective" in seams and forecasts and OBJECTIVES.get(objective.kind, "task.objective.kind").forecast:
        walker = load_robot("quadruped")
        conditions = conditions_for(
            walker, experiment.task if experiment.company() else Task(objective=objective), None
        )
        job = Job(creature_of(walker), conditions, baselined=True)
        hold_forecast_to_contract(job, run_job(job))
