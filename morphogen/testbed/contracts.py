"""The contract of each seam as a function. The tests run them on all that is bundled; run them on your own."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, get_args

import numpy as np

from morphogen.arguments import checked
from morphogen.creature.brain import BrainMaker
from morphogen.creature.senses import observation_names
from morphogen.errors import InputError, MorphogenError
from morphogen.evaluation.evaluator import run_job
from morphogen.evaluation.outcome import Job
from morphogen.registry import blamed_on, broken, check_methods
from morphogen.runs.contracts import hold_encoding_to_contract, hold_forecast_to_contract, hold_search_to_contract
from morphogen.runs.heredity import creature_of
from morphogen.runs.lookup import RobotLike, conditions_for, load_robot
from morphogen.runs.settings import Experiment
from morphogen.tasks.objectives import OBJECTIVES, FunctionObjective, Need

_STEPS = 10


@checked
def check_encoding(name: str, settings: Mapping[str, Any] | None = None) -> None:
    """Raises InputError, which names the method and what was expected, unless the encoding keeps its contract."""
    hold_encoding_to_contract(Experiment().changed({**(settings or {}), "encoding.kind": name}))


@checked
def check_search(name: str, settings: Mapping[str, Any] | None = None) -> None:
    """The same for a search. One that makes genomes itself needs `encoding.kind` among the experiment's `settings`."""
    hold_search_to_contract(Experiment().changed({**(settings or {}), "search.kind": name}))


@checked
def check_objective(name: str, settings: Mapping[str, Any] | None = None, robot: RobotLike = "quadruped") -> None:
    """On that robot's walk: its terms repeat, it reads no more than it `needs`, and its forecast comes near."""
    loaded = load_robot(robot)
    conditions = conditions_for(loaded, "flat", {**(settings or {}), "task.objective.kind": name})
    job, objective = Job(creature_of(loaded), conditions, baselined=True), OBJECTIVES.get(name.lower(), "objective")
    informed = replace(conditions.rules, objective=FunctionObjective(objective.terms, get_args(Need), None))
    try:
        whole, again = run_job(job), run_job(job)
        with_everything = run_job(replace(job, conditions=replace(conditions, rules=informed)))
    except MorphogenError as error:
        raise InputError(str(error)) from None
    if whole != again or whole.fitness is None or with_everything.fitness is None:
        raise broken("objective", name, "terms", "does not repeat", "the same terms for the same trace")
    gain = abs(whole.fitness - whole.idle)
    if abs(with_everything.fitness - whole.fitness) > 0.05 * gain + 1e-9:
        raise broken("objective", name, "needs", f"is {tuple(objective.needs)}", "all that its terms read")
    hold_forecast_to_contract(job, whole)


@checked
def check_brain(make: BrainMaker, robot: RobotLike = "quadruped", *, company: bool = False) -> None:
    """`make(body, controller)` gives a new `Brain` for that robot. With `company`, it senses an object or opponent."""
    loaded, name = load_robot(robot), getattr(make, "__name__", "yours")
    observations = np.random.default_rng(0).uniform(-1, 1, (_STEPS, len(observation_names(loaded.body, company))))

    def commands(brain: Any) -> Any:
        with blamed_on("brain", name, "step"):
            return np.array([np.array(brain.step(observation.copy()), dtype=float) for observation in observations])

    with blamed_on("brain", name, "__init__"):
        brain: Any = make(loaded.body, loaded.controller)
    check_methods(brain, "brain", name, {"step": "observation", "vector": "", "with_vector": "vector"})
    first, joints = commands(brain), len(loaded.body.hinges)
    if first.shape != (_STEPS, joints) or not (np.abs(first) <= 1).all():
        raise broken("brain", name, "step", f"returned {first[-1]!r:.80}", f"{joints} numbers from -1 to 1")
    if not np.array_equal(first, commands(make(loaded.body, loaded.controller))):
        raise broken("brain", name, "step", "does not repeat", "a new brain to answer as the last one did")
    vector = np.array(brain.vector(), dtype=float)
    if vector.ndim != 1 or not math.isfinite(vector.sum()):
        raise broken("brain", name, "vector", f"returned {vector!r:.80}", "a flat array of finite numbers")
    if not np.array_equal(first, commands(brain.with_vector(vector))):
        raise broken("brain", name, "with_vector", "does not give the same brain back", "a new one, with no memory")
    if not np.allclose(brain.with_vector(vector + 0.01).vector(), vector + 0.01) or (brain.vector() != vector).any():
        raise broken(
            "brain", name, "with_vector", "loses parameters", "a new brain that has them, and the old one unchanged"
        )
