"""Checks of whether a score is real, or an artefact of the simulator or of luck.

Fitness counts from what a statue would earn, so a constant added to an objective changes no verdict.
"""

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from statistics import fmean
from typing import Any

from morphogen.creature.body import Body
from morphogen.creature.brain import BrainMaker
from morphogen.creature.robot import Creature
from morphogen.evaluation.evaluator import Evaluator
from morphogen.evaluation.outcome import LEAST_GAIN, Conditions, Job, Outcome, mean_score, refusal
from morphogen.progress import tracked
from morphogen.tasks.task import Task

DEFAULT_TRIALS = 16

_SIGNS = {">=": operator.ge, "<=": operator.le}
_MOST_FALLS = 0.25
_LEAST_SHARES = {
    "finer_step": 0.85,
    "other_engine": 0.7,
    "lower_friction": 0.5,
    "higher_friction": 0.5,
    "long_episode": 0.5,
}
_MOST_SHARES = {"motors_off": 0.1, "vacuum": 0.1}
# By check: the auditor's measure, its bound and its unit.
_AUDITS = {
    "free_energy": ("free_energy", 0.3, "J/kg"),
    "penetration": ("penetration", 0.03, "m"),
    "joint_limits": ("beyond_limit", 0.1, "rad beyond"),
}
_MOST_BUZZ, _MOST_SKATING = 3.5, 0.5
_MOST_LAUNCH, _MOST_FLUNG = 0.1, 0.25
_FINER, _LONGER, _SLIPPERIER, _STICKIER = 2, 3, 0.8, 1.2


@dataclass(frozen=True)
class Check:
    name: str
    value: float | None
    """None if it could not be measured, which counts as a failure."""
    passed: bool
    rule: str
    """The comparison, the bound and the unit."""
    task: str

    @property
    def shown(self) -> str:
        """The value, with as many decimals as it takes to see on which side of the bound it lies."""
        if self.value is None:
            return "-"
        sign, bound, *_ = self.rule.split()
        texts = (f"{self.value:.{decimals}f}" for decimals in range(2, 18))
        return next((text for text in texts if _SIGNS[sign](float(text), float(bound)) == self.passed), str(self.value))


@dataclass(frozen=True)
class Verdict:
    checks: tuple[Check, ...]

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)

    def summary(self) -> dict[str, Any]:
        return {"passed": self.passed, "checks": [vars(check).copy() for check in self.checks]}

    @classmethod
    def of(cls, summary: dict[str, Any]) -> "Verdict":
        return cls(tuple(Check(**check) for check in summary["checks"]))


def run_checks(
    creature: Creature,
    held_out: Sequence[Conditions],
    repeated: int,
    evaluator: Evaluator,
    brain: BrainMaker | None = None,
) -> tuple[list[Check], list[Outcome]]:
    """The checks, and the outcomes of the `held_out` trials. The first `repeated` of those are varied."""
    task = held_out[0].rules.task
    if refused := refusal(creature.body):
        return [Check("penetration", None, False, str(refused.reason), task.name)], [refused] * len(held_out)
    usual = [Job(creature, each, baselined=True, brain=brain) for each in held_out]
    batches = {"held_out": usual} | (_variations(usual[:repeated]) if repeated else {})
    jobs = [job for batch in batches.values() for job in batch]
    outcomes = tracked(evaluator.run(jobs), "verifying" if repeated else "held-out trials", len(jobs))
    results = {name: list(islice(outcomes, len(batch))) for name, batch in batches.items()}
    checks = []
    for name, value, sign, bound, unit in _readings(results, creature.body, task) if repeated else ():
        passed = value is not None and _SIGNS[sign](value, bound)
        checks.append(Check(name, value, passed, f"{sign} {bound:.15g} {unit}".strip(), task.name))
    return checks, results["held_out"]


