"""Settings of the NEAT core."""

from pydantic import Field

from morphogen.schema import Settings, Share


class PopulationSettings(Settings):
    """Species, sharing and breeding."""

    size: int = Field(80, ge=2, le=100_000)
    """Individuals in each generation."""
    species: int = Field(6, ge=1, le=10_000)
    """Number of species that the compatibility threshold steers toward."""
    threshold: float = Field(3.0, gt=0, le=1e6)
    """Compatibility threshold of the first generation."""
    threshold_step: Share = 0.1
    """Share by which the threshold moves in a generation with too many or too few species."""
    unmatched_weight: float = Field(0.3, ge=0, le=1e6)
    """Compatibility distance for each gene that only one of two genomes has."""
    difference_weight: float = Field(3.0, ge=0, le=1e6)
    """Compatibility distance for each unit of mean difference between matching genes."""
    pressure: float = Field(3.0, gt=0, le=20)
    """Power to which ranks are raised before sharing; higher gives the best species more offspring."""
    survival: float = Field(0.2, gt=0, le=1)
    """Share of each species, from its best down, that may breed."""
    elites: int = Field(1, ge=0, le=1000)
    """Best members of each species that survive unchanged."""
    stagnation: int = Field(15, ge=1)
    """Generations without improvement after which a species dies out, unless it is among the two best."""
    crossover: Share = 0.25
    """Share of offspring with two parents."""
    interspecies: Share = 0.01
    """Share of crossovers whose second parent comes from any species."""
