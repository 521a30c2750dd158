"""Settings of the encodings that grow creatures."""

from typing import Annotated

from pydantic import Field

from morphogen.encodings.developmental.condition import MAX_DEPTH, MAX_SEGMENTS
from morphogen.encodings.settings import MAX_GENES
from morphogen.schema import Ascending, Settings, Share

_Segments = Annotated[int, Field(ge=1, le=MAX_SEGMENTS)]
_LimbParts = Annotated[int, Field(ge=0, le=MAX_DEPTH)]
_Step = Annotated[tuple[Annotated[float, Field(gt=0)], Share], Ascending]


class FounderSettings(Settings):
    """How widely the five genes of the first generation are expressed."""

    segments: Annotated[tuple[_Segments, _Segments], Ascending] = (3, 5)
    """Fewest and most trunk segments."""
    limb_parts: Annotated[tuple[_LimbParts, _LimbParts], Ascending] = (2, 2)
    """Fewest and most parts along each limb."""
    trunk_drive: Share = 0.0
    """Share of founders whose rhythm bends the trunk as well as the limbs; it suits swimmers."""
    random_genes: int = Field(default=0, ge=0, le=MAX_GENES)
    """Further genes, random but at the same markings in all: with no growth, the control of a fixed length."""


class MutationSettings(Settings):
    """How offspring differ from their parents. A child meets at most one of the rated events, then a perturbation."""

    duplicate_gene: Share = 0.2
    """Rate of duplicating one gene."""
    duplicate_cluster: Share = 0.02
    """Rate of duplicating a gene together with those that share its territory."""
    duplicate_genome: Share = 0.001
    """Rate of duplicating every gene that acts in several places."""
    divide: bool = True
    """Whether a copy takes over a part of its source's territory at once; if not, it is exact and hidden."""
    add_random: Share = 0.0
    """Rate of adding a random gene: the control for duplication."""
    delete: Share = 0.1
    """Rate of deleting a gene."""
    connect: Share = 0.02
    """Rate of adding a weak connection."""
    add_neuron: Share = 0.005
    """Rate of adding a hidden neuron beside a connection."""
    traits: float = Field(default=3.0, ge=1, le=100)
    """Mean number of traits that change in each child."""
    step: _Step = (0.012, 0.25)
    """Smallest and largest standard deviation of a change, as a share of the trait's range."""
    refine_step: Share = 0.02
    """The same for the change to every trait of a child that `population.refine` makes; half of it for angles."""
    concerted: Share = 0.5
    """Chance that a change falls on all genes with the same role, and not on one alone."""
    shift_condition: Share = 0.1
    """Rate of moving one end of a gene's condition."""
    change_digits: Share = 0.01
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
