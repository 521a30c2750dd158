"""Reading a run's generations and individuals."""

import json
import math
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from sqlite3 import Connection
from typing import Any, NamedTuple

from morphogen.neat.encoding import Mutation, Packed
from morphogen.neat.individual import Individual
from morphogen.runs.store.schema import RUN_FILE
from morphogen.schema import from_data

Row = dict[str, Any]

# Each individual as it was in the last generation of its life, from generation :since on.
_LAST_SHOWING = "SELECT *, max(generation) AS last FROM members WHERE generation >= :since GROUP BY individual"
# As with any mean, one failed trial leaves none.
_JUDGED = """SELECT individual, CASE WHEN count(judged) = count(*) THEN avg(judged) END AS fitness, count(*) AS trials
             FROM hearings WHERE generation >= :since GROUP BY individual"""


class Rating(NamedTuple):
    individual: int
    fitness: float | None
    trials: int


class BirthRecord(NamedTuple):
    id: int
    born: int
    parents: list[int]
    mutations: list[Row]
    fitness: float | None
    """After its first trial."""
    parent_fitness: float | None
    """Of its first parent, in the generation before."""

    @property
    def operator(self) -> str:
        """What chiefly made it."""
        return _chief_operator(self.mutations, len(self.parents))


def _chief_operator(mutations: list[Row], parents: int) -> str:
    events = [each["operator"] for each in mutations if each["operator"] not in ("perturb", "prune")]
    # A copy that is made may diverge at once.
    events = [event for event in events if event != "diverge"] or events
    return str(events[-1]) if events else {0: "founder", 1: "perturb"}.get(parents, "mating")


def count_generations(database: Connection) -> int:
    return int(database.execute("SELECT coalesce(max(generation) + 1, 0) FROM generations").fetchone()[0])


def history(database: Connection) -> list[Row]:
    return [dict(row) for row in database.execute("SELECT * FROM generations ORDER BY generation")]


def seconds_spent(database: Connection) -> float:
    return float(database.execute("SELECT total(seconds) FROM timings").fetchone()[0])


def evaluations_spent(database: Connection) -> int:
    return int(database.execute("SELECT total(evaluations) FROM generations").fetchone()[0])


def load_state(database: Connection) -> tuple[str, str] | None:
    """The ledger and the search's state after the last whole generation, if there is one."""
    row = database.execute("SELECT ledger, search FROM state").fetchone()
    return (row["ledger"], row["search"]) if row else None


def load_individual(database: Connection, identity: int) -> Individual[Packed] | None:
    """Without its fitness, and with no markings beside its genome."""
    row = database.execute(
        "SELECT * FROM individuals JOIN genomes ON individual = id WHERE id = ?", (identity,)
    ).fetchone()
    if row is None:
        return None
    mutations = from_data(tuple[Mutation, ...], json.loads(row["mutations"]), RUN_FILE)
    packed = Packed(row["genome"], (), row["learnt"])
    return Individual(identity, row["born"], packed, tuple(json.loads(row["parents"])), mutations)


def last_generation_of(database: Connection, identity: int) -> int:
    """The last in which it was tried; for an elite, the last of the run."""
    if database.execute("SELECT 1 FROM elites WHERE individual = ?", (identity,)).fetchone():
        return count_generations(database) - 1
    return int(database.execute("SELECT max(generation) FROM members WHERE individual = ?", (identity,)).fetchone()[0])


def species_leaders(database: Connection, generation: int) -> dict[int, int]:
    """Each species' best in a generation, the fittest first. One with a whole trial goes before a mere forecast."""
    leaders: dict[int, int] = {}
    for species, individual in database.execute(
        """SELECT species, individual FROM members WHERE generation = ? AND fitness IS NOT NULL
           ORDER BY trials = 0, fitness DESC, individual""",
        (generation,),
    ):
        leaders.setdefault(species, individual)
    return leaders


