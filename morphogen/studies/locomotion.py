"""Evolving creatures as a study's problem. Each run is an ordinary one, which every command can open."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, ClassVar, Self

from morphogen.creature.robot import robot_json
from morphogen.errors import InputError
from morphogen.genetics.mechanism import mechanism
from morphogen.outputs import store_files
from morphogen.registry import Plugin
from morphogen.runs.contracts import check_plugins
from morphogen.runs.evolve import evolve, resume
from morphogen.runs.migration import FORMAT_1_DEFAULTS, stored_format_1, without_retired
from morphogen.runs.settings import Experiment
from morphogen.runs.store.database import is_run
from morphogen.schema import flatten, to_data
from morphogen.studies.problem import CHAMPION_FILE, Problem, Result, Runner

_DECIDED = {"seed": "give the first with --seed", "generations": "set the study's evaluations"}


class Locomotion(Problem):
    format_1_defaults: ClassVar[dict[str, Any]] = FORMAT_1_DEFAULTS

    experiment: Experiment

    @classmethod
    def of(cls, changes: Mapping[str, Any], source: object) -> Self:
        for key, instead in _DECIDED.items():
            if key in changes:
                raise InputError(f"{source}: a study decides '{key}' for all its runs; remove it, and {instead}")
        return cls(experiment=Experiment().changed(without_retired(changes), source))

    @classmethod
    def stored(cls, data: Mapping[str, Any], source: object, format_1: bool) -> Self:
        chosen = {key: value for key, value in data.get("experiment", {}).items() if key not in _DECIDED}
        return cls(experiment=Experiment.stored(stored_format_1(chosen) if format_1 else chosen, source))

    @property
    def size(self) -> int:
        return self.experiment.population.size

    def plugins(self) -> list[Plugin]:
        return self.experiment.plugins()

    def runner(self) -> Runner:
        self.experiment.check_runnable()
        check_plugins(self.experiment)
        plugins, settings, encoding = self.plugins(), to_data(self.experiment), self.experiment.bound_encoding()

        def run(seed: int, generations: int, folder: Path, checkpoint: Callable[[], None]) -> Result:
            for plugin in plugins:
                plugin.install()
            encoding.install()
            return Locomotion(experiment=Experiment.stored(settings, folder)).run(seed, generations, folder, checkpoint)

        return run

    def run(self, seed: int, generations: int, folder: Path, checkpoint: Callable[[], None]) -> Result:
        if is_run(folder):
            run = resume(folder, workers=0, on_generation=lambda _: checkpoint())
        else:
            experiment = self.experiment.changed({"seed": seed, "generations": generations})
            run = evolve(experiment, folder, workers=0, on_generation=lambda _: checkpoint())
        summary = run.summary()
        store_files({folder / CHAMPION_FILE: robot_json(run.champion())})
        champion = summary["champion"]
        measures = {key: champion[key] for key in ("genes", "links", "limbs", "expressed_duplicates")}
        if champion["verification"]:
            measures["verified"] = float(champion["verification"]["passed"])
        solved = None if self.experiment.stop.fitness is None else summary["stopped_by"] == "stop.fitness"
        curve = tuple(row["best"] for row in summary["history"])
        return Result(
            seed, champion["fitness"], summary["evaluations"], solved, curve, measures | flatten(mechanism(run))
        )
