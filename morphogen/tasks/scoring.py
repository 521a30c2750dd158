"""From a trace to fitness: the objective's terms, less what cheating earned and what posture and energy cost."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from morphogen.creature.brain import CONTROL_HZ
from morphogen.creature.geometry import Floats
from morphogen.errors import MorphogenError
from morphogen.tasks.objectives import Terms
from morphogen.tasks.rules import Rules
from morphogen.tasks.task import ObjectiveSettings
from morphogen.tasks.trace import Trace, held_still, slowed

# Not zero, so that selection can still tell one faller from another.
_PAY_AFTER_A_FALL = 0.05
# In rad. A trunk that leans on the ground is not being carried, whatever its angle.
_DRAGGING_ERROR = 0.6
# Progress counts in full if every point of the body makes this share of it. The rest may be a limb in mid-swing.
_SHARE_FOR_EVERY_POINT = 0.5
# An object that is further than this from every creature goes on by itself, in m.
_WITHIN_REACH = 0.15
# Pay declines from a task's bound to nothing at this many times it.
_BUZZ_RANGE, _SKATE_RANGE, _STRENGTH_RANGE = 1.5, 2.0, 2.0


@dataclass(frozen=True)
class Score:
    fitness: float
    terms: Terms
    """They add up to the fitness."""
    measures: dict[str, float]
    earned: Terms
    """The objective's own terms."""


def score(trace: Trace, rules: Rules) -> Score:
    settings = rules.task.objective
    earned = rules.earnings(trace)
    terms, fitness = dict(earned), sum(earned.values())

    def cut_to(kept: float, fault: str) -> None:
        nonlocal fitness
        # Only gains are cut: cutting a loss would reward the fault.
        kept = min(kept, fitness)
        terms[fault] = terms.get(fault, 0.0) + kept - fitness
        fitness = kept

    travelled = _share_travelled(trace)
    cut_to(rules.total_earnings(slowed(trace, travelled)) if travelled < 1 else fitness, "in_place")
    measures, shares_kept = _faults(trace, settings)
    idle = sum(idle_earnings(trace, rules).values()) if min(shares_kept.values()) < 1 else 0.0
    for fault, share in shares_kept.items():
        cut_to(idle + share * (fitness - idle) if share < 1 else fitness, fault)
    if settings.energy:
        measures["power"] = trace.work / trace.body.mass / trace.duration
        cut_to(fitness - settings.energy * measures["power"], "energy")
    return Score(fitness, terms, measures, earned)


def scores(traces: Sequence[Trace], rules: Rules) -> list[Score]:
    """Of an episode's creatures. What a fault gains one of two, it does not take from the other either."""
    first = [score(trace, rules) for trace in traces]
    if len(traces) == 1:
        return first
    kept = [_share_kept(*pair, rules) for pair in zip(first, traces, strict=True)]
    return [
        score(replace(trace, opponent=trace.opponent.held_back(theirs)), rules)
        if theirs < 1 and trace.opponent
        else own
        for trace, own, theirs in zip(traces, first, kept[::-1], strict=True)
    ]


def _share_kept(scored: Score, trace: Trace, rules: Rules) -> float:
    """Of its gains over a statue."""
    earned = sum(scored.earned.values())
    gain = earned - sum(idle_earnings(trace, rules).values()) if scored.fitness < earned else 0.0
    return max(1 - (earned - scored.fitness) / gain, 0.0) if gain > 0 else 1.0


def idle_earnings(trace: Trace, rules: Rules) -> Terms:
    """What a statue would earn. Gains count from there, so a constant added to an objective changes nothing."""
    try:
        with np.errstate(all="ignore"):
            return rules.earnings(held_still(trace))
    except MorphogenError:
        # A ratio, such as speed over work, has no value for a statue.
        return {}


def _share_travelled(trace: Trace) -> float:
    """A creature that only swings its weight forward leaves some point of its body behind."""
    needed = _SHARE_FOR_EVERY_POINT * float(trace.progress[-1])
    return min(max(trace.rearmost_progress / needed, 0.0), 1.0) if needed > 0 else 1.0


def _faults(trace: Trace, settings: ObjectiveSettings) -> tuple[dict[str, float], dict[str, float]]:
    """What was measured, and the share of its gains that the creature keeps after each fault."""
    frequency = joint_frequency(trace.joint_angles)
    skating = min(max(trace.sliding_speed / trace.speed, 0.0), 1.0) if trace.speed > 0 else 0.0
    measures = {"joint_frequency": frequency, "skating": skating, "fell": float(trace.fell), **trace.reached}
    measures |= _handling(trace) if trace.objects else {}
    shares_kept = {
        "buzz": _decline(frequency, settings.buzz, _BUZZ_RANGE),
        "skate": _decline(skating, settings.skate, _SKATE_RANGE),
        "fall": _PAY_AFTER_A_FALL if trace.fell else 1.0,
        "overpowered": _decline(trace.body.strength, trace.body.strength_allowed(settings.strength), _STRENGTH_RANGE),
    }
    if settings.pitch_penalty:
        pitch, dragging = trace.pitch, trace.dragging
        measures |= {"pitch": float(pitch.mean()), "dragging": float(dragging.mean())}
        errors = np.maximum(np.abs(pitch - settings.pitch).mean(axis=1), _DRAGGING_ERROR * dragging)
        shares_kept["posture"] = math.exp(-settings.pitch_penalty * errors.mean())
    return measures, shares_kept


def _handling(trace: Trace) -> dict[str, float]:
    """Of the first object: its speed over the ground at the start, and the share of its way that it went alone."""
    track = next(iter(trace.objects.values()))
    centre = track.centre
    moves = np.linalg.norm(np.diff(centre[:, :2], axis=0), axis=1)
    gaps = np.min([each.distance_to(centre) for each in (trace.track, trace.opponent) if each], axis=0)
    alone = gaps[1:] > math.hypot(*track.body.parts[0].halves) + _WITHIN_REACH
    return {
        "object_launch": float(moves[:1].sum()) * CONTROL_HZ,
        "object_flung": float(moves[alone].sum() / max(moves.sum(), _WITHIN_REACH)),
    }


def joint_frequency(angles: Floats) -> float:
    """The frequency of the sine wave that has the same ratio of acceleration to speed, in Hz."""
    moves = np.diff(angles, axis=0)
    motion = float(np.square(moves).sum())
    if motion == 0:
        return 0.0
    ratio = math.sqrt(float(np.square(np.diff(moves, axis=0)).sum()) / motion)
    return CONTROL_HZ / math.pi * math.asin(min(ratio / 2, 1.0))


def _decline(value: float, bound: float, reach: float) -> float:
    if value <= bound:
        return 1.0
    nothing = reach * bound
    return 0.0 if value >= nothing else (nothing - value) / (nothing - bound)
