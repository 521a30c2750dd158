"""Saving a generation, and reading back individuals and the state of the search."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from sqlite3 import Connection
from statistics import fmean

from morphogen.encodings.developmental.genes import Gene
from morphogen.evaluation.outcome import Outcome
from morphogen.neat.encoding import Mutation
from morphogen.neat.individual import Individual
from morphogen.neat.population import State
from morphogen.neat.species import Species
from morphogen.runs.store.database import RUN_FILE
from morphogen.schema import from_data, to_data


@dataclass(frozen=True)
class Showing:
    """How one individual did in one generation."""

    outcome: Outcome
    links: int
    limbs: int


def save_generation(database: Connection, state: State[Gene], showings: Mapping[int, Showing], seconds: float) -> None:
    """`showings` is keyed by the individuals' ids."""
    generation = state.generations - 1
    members = [member for species in state.species for member in species.members]
    fitnesses = [member.fitness for member in members if member.fitness is not None]
    outcomes = [showings[member.id].outcome for member in members]
    _insert(
        database,
        "generations",
        generation=generation,
        best=max(fitnesses),
        mean=fmean(fitnesses),
        species=len(state.species),
        population=len(members),
        simulated_seconds=sum(outcome.simulated_seconds for outcome in outcomes),
        threshold=state.threshold,
        next_individual=state.next_individual,
        next_species=state.next_species,
        next_marking=state.next_marking,
        random_state=json.dumps(state.random_state),
    )
    engine_seconds = sum(outcome.engine_seconds for outcome in outcomes)
    _insert(database, "timings", generation=generation, seconds=seconds, engine_seconds=engine_seconds)
    _save_newborns(database, [member for member in members if member.born == generation])
    for species in state.species:
        _insert(
            database, "species", generation=generation, id=species.id, improved=species.improved, record=species.record
        )
        for place, member in enumerate(species.members):
            showing = showings[member.id]
            _insert(
                database,
                "members",
                generation=generation,
                species=species.id,
                place=place,
                individual=member.id,
                status=showing.outcome.status,
                reason=showing.outcome.reason,
                score=showing.outcome.fitness,
                fitness=member.fitness,
                trials=member.trials,
                genes=len(member.genome),
                links=showing.links,
                limbs=showing.limbs,
            )


def _insert(database: Connection, table: str, **row: object) -> None:
    database.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join(f':{key}' for key in row)})", row)


def _save_newborns(database: Connection, newborns: list[Individual[Gene]]) -> None:
    # A child shares most genes with its parent, so each version of a gene is stored once.
    ids: dict[Gene, int] = {}
    for gene in dict.fromkeys(gene for child in newborns for gene in child.genome):
        text = json.dumps(to_data(gene), separators=(",", ":"))
        database.execute("INSERT OR IGNORE INTO alleles (gene) VALUES (?)", (text,))
        ids[gene] = database.execute("SELECT id FROM alleles WHERE gene = ?", (text,)).fetchone()[0]
    for child in newborns:
        _insert(
            database,
            "individuals",
            id=child.id,
            born=child.born,
            parents=json.dumps(child.parents),
            mutations=json.dumps([to_data(mutation) for mutation in child.mutations]),
            alleles=json.dumps([ids[gene] for gene in child.genome]),
        )


def count_generations(database: Connection) -> int:
    count: int = database.execute("SELECT coalesce(max(generation) + 1, 0) FROM generations").fetchone()[0]
    return count


def load_individual(
    database: Connection, identity: int, trials: int = 0, fitness: float | None = None
) -> Individual[Gene]:
    row = database.execute("SELECT * FROM individuals WHERE id = ?", (identity,)).fetchone()
    genes = database.execute(
        "SELECT gene FROM json_each(?) AS listed JOIN alleles ON alleles.id = listed.value ORDER BY listed.key",
        (row["alleles"],),
    )
    return Individual(
        id=identity,
        born=row["born"],
        genome=tuple(from_data(Gene, json.loads(text), RUN_FILE) for (text,) in genes),
        parents=tuple(json.loads(row["parents"])),
        mutations=tuple(from_data(Mutation, mutation, RUN_FILE) for mutation in json.loads(row["mutations"])),
        trials=trials,
        fitness=fitness,
    )


def load_state(database: Connection) -> State[Gene] | None:
    """The state after the last whole generation, if there is one."""
    last = database.execute("SELECT * FROM generations ORDER BY generation DESC LIMIT 1").fetchone()
    if last is None:
        return None
    species = []
    for row in database.execute("SELECT * FROM species WHERE generation = ? ORDER BY id", (last["generation"],)):
        members = database.execute(
            "SELECT individual, trials, fitness FROM members WHERE generation = ? AND species = ? ORDER BY place",
            (row["generation"], row["id"]),
        )
        individuals = tuple(load_individual(database, *member) for member in members)
        species.append(Species(row["id"], individuals, row["improved"], row["record"]))
    return State(
        generations=last["generation"] + 1,
        species=tuple(species),
        threshold=last["threshold"],
        next_individual=last["next_individual"],
        next_species=last["next_species"],
        next_marking=last["next_marking"],
        random_state=json.loads(last["random_state"]),
    )


def best_individuals(database: Connection, since: int, min_trials: int, count: int) -> list[Individual[Gene]]:
    """The fittest that lived in generation `since` or later, each by the last mean of its life."""
    rows = database.execute(
        """SELECT individual, trials, fitness FROM
               (SELECT individual, trials, fitness, max(generation) FROM members
                WHERE generation >= ? GROUP BY individual)
           WHERE fitness IS NOT NULL AND trials >= ? ORDER BY fitness DESC, individual LIMIT ?""",
        (since, min_trials, count),
    )
    return [load_individual(database, *row) for row in rows]
