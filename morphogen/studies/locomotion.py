"""Evolving creatures as a study's problem. Each run is an ordinary one, which every command can open."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Self

from morphogen.creature.robot import robot_json
from morphogen.errors import InputError
from morphogen.files import write_text
from morphogen.genetics.mechanism import mechanism
from morphogen.runs.loop import evolve, resume
from morphogen.runs.run import is_run
from morphogen.runs.settings import Experiment
from morphogen.schema import flatten
from morphogen.studies.problem import CHAMPION_FILE, Problem, Result, Runner
from morphogen.tasks.rules import Rules


class Locomotion(Problem):
    experiment: Experiment

    @classmethod
    def of(cls, changes: Mapping[str, Any], source: object) -> Self:
        for key, instead in (("seed", "give the first with --seed"), ("generations", "set the study's evaluations")):
            if key in changes:
                raise InputError(f"{source}: a study decides '{key}' for all its runs; remove it, and {instead}")
        return cls(experiment=Experiment().changed(changes, source))

    @property
    def size(self) -> int:
        return self.experiment.population.size

    def runner(self) -> Runner:
        self.experiment.check_runnable()
        rules = [Rules.of(task) for task in self.experiment.tasks]

        def run(seed: int, generations: int, folder: Path, checkpoint: Callable[[], None]) -> Result:
            for each in rules:
                each.register()
            return self.run(seed, generations, folder, checkpoint)

        return run

    def run(self, seed: int, generations: int, folder: Path, checkpoint: Callable[[], None]) -> Result:
        if is_run(folder):
            run = resume(folder, generations, workers=0, on_progress=lambda _: checkpoint())
        else:
            experiment = self.experiment.changed({"seed": seed, "generations": generations})
            run = evolve(experiment, folder, workers=0, on_progress=lambda _: checkpoint())
        summary = run.summary()
        write_text(folder / CHAMPION_FILE, robot_json(run.champion()))
        champion = summary["champion"]
        measures = {key: champion[key] for key in ("genes", "links", "limbs", "expressed_duplicates")}
        measures |= {"verified": float(champion["verification"]["passed"]), **flatten(mechanism(run))}
        curve = tuple(row["best"] for row in summary["history"])
        return Result(seed, champion["fitness"], summary["evaluations"], None, curve, measures)
