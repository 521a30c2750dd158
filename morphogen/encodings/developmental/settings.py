"""Settings of the encodings that grow creatures."""

from itertools import accumulate
from typing import Annotated, Literal

from pydantic import Field

from morphogen.creature.body import MAX_LINKS
from morphogen.encodings.developmental.condition import MAX_DEPTH, MAX_SEGMENTS
from morphogen.encodings.developmental.genes import MAX_GENES
from morphogen.schema import AnyCase, Ascending, Settings, Share
from morphogen.seeds import Rng

_EVENTS = (
    "duplicate_gene",
    "duplicate_cluster",
    "duplicate_genome",
    "add_random",
    "delete",
    "connect",
    "add_neuron",
    "shift_condition",
    "change_digits",
)
_Size = Annotated[float, Field(ge=0.005, le=2)]
_Sizes = Annotated[tuple[_Size, _Size], Ascending]
_Segments = Annotated[int, Field(ge=1, le=MAX_SEGMENTS)]
_LimbParts = Annotated[int, Field(ge=0, le=MAX_DEPTH)]
_Frequency = Annotated[float, Field(ge=0, le=15)]


class EncodingSettings(Settings):
    """What can grow. These limits are fixed for a run; evolution cannot move them."""

    kind: Annotated[Literal["developmental", "direct"], AnyCase] = "developmental"
    """`developmental`, or `direct`, which has a gene for each part, neuron and connection."""
    max_links: int = Field(default=25, ge=2, le=MAX_LINKS)
    """Development stops at this many parts."""
    max_genes: int = Field(default=64, ge=5, le=MAX_GENES)
    """No operator takes a genome past this many genes; a direct one gets three more for each link."""
    density: float = Field(default=500.0, ge=1, le=30_000)
    """Of every part, in kg/m3."""
    limb_length: _Sizes = (0.08, 0.28)
    """Shortest and longest limb part, in m."""
    limb_radius: _Sizes = (0.02, 0.03)
    """Thinnest and thickest limb part, in m."""
    segment_length: _Sizes = (0.12, 0.30)
    """Shortest and longest trunk segment, in m."""
    segment_radius: _Sizes = (0.035, 0.05)
    """Thinnest and thickest trunk segment, in m."""
    limb_strength: float = Field(default=1500.0, ge=0, le=1e9)
    """Torque of a limb joint for each m2 of the part's cross-section, in N m."""
    trunk_strength: float = Field(default=750.0, ge=0, le=1e9)
    """Torque of a trunk joint for each m2 of the segment's cross-section, in N m."""
    joint_limit: float = Field(default=1.1, gt=0, le=3)
    """How far a joint can move to either side of rest, in rad."""
    frequency: Annotated[tuple[_Frequency, _Frequency], Ascending] = (0.5, 2.0)
    """Slowest and fastest rhythm, in Hz."""
    clearance: float = Field(default=0.004, ge=0.001, le=0.1)
    """Space that a new part must leave to all others but its parent, in m."""


class FounderSettings(Settings):
    """How widely the five genes of the first generation are expressed."""

    segments: Annotated[tuple[_Segments, _Segments], Ascending] = (2, 6)
    """Fewest and most trunk segments."""
    limb_parts: Annotated[tuple[_LimbParts, _LimbParts], Ascending] = (1, 3)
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
    step: Annotated[tuple[Annotated[float, Field(gt=0)], Share], Ascending] = (0.012, 0.25)
    """Smallest and largest standard deviation of a change, as a share of the trait's range."""
    refine_step: Share = 0.025
    """The same for the change to every trait of a child that `population.refine` makes; half of it for angles."""
    concerted: Share = 0.5
    """Chance that a change falls on all genes with the same role, and not on one alone."""
    shift_condition: Share = 0.1
    """Rate of moving one end of a gene's condition."""
    change_digits: Share = 0.01
    """Rate of changing how many digits a limb gene grows."""
    asymmetry: bool = False
    """Whether conditions may come to tell left from right."""

    def draw_operator(self, rng: Rng) -> str | None:
        return _draw_event(self, _EVENTS, rng)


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
    step: Annotated[tuple[Annotated[float, Field(gt=0)], Share], Ascending] = (0.012, 0.25)
    """Smallest and largest standard deviation of a change, as a share of the trait's range."""
    refine_step: Share = 0.025
    """The same for the change to every trait of a child that `population.refine` makes; half of it for angles."""

    def draw_operator(self, rng: Rng) -> str | None:
        return _draw_event(self, ("add_part", "remove_part", "connect", "add_neuron"), rng)


def _draw_event(settings: Settings, events: tuple[str, ...], rng: Rng) -> str | None:
    """One of the rated events, or None. Rates that add up to more than 1 count as proportions."""
    rates = [getattr(settings, event) for event in events]
    draw = rng.random() * max(sum(rates), 1.0)
    return next((event for event, end in zip(events, accumulate(rates), strict=True) if draw < end), None)
