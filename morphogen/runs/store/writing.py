"""Saving a run as it goes."""

import json
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from sqlite3 import Connection
from statistics import fmean
from typing import Any

from morphogen.evaluation.generation import ScoredGeneration
from morphogen.neat.encoding import Mutation, Packed
from morphogen.neat.species import Species
from morphogen.runs.store.database import Busy, writing
from morphogen.schema import adapter_for, from_numpy
from morphogen.searches.search import Elite, Result

# Seconds to wait for a reader: at first, and once generations are waiting already.
_PATIENCE, _PATIENCE_AGAIN = 2.0, 0.01
_MOST_WAITING = 200
_SIZES = ("genes", "links", "limbs")


class Scribe:
    """While a reader holds the file, what is to be saved waits here and the run goes on."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._waiting: list[Callable[[Connection], None]] = []

    def save(self, write: Callable[[Connection], None]) -> None:
        self._waiting.append(write)
        if len(self._waiting) > _MOST_WAITING:
            self.catch_up()
        elif not self._try(_PATIENCE if len(self._waiting) == 1 else _PATIENCE_AGAIN) and len(self._waiting) == 1:
            self._complain("the run goes on, and is saved once that lets go")

    def catch_up(self) -> None:
        """Wait until all is saved, however long that takes."""
        if not self._try(_PATIENCE):
            self._complain("waiting for it to let go")
            while not self._try(_PATIENCE):
                pass

    def _try(self, patience: float) -> bool:
        try:
            if self._waiting:
                with writing(self._folder, patience) as database:
                    for write in self._waiting:
                        write(database)
        except Busy:
            return False
        self._waiting.clear()
        return True

    def _complain(self, consequence: str) -> None:
        logging.getLogger("morphogen").warning("%s: another program is reading it; %s", self._folder, consequence)


@dataclass(frozen=True)
class Checkpoint:
    """A generation, with all that the next one depends on."""

    scored: ScoredGeneration
    species: Sequence[Species[Packed]]
    elites: Sequence[Elite]
    ledger: str
    search: str
    seconds: float

    def history(self) -> dict[str, Any]:
        """Its row of the table `generations`."""
        scored, results = self.scored, self.scored.results
        fitnesses = [result.individual.fitness for result in results if result.individual.fitness is not None]
        return {
            "generation": scored.number,
            "best": scored.best,
            "mean": fmean(fitnesses) if fitnesses else None,
            "species": max(len(self.species), 1),
            "population": len(results),
            "simulated_seconds": scored.simulated_seconds,
            "fidelity": results[0].fidelity,
            "engine": scored.physics.engine,
            "hz": scored.physics.hz,
            "forecasts": sum(result.status == "stopped" for result in results),
            "agreement": scored.agreement,
            "evaluations": scored.evaluations,
        }

    def write(self, database: Connection) -> None:
        def insert(table: str, rows: Sequence[Sequence[object]]) -> None:
            if rows:
                database.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)

        scored, number = self.scored, self.scored.number
        newborns = [result.individual for result in scored.results if result.individual.born == number]
        records = adapter_for(tuple[Mutation, ...]).serializer.to_json
        species_of = {member.id: species.id for species in self.species for member in species.members}
        members = [
            (number, result.individual.id, species_of.get(result.individual.id, 0), *_scores(result, reason))
            for result, reason in zip(scored.results, scored.reasons, strict=True)
        ]
        insert("generations", [tuple(self.history().values())])
        insert("timings", [(number, self.seconds)])
        insert("individuals", [(c.id, number, str(list(c.parents)), records(c.mutations).decode()) for c in newborns])
        insert("genomes", [(child.id, child.genome.data, child.genome.learnt) for child in newborns])
        insert("species", [(number, each.id, each.improved, each.record) for each in self.species])
        insert("members", members)
        insert("hearings", [(number, h.individual, h.purpose, h.judged, h.screened) for h in scored.hearings])
        database.execute("DELETE FROM elites")
        insert("elites", list({elite.individual.id: _elite_row(elite) for elite in self.elites}.values()))
        database.execute("DELETE FROM state")
        insert("state", [(self.ledger, self.search)])


def _elite_row(elite: Elite) -> tuple[object, ...]:
    member, descriptors = elite.individual, json.dumps(dict(elite.descriptors), default=from_numpy)
    return member.id, member.fitness, member.trials, descriptors, None, None, None


def _scores(result: Result, reason: str | None) -> tuple[object, ...]:
    basis = None if result.score is None else "forecast" if result.status == "stopped" else result.fidelity
    others = {name: value for name, value in result.descriptors.items() if name not in _SIZES}
    return (
        result.status,
        reason,
        basis,
        result.score,
        result.individual.fitness,
        result.individual.trials,
        *[result.descriptors[size] for size in _SIZES],
        adapter_for(dict[str, float]).serializer.to_json(result.objectives).decode(),
        json.dumps(others) if others else None,
    )
