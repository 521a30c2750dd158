"""What a run records besides its generations: settings, versions, plug-ins, its ancestor, champions and elites."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from morphogen.creature.robot import Robot, robot_from_data, robot_json
from morphogen.evaluation.finals import Appraisal, Measurement
from morphogen.evaluation.verification import Verdict
from morphogen.runs.store.schema import RUN_FILE


@dataclass(frozen=True)
class SettingsRecord:
    generation: int
    """The first generation to which it applies."""
    experiment: dict[str, Any]
    versions: dict[str, str]
    plugins: dict[str, dict[str, str | None]]
    """The `fingerprint` and the `file` of each, under a name such as `objective bonus`."""


@dataclass(frozen=True)
class Champion:
    robot: Robot
    individual: int
    measurement: Measurement
    """While a run is unfinished it has 0 trials, and its fitness is the judge's mean during evolution."""


def load_settings(database: Connection) -> list[SettingsRecord]:
    rows = database.execute("SELECT generation, experiment, versions, plugins FROM settings ORDER BY id")
    return [SettingsRecord(generation, *map(json.loads, documents)) for generation, *documents in rows]


def save_settings(database: Connection, record: SettingsRecord) -> None:
    documents = map(json.dumps, (record.experiment, record.versions, record.plugins))
    database.execute("INSERT INTO settings VALUES (NULL, ?, ?, ?, ?)", (record.generation, *documents))


def _robot(text: str) -> Robot:
    return robot_from_data(json.loads(text), Path(RUN_FILE))


def save_ancestor(database: Connection, robot: Robot) -> None:
    database.execute("INSERT INTO ancestor VALUES (?)", (robot_json(robot),))


def load_ancestor(database: Connection) -> Robot | None:
    row = database.execute("SELECT robot FROM ancestor").fetchone()
    return _robot(row[0]) if row else None


def save_champion(database: Connection, generations: int, champion: Champion) -> None:
    measured = champion.measurement
    figures = generations, champion.individual, measured.fitness, measured.speed, measured.trials
    verdict = json.dumps(measured.verdict and measured.verdict.summary())
    documents = robot_json(champion.robot), verdict, json.dumps(measured.tasks)
    database.execute("INSERT INTO champions VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (*figures, *documents))


def load_champion(database: Connection, generations: int) -> Champion | None:
    """The champion that was chosen after that many generations, if the run ended there."""
    row = database.execute("SELECT * FROM champions WHERE generations = ?", (generations,)).fetchone()
    if row is None:
        return None
    verdict = json.loads(row["verdict"])
    measured = Measurement(
        row["fitness"], row["speed"], row["trials"], json.loads(row["tasks"]), verdict and Verdict.of(verdict)
    )
    return Champion(_robot(row["robot"]), row["individual"], measured)


def save_appraisals(database: Connection, appraisals: Mapping[int, Appraisal]) -> None:
    database.executemany(
        "UPDATE elites SET held_out_fitness = ?, held_out_trials = ?, held_out_descriptors = ? WHERE individual = ?",
        [(each.fitness, each.trials, json.dumps(each.descriptors), elite) for elite, each in appraisals.items()],
    )


def load_elites(database: Connection) -> list[dict[str, Any]]:
    """The fittest first, or the most dominant. Until the run ends, their figures are the search's estimates."""
    elites = []
    for row in database.execute("SELECT * FROM elites ORDER BY held_out_fitness DESC, fitness DESC, individual"):
        descriptors = json.loads(row["descriptors"])
        elites.append(
            {
                "id": row["individual"],
                "fitness": row["held_out_fitness" if row["held_out_trials"] else "fitness"],
                "descriptors": descriptors | json.loads(row["held_out_descriptors"] or "{}"),
                "held_out_trials": row["held_out_trials"] or 0,
                "estimated": {"fitness": row["fitness"], "descriptors": descriptors, "trials": row["trials"]},
            }
        )
    return sorted(elites, key=lambda elite: -elite["descriptors"].get("dominance", 0))
