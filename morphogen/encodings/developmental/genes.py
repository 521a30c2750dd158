"""Genes: a marking, a condition that says where, and an effect that says what."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field, with_config

from morphogen.encodings.developmental.condition import MAX_DIGITS, Condition
from morphogen.schema import CHECKED

MAX_GENES = 1000
MOTOR_SLOT = 0

Slot = Annotated[int, Field(ge=0, lt=2**53)]
"""A neuron's place in the circuit of a part: 0 for the motor, else the marking that founded it."""
Relation = Literal["self", "parent", "child", "mirror", "ahead", "behind"]
Sense = Literal["rhythm", "angle", "speed", "touch", "pitch", "roll", "goal_ahead", "goal_left"]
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


@with_config(CHECKED)
@dataclass(frozen=True, slots=True)
class Limb:
    """Grows a part and its joint from a bud: on the flank of a segment, or at the tip of a limb."""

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
    """How many parts sprout from a tip. A flank bears one."""
    spread: _Number = 0.5
    """How far digits lean apart."""
    kind: Literal["limb"] = "limb"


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


@with_config(CHECKED)
@dataclass(frozen=True, slots=True)
class Gene:
    marking: Annotated[int, Field(ge=1, lt=2**53)]
    condition: Condition
    effect: Annotated[Effect, Field(discriminator="kind")]
    source: int | None = None
    """The marking of the gene that this one is a duplicate of."""


Genome = tuple[Gene, ...]


def role(effect: Effect) -> Hashable:
    """What an effect decides at a site. Genes with the same role compete there."""
    if isinstance(effect, Cell):
        return effect.kind, effect.slot
    if isinstance(effect, Synapse):
        return effect.kind, effect.relation, effect.source, effect.target, effect.modulates
    return effect.kind


def precedence(gene: Gene) -> tuple[float, int]:
    """Of competing genes the lowest wins: the most specific and, among equals, the oldest."""
    return gene.condition.breadth, gene.marking


def markings_of(genome: Genome) -> set[int]:
    return {gene.marking for gene in genome}


def next_marking(genome: Genome) -> int:
    """The first number that the genome uses neither as a marking nor as the name of a neuron."""
    used = [0]
    for gene in genome:
        used += [gene.marking, gene.source or 0]
        if isinstance(gene.effect, Cell):
            used.append(gene.effect.slot)
        elif isinstance(gene.effect, Synapse):
            used += [end for end in (gene.effect.source, gene.effect.target) if isinstance(end, int)]
    return max(used) + 1


def with_genes(genome: Genome, *genes: Gene) -> Genome:
    """Add genes, or replace those with the same marking."""
    by_marking = {gene.marking: gene for gene in (*genome, *genes)}
    return tuple(by_marking[marking] for marking in sorted(by_marking))
