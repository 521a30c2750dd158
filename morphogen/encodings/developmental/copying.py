"""Making the new genes of one mutation: tied copies, or the free or random genes that serve as their controls."""

from dataclasses import replace
from typing import Any

from morphogen.encodings.developmental.condition import Condition
from morphogen.encodings.developmental.genes import Gene, Genome, markings_of, with_genes, with_traits
from morphogen.encodings.developmental.priors import likely_traits
from morphogen.encodings.developmental.settings import Copies
from morphogen.encodings.developmental.ties import as_differences, resolved, tied_copy
from morphogen.encodings.developmental.traits import Ranges
from morphogen.neat.encoding import Mutation
from morphogen.neat.markings import Markings
from morphogen.seeds import Rng


class Copier:
    def __init__(self, genome: Genome, mode: Copies, ranges: Ranges, markings: Markings, rng: Rng) -> None:
        self._mode, self._ranges, self._markings, self._rng = mode, ranges, markings, rng
        self._whole, self._taken = resolved(genome), markings_of(genome)
        self._made: dict[tuple[int, Condition], Gene] = {}

    def over(self, genome: Genome) -> "Copier":
        """One like it, for a genome whose values have changed."""
        return Copier(genome, self._mode, self._ranges, self._markings, self._rng)

    def copy(self, source: int, where: Condition, free: bool = False, **changes: Any) -> None:
        """A second request for the same gene in the same place does nothing."""
        if (source, where) in self._made:
            return
        original, marking = self._whole[source], self._markings.issue(("copy", source, where), self._taken)
        self._taken.add(marking)
        if self._mode == "random":
            traits = likely_traits(original.effect, self._ranges, self._rng)
            gene = Gene(marking, where, replace(original.effect, **traits))
        elif self._mode == "free" or free:
            gene = Gene(marking, where, original.effect, source)
        else:
            gene, changes = tied_copy(original, marking), as_differences(changes, original.effect)
        self._made[source, where] = with_traits(replace(gene, condition=where), changes)

    def added_to(self, genome: Genome, what: str = "") -> tuple[Genome, Mutation]:
        new = tuple(gene.marking for gene in self._made.values())
        if self._mode == "random":
            record = Mutation(f"add_{what or 'random'}", new)
        else:
            record = Mutation(f"duplicate_{what}".rstrip("_"), new, tuple(source for source, _ in self._made))
        return with_genes(genome, *self._made.values()), record
