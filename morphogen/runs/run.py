"""A stored run, finished or live."""

import os
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from morphogen.creature.robot import Robot
from morphogen.encodings.developmental.genes import Gene
from morphogen.errors import InputError
from morphogen.neat.individual import Individual
from morphogen.runs.champion import as_robot, provisional_champion
from morphogen.runs.settings import Experiment
from morphogen.runs.store.database import RUN_FILE, transaction
from morphogen.runs.store.generations import count_generations, load_individual
from morphogen.runs.store.records import Champion, load_champion, load_settings
from morphogen.schema import flatten


def is_run(folder: str | os.PathLike[str]) -> bool:
    return os.path.isfile(Path(folder, RUN_FILE))


def scoring_period(database: Connection) -> tuple[int, Experiment]:
    """The settings of the last whole generation, and the generation since which scores compare."""
    done = max(count_generations(database), 1)
    # Of several records for one generation, only the last was ever in force.
    records = {record.generation: record for record in load_settings(database) if record.generation < done}
    periods = [(start, Experiment.stored(record.experiment, RUN_FILE)) for start, record in records.items()]
    since, experiment = periods.pop()
    while periods and periods[-1][1].scores_like(experiment):
        since = periods.pop()[0]
    return since, experiment


def experiment_at(database: Connection, generation: int) -> Experiment:
    record = [record for record in load_settings(database) if record.generation <= generation][-1]
    return Experiment.stored(record.experiment, RUN_FILE)


class Run:
    """Opens the run in a folder. Every call reads the file anew, so it can follow a live run."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder)
        if not is_run(folder):
            raise InputError(f"{folder}: not a run, as it holds no {RUN_FILE}; give a folder that `evolve` made")

    def __repr__(self) -> str:
        return f"Run({str(self.folder)!r})"

    @property
    def experiment(self) -> Experiment:
        """The latest settings."""
        with transaction(self.folder) as database:
            return Experiment.stored(load_settings(database)[-1].experiment, self.folder)

    def champion(self, generation: int | None = None) -> Robot:
        """The winner of the final trials or, until the run ends, the best so far; or a generation's best."""
        if generation is None:
            return self._current_champion().robot
        return next(iter(self.species_best(generation).values()))

    def champion_id(self, generation: int | None = None) -> int:
        if generation is None:
            return self._current_champion().individual
        with transaction(self.folder) as database:
            return self._leaders(database, generation)[0][1]

    def species_best(self, generation: int | None = None) -> dict[int, Robot]:
        """The best of each species in a generation, by default the last. The fittest comes first."""
        with transaction(self.folder) as database:
            generation = count_generations(database) - 1 if generation is None else generation
            return {
                species: as_robot(load_individual(database, identity), experiment_at(database, generation))
                for species, identity in self._leaders(database, generation)
            }

    def _leaders(self, database: Connection, generation: int) -> list[tuple[int, int]]:
        done = count_generations(database)
        if done == 0:
            raise self._empty()
        if not 0 <= generation < done:
            raise InputError(f"{self.folder}: has no generation {generation}; choose from 0 to {done - 1}")
        rows = database.execute(
            """SELECT species, individual FROM members WHERE generation = ? AND place = 0 AND fitness IS NOT NULL
               ORDER BY fitness DESC, individual""",
            (generation,),
        )
        return [(species, identity) for species, identity in rows]

    def _current_champion(self) -> Champion:
        with transaction(self.folder) as database:
            champion = _champion(database)
        if champion is None:
            raise self._empty()
        return champion

    def _empty(self) -> InputError:
        return InputError(f"{self.folder}: no generation is finished, so there is no champion yet; resume it")

    def individual(self, identity: int) -> Individual[Gene]:
        """Anyone who ever lived: the genome, the parents' ids and the mutations."""
        with transaction(self.folder) as database:
            if not database.execute("SELECT 1 FROM individuals WHERE id = ?", (identity,)).fetchone():
                raise InputError(f"{self.folder}: has no individual {identity}")
            return load_individual(database, identity)

    def summary(self) -> dict[str, Any]:
        """What `morphogen show RUN --json` prints. It holds no clock time, so reruns give the same."""
        with transaction(self.folder) as database:
            rows = database.execute(
                "SELECT generation, best, mean, species, population, simulated_seconds FROM generations ORDER BY 1"
            )
            history = [dict(row) for row in rows]
            champion = _champion(database)
            experiment = load_settings(database)[-1].experiment
        return {
            "tasks": [task["name"] for task in (experiment["task"], *experiment["further_tasks"])],
            "seed": experiment["seed"],
            "generations": len(history),
            "finished": bool(champion and champion.held_out_trials) and len(history) >= experiment["generations"],
            "evaluations": sum(row["population"] for row in history),
            "simulated_seconds": sum(row["simulated_seconds"] for row in history),
            "history": history,
            "champion": champion and _describe(champion),
        }

    def changes(self) -> list[dict[str, Any]]:
        """Every setting or software version that changed after the start, and when."""
        with transaction(self.folder) as database:
            records = load_settings(database)
        tables = [flatten({**record.experiment, "versions": record.versions}) for record in records]
        return [
            {"generation": record.generation, "key": key, "old": old.get(key), "new": value}
            for record, old, new in zip(records[1:], tables, tables[1:], strict=False)
            for key, value in new.items()
            if old.get(key) != value
        ]


def _champion(database: Connection) -> Champion | None:
    done = count_generations(database)
    if done == 0:
        return None
    return load_champion(database, done) or provisional_champion(database, *scoring_period(database))


def _describe(champion: Champion) -> dict[str, Any]:
    return {
        "fitness": champion.fitness,
        "speed": champion.speed,
        "held_out_trials": champion.held_out_trials,
        "individual": champion.individual,
        **champion.robot.summary(),
        "verification": champion.verdict and champion.verdict.summary(),
    }
