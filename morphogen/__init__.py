"""Evolve virtual creatures from small developmental genomes that grow by gene duplication."""

from importlib import import_module
from typing import TYPE_CHECKING

from morphogen.errors import InputError, MorphogenError
from morphogen.gym.registration import register_with_gymnasium
from morphogen.notebook import VIEWS

if TYPE_CHECKING:
    from morphogen.creature.body import Body
    from morphogen.creature.brain import Brain
    from morphogen.creature.controller import Connection, Controller, Neuron
    from morphogen.creature.network import Network
    from morphogen.creature.part import Joint, Part
    from morphogen.creature.robot import Creature, Inviable, Robot
    from morphogen.creature.senses import observation_names
    from morphogen.encodings.encoding import Encoding, encoding
    from morphogen.encodings.settings import EncodingSettings
    from morphogen.evaluation.evaluator import Evaluator
    from morphogen.evaluation.opening import open_evaluator
    from morphogen.genetics.breeder import Breeder
    from morphogen.genetics.knockouts import knockouts
    from morphogen.genetics.mechanism import duplicates, mechanism
    from morphogen.genetics.mutate import mutate
    from morphogen.gym.environment import LocomotionEnv
    from morphogen.importing.robot import Imported, import_robot
    from morphogen.neat.breeding import Birth
    from morphogen.neat.encoding import Mutation
    from morphogen.neat.individual import Individual
    from morphogen.physics.engine import Engine, Readings
    from morphogen.physics.engines import engine
    from morphogen.physics.ground import Block, Ground
    from morphogen.physics.objects import Movable
    from morphogen.physics.scene import Placed, Scene
    from morphogen.runs.evolve import evolve, resume
    from morphogen.runs.lookup import describe, load_robot
    from morphogen.runs.loop import Generation
    from morphogen.runs.run import Run
    from morphogen.runs.settings import Experiment
    from morphogen.searches.bound import search
    from morphogen.searches.search import Elite, Result, Search, SearchSettings
    from morphogen.studies.compare import compare
    from morphogen.tasks.descriptors import descriptor
    from morphogen.tasks.objectives import Objective, objective
    from morphogen.tasks.task import Task, load_task
    from morphogen.tasks.terrains import terrain
    from morphogen.tasks.trace import Trace
    from morphogen.testbed.batch import evaluate
    from morphogen.testbed.contest import contest
    from morphogen.testbed.contracts import check_brain, check_encoding, check_objective, check_search
    from morphogen.testbed.engine_contract import check_engine
    from morphogen.testbed.export import export
    from morphogen.testbed.tables import summarise
    from morphogen.testbed.train import Training, train
    from morphogen.testbed.verify import verify
    from morphogen.views import plots
    from morphogen.views.films.render import render
    from morphogen.views.pages.report import report
    from morphogen.views.window.replay import replay

__all__ = [
    "Birth",
    "Block",
    "Body",
    "Brain",
    "Breeder",
    "Connection",
    "Controller",
    "Creature",
    "Elite",
    "Encoding",
    "EncodingSettings",
    "Engine",
    "Evaluator",
    "Experiment",
    "Generation",
    "Ground",
    "Imported",
    "Individual",
    "InputError",
    "Inviable",
    "Joint",
    "LocomotionEnv",
    "MorphogenError",
    "Movable",
    "Mutation",
    "Network",
    "Neuron",
    "Objective",
    "Part",
    "Placed",
    "Readings",
    "Result",
    "Robot",
    "Run",
    "Scene",
    "Search",
    "SearchSettings",
    "Task",
    "Trace",
    "Training",
    "check_brain",
    "check_encoding",
    "check_engine",
    "check_objective",
    "check_search",
    "compare",
    "contest",
    "describe",
    "descriptor",
    "duplicates",
    "encoding",
    "engine",
    "evaluate",
    "evolve",
    "export",
    "import_robot",
    "knockouts",
    "load_robot",
    "load_task",
    "mechanism",
    "mutate",
    "objective",
    "observation_names",
    "open_evaluator",
    "plots",
    "render",
    "replay",
    "report",
    "resume",
    "search",
    "summarise",
    "terrain",
    "train",
    "verify",
]

# Each is imported on first use, so that `--help` is quick and workers load only what they need.
_NAMES = {
    "creature.body": ["Body"],
    "creature.part": ["Joint", "Part"],
    "creature.brain": ["Brain"],
    "creature.controller": ["Connection", "Controller", "Neuron"],
    "creature.network": ["Network"],
    "creature.robot": ["Creature", "Inviable", "Robot"],
    "creature.senses": ["observation_names"],
    "encodings.encoding": ["Encoding", "encoding"],
    "encodings.settings": ["EncodingSettings"],
    "evaluation.evaluator": ["Evaluator"],
    "evaluation.opening": ["open_evaluator"],
    "genetics.breeder": ["Breeder"],
    "genetics.knockouts": ["knockouts"],
    "genetics.mechanism": ["duplicates", "mechanism"],
    "genetics.mutate": ["mutate"],
    "gym.environment": ["LocomotionEnv"],
    "importing.robot": ["Imported", "import_robot"],
    "neat.breeding": ["Birth"],
    "neat.encoding": ["Mutation"],
    "neat.individual": ["Individual"],
    "physics.engine": ["Engine", "Readings"],
    "physics.engines": ["engine"],
    "physics.ground": ["Block", "Ground"],
    "physics.objects": ["Movable"],
    "physics.scene": ["Placed", "Scene"],
    "runs.evolve": ["evolve", "resume"],
    "runs.lookup": ["describe", "load_robot"],
    "runs.loop": ["Generation"],
    "runs.run": ["Run"],
    "runs.settings": ["Experiment"],
    "searches.bound": ["search"],
    "searches.search": ["Elite", "Result", "Search", "SearchSettings"],
    "studies.compare": ["compare"],
    "tasks.descriptors": ["descriptor"],
    "tasks.objectives": ["Objective", "objective"],
    "tasks.task": ["Task", "load_task"],
    "tasks.terrains": ["terrain"],
    "tasks.trace": ["Trace"],
    "testbed.batch": ["evaluate"],
    "testbed.contest": ["contest"],
    "testbed.contracts": ["check_brain", "check_encoding", "check_objective", "check_search"],
    "testbed.engine_contract": ["check_engine"],
    "testbed.export": ["export"],
    "testbed.tables": ["summarise"],
    "testbed.train": ["Training", "train"],
    "testbed.verify": ["verify"],
    "views.films.render": ["render"],
    "views.pages.report": ["report"],
    "views.window.replay": ["replay"],
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names}

register_with_gymnasium()
VIEWS["Robot"] = lambda robot: import_module("morphogen.views.pages.player").notebook_html(robot)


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
        globals()[name] = getattr(import_module(f"morphogen.{_HOMES[name]}"), name)
        return globals()[name]
