"""From a trace to fitness: the objective's terms, less what cheating earned and what posture and energy cost."""

import math
from dataclasses import dataclass

import numpy as np

from morphogen.creature.brain import Floats
from morphogen.physics.settings import CONTROL_HZ
from morphogen.tasks.objectives import Terms
from morphogen.tasks.rules import Rules
from morphogen.tasks.trace import Trace

# Not zero, so that selection can still tell one faller from another.
_PAY_AFTER_A_FALL = 0.05
# In rad. A trunk that leans on the ground is not being carried, whatever its angle.
_DRAGGING_ERROR = 0.6


@dataclass(frozen=True)
class Score:
    fitness: float
    terms: Terms
    """They add up to the fitness."""
    measures: dict[str, float]


def score(trace: Trace, rules: Rules) -> Score:
    objective = rules.task.objective
    terms = rules.earnings(trace)
    frequency = joint_frequency(trace.joint_angles)
    skating = min(max(trace.sliding_speed / trace.speed, 0.0), 1.0) if trace.speed > 0 else 0.0
    measures = {"joint_frequency": frequency, "skating": skating, "fell": float(trace.fell), **trace.reached}
    shares_kept = {
        "buzz": _decline(frequency, objective.buzz, 1.5 * objective.buzz),
        "skate": _decline(skating, objective.skate, 2 * objective.skate),
        "fall": _PAY_AFTER_A_FALL if trace.fell else 1.0,
        "overpowered": _decline(trace.body.strength, objective.strength, 2 * objective.strength),
    }
    if objective.pitch_penalty:
        measures |= {"pitch": float(trace.pitch.mean()), "dragging": float(trace.dragging.mean())}
        errors = np.maximum(np.abs(trace.pitch - objective.pitch).mean(axis=1), _DRAGGING_ERROR * trace.dragging)
        shares_kept["posture"] = math.exp(-objective.pitch_penalty * errors.mean())
    fitness = sum(terms.values())
    for fault, share in shares_kept.items():
        # Only gains are cut: cutting a loss would reward the fault.
        kept = min(fitness, fitness * share)
        terms[fault], fitness = terms.get(fault, 0.0) + kept - fitness, kept
    if objective.energy:
        measures["power"] = trace.work / trace.body.mass / trace.duration
        charge = objective.energy * measures["power"]
        terms["energy"], fitness = terms.get("energy", 0.0) - charge, fitness - charge
    return Score(fitness, terms, measures)


def joint_frequency(angles: Floats) -> float:
    """The frequency of the sine wave that has the same ratio of acceleration to speed, in Hz."""
    moves = np.diff(angles, axis=0)
    motion = float(np.square(moves).sum())
    if motion == 0:
        return 0.0
    ratio = math.sqrt(float(np.square(np.diff(moves, axis=0)).sum()) / motion)
    return CONTROL_HZ / math.pi * math.asin(min(ratio / 2, 1.0))


def _decline(value: float, full: float, nothing: float) -> float:
    if value <= full:
        return 1.0
    return 0.0 if value >= nothing else (nothing - value) / (nothing - full)
