"""All that the core needs to know about an encoding."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

from morphogen.neat.markings import G, Markings
from morphogen.seeds import Rng


@dataclass(frozen=True, slots=True)
class Mutation:
    """The record of one operator at work."""

    operator: str
    genes: tuple[int, ...] = ()
    """Markings of the genes that it made, changed or removed."""
    sources: tuple[int, ...] = ()
    """For a duplication, the marking of each copy's source."""


class Packed(NamedTuple):
    """A genome as it travels and is stored. Choosing parents needs no more of it than its markings."""

    data: bytes
    markings: tuple[int, ...]
    learnt: str = ""
    """What its bearer learnt in its lifetime, if anything."""


class Encoding(Protocol[G]):
    """A genome is a tuple of genes in order of marking.

    `population.refine` takes effect only if there is also a method `refine(gene, counterparts, rng)`. It
    returns a gene near the mean of that gene and its counterparts in relatives, of which there may be none.
    If the difference of two genes is that of two numbers, a method `values(genome)` that lists those speeds up species.
    """

    @property
    def max_genes(self) -> int:
        """Parents whose child would have more genes than this are not crossed."""

    def found(self, markings: Markings, rng: Rng) -> tuple[G, ...]:
        """A genome for the first generation."""

    def mutate(self, genome: tuple[G, ...], markings: Markings, rng: Rng) -> tuple[tuple[G, ...], tuple[Mutation, ...]]:
        """A changed copy of `genome`, and what was done to it."""

    def blend(self, first: G, second: G, share: float) -> G:
        """The gene `share` of the way from `first` to `second`; `share` may lie outside [0, 1]."""

    def difference(self, first: G, second: G) -> float:
        """How far apart two genes with the same marking are; 0 if they are equal."""
