"""Values that are likely to make a gait, for founders and for a new body's first brood.

They put a creature on its feet, with room for its legs, a brisk rhythm, quick neurons and a firm drive.
So the search chooses among gaits, and not among such obvious things. Mutation is not bound by them.
"""

import math
from typing import Any

from morphogen.encodings.developmental.condition import PLACES
from morphogen.encodings.developmental.genes import Effect, Gene, Genome, is_drive, with_traits
from morphogen.encodings.developmental.traits import PATTERNS, Range, Ranges, awake_traits, can_sleep, free_traits
from morphogen.seeds import Rng, pick

# What suits a walker need not suit a jumper, so this share of the draws is from a trait's whole range.
_SHARE_UNLIKELY = 0.08
# How far a hip's axis is from the one about which its leg swings straight fore and aft, in rad.
_HIP_TILT = 0.4
# Where there are several ranges, one is drawn.
_VALUES = {
    ("limb", "droop"): [Range(0.1, 0.7)],
    ("limb", "sweep"): [Range(-0.5, 0.5)],
    ("limb", "hinge"): [Range(hip - _HIP_TILT, hip + _HIP_TILT) for hip in (-math.pi / 2, math.pi / 2)],
    # With the sides in step or taking turns, a gait is its own mirror image, and so goes straight.
    ("rhythm", "side_lag"): [Range(0.0, 0.0), Range(3.14159, 3.14159)],
    ("connection", "weight"): [Range(-1.0, 1.0)],
    ("neuron", "bias"): [Range(0.0, 0.0)],
}
_DRIVE = Range(0.8, 2.0)
FAINT_DRIVE = 0.1
"""Weak enough to leave a gait alone, and strong enough for selection to feel."""
# A writhing trunk makes a swimmer, but spoils most walks.
_SHARE_OF_QUIET_TRUNKS = 0.6
# Most differences of a copy that are drawn afresh become 0. The rest get this deviation, as a share of their range.
_SHARE_RETIED, _WIDE_DIFFERENCE = 0.85, 0.3
# As shares of the experiment's ranges.
_SHARES = {
    ("segment", "length"): (0.5, 1.0),
    ("limb", "length"): (0.0, 0.5),
    ("rhythm", "frequency"): (0.8, 1.0),
    ("neuron", "time_constant"): (0.0, 0.0),
}


def likely_value(effect: Effect, name: str, span: Range, rng: Rng) -> float:
    if rng.random() < _SHARE_UNLIKELY:
        return span.draw(rng)
    if name == "weight" and is_drive(effect):
        return _DRIVE.draw(rng)
    if spans := _VALUES.get((effect.kind, name)):
        return pick(spans, rng).draw(rng)
    return span.part(*_SHARES.get((effect.kind, name), (0.0, 1.0))).draw(rng)


def likely_traits(effect: Effect, ranges: Ranges, rng: Rng) -> dict[str, Any]:
    return {name: likely_value(effect, name, span, rng) for name, span in awake_traits(effect, ranges).items()}


def explore(genome: Genome, share: float, ranges: Ranges, rng: Rng) -> Genome:
    """Draw that share of the traits afresh. Of patterns and differences, more: a smaller body hardly tested those."""
    genes = []
    for gene in genome:
        traits = {
            name: _afresh(gene, name, span, rng)
            for name, span in free_traits(gene, ranges).items()
            if rng.random() < (math.sqrt(share) if name in PATTERNS or can_sleep(gene, name) else share)
        }
        genes.append(with_traits(gene, traits))
    return tuple(genes)


def _afresh(gene: Gene, name: str, span: Range, rng: Rng) -> float:
    if can_sleep(gene, name) and (gene.tied or name != "flatness"):
        wanders = gene.tied and span.low < 0 and rng.random() >= _SHARE_RETIED
        return span.evolved(rng.normal(0, _WIDE_DIFFERENCE * span.step)) if wanders else 0.0
    drives_trunk = name == "weight" and is_drive(gene.effect) and gene.condition.depth[1] <= 1 / PLACES["depth"]
    if drives_trunk and rng.random() < _SHARE_OF_QUIET_TRUNKS:
        return FAINT_DRIVE
    return likely_value(gene.effect, name, span, rng)
