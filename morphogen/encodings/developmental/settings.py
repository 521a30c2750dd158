"""Settings of the encodings that grow creatures."""

from typing import Annotated, Literal

from pydantic import Field

from morphogen.encodings.developmental.condition import MAX_DEPTH, MAX_SEGMENTS
from morphogen.encodings.developmental.traits import MOST_SHORTFALL
from morphogen.encodings.settings import MAX_GENES
from morphogen.schema import AnyCase, Ascending, Settings, Share

Copies = Literal["tied", "free", "random"]
_Segments = Annotated[int, Field(ge=1, le=MAX_SEGMENTS)]
_LimbParts = Annotated[int, Field(ge=0, le=MAX_DEPTH)]
_Step = Annotated[tuple[Annotated[float, Field(gt=0)], Share], Ascending]


class FounderSettings(Settings):
    """How widely the six genes of the first generation are expressed."""

    segments: Annotated[tuple[_Segments, _Segments], Ascending] = (1, 1)
    """Fewest and most trunk segments."""
    limb_parts: Annotated[tuple[_LimbParts, _LimbParts], Ascending] = (1, 1)
    """Fewest and most parts along each limb."""
    trunk_drive: Share = 0.0
    """Share of founders whose rhythm bends the trunk as well as the limbs; it suits swimmers."""
    gene_for_each_part: bool = False
    """Whether each segment and limb part has a free gene, and a drive, of its own: the control of a fixed length."""
    random_genes: int = Field(default=0, ge=0, le=MAX_GENES)
    """Further genes, random but at the same markings in all."""


class MutationSettings(Settings):
    """How offspring differ from their parents. A child meets at most one of the rated events, then a perturbation."""

    duplicate_segment: Share = 0.2
    """Rate of adding a segment, with its limbs, behind the one that it copies."""
    duplicate_trunk: Share = 0.05
    """Rate of doing so to all segments at once."""
    duplicate_tip: Share = 0.08
    """Rate of lengthening limbs by a copy of their last part."""
    duplicate_digit: Share = 0.01
    """Rate of adding a digit beside a part that grows from a limb's tip."""
    duplicate_limb: Share = 0.015
    """Rate of giving a segment a second pair of limbs."""
    duplicate_midline: Share = 0.015
    """Rate of copying a limb part to the midline, as a tail or a neck."""
    stunting: float = Field(default=0.6, ge=0, le=MOST_SHORTFALL)
    """Share of its length and range that a new digit, limb, tail or neck lacks at first."""
    copies: Annotated[Copies, AnyCase] = "tied"
    """`tied` copies follow their source until they diverge. As controls: `free` at once, or `random` genes."""
    diverge: Share = 0.2
    """Rate of letting one trait of a tied copy differ, or of waking an optional trait such as a taper."""
    delete_module: Share = 0.04
    """Rate of losing a segment or a limb part."""
    change_shape: Share = 0.03
    """Rate of changing parts to capsules, boxes or spheres."""
    change_joint: Share = 0.03
    """Rate of changing joints to one axis, two or none."""
    duplicate_gene: Share = 0.03
    """Rate of duplicating one gene, which adds no part."""
    duplicate_cluster: Share = 0.005
    """Rate of duplicating a gene together with those that share its territory."""
    duplicate_genome: Share = 0.001
    """Rate of duplicating every gene that acts in several places."""
    divide: bool = True
    """Whether such a copy takes over a part of its source's territory at once; if not, it is exact and hidden."""
    add_random: Share = 0.0
    """Rate of adding a random gene: the control for that."""
    delete: Share = 0.0
    """Rate of deleting a gene."""
    prune: Share = 0.5
    """Chance that a child first loses all genes that make nothing. It may still meet an event."""
    connect: Share = 0.03
    """Rate of adding a weak connection."""
    add_neuron: Share = 0.005
    """Rate of adding a hidden neuron beside a connection."""
    traits: float = Field(default=3.0, ge=1, le=100)
    """Mean number of traits that change in each child."""
    step: _Step = (0.012, 0.25)
    """Smallest and largest standard deviation of a change, as a share of the trait's range."""
    refine_step: Share = 0.02
    """The same for the change to every trait of a child that `population.refine` makes; half of it for angles."""
    refine_scatter: float = Field(default=0.8, ge=0, le=10)
    """That deviation is at least this many times the scatter of the trait among the child's relatives."""
    refine_diverge: Share = 0.008
    """Chance, for each gene of such a child, that it diverges in one trait."""
    concerted: Share = 0.5
    """Chance that a change falls on all genes with the same role, and not on one alone."""
    shift_condition: Share = 0.0
    """Rate of moving one end of a gene's condition."""
    change_digits: Share = 0.0
    """Rate of changing how many digits a limb gene grows."""
    asymmetry: bool = False
    """Whether conditions may come to tell left from right."""


class DirectSettings(Settings):
    """Takes the place of `mutation` if the encoding is direct. A child meets at most one event, then a perturbation."""

    add_part: Share = 0.05
    """Rate of adding a part, with its motor neuron and that neuron's link to the rhythm."""
    remove_part: Share = 0.03
    """Rate of removing a part that bears no other."""
    connect: Share = 0.02
    """Rate of adding a weak connection."""
    add_neuron: Share = 0.005
    """Rate of adding a hidden neuron beside a connection."""
    traits: float = Field(default=5.0, ge=1, le=100)
    """Mean number of traits that change in each child."""
    step: _Step = (0.012, 0.25)
    """Smallest and largest standard deviation of a change, as a share of the trait's range."""
    refine_step: Share = 0.025
    """The same for the change to every trait of a child that `population.refine` makes; half of it for angles."""
