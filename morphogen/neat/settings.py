"""Settings of the NEAT core."""

from typing import Annotated, Literal

from pydantic import Field

from morphogen.schema import AnyCase, Settings, Share


class PopulationSettings(Settings):
    """Species, sharing and breeding."""

    size: int = Field(default=80, ge=2, le=100_000)
    """Individuals in each generation."""
    species: int = Field(default=4, ge=1, le=10_000)
    """Most body plans that live side by side, or the number of species that the threshold steers toward."""
    species_by: Annotated[Literal["plan", "genes"], AnyCase] = "plan"
    """`plan` makes a species of each body plan; `genes` one of all genomes within a compatibility threshold."""
    protection: int = Field(default=4, ge=2)
    """Generations between the reviews of a plan. It dies at one unless it leads, or is catching up."""
    shelter: Share = 0.6
    """Share of all places that is divided evenly among the plans, whatever their fitness."""
    leaps: Share = 0.012
    """Share of the leading plan's children that try it with another gait, as a species of their own."""
    explore: Share = 1.0
    """Largest share of its traits that a new plan's first brood draws afresh; with 0 it is bred like any other."""
    threshold: float = Field(default=4.0, gt=0, le=1e6)
    """Compatibility threshold of the first generation, if species go by genes."""
    threshold_step: Share = 0.1
    """Share by which the threshold moves in a generation with too many or too few species."""
    unmatched_weight: float = Field(default=0.1, ge=0, le=1e6)
    """Compatibility distance for each gene that only one of two genomes has."""
    difference_weight: float = Field(default=3.0, ge=0, le=1e6)
    """Compatibility distance for each unit of mean difference between matching genes."""
    pressure: float = Field(default=4.0, gt=0, le=20)
    """Power to which ranks are raised before sharing; higher gives the best species more offspring."""
    warm_up: int = Field(default=0, ge=0)
    """Generations over which the pressure rises from 1, so that rival species get time to mature."""
    survival: float = Field(default=0.2, gt=0, le=1)
    """Share of each species, from its best down, that may breed."""
    elites: int = Field(default=1, ge=0, le=1000)
    """Best members of each species that survive unchanged."""
    proof: int = Field(default=3, ge=1, le=1000)
    """Trials that a member needs before it can displace an elite, or set its species' record."""
    stagnation: int = Field(default=15, ge=1)
    """Generations without improvement after which a species by genes dies out, unless it is among the two best."""
    refine: Share = 0.8
    """Share of offspring that take the mean of their parent and its relatives, with a slight change to every trait."""
    relatives: int = Field(default=5, ge=0, le=1000)
    """Most other breeders of the species that count toward that mean."""
    stride: float = Field(default=0.25, ge=0, le=1)
    """A refined child also moves by up to this many times the difference between a breeder and a poorer member."""
    crossover: Share = 0.12
    """Share of the other offspring that come from two parents, with each matching gene taken whole from either."""
    blend: Share = 0.4
    """Share of the other offspring for which a mate with no further genes is sought, to blend the matching ones."""
    interspecies: Share = 0.01
    """Share of crossovers whose second parent comes from any species."""
    align_by_markings: bool = True
    """Whether parents' genes are paired by marking; if not, as a control, by their place in the genome."""

    def distance(self, unmatched: int, difference: float) -> float:
        """The compatibility distance of two genomes, from their separation."""
        return self.unmatched_weight * unmatched + self.difference_weight * difference
