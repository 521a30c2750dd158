"""A creature spelt out part by part, for encodings that decide each part in a way of their own.

It grows by the same anatomy as a developmental genome, so all bundled encodings share one physical envelope.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Literal, NamedTuple

from morphogen.creature.body import Body
from morphogen.creature.controller import Controller
from morphogen.creature.robot import Creature, Inviable
from morphogen.encodings.developmental.condition import MAX_DEPTH, MAX_SEGMENTS, Condition, places
from morphogen.encodings.developmental.develop import develop
from morphogen.encodings.developmental.genes import MOTOR_SLOT, Cell, Effect, Gene, Limb, Rhythm, Segment, Synapse
from morphogen.encodings.developmental.priors import FAINT_DRIVE, likely_value
from morphogen.encodings.developmental.traits import Range, trait_ranges
from morphogen.encodings.settings import EncodingSettings
from morphogen.seeds import Rng

Kind = Literal["rhythm", "segment", "limb"]
Traits = Mapping[str, float]

_DRIVE = Synapse("self", "rhythm", MOTOR_SLOT, 0.0)
_STEERING = Synapse("self", "goal_left", MOTOR_SLOT, 0.0, modulates=True)
_RHYTHM, _SEGMENT, _LIMB = Rhythm(0, 0, 0, 0), Segment(0, 0, 0), Limb(0, 0, 0, 0, 0, 0)
_CIRCUIT: dict[str, tuple[Effect, str]] = {
    "drive": (_DRIVE, "weight"),
    "phase": (_DRIVE, "phase"),
    "bias": (Cell(MOTOR_SLOT, 0, 0), "bias"),
}
# For each trait, the developmental one whose range and whose prior it has.
_MODELS: dict[Kind, dict[str, tuple[Effect, str]]] = {
    "rhythm": {name: (_RHYTHM, name) for name in ("frequency", "side_lag")},
    "segment": {name: (_SEGMENT, name) for name in ("length", "radius", "hinge")} | _CIRCUIT,
    "limb": {name: (_LIMB, name) for name in ("length", "radius", "sweep", "droop", "hinge")}
    | _CIRCUIT
    | {"steering": (_STEERING, "weight")},
}


class Module(NamedTuple):
    """A segment, or a pair of limb parts, with the motor circuit of each."""

    traits: Traits
    gene: int | None = None


@cache
def module_ranges(settings: EncodingSettings) -> dict[Kind, dict[str, Range]]:
    ranges = trait_ranges(settings)
    return {
        kind: {name: ranges[effect.kind][trait] for name, (effect, trait) in models.items()}
        for kind, models in _MODELS.items()
    }


def likely_traits(kind: Kind, settings: EncodingSettings, rng: Rng) -> dict[str, float]:
    """From the same priors as a developmental founder's, whose trunk is quiet."""
    spans = module_ranges(settings)[kind]
    traits = {name: likely_value(*model, spans[name], rng) for name, model in _MODELS[kind].items()}
    return traits | {"drive": FAINT_DRIVE} if kind == "segment" else traits


def build(rhythm: Traits, rows: Sequence[Sequence[Module]], settings: EncodingSettings) -> Creature | Inviable:
    """Each row is a segment, from the head on, followed by the parts along its pair of limbs."""
    ranges, quickest = module_ranges(settings), trait_ranges(settings)["neuron"]["time_constant"].low
    genes = [Gene(1, Condition(), Rhythm(rhythm["frequency"], 0.0, 0.0, math.remainder(rhythm["side_lag"], math.tau)))]
    labels: dict[int | None, int | None] = {}
    for index, row in enumerate(rows[:MAX_SEGMENTS]):
        for depth, module in enumerate(row[: MAX_DEPTH + 1]):
            own = {n: span.confine(module.traits[n]) for n, span in ranges["limb" if depth else "segment"].items()}
            size, where = (own["length"], own["radius"]), Condition(places("trunk", index), places("depth", depth))
            effects: list[Effect] = [
                Limb(*size, own["sweep"], own["droop"], own["hinge"], 0.0) if depth else Segment(*size, own["hinge"]),
                Cell(MOTOR_SLOT, own["bias"], quickest),
                Synapse("self", "rhythm", MOTOR_SLOT, own["drive"], own["phase"]),
            ]
            if depth:
                effects.append(replace(_STEERING, weight=own["steering"]))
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