def _variations(usual: list[Job]) -> dict[str, list[Job]]:
    """Each reuses the first of the usual trials, so the two compare in pairs."""
    creature, rules, physics = usual[0].creature, usual[0].conditions.rules, usual[0].conditions.physics
    half, few = usual[: math.ceil(len(usual) / 2)], usual[: math.ceil(len(usual) / 4)]

    def under(jobs: list[Job], **changes: Any) -> list[Job]:
        return [replace(job, conditions=replace(job.conditions, **changes)) for job in jobs]

    limp = tuple(replace(part, joint=part.joint and replace(part.joint, torque=0.0)) for part in creature.body.parts)
    unpowered = replace(creature, body=replace(creature.body, parts=limp))
    batches = {
        "long_episode": under(half, rules=rules.lasting(_LONGER * rules.task.duration)),
        "finer_step": under(usual, physics=physics.model_copy(update={"hz": _FINER * physics.hz})),
        "audit": [replace(job, audited=True) for job in few],
        "motors_off": [replace(job, creature=unpowered) for job in few],
        "other_engine": under(half, physics=physics.in_other_engine()),
    }
    ground = rules.any_ground()
    if ground.fluid is not None:
        vacuum = replace(ground, fluid=0.0)
        return batches | {"vacuum": under(few, rules=replace(rules, terrain=lambda *_: vacuum))}
    low, high = rules.task.terrain.friction
    for name, friction in (("lower_friction", _SLIPPERIER * low), ("higher_friction", _STICKIER * high)):
        batches[name] = [under([job], trial=replace(job.conditions.trial, friction=friction))[0] for job in half]
    return batches


def _readings(
    results: dict[str, list[Outcome]], body: Body, task: Task
) -> Iterator[tuple[str, float | None, str, float, str]]:
    """Each check's name, value, comparison, bound and unit."""
    held_out = results["held_out"]

    def share(name: str, value: Callable[[Outcome], float | None]) -> float | None:
        usual, varied = (mean_score(map(value, batch)) for batch in (held_out[: len(results[name])], results[name]))
        return varied / usual if varied is not None and usual is not None and usual > 0 else None

    def measured(name: str, batch: str, combine: Callable[[list[float]], float]) -> float | None:
        values = [outcome.measures[name] for outcome in results[batch] if outcome.status == "ok"]
        return combine(values) if len(values) == len(results[batch]) else None

    everything = [outcome for name, batch in results.items() if name != "motors_off" for outcome in batch]
    least_fitness = fmean(outcome.idle for outcome in held_out) + LEAST_GAIN
    yield "held_out", mean_score(outcome.fitness for outcome in held_out), ">=", round(least_fitness, 9), "fitness"
    yield "failed_trials", float(sum(outcome.status != "ok" for outcome in everything)), "<=", 0, ""
    yield "falls", measured("fell", "held_out", fmean), "<=", _MOST_FALLS, "of trials"
    for name, least in _LEAST_SHARES.items():
        if name in results:
            yield name, share(name, lambda outcome: outcome.gain), ">=", least, "of fitness"
    for name, most in _MOST_SHARES.items():
        if name in results:
            yield name, share(name, lambda outcome: outcome.gross_gain), "<=", most, "of gains"
    for name, (measure, bound, unit) in _AUDITS.items():
        yield name, measured(measure, "audit", max), "<=", bound, unit
    yield "buzzing", measured("joint_frequency", "held_out", fmean), "<=", _MOST_BUZZ, "Hz"
    yield (
        "skating",
        measured("skating", "held_out", fmean),
        "<=",
        max(_MOST_SKATING, task.objective.skate),
        "of progress",
    )
    if task.goal.needs_object:
        yield "object_launch", measured("object_launch", "held_out", fmean), "<=", _MOST_LAUNCH, "m/s at the start"
    if task.goal.mover == "object":
        yield "object_flung", measured("object_flung", "held_out", fmean), "<=", _MOST_FLUNG, "of its way"
    if any("pits_crossed" in outcome.measures for outcome in held_out):
        yield "pits_crossed", measured("pits_crossed", "held_out", fmean), ">=", 1, "with every part"
    yield "strength", body.strength, "<=", body.strength_allowed(task.objective.strength), "N m/m2"
