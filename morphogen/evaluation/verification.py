"""Checks of whether a score is real, or an artefact of the simulator or of luck."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from statistics import fmean
from typing import Any

import numpy as np

from morphogen.creature.body import Body
from morphogen.creature.controller import Controller
from morphogen.evaluation.evaluator import Evaluator
from morphogen.evaluation.outcome import Job, Outcome, refusal
from morphogen.physics.engines import installed_engines
from morphogen.physics.settings import Physics
from morphogen.seeds import Stream
from morphogen.tasks.rules import Rules
from morphogen.tasks.task import Task
from morphogen.tasks.trial import draw_trial

DEFAULT_TRIALS = 16
_LEAST_SHARES = {
    "finer_step": 0.85,
    "other_engine": 0.7,
    "lower_friction": 0.5,
    "higher_friction": 0.5,
    "long_episode": 0.5,
}


@dataclass(frozen=True)
class Check:
    name: str
    value: float | None
    """None if it could not be measured, which counts as a failure."""
    passed: bool
    rule: str
    task: str


@dataclass(frozen=True)
class Verdict:
    checks: tuple[Check, ...]

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)

    def summary(self) -> dict[str, Any]:
        return {"passed": self.passed, "checks": [vars(check).copy() for check in self.checks]}


def run_checks(
    body: Body, controller: Controller, task: Task, physics: Physics, trials: int, seed: int, evaluator: Evaluator
) -> list[Check]:
    if refused := refusal(body):
        return [Check("penetration", None, False, str(refused.reason), task.name)]
    batches = _batches(body, controller, task, physics, trials, seed)
    outcomes = evaluator.run(job for jobs in batches.values() for job in jobs)
    results = {name: list(islice(outcomes, len(jobs))) for name, jobs in batches.items()}
    checks = []
    for name, value, sign, bound, unit in _readings(results, body, task):
        passed = value is not None and (value >= bound if sign == ">=" else value <= bound)
        checks.append(Check(name, value, passed, f"{sign} {bound:g} {unit}".strip(), task.name))
    return checks


def _batches(
    body: Body, controller: Controller, task: Task, physics: Physics, trials: int, seed: int
) -> dict[str, list[Job]]:
    """The episodes to run. Each variation reuses the held-out trials, so the two compare in pairs."""
    rules = Rules.of(task)
    held_out = [
        Job(body, controller, rules, physics, draw_trial(task, seed, number, Stream.VERIFY)) for number in range(trials)
    ]
    half, few = held_out[: (trials + 1) // 2], held_out[: (trials + 3) // 4]

    def under(**changes: object) -> Rules:
        return replace(rules, task=task.model_copy(update=changes))

    limp = replace(body, parts=tuple(replace(p, joint=p.joint and replace(p.joint, torque=0.0)) for p in body.parts))
    batches = {
        "held_out": held_out,
        "finer_step": [replace(job, physics=physics.model_copy(update={"hz": 2 * physics.hz})) for job in held_out],
        "long_episode": [replace(job, rules=under(duration=3 * task.duration)) for job in half],
        "motors_off": [replace(job, body=limp) for job in few],
        "audit": [replace(job, audited=True) for job in few],
    }
    if (other := physics.in_other_engine()).engine in installed_engines():
        batches["other_engine"] = [replace(job, physics=other) for job in half]
    ground = rules.ground(np.random.default_rng(0))
    if ground.fluid is not None:
        vacuum = replace(ground, fluid=0.0)
        return batches | {"vacuum": [replace(job, rules=replace(rules, terrain=lambda *_: vacuum)) for job in few]}
    low, high = task.terrain.friction
    for name, friction in (("lower_friction", 0.8 * low), ("higher_friction", 1.2 * high)):
        batches[name] = [replace(job, trial=replace(job.trial, friction=friction)) for job in half]
    return batches


def _readings(
    results: dict[str, list[Outcome]], body: Body, task: Task
) -> Iterator[tuple[str, float | None, str, float, str]]:
    """Each check's name, value, comparison, bound and unit."""
    held_out = results["held_out"]

    def share(name: str, value: Callable[[Outcome], float]) -> float | None:
        usual = fmean(map(value, held_out[: len(results[name])]))
        return fmean(map(value, results[name])) / usual if usual > 0 else None

    def measured(name: str, batch: str, combine: Callable[[list[float]], float]) -> float | None:
        values = [outcome.measures[name] for outcome in results[batch] if outcome.status == "ok"]
        return combine(values) if values else None

    everything = [outcome for name, batch in results.items() if name != "motors_off" for outcome in batch]
    yield "held_out", fmean(map(_fitness, held_out)), ">=", 0.02, "fitness"
    yield "failed_trials", float(sum(outcome.status != "ok" for outcome in everything)), "<=", 0, ""
    yield "falls", measured("fell", "held_out", fmean), "<=", 0.25, "of trials"
    for name, least in _LEAST_SHARES.items():
        if name in results:
            yield name, share(name, _fitness), ">=", least, "of fitness"
    for name in ("motors_off", "vacuum"):
        if name in results:
            yield name, share(name, _gains), "<=", 0.1, "of gains"
    yield "free_energy", measured("free_energy", "audit", max), "<=", 0.3, "J/kg"
    yield "penetration", measured("penetration", "audit", max), "<=", 0.03, "m"
    yield "joint_limits", measured("beyond_limit", "audit", max), "<=", 0.1, "rad beyond"
    yield "buzzing", measured("joint_frequency", "held_out", fmean), "<=", 3.5, "Hz"
    yield "skating", measured("skating", "held_out", fmean), "<=", max(0.5, task.objective.skate), "of progress"
    yield "strength", body.strength, "<=", task.objective.strength, "N m/m2"


def _fitness(outcome: Outcome) -> float:
    return outcome.fitness or 0.0


def _gains(outcome: Outcome) -> float:
    """What was earned before any penalty."""
    return sum(term for term in outcome.terms.values() if term > 0)
