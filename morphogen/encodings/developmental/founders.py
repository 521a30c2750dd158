"""Minimal genomes for the first generation, and random genes."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, get_args

from morphogen.creature.controller import RHYTHM
from morphogen.creature.senses import HEAD_SENSES, lateral
from morphogen.encodings.developmental.condition import EVERYWHERE, MAX_DEPTH, PLACES, Condition, places
from morphogen.encodings.developmental.genes import (
    MOTOR_SLOT,
    Cell,
    Effect,
    Gene,
    Genome,
    Limb,
    OwnSense,
    Relation,
    Rhythm,
    Segment,
    Sense,
    Synapse,
    with_genes,
)
from morphogen.encodings.developmental.priors import likely_traits
from morphogen.encodings.developmental.settings import FounderSettings
from morphogen.encodings.developmental.traits import Range, Ranges, required_traits
from morphogen.neat.markings import Markings
from morphogen.seeds import Rng, pick

FOUNDER_GENES = 6
# Of random connections.
_SHARE_FROM_RELATIVES = 0.7
_SHARE_MODULATING = 0.4


def founder(
    settings: FounderSettings,
    ranges: Ranges,
    markings: Markings,
    rng: Rng,
    kinds: Collection[str] = (),
    company: Sequence[Sense] = (),
) -> Genome:
    """Six genes: a segment, a limb part, a rhythm, a motor neuron, and its links from the rhythm and from the goal.

    It also steers by each lateral sense of its `company`. With `kinds`, only genes of those kinds are kept.
    """
    segments = int(rng.integers(*settings.segments, endpoint=True))
    depth = int(rng.integers(*settings.limb_parts, endpoint=True))
    drives_trunk = settings.trunk_drive > 0 and rng.random() < settings.trunk_drive
    trunk, limbs = places("trunk", 0, segments - 1), places("depth", 1, MAX_DEPTH)

    def likely(effect: Effect, **fixed: float) -> Effect:
        traits: dict[str, Any] = likely_traits(effect, ranges, rng) | fixed
        return replace(effect, **traits)

    genes: dict[str, tuple[Condition, Effect]] = {
        "segment": (Condition(trunk), likely(Segment(0, 0, 0))),
        "limb": (Condition(trunk, places("depth", 0, depth)), likely(Limb(0, 0, 0, 0, 0, 0))),
        "rhythm": (Condition(), likely(Rhythm(0, 0, 0, 0))),
        "neuron": (Condition(), likely(Cell(MOTOR_SLOT, 0, 0))),
        "drive": (
            Condition(depth=EVERYWHERE if drives_trunk else limbs),
            likely(Synapse("self", "rhythm", MOTOR_SLOT, 0), phase=0.0),
        ),
        # It makes the strides of one side longer than those of the other.
        "steering": (Condition(depth=limbs), likely(Synapse("self", "goal_left", MOTOR_SLOT, 0, modulates=True))),
    }
    for sense in lateral(company):
        genes[f"steering by {sense}"] = (
            genes["steering"][0],
            likely(Synapse("self", sense, MOTOR_SLOT, 0, modulates=True)),
        )
    if settings.gene_for_each_part:
        models, genes["segment"] = dict(genes), (Condition(places("trunk", 0)), genes["segment"][1])
        for index, step in product(range(segments), range(depth + 1)):
            for name in ("limb", "drive") if step else ("segment",) * (index > 0):
                where = Condition(places("trunk", index), places("depth", step))
                genes[f"{name} {index} {step}"] = where, models[name][1]
    genome = tuple(Gene(markings.issue(("founder", name)), *gene) for name, gene in genes.items())
    genome = tuple(gene for gene in genome if not kinds or gene.effect.kind in kinds)
    # Counting from the second gene makes the first extra one a limb gene.
    examples = [genome[index % len(genome)] for index in range(1, settings.random_genes + 1)]
    extra = (
        Gene(
            markings.issue(("founder", index)),
            random_condition(model.condition, rng),
            random_effect(model, genome, ranges, rng),
        )
        for index, model in enumerate(examples)
    )
    return with_genes(genome, *extra)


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
    traits = draw_traits(required_traits(ranges[kind]), rng)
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


def random_synapse(genome: Genome, weight: float, rng: Rng, company: Sequence[Sense] = ()) -> Synapse:
    slots = _slots(genome)
    sources: list[Sense | int] = [*get_args(OwnSense), *company, *slots]
    source = pick(sources, rng)
    relations: tuple[Relation, ...] = get_args(Relation)
    local = source != RHYTHM and source not in (*HEAD_SENSES, *company)
    relation = pick(relations, rng) if local and rng.random() < _SHARE_FROM_RELATIVES else "self"
    phase = rng.uniform(-math.pi, math.pi) if source == RHYTHM else 0.0
    return Synapse(relation, source, pick(slots, rng), weight, phase, rng.random() < _SHARE_MODULATING)


def _slots(genome: Genome) -> list[int]:
    return sorted({MOTOR_SLOT} | {gene.effect.slot for gene in genome if isinstance(gene.effect, Cell)})
