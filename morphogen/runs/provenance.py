"""Which settings, software and plug-ins a run had in each of its generations."""

from collections.abc import Mapping, Sequence
from sqlite3 import Connection
from typing import Any

from morphogen.physics.engines import current_versions
from morphogen.registry import Plugin
from morphogen.runs.settings import Experiment
from morphogen.runs.store.queries import count_generations
from morphogen.runs.store.records import SettingsRecord, load_settings
from morphogen.runs.store.schema import RUN_FILE
from morphogen.schema import to_data

PluginRecords = dict[str, dict[str, Any]]


def describe_plugins(plugins: Sequence[Plugin]) -> PluginRecords:
    return {f"{each.seam} {each.name}": each.origin for each in plugins}


def edited_plugins(before: Mapping[str, Any], after: Mapping[str, Any]) -> list[str]:
    return [name for name in after if name in before and before[name]["fingerprint"] != after[name]["fingerprint"]]


def record_of(experiment: Experiment, generation: int) -> SettingsRecord:
    return SettingsRecord(generation, to_data(experiment), current_versions(), describe_plugins(experiment.plugins()))


def experiment_of(record: SettingsRecord) -> Experiment:
    return Experiment.stored(record.experiment, RUN_FILE)


def scores_alike(first: SettingsRecord, second: SettingsRecord) -> bool:
    """Whether a genome's scores under the two can be compared."""
    edited = [name for name in edited_plugins(first.plugins, second.plugins) if not name.startswith("search ")]
    return not edited and experiment_of(first).scoring() == experiment_of(second).scoring()


def records_in_force(database: Connection) -> list[SettingsRecord]:
    """Of several records for one generation, only the last was ever in force."""
    done = max(count_generations(database), 1)
    return list({record.generation: record for record in load_settings(database) if record.generation < done}.values())


def record_at(database: Connection, generation: int) -> SettingsRecord:
    return [record for record in load_settings(database) if record.generation <= generation][-1]


def scoring_period(database: Connection) -> tuple[int, SettingsRecord]:
    """The generation since which scores compare, and the record of the last whole generation."""
    *earlier, last = records_in_force(database)
    since = last.generation
    while earlier and scores_alike(earlier[-1], last):
        since = earlier.pop().generation
    return since, last
