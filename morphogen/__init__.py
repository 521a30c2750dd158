"""Evolve virtual creatures from small developmental genomes that grow by gene duplication."""

from importlib import import_module
from typing import TYPE_CHECKING

import gymnasium

from morphogen.bundled import bundled
from morphogen.errors import InputError, MorphogenError

if TYPE_CHECKING:
    from morphogen.analysis.batch import evaluate
    from morphogen.analysis.export import export
    from morphogen.analysis.knockouts import knockouts
    from morphogen.analysis.mechanism import duplicates, mechanism
    from morphogen.analysis.mutate import mutate
    from morphogen.analysis.tables import summarise
    from morphogen.analysis.verify import verify
    from morphogen.environment import LocomotionEnv
    from morphogen.envs.rules import objective, terrain
    from morphogen.envs.task import Task, load_task
    from morphogen.envs.trace import Trace
    from morphogen.experiment.lookup import load_robot
    from morphogen.experiment.loop import evolve, resume
    from morphogen.experiment.run import Run
    from morphogen.experiment.settings import Experiment
    from morphogen.reporting import plots
    from morphogen.reporting.comparison import compare
    from morphogen.reporting.report import report
    from morphogen.sim.ground import Block, Ground
    from morphogen.store.robot import Robot
    from morphogen.viewer.render import render
    from morphogen.viewer.replay import replay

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
    "Block": "sim.ground",
    "Experiment": "experiment.settings",
    "Ground": "sim.ground",
    "LocomotionEnv": "environment",
    "Robot": "store.robot",
    "Run": "experiment.run",
    "Task": "envs.task",
    "Trace": "envs.trace",
    "compare": "reporting.comparison",
    "duplicates": "analysis.mechanism",
    "evaluate": "analysis.batch",
    "evolve": "experiment.loop",
    "export": "analysis.export",
    "knockouts": "analysis.knockouts",
    "load_robot": "experiment.lookup",
    "load_task": "envs.task",
    "mechanism": "analysis.mechanism",
    "mutate": "analysis.mutate",
    "objective": "envs.rules",
    "render": "viewer.render",
    "replay": "viewer.replay",
    "report": "reporting.report",
    "resume": "experiment.loop",
    "summarise": "analysis.tables",
    "terrain": "envs.rules",
    "verify": "analysis.verify",
}

for _task in bundled("tasks"):
    gymnasium.register(f"morphogen/{_task.title()}-v0", "morphogen.environment:LocomotionEnv", kwargs={"task": _task})


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name == "__version__":
            return import_module("importlib.metadata").version(__name__)
        if name == "plots":
            return import_module("morphogen.reporting.plots")
        if name not in _HOMES:
            raise AttributeError(f"module 'morphogen' has no attribute '{name}'")
        return getattr(import_module(f"morphogen.{_HOMES[name]}"), name)
