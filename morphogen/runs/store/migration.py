"""Reading a run of an earlier format into today's tables. Releases up to 0.3.1 wrote format 1."""

import json
import zlib
from functools import partial
from sqlite3 import Connection
from typing import Any

from morphogen.runs.migration import stored_format_1
from morphogen.searches.bound import INDIVIDUAL

_FASTEST = 1
_AS_IN_FORMAT_2 = (
    "settings",
    "ancestor",
    "state",
    "timings",
    "individuals",
    "species",
    "members",
    "hearings",
    "champions",
)


def _copy(old: Connection, new: Connection, table: str, select: str) -> None:
    rows = old.execute(select)
    new.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows.description))})", map(tuple, rows))


def copy_from_format_2(old: Connection, new: Connection) -> None:
    """It knew neither learning nor elites."""
    _copy(old, new, "generations", "SELECT *, population FROM generations")
    _copy(old, new, "genomes", "SELECT *, '' FROM genomes")
    for table in _AS_IN_FORMAT_2:
        _copy(old, new, table, f"SELECT * FROM {table}")


def copy_from_format_1(old: Connection, new: Connection) -> None:
    copy = partial(_copy, old, new)
    for identity, generation, text, versions in old.execute("SELECT * FROM settings"):
        experiment = json.dumps(stored_format_1(json.loads(text)))
        new.execute("INSERT INTO settings VALUES (?, ?, ?, ?, '{}')", (identity, generation, experiment, versions))
    copy("ancestor", "SELECT robot FROM ancestor")
    copy("timings", "SELECT generation, seconds FROM timings")
    copy("individuals", "SELECT id, born, parents, mutations FROM individuals")
    copy("species", "SELECT * FROM species")
    copy("champions", "SELECT *, '[]' FROM champions")
    copy(
        "generations",
        """SELECT generation, best, mean, species, population, simulated_seconds, 'judge', NULL, NULL, NULL, NULL,
                  population FROM generations""",
    )
    # Format 1 did not say which newborns' trials were cut short.
    copy(
        "members",
        """SELECT generation, individual, species, status, reason,
                  CASE WHEN score IS NULL THEN NULL WHEN born = generation AND born > 0 THEN 'unknown' ELSE 'judge' END,
                  score, fitness, trials, genes, links, limbs, NULL, NULL
           FROM members JOIN individuals ON id = individual""",
    )
    alleles = dict(map(tuple, old.execute("SELECT id, gene FROM alleles")))
    for identity, listed in old.execute("SELECT id, alleles FROM individuals"):
        genome = f"[{','.join([alleles[each] for each in json.loads(listed)])}]"
        new.execute("INSERT INTO genomes VALUES (?, ?, '')", (identity, zlib.compress(genome.encode(), _FASTEST)))
    if last := old.execute("SELECT * FROM generations ORDER BY generation DESC LIMIT 1").fetchone():
        new.execute("INSERT INTO state VALUES (?, ?)", tuple(map(json.dumps, _state(old, dict(last)))))


def _state(old: Connection, last: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    done, species = last["generation"] + 1, []
    for row in old.execute("SELECT id, improved, record FROM species WHERE generation = ? ORDER BY id", (done - 1,)):
        members = old.execute(
            "SELECT individual, fitness, trials FROM members WHERE generation = ? AND species = ? ORDER BY place",
            (done - 1, row["id"]),
        )
        species.append(dict(row) | {"members": [{INDIVIDUAL: tuple(member)} for member in members]})
    ledger = {"generation": done, "fidelity": "judge"} | {key: last[key] for key in ("next_individual", "next_marking")}
    search = {"generation": done, "species": species} | {key: last[key] for key in ("threshold", "next_species")}
    return ledger, search
