"""Genes: a marking, a condition that says where, and an effect that says what."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, fields, replace
from itertools import pairwise
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, Field, with_config

from morphogen.creature.part import Shape
from morphogen.encodings.developmental.condition import MAX_DIGITS, Condition
from morphogen.encodings.settings import MAX_GENES
from morphogen.schema import CHECKED

MOTOR_SLOT, SECOND_MOTOR_SLOT = 0, -1
MAX_PAIRS = 2

Slot = Annotated[int, Field(ge=SECOND_MOTOR_SLOT, lt=2**53)]
"""A neuron's place in the circuit of a part: 0 or -1 for a motor, else the marking that founded it."""
Relation = Literal["self", "parent", "child", "mirror", "ahead", "behind"]
OwnSense = Literal["rhythm", "angle", "speed", "touch", "pitch", "roll", "goal_ahead", "goal_left"]
CompanySense = Literal["object_ahead", "object_left", "object_near", "opponent_ahead", "opponent_left", "opponent_near"]
Sense = Literal[OwnSense, CompanySense]
JointKind = Literal["hinge", "two_axis", "rigid"]
_Number = Annotated[float, Field(ge=-1000, le=1000)]


@with_config(CHECKED)
@dataclass(frozen=True, slots=True)
class Segment:
    """Grows a segment of the trunk."""

    length: _Number
    radius: _Number
    hinge: _Number
    """The joint bends up and down within 45 degrees of 0, and sideways otherwise."""
    kind: Literal["segment"] = "segment"
    taper: _Number = 0.0
    """Share by which the radius shrinks with each segment from the head."""
    lean: _Number = 0.0
    """Turns the joint's axis around the trunk."""
    slant: _Number = 0.0
    """Turns the joint's axis toward the head."""
    stiffness: _Number = 0.0
    """Share of its range that the joint gives up."""
    flatness: _Number = 0.0
    """Of a box: at 1 it is wide and thin, and at -1 narrow and deep."""
    shape: Shape = "capsule"
    joint: JointKind = "hinge"


@with_config(CHECKED)
@dataclass(frozen=True, slots=True)
class Limb:
    """Grows a part and its joint from a bud: on the trunk, or at the tip of a limb."""

    length: _Number
    radius: _Number
    sweep: _Number
    """Turn toward the tail, from the direction of the bud."""
    droop: _Number
    """Turn toward the belly."""
    hinge: _Number
    """Angle of the joint's axis around the part; at 0 the joint lifts, at 90 degrees it swings."""
    twist: _Number
    """Added to `hinge` for each step along the limb."""
    digits: Annotated[int, Field(ge=1, le=MAX_DIGITS)] = 1
    """How many parts sprout from a tip."""
    spread: _Number = 0.5
    """How far digits lean apart."""
    kind: Literal["limb"] = "limb"
    stunting: _Number = 0.0
    """Share of both its length and its joint's range that the part has yet to gain. A new part starts stunted."""
    stiffness: _Number = 0.0
    flatness: _Number = 0.0
    """Of a box: at 1 it moves face first like a paddle, and at -1 edge first."""
    shape: Shape = "capsule"
    joint: JointKind = "hinge"
    pairs: Annotated[int, Field(ge=1, le=MAX_PAIRS)] = 1
    """How many limbs sprout from each flank of a segment."""
    bud: Literal["flank", "midline"] = "flank"
    """On the midline, it grows the parts of a neck or a tail."""


@with_config(CHECKED)
@dataclass(frozen=True, slots=True)
class Rhythm:
    """Sets the phase of the rhythm in each part. The gene at the head also sets the frequency."""

    frequency: _Number
    trunk_lag: _Number
    """Phase lag for each segment."""
    depth_lag: _Number
    """Phase lag for each step along a limb."""
    side_lag: _Number
    """Phase lag of the right side behind the left."""
    kind: Literal["rhythm"] = "rhythm"


@with_config(CHECKED)
@dataclass(frozen=True, slots=True)
class Cell:
    """Puts a neuron into each part."""

    slot: Slot
    bias: _Number
    time_constant: _Number
    kind: Literal["neuron"] = "neuron"


@with_config(CHECKED)
@dataclass(frozen=True, slots=True)
class Synapse:
    """Connects a sense or a neuron, in the part itself or a related one, to a neuron of each part."""

    relation: Relation
    source: Sense | Slot
    target: Slot
    weight: _Number
    phase: _Number = 0.0
    """Advances the rhythm, if that is the source."""
    modulates: bool = False
    kind: Literal["connection"] = "connection"


Effect = Segment | Limb | Rhythm | Cell | Synapse
TRAITS = {
    kind: tuple(field.name for field in fields(effect) if field.type == _Number)
    for kind, effect in zip(("segment", "limb", "rhythm", "neuron", "connection"), get_args(Effect), strict=True)
}
"""The real numbers in each kind of effect."""


@with_config(CHECKED)
@dataclass(frozen=True, slots=True)
class Gene:
    marking: Annotated[int, Field(ge=1, lt=2**53)]
    condition: Condition
    effect: Annotated[Effect, Field(discriminator="kind")]
    source: int | None = None
    """The marking of the gene that this one is a duplicate of."""
    tied: bool = False
    """If true, the traits of its effect are differences, to be added to those of its source."""


def _with_a_possible_history(genes: tuple[Gene, ...]) -> tuple[Gene, ...]:
    if any(earlier.marking >= later.marking for earlier, later in pairwise(genes)):
        raise ValueError("the genes' markings should all differ, and stand in rising order")
    kinds = {gene.marking: gene.effect.kind for gene in genes}
    for gene in genes:
        if gene.tied and (gene.source is None or kinds.get(gene.source, gene.effect.kind) != gene.effect.kind):
            raise ValueError(f"gene {gene.marking} is tied, so its source should be a gene of the same kind")
        if gene.source is not None and not 0 < gene.source < gene.marking:
            raise ValueError(f"the source of gene {gene.marking} should be an older gene, with a lower marking")
    return genes


Genome = tuple[Gene, ...]
CheckedGenome = Annotated[Genome, Field(min_length=1, max_length=MAX_GENES), AfterValidator(_with_a_possible_history)]


def role(effect: Effect) -> Hashable:
    """What an effect decides at a site. Genes with the same role compete there."""
    if isinstance(effect, Cell):
        return effect.kind, effect.slot
    if isinstance(effect, Synapse):
        return effect.kind, effect.relation, effect.source, effect.target, effect.modulates
    if isinstance(effect, Limb) and effect.bud == "midline":
        return effect.bud
    return effect.kind


def is_drive(effect: Effect) -> bool:
    """Whether it takes the rhythm to a motor."""
    return isinstance(effect, Synapse) and effect.source == "rhythm" and effect.target <= MOTOR_SLOT


def precedence(gene: Gene) -> tuple[float, int]:
    """Of competing genes the lowest wins: the most specific and, among equals, the oldest."""
    return gene.condition.breadth, gene.marking


def markings_of(genome: Genome) -> set[int]:
    return {gene.marking for gene in genome}


def with_genes(genome: Genome, *genes: Gene) -> Genome:
    """Add genes, or replace those with the same marking."""
    by_marking = {gene.marking: gene for gene in (*genome, *genes)}
    return tuple(by_marking[marking] for marking in sorted(by_marking))


def with_traits(gene: Gene, traits: Mapping[str, Any]) -> Gene:
    """With these fields of its effect changed."""
    return replace(gene, effect=replace(gene.effect, **traits)) if traits else gene
