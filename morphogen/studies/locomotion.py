"""Evolving creatures as a study's problem. Each run is an ordinary one, which every command can open."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import Field

from morphogen.creature.robot import read_robot, robot_json
from morphogen.errors import InputError
from morphogen.evaluation.evaluator import Evaluator
from morphogen.evaluation.matches import play_matches
from morphogen.genetics.mechanism import mechanism
from morphogen.outputs import store_files
from morphogen.progress import tracked
from morphogen.registry import Plugin
from morphogen.runs.contracts import check_plugins
from morphogen.runs.evolve import evolve, resume
from morphogen.runs.heredity import creature_of
from morphogen.runs.migration import FORMAT_1_DEFAULTS, stored_format_1, without_retired
from morphogen.runs.run import Run
from morphogen.runs.settings import Experiment
from morphogen.runs.store.database import is_run
from morphogen.schema import Settings, flatten, from_data, to_data
from morphogen.studies.problem import CHAMPION_FILE, Problem, Result, Runner, Runs, scores_across
from morphogen.tasks.rules import plugins_of
from morphogen.tasks.task import Task, load_task

_DECIDED = {"seed": "give the first with --seed", "generations": "set the study's evaluations"}
# The champion of the first task is of no interest.
_NO_FINALS = {"finalists": 1, "held_out_trials": 1, "verify_trials": 0}
_MOST_RIVALS = 16


class Change(Settings):
    """A change of task in mid-run. The score is on the new task."""

    task: Task
    """A bundled task's name, or a task file."""
    after: float = Field(default=0.5, gt=0, lt=1)
    """Share of the generations that go to the first task."""


class Locomotion(Problem):
    format_1_defaults: ClassVar[dict[str, Any]] = FORMAT_1_DEFAULTS

    experiment: Experiment
    change: Change | None = None

    @classmethod
    def of(cls, changes: Mapping[str, Any], source: object) -> Self:
        for key, instead in _DECIDED.items():
            if key in changes:
                raise InputError(f"{source}: a study decides '{key}' for all its runs; remove it, and {instead}")
        tables = without_retired(changes)
        change = tables.pop("change", None)
        if isinstance(change, dict) and isinstance(change.get("task"), str | os.PathLike):
            change["task"] = load_task(change["task"])
        return cls(experiment=Experiment().changed(tables, source), change=_change(change, source))

    @classmethod
    def stored(cls, data: Mapping[str, Any], source: object, format_1: bool) -> Self:
        chosen = {key: value for key, value in data.get("experiment", {}).items() if key not in _DECIDED}
        experiment = Experiment.stored(stored_format_1(chosen) if format_1 else chosen, source)
        return cls(experiment=experiment, change=_change(data.get("change"), source))

    @property
    def size(self) -> int:
        return self.experiment.population.size * (1 + self.experiment.learning.evaluations)

    @property
    def is_contest(self) -> bool:
        return self.experiment.task.is_contest

    def plugins(self) -> list[Plugin]:
        return self.experiment.plugins() + (plugins_of(self.change.task) if self.change else [])

    def runner(self) -> Runner:
        self.experiment.check_runnable()
        if self.change:
            if self.change.task.is_contest != self.experiment.task.is_contest:
                raise InputError("change.task: a run cannot become a contest or cease to be one; choose another task")
            self.experiment.changed({"task": self.change.task}).check_runnable()
        check_plugins(self.experiment)
        plugins, settings, encoding = self.plugins(), to_data(self), self.experiment.bound_encoding()

        def run(seed: int, generations: int, folder: Path, checkpoint: Callable[[], None]) -> Result:
            for plugin in plugins:
                plugin.install()
            encoding.install()
            return Locomotion.stored(settings, folder, format_1=False).run(seed, generations, folder, checkpoint)

        return run

    def run(self, seed: int, generations: int, folder: Path, checkpoint: Callable[[], None]) -> Result:
        run = self._evolve(seed, generations, folder, checkpoint)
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

    def play_across(self, runs: Runs, evaluator: Evaluator) -> list[Result]:
        """A match that fails counts as 0 for both."""
        if not self.is_contest:
            return super().play_across(runs, evaluator)
        experiment = self.experiment.changed({"task": self.change.task} if self.change else {})
        champions, courses = [creature_of(read_robot(run.place / CHAMPION_FILE)) for run in runs], experiment.courses()

        def scores(pairs: Sequence[tuple[int, int]]) -> Iterator[tuple[float, float]]:
            trials = (courses.held_out(number).conditions[0] for number in count())
            matches = play_matches(((champions[a], champions[b], next(trials)) for a, b in pairs), evaluator)
            return (match.scores or (0.0, 0.0) for match in tracked(matches, "matches", len(pairs)))

        across = scores_across(len(runs), _MOST_RIVALS, scores, 1.0)
        return [replace(run.result, score=score) for run, score in zip(runs, across, strict=True)]

    def _evolve(self, seed: int, generations: int, folder: Path, checkpoint: Callable[[], None]) -> Run:
        options: dict[str, Any] = {"workers": 0, "on_generation": lambda _: checkpoint()}
        first = self.experiment.changed({"seed": seed} | self._length(generations))
        if self.change:
            until = min(round(self.change.after * generations), generations - 1)
            first = first.changed({"selection": _NO_FINALS} | self._length(until))
        run = resume(folder, **options) if is_run(folder) else evolve(first, folder, **options)
        if self.change and run.summary()["evaluations"] < generations * self.size:
            settings = {"task": self.change.task, "selection": to_data(self.experiment.selection)}
            run = resume(folder, settings=settings | self._length(generations), **options)
        return run

    def _length(self, generations: int) -> dict[str, int]:
        """Survivors do not learn again, so a run with learning needs more generations to spend its budget."""
        if not (lessons := self.experiment.learning.evaluations):
            return {"generations": generations}
        return {"generations": generations * (1 + lessons), "stop.evaluations": generations * self.size}


def _change(table: object, source: object) -> Change | None:
    return None if table is None else from_data(Change, table, source, "change")