def best_judged(database: Connection, since: int, count: int, proof: int = 1) -> list[Rating]:
    """The fittest from generation `since` on, by the judge's whole trials alone.

    Those who were judged with their whole generation need `proof` trials, as the best of so many is mostly luck.
    """
    rows = database.execute(
        f"""SELECT individual, max(fitness), trials FROM (
                SELECT individual, fitness, trials FROM ({_LAST_SHOWING})
                WHERE basis IN ('judge', 'unknown') AND trials >= :proof
                UNION ALL {_JUDGED})
            WHERE fitness IS NOT NULL GROUP BY individual ORDER BY 2 DESC, individual LIMIT :count""",
        {"since": since, "count": count, "proof": proof},
    )
    return [Rating(*row) for row in rows]


def screen_record(database: Connection) -> Row:
    """How many trials screen and judge have shared, and the leaders' mean scores in each."""
    (trials,) = database.execute("SELECT count(*) FROM hearings").fetchone()
    judged, screened = database.execute(
        "SELECT avg(judged), avg(screened) FROM hearings WHERE purpose = 'leader' AND judged + screened IS NOT NULL"
    ).fetchone()
    return {"shared_trials": trials, "leaders_judged": judged, "leaders_screened": screened}


def births(database: Connection) -> Iterator[BirthRecord]:
    for identity, born, parents, mutations, *fitnesses in database.execute(
        """SELECT id, born, parents, mutations, own.fitness, parent.fitness FROM individuals
           JOIN members AS own ON own.generation = born AND own.individual = id
           LEFT JOIN members AS parent
           ON parent.generation = born - 1 AND parent.individual = json_extract(parents, '$[0]')
           ORDER BY id"""
    ):
        yield BirthRecord(identity, born, json.loads(parents), json.loads(mutations), *fitnesses)


def line_of(database: Connection, identity: int) -> list[Row]:
    """From a founder to this individual, along first parents."""
    rows = database.execute(
        """WITH RECURSIVE line(id) AS (
               VALUES (?) UNION ALL SELECT json_extract(parents, '$[0]') FROM individuals JOIN line USING (id))
           SELECT id, born, links, limbs, genes, parents, mutations FROM line JOIN individuals USING (id)
           JOIN members ON generation = born AND individual = id ORDER BY id""",
        (identity,),
    )
    return [
        {"generation": born, "links": links, "limbs": limbs, "genes": genes}
        | {"operator": _chief_operator(json.loads(mutations), len(json.loads(parents))), "individual": ancestor}
        for ancestor, born, links, limbs, genes, parents, mutations in rows
    ]


def lineage(database: Connection, identity: int) -> list[Row]:
    """The founder, and each ancestor whose count of links changed."""
    return [next(alike) for _, alike in groupby(line_of(database, identity), key=itemgetter("links"))]


def last_showings(database: Connection) -> dict[int, Row]:
    """By id: each individual's last row of `members`, with the judge's mean if it had any hearing."""
    rows = database.execute(
        f"""SELECT shown.*, judged.fitness AS judged_fitness, coalesce(judged.trials, 0) AS judged_trials
            FROM ({_LAST_SHOWING}) AS shown LEFT JOIN ({_JUDGED}) AS judged USING (individual)""",
        {"since": 0},
    )
    return {row["individual"]: dict(row) for row in rows}


def living(database: Connection) -> list[int]:
    """The members of the last generation, the fittest last."""
    rows = database.execute(
        "SELECT individual FROM members WHERE generation = ? ORDER BY fitness, species, individual",
        (count_generations(database) - 1,),
    )
    return [identity for (identity,) in rows]


def species_sizes(database: Connection, most_generations: int) -> list[tuple[Any, ...]]:
    """Rows of generation, species and members."""
    return _sampled(database, "generation, species, count(*)", "1, 2", most_generations)


def body_sizes(database: Connection, most_generations: int) -> list[tuple[Any, ...]]:
    """Rows of generation, mean genes, mean links, and the genes and links of the fittest."""
    rows = _sampled(database, "generation, avg(genes), avg(links), genes, links, max(fitness)", "1", most_generations)
    return [row[:-1] for row in rows]


def _sampled(database: Connection, columns: str, groups: str, most_generations: int) -> list[tuple[Any, ...]]:
    done = count_generations(database)
    stride = max(math.ceil(done / most_generations), 1)
    rows = database.execute(
        f"SELECT {columns} FROM members WHERE generation % ? = 0 OR generation = ? GROUP BY {groups}",
        (stride, done - 1),
    )
    return list(map(tuple, rows))
