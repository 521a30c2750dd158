"""A stored run, finished or live."""

import json
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from sqlite3 import Connection
from typing import Any

from morphogen.arguments import checked
from morphogen.creature.robot import Robot
from morphogen.errors import InputError
from morphogen.files import PathLike, as_path
from morphogen.neat.individual import Individual
from morphogen.runs.champion import current_champion, robots_of
from morphogen.runs.heredity import describe
from morphogen.runs.provenance import edited_plugins, experiment_of, record_at, records_in_force
from morphogen.runs.settings import Experiment, StopSettings
from morphogen.runs.store import queries
from morphogen.runs.store.database import is_run, reading
from morphogen.runs.store.queries import Row
from morphogen.runs.store.records import Champion, load_elites, load_settings
from morphogen.runs.store.schema import RUN_FILE
from morphogen.schema import differences

_TABLE_COLUMNS = ("species", "status", "basis", "fitness", "trials", "judged_fitness", "judged_trials")
_SIZE_COLUMNS = ("genes", "links", "limbs")


class Run:
    """Opens the run in a folder. Every call reads the file anew, so it can follow a live run."""

    @checked
    def __init__(self, folder: PathLike) -> None:
        self.folder = as_path(folder)
        if not is_run(folder):
            raise InputError(f"{folder}: not a run, as it holds no {RUN_FILE}; give a folder that `evolve` made")

    def __repr__(self) -> str:
        return f"Run({str(self.folder)!r})"

    @property
    def experiment(self) -> Experiment:
        """The latest settings."""
        with reading(self.folder) as database:
            return experiment_of(load_settings(database)[-1])

    def generations(self) -> int:
        """How many are finished."""
        with reading(self.folder) as database:
            return queries.count_generations(database)

    @checked
    def champion(self, generation: int | None = None) -> Robot:
        """The winner of the final trials or, until the run ends, the best so far; or a generation's best."""
        if generation is None:
            return self._current_champion().robot
        return next(iter(self.species_best(generation).values()))

    def champion_id(self, generation: int | None = None) -> int:
        if generation is None:
            return self._current_champion().individual
        with reading(self.folder) as database:
            return next(iter(self._leaders(database, generation).values()))

    @checked
    def species_best(self, generation: int | None = None) -> dict[int, Robot]:
        """The best of each species in a generation, by default the last. The fittest comes first."""
        with reading(self.folder) as database:
            generation = queries.count_generations(database) - 1 if generation is None else int(generation)
            leaders = self._leaders(database, generation)
            robots = robots_of(database, list(leaders.values()), record_at(database, generation))
        return dict(zip(leaders, robots, strict=True))

    @checked
    def individual(self, identity: int) -> Individual[Any]:
        """Anyone who ever lived: the genome, the parents' ids and the mutations."""
        with reading(self.folder) as database:
            individual = self._packed(database, identity)
            encoding = experiment_of(record_at(database, individual.born)).bound_encoding()
        return replace(individual, genome=encoding.unpack(individual.genome))

    @checked
    def robot(self, identity: int) -> Robot:
        """Anyone who ever lived, with whatever it learnt, under the settings of the last generation of its life."""
        with reading(self.folder) as database:
            individual = self._packed(database, identity)
            record, *later = records_in_force(database)
            if later:
                record = record_at(database, queries.last_generation_of(database, individual.id))
            return robots_of(database, [individual.id], record)[0]

    def table(self) -> list[Row]:
        """A row for each individual, as it was in the last generation of its life. `pandas.DataFrame` takes it."""
        with reading(self.folder) as database:
            births, showings = list(queries.births(database)), queries.last_showings(database)
        terms = {identity: json.loads(row["terms"] or "{}") for identity, row in showings.items()}
        descriptors = {identity: json.loads(row["descriptors"] or "{}") for identity, row in showings.items()}
        names, measured = (sorted({name for each in table.values() for name in each}) for table in (terms, descriptors))
        rows = []
        for birth in births:
            shown, (parent, mate, *_) = showings[birth.id], [*birth.parents, None, None]
            absent = None if shown["terms"] is None or shown["score"] is None else 0.0
            rows.append(
                {"id": birth.id, "born": birth.born, "last_generation": shown["last"]}
                | {"parent": parent, "mate": mate, "operator": birth.operator}
                | {column: shown[column] for column in (*_TABLE_COLUMNS, *_SIZE_COLUMNS)}
                | {f"terms.{name}": terms[birth.id].get(name, absent) for name in names}
                | {f"descriptors.{name}": descriptors[birth.id].get(name) for name in measured}
            )
        return rows

    def summary(self) -> dict[str, Any]:
        """What `morphogen show RUN --json` prints. It holds no clock time, so reruns give the same."""
        with reading(self.folder) as database:
            history, champion = queries.history(database), current_champion(database)
            settings, screen = load_settings(database)[-1].experiment, queries.screen_record(database)
            lineage = queries.lineage(database, champion.individual) if champion else []
            elites = load_elites(database)
            stops = limits_reached(database, StopSettings(**settings.get("stop", {})))
        agreements = [row["agreement"] for row in history if row["agreement"] is not None]
        screen |= {
            "rank_correlation": agreements[-1] if agreements else None,
            "generations": sum(row["fidelity"] == "screen" for row in history),
        }
        at_the_end = len(history) >= settings["generations"] or bool(stops)
        return {
            "tasks": [task["name"] for task in (settings["task"], *settings["further_tasks"])],
            "seed": settings["seed"],
            "generations": len(history),
            "finished": bool(champion and champion.measurement.trials) and at_the_end,
            "stopped_by": f"stop.{stops[0]}" if stops else None,
            "evaluations": sum(row["evaluations"] for row in history),
            "simulated_seconds": sum(row["simulated_seconds"] for row in history),
            "history": history,
            "screen": screen if screen["shared_trials"] else None,
            "champion": champion and _describe(champion),
            "lineage": lineage,
            "elites": elites,
        }

    def changes(self) -> list[dict[str, Any]]:
        """Every setting, plug-in or software version that changed after the start, and when."""
        with reading(self.folder) as database:
            records = load_settings(database)
        changes = []
        for before, after in pairwise(records):
            old, new = (
                experiment_of(each).model_dump(mode="json") | {"versions": each.versions} for each in (before, after)
            )
            changed = differences(old, new)
            for name in edited_plugins(before.plugins, after.plugins):
                changed[f"code of the {name}"] = before.plugins[name]["fingerprint"], after.plugins[name]["fingerprint"]
            changes += [
                {"generation": after.generation, "key": key, "old": was, "new": now}
                for key, (was, now) in changed.items()
            ]
        return changes

    def _packed(self, database: Connection, identity: int) -> Individual[Any]:
        individual = queries.load_individual(database, int(identity)) if 0 <= identity < 2**63 else None
        if individual is None:
            raise InputError(f"{self.folder}: has no individual {identity}; `table()` lists their ids")
        return individual

    def _leaders(self, database: Connection, generation: int) -> dict[int, int]:
        done = queries.count_generations(database)
        if done == 0:
            raise self._empty()
        if not 0 <= generation < done:
            raise InputError(f"{self.folder}: has no generation {generation}; choose from 0 to {done - 1}")
        return queries.species_leaders(database, generation)

    def _current_champion(self) -> Champion:
        with reading(self.folder) as database:
            champion = current_champion(database)
        if champion is None:
            raise self._empty()
        return champion

    def _empty(self) -> InputError:
        return InputError(f"{self.folder}: no generation is finished, so there is no champion yet; resume it")


def is_estimated(history: Sequence[Row]) -> bool:
    """Whether any mean in it rests on the screen or on forecasts. Runs of format 1 did not count their forecasts."""
    return any(row["fidelity"] == "screen" or row["forecasts"] != 0 for row in history)


def limits_reached(database: Connection, stop: StopSettings) -> list[str]:
    history = queries.history(database) if stop.fitness is not None else []
    best = history[-1]["best"] if history else None
    return stop.reached(best, queries.seconds_spent(database), queries.evaluations_spent(database))


def _describe(champion: Champion) -> dict[str, Any]:
    measured = champion.measurement
    return {
        "fitness": measured.fitness,
        "speed": measured.speed,
        "held_out_trials": measured.trials,
        "tasks": measured.tasks,
        "individual": champion.individual,
        **describe(champion.robot),
        "verification": measured.verdict and measured.verdict.summary(),
    }
