"""What a run records besides its generations: settings, versions, its ancestor and its champions."""

import json
import platform
from dataclasses import dataclass
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from morphogen.creature.robot import Robot, robot_from_data, robot_json
from morphogen.evaluation.verification import Verdict
from morphogen.physics.engines import software
from morphogen.runs.store.database import RUN_FILE
from morphogen.schema import from_data


@dataclass(frozen=True)
class SettingsRecord:
    generation: int
    """The first generation to which it applies."""
    experiment: dict[str, Any]
    versions: dict[str, str]


@dataclass(frozen=True)
class Champion:
    robot: Robot
    individual: int
    fitness: float | None
    speed: float | None
    held_out_trials: int
    """0 while a run is unfinished; `fitness` is then the mean score during evolution."""
    verdict: Verdict | None = None


def current_versions() -> dict[str, str]:
    return software() | {"python": platform.python_version(), "platform": f"{platform.system()} {platform.machine()}"}


def load_settings(database: Connection) -> list[SettingsRecord]:
    rows = database.execute("SELECT generation, experiment, versions FROM settings ORDER BY id")
    return [SettingsRecord(row[0], json.loads(row[1]), json.loads(row[2])) for row in rows]


def save_settings(database: Connection, generation: int, experiment: dict[str, Any]) -> None:
    """Add a record if the settings or the software differ from the latest one."""
    records, versions = load_settings(database), current_versions()
    if not records or (records[-1].experiment, records[-1].versions) != (experiment, versions):
        database.execute(
            "INSERT INTO settings (generation, experiment, versions) VALUES (?, ?, ?)",
            (generation, json.dumps(experiment), json.dumps(versions)),
        )


def _robot(text: str) -> Robot:
    return robot_from_data(json.loads(text), Path(RUN_FILE))


def save_ancestor(database: Connection, robot: Robot) -> None:
    database.execute("INSERT INTO ancestor VALUES (?)", (robot_json(robot),))


def load_ancestor(database: Connection) -> Robot | None:
    row = database.execute("SELECT robot FROM ancestor").fetchone()
    return _robot(row[0]) if row else None


def save_champion(database: Connection, generations: int, champion: Champion) -> None:
    figures = champion.individual, champion.fitness, champion.speed, champion.held_out_trials
    documents = robot_json(champion.robot), json.dumps(champion.verdict and champion.verdict.summary())
    database.execute("INSERT INTO champions VALUES (?, ?, ?, ?, ?, ?, ?)", (generations, *figures, *documents))


def load_champion(database: Connection, generations: int) -> Champion | None:
    """The champion that was chosen after that many generations, if the run ended there."""
    row = database.execute("SELECT * FROM champions WHERE generations = ?", (generations,)).fetchone()
    if row is None:
        return None
    verdict = from_data(Verdict, json.loads(row["verdict"]), RUN_FILE)
    return Champion(_robot(row["robot"]), row["individual"], row["fitness"], row["speed"], row["trials"], verdict)
