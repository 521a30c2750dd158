"""A creature spelt out part by part, for encodings that decide each part in a way of their own.

It grows by the same anatomy as a developmental genome, so all bundled encodings share one physical envelope.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Literal, NamedTuple, get_args

from morphogen.creature.body import Body
from morphogen.creature.controller import Controller
from morphogen.creature.robot import Creature, Inviable
from morphogen.creature.senses import lateral
from morphogen.encodings.developmental.condition import MAX_DEPTH, MAX_SEGMENTS, Condition, places
from morphogen.encodings.developmental.develop import develop
from morphogen.encodings.developmental.genes import (
    MOTOR_SLOT,
    Cell,
    CompanySense,
    Effect,
    Gene,
    Limb,
    Rhythm,
    Segment,
    Sense,
    Synapse,
)
from morphogen.encodings.developmental.priors import FAINT_DRIVE, likely_value
from morphogen.encodings.developmental.traits import Range, trait_ranges
from morphogen.encodings.settings import EncodingSettings
from morphogen.seeds import Rng

Kind = Literal["rhythm", "segment", "limb"]
Traits = Mapping[str, float]
ANY_COMPANY: tuple[Sense, ...] = get_args(CompanySense)

_DRIVE = Synapse("self", "rhythm", MOTOR_SLOT, 0.0)
_RHYTHM, _SEGMENT, _LIMB = Rhythm(0, 0, 0, 0), Segment(0, 0, 0), Limb(0, 0, 0, 0, 0, 0)
_CIRCUIT: dict[str, tuple[Effect, str]] = {
    "drive": (_DRIVE, "weight"),
    "phase": (_DRIVE, "phase"),
    "bias": (Cell(MOTOR_SLOT, 0, 0), "bias"),
}


class Module(NamedTuple):
    """A segment, or a pair of limb parts, with the motor circuit of each."""

    traits: Traits
    gene: int | None = None


@cache
def _steering(company: tuple[Sense, ...]) -> dict[str, Synapse]:
    """By trait: a limb steers by the goal, and by each lateral sense of its `company`."""
    senses: dict[str, Sense] = {"steering": "goal_left"}
    senses |= {f"steering by {sense}": sense for sense in lateral(company)}
    return {name: Synapse("self", sense, MOTOR_SLOT, 0.0, modulates=True) for name, sense in senses.items()}


@cache
def _models(company: tuple[Sense, ...]) -> dict[Kind, dict[str, tuple[Effect, str]]]:
    """For each trait, the developmental one whose range and whose prior it has."""
    return {
        "rhythm": {name: (_RHYTHM, name) for name in ("frequency", "side_lag")},
        "segment": {name: (_SEGMENT, name) for name in ("length", "radius", "hinge")} | _CIRCUIT,
        "limb": {name: (_LIMB, name) for name in ("length", "radius", "sweep", "droop", "hinge")}
        | _CIRCUIT
        | {name: (synapse, "weight") for name, synapse in _steering(company).items()},
    }


@cache
def module_ranges(settings: EncodingSettings, company: tuple[Sense, ...] = ()) -> dict[Kind, dict[str, Range]]:
    ranges = trait_ranges(settings)
    return {
        kind: {name: ranges[effect.kind][trait] for name, (effect, trait) in models.items()}
        for kind, models in _models(company).items()
    }


def likely_traits(kind: Kind, settings: EncodingSettings, company: tuple[Sense, ...], rng: Rng) -> dict[str, float]:
    """From the same priors as a developmental founder's, whose trunk is quiet."""
    spans = module_ranges(settings, company)[kind]
    traits = {name: likely_value(*model, spans[name], rng) for name, model in _models(company)[kind].items()}
    return traits | {"drive": FAINT_DRIVE} if kind == "segment" else traits


def build(rhythm: Traits, rows: Sequence[Sequence[Module]], settings: EncodingSettings) -> Creature | Inviable:
    """Each row is a segment, from the head on, followed by the parts along its pair of limbs.

    A limb steers by just those senses for which it has a trait, so a genome grows alike in every task.
    """
    ranges, quickest = module_ranges(settings, ANY_COMPANY), trait_ranges(settings)["neuron"]["time_constant"].low
    genes = [Gene(1, Condition(), Rhythm(rhythm["frequency"], 0.0, 0.0, math.remainder(rhythm["side_lag"], math.tau)))]
    labels: dict[int | None, int | None] = {}
    for index, row in enumerate(rows[:MAX_SEGMENTS]):
        for depth, module in enumerate(row[: MAX_DEPTH + 1]):
            own = {n: ranges["limb" if depth else "segment"][n].confine(value) for n, value in module.traits.items()}
            size, where = (own["length"], own["radius"]), Condition(places("trunk", index), places("depth", depth))
            effects: list[Effect] = [
                Limb(*size, own["sweep"], own["droop"], own["hinge"], 0.0) if depth else Segment(*size, own["hinge"]),
                Cell(MOTOR_SLOT, own["bias"], quickest),
                Synapse("self", "rhythm", MOTOR_SLOT, own["drive"], own["phase"]),
            ]
            effects += [replace(link, weight=own[name]) for name, link in _steering(ANY_COMPANY).items() if name in own]
            for effect in effects:
                genes.append(Gene(len(genes) + 1, where, effect))
                labels[len(genes)] = module.gene
    grown = develop(tuple(genes), settings)
    if isinstance(grown, Inviable):
        return grown if rows else Inviable("it has no segment")
    body, controller = grown.body, grown.controller
    return Creature(
        Body(tuple(replace(part, gene=labels[part.gene]) for part in body.parts), body.density),
        Controller(
            controller.frequency,
            tuple(replace(neuron, gene=labels[neuron.gene]) for neuron in controller.neurons),
            tuple(replace(link, gene=labels[link.gene]) for link in controller.connections),
        ),
    )
