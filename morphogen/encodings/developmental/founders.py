"""Minimal genomes for the first generation, and random genes."""

import math
from collections.abc import Collection
from dataclasses import replace
from typing import Any, get_args

from morphogen.creature.controller import RHYTHM
from morphogen.creature.senses import HEAD_SENSES
from morphogen.encodings.developmental.condition import PLACES, Condition
from morphogen.encodings.developmental.genes import (
    MOTOR_SLOT,
    Cell,
    Effect,
    Gene,
    Genome,
    Limb,
    Relation,
    Rhythm,
    Segment,
    Sense,
    Synapse,
)
from morphogen.encodings.developmental.settings import FounderSettings
from morphogen.encodings.developmental.traits import Range, Ranges
from morphogen.neat.markings import Markings
from morphogen.seeds import Rng, pick

FOUNDER_GENES = 5
# Founders start on their feet, with room for their legs, a brisk rhythm, quick neurons and a firm drive.
# So the first generations choose among gaits, and not among such obvious things. Later genes are free.
_FOUNDER_DROOP = Range(0.1, 0.7)
_FOUNDER_SWEEP = Range(-0.5, 0.5)
_FOUNDER_DRIVE = Range(0.8, 2.0)
# How far a hip's axis is from the one about which its leg swings straight fore and aft, in rad.
_FOUNDER_HIP_TILT = 0.4
_FOUNDER_SIDE_LAGS = (0.0, 3.14159)
# As shares of the experiment's ranges.
_FOUNDER_SEGMENT, _FOUNDER_LIMB, _FOUNDER_TEMPO = (0.5, 1.0), (0.0, 0.5), (0.8, 1.0)
# Of random connections.
_SHARE_FROM_RELATIVES = 0.7
_SHARE_MODULATING = 0.4


def founder(
    settings: FounderSettings, ranges: Ranges, markings: Markings, rng: Rng, kinds: Collection[str] = ()
) -> Genome:
    """Five genes: a segment, a limb part, a rhythm, a motor neuron and the rhythm's link to it.

    Founders differ in how widely these are expressed, and so in their number of legs.
    With `kinds`, only genes of those kinds are kept.
    """
    segments = int(rng.integers(*settings.segments, endpoint=True))
    depth = int(rng.integers(*settings.limb_parts, endpoint=True))
    drives_trunk = settings.trunk_drive > 0 and rng.random() < settings.trunk_drive
    trunk = ranges["segment"] | {"length": ranges["segment"]["length"].part(*_FOUNDER_SEGMENT)}
    stance = {"length": ranges["limb"]["length"].part(*_FOUNDER_LIMB), "droop": _FOUNDER_DROOP, "sweep": _FOUNDER_SWEEP}
    hip = pick((-math.pi / 2, math.pi / 2), rng)
    stance["hinge"] = Range(hip - _FOUNDER_HIP_TILT, hip + _FOUNDER_HIP_TILT)
    tempo = {"frequency": ranges["rhythm"]["frequency"].part(*_FOUNDER_TEMPO)}
    # With the sides in step or taking turns, a gait is its own mirror image, and so goes straight.
    rhythm: dict[str, Any] = draw_traits(ranges["rhythm"] | tempo, rng) | {"side_lag": pick(_FOUNDER_SIDE_LAGS, rng)}
    genes: list[tuple[Condition, Effect]] = [
        (Condition(trunk=(0.0, segments / PLACES["trunk"])), Segment(**draw_traits(trunk, rng))),
        (Condition(depth=(0.0, (depth + 1) / PLACES["depth"])), Limb(**draw_traits(ranges["limb"] | stance, rng))),
        (Condition(), Rhythm(**rhythm)),
        (Condition(), Cell(MOTOR_SLOT, 0.0, ranges["neuron"]["time_constant"].low)),
        (
            Condition(depth=(0.0 if drives_trunk else 1 / PLACES["depth"], 1.0)),
            Synapse("self", "rhythm", MOTOR_SLOT, _FOUNDER_DRIVE.draw(rng)),
        ),
    ]
    genome = tuple(Gene(markings.issue(("founder", effect.kind)), condition, effect) for condition, effect in genes)
    genome = tuple(gene for gene in genome if not kinds or gene.effect.kind in kinds)
    # Counting from the second gene makes the first extra one a limb gene.
    models = [genome[index % len(genome)] for index in range(1, settings.random_genes + 1)]
    return genome + tuple(
        Gene(
            markings.issue(("founder", index)),
            random_condition(model.condition, rng),
            random_effect(model, genome, ranges, rng),
        )
        for index, model in enumerate(models)
    )


def draw_traits(traits: dict[str, Range], rng: Rng) -> dict[str, Any]:
    return {name: span.draw(rng) for name, span in traits.items()}


def random_condition(within: Condition, rng: Rng) -> Condition:
    """A random stretch of trunk and depth. Outside those of a gene that exists, it would mostly miss the body."""
    limits = {}
    for signal in ("trunk", "depth"):
        first, last = (round(end * PLACES[signal]) for end in getattr(within, signal))
        if first < last:
            low, high = sorted(rng.choice(range(first, last + 1), 2, replace=False).tolist())
            limits[signal] = (low / PLACES[signal], high / PLACES[signal])
    return replace(within, **limits)


def random_effect(like: Gene, genome: Genome, ranges: Ranges, rng: Rng) -> Effect:
    """An effect that owes nothing to `like` but its kind."""
    kind = like.effect.kind
    traits = draw_traits(ranges[kind], rng)
    match kind:
        case "segment":
            return Segment(**traits)
        case "limb":
            return Limb(**traits)
        case "rhythm":
            return Rhythm(**traits)
        case "neuron":
            slots = _slots(genome)
            return Cell(pick(slots, rng), **traits)
        case "connection":
            return random_synapse(genome, traits["weight"], rng)


def random_synapse(genome: Genome, weight: float, rng: Rng) -> Synapse:
    slots = _slots(genome)
    sources: list[Sense | int] = [*get_args(Sense), *slots]
    source = pick(sources, rng)
    relations: tuple[Relation, ...] = get_args(Relation)
    local = source != RHYTHM and source not in HEAD_SENSES
    relation = pick(relations, rng) if local and rng.random() < _SHARE_FROM_RELATIVES else "self"
    phase = rng.uniform(-math.pi, math.pi) if source == RHYTHM else 0.0
    return Synapse(relation, source, pick(slots, rng), weight, phase, rng.random() < _SHARE_MODULATING)


def _slots(genome: Genome) -> list[int]:
    return sorted({MOTOR_SLOT} | {gene.effect.slot for gene in genome if isinstance(gene.effect, Cell)})
