"""Evolve virtual creatures from small developmental genomes that grow by gene duplication."""

from importlib import import_module
from typing import TYPE_CHECKING

import gymnasium

from morphogen.bundled import bundled
from morphogen.errors import InputError, MorphogenError

if TYPE_CHECKING:
    from morphogen.creature.robot import Robot
    from morphogen.genetics.knockouts import knockouts
    from morphogen.genetics.mechanism import duplicates, mechanism
    from morphogen.genetics.mutate import mutate
    from morphogen.gym.environment import LocomotionEnv
    from morphogen.physics.ground import Block, Ground
    from morphogen.runs.lookup import load_robot
    from morphogen.runs.loop import evolve, resume
    from morphogen.runs.run import Run
    from morphogen.runs.settings import Experiment
    from morphogen.studies.compare import compare
    from morphogen.tasks.rules import objective, terrain
    from morphogen.tasks.task import Task, load_task
    from morphogen.tasks.trace import Trace
    from morphogen.testbed.batch import evaluate
    from morphogen.testbed.export import export
    from morphogen.testbed.tables import summarise
    from morphogen.testbed.verify import verify
    from morphogen.views import plots
    from morphogen.views.films.render import render
    from morphogen.views.pages.report import report
    from morphogen.views.window.replay import replay

__all__ = [
    "Block",
    "Experiment",
    "Ground",
    "InputError",
    "LocomotionEnv",
    "MorphogenError",
    "Robot",
    "Run",
    "Task",
    "Trace",
    "compare",
    "duplicates",
    "evaluate",
    "evolve",
    "export",
    "knockouts",
    "load_robot",
    "load_task",
    "mechanism",
    "mutate",
    "objective",
    "plots",
    "render",
    "replay",
    "report",
    "resume",
    "summarise",
    "terrain",
    "verify",
]

# Imported on first use, so that `--help` is quick and workers load only what they need.
_HOMES = {
    "Block": "physics.ground",
    "Experiment": "runs.settings",
    "Ground": "physics.ground",
    "LocomotionEnv": "gym.environment",
    "Robot": "creature.robot",
    "Run": "runs.run",
    "Task": "tasks.task",
    "Trace": "tasks.trace",
    "compare": "studies.compare",
    "duplicates": "genetics.mechanism",
    "evaluate": "testbed.batch",
    "evolve": "runs.loop",
    "export": "testbed.export",
    "knockouts": "genetics.knockouts",
    "load_robot": "runs.lookup",
    "load_task": "tasks.task",
    "mechanism": "genetics.mechanism",
    "mutate": "genetics.mutate",
    "objective": "tasks.rules",
    "render": "views.films.render",
    "replay": "views.window.replay",
    "report": "views.pages.report",
    "resume": "runs.loop",
    "summarise": "testbed.tables",
    "terrain": "tasks.rules",
    "verify": "testbed.verify",
}

for _task in bundled("tasks"):
    gymnasium.register(
        f"morphogen/{_task.title()}-v0", "morphogen.gym.environment:LocomotionEnv", kwargs={"task": _task}
    )


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name == "__version__":
            return import_module("importlib.metadata").version(__name__)
        if name == "plots":
            return import_module("morphogen.views.plots")
        if name not in _HOMES:
            raise AttributeError(f"module 'morphogen' has no attribute '{name}'")
        return getattr(import_module(f"morphogen.{_HOMES[name]}"), name)
