"""Who the champion of a run is: for now, and in the end."""

import logging
from collections.abc import Sequence
from sqlite3 import Connection

from morphogen.creature.robot import Robot
from morphogen.errors import InputError
from morphogen.evaluation.evaluator import Evaluator
from morphogen.evaluation.finals import Measurement, measure, win_finals, win_round_robin
from morphogen.runs.heredity import creature_of, grown_robot
from morphogen.runs.provenance import describe_plugins, edited_plugins, experiment_of, scoring_period
from morphogen.runs.settings import Experiment
from morphogen.runs.store import queries
from morphogen.runs.store.records import Champion, SettingsRecord, load_champion, load_elites
from morphogen.searches.search import Member

_TRIALS_TO_BE_PROVEN = 3


def robots_of(database: Connection, identities: Sequence[int], record: SettingsRecord) -> list[Robot]:
    """Grown under the settings of that record."""
    experiment = experiment_of(record)
    encoding = experiment.bound_encoding()
    for name in edited_plugins(record.plugins, describe_plugins(encoding.plugins)):
        logging.getLogger("morphogen").warning("The %s was edited since; its genomes may grow differently now", name)
    robots = []
    for identity in identities:
        individual = queries.load_individual(database, identity)
        if individual is None:
            raise InputError(f"the run has no individual {identity}")
        genome, learnt = encoding.unpack(individual.genome), individual.genome.learnt
        robots.append(grown_robot(genome, encoding, experiment, identity, learnt))
    return robots


def current_champion(database: Connection) -> Champion | None:
    """The winner of the finals or, until the run ends, the one that the judge has rated highest.

    In a contest, that is the highest level of dominance.
    """
    done = queries.count_generations(database)
    if done == 0 or (chosen := load_champion(database, done)):
        return chosen if done else None
    since, record = scoring_period(database)
    ranked = (
        _dominant(database, record)
        or queries.best_judged(database, since, 1, _TRIALS_TO_BE_PROVEN)
        or queries.best_judged(database, since, 1)
    )
    if not ranked:
        return None
    identity, fitness = ranked[0][:2]
    return Champion(robots_of(database, [identity], record)[0], identity, Measurement(fitness, None, 0, [], None))


def _dominant(database: Connection, record: SettingsRecord) -> list[tuple[int, float | None]]:
    """In a contest, the id and the fitness of each level of dominance, the highest first."""
    if not experiment_of(record).task.is_contest:
        return []
    return [(each["id"], each["fitness"]) for each in load_elites(database) if "dominance" in each["descriptors"]]


def finalists(database: Connection, contenders: Sequence[Member], count: int) -> dict[int, Robot]:
    """By id. Half are the judge's best of the whole run, extinct or not; the rest are the search's `contenders`."""
    since, record = scoring_period(database)
    proven = queries.best_judged(database, since, count // 2, _TRIALS_TO_BE_PROVEN)
    others = queries.best_judged(database, since, count)
    # A forecast is no ground for a place in the finals.
    favourites = [member.id for member in contenders if member.trials and member.fitness is not None]
    ranked = [*(each.individual for each in proven), *favourites, *(each.individual for each in others)]
    if levels := _dominant(database, record):
        # The tournament may have stalled at a lucky level, so the latest champions get their chance too.
        last = range(max((done := queries.count_generations(database)) - 2, 0), done)
        latest = [next(iter(queries.species_leaders(database, generation).values())) for generation in last]
        ranked = [levels[0][0], *latest, *(identity for identity, _ in levels)]
    identities = list(dict.fromkeys(ranked or [member.id for member in contenders]))[:count]
    return dict(zip(identities, robots_of(database, identities, record), strict=True))


def choose_champion(field: dict[int, Robot], experiment: Experiment, evaluator: Evaluator) -> Champion:
    courses, creatures = experiment.courses(), list(map(creature_of, field.values()))
    winner = (win_round_robin if experiment.task.is_contest else win_finals)(creatures, courses, evaluator)
    identity = list(field)[winner]
    return Champion(field[identity], identity, measure(creatures[winner], courses, evaluator))
