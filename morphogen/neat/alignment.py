"""Lining up two genomes by their markings, for crossover and for compatibility."""

from collections.abc import Callable, Sequence
from itertools import zip_longest

import numpy as np

from morphogen.creature.geometry import Floats
from morphogen.neat.markings import G


def align(first: Sequence[G], second: Sequence[G]) -> list[tuple[G | None, G | None]]:
    """Pair the genes in order of marking. A gene with no counterpart stands beside None."""
    left = {gene.marking: gene for gene in first}
    right = {gene.marking: gene for gene in second}
    return [(left.get(marking), right.get(marking)) for marking in sorted(left.keys() | right.keys())]


def crossover(first: Sequence[G], second: Sequence[G], combine: Callable[[G, G], G]) -> tuple[G, ...]:
    """A child with every marking of either parent. `combine` makes one gene of two that match."""
    pairs = ([gene for gene in pair if gene is not None] for pair in align(first, second))
    return tuple(combine(*alleles) if len(alleles) == 2 else alleles[0] for alleles in pairs)


def crossover_by_position(
    first: Sequence[G], second: Sequence[G], combine: Callable[[G, G], G], choose: Callable[[Sequence[G]], G]
) -> tuple[G, ...]:
    """The control for markings: the n-th genes meet, and of two that are unrelated only one is chosen."""
    child: dict[int, G] = {}
    for pair in zip_longest(first, second):
        genes = [gene for gene in pair if gene is not None]
        gene = combine(*genes) if len(genes) == 2 and genes[0].marking == genes[1].marking else choose(genes)
        child[gene.marking] = gene
    return tuple(child[marking] for marking in sorted(child))


def counterparts(genome: Sequence[G], relatives: Sequence[Sequence[G]], by_markings: bool) -> list[tuple[G, list[G]]]:
    """Each gene, with its like in each relative. Without markings, that is found only at the same place."""
    found: dict[int, list[G]] = {gene.marking: [] for gene in genome}
    for relative in relatives:
        for own, other in align(genome, relative) if by_markings else zip_longest(genome, relative):
            if own is not None and other is not None and own.marking == other.marking:
                found[own.marking].append(other)
    return [(gene, found[gene.marking]) for gene in genome]


def separation(first: Sequence[G], second: Sequence[G], difference: Callable[[G, G], float]) -> tuple[int, float]:
    """The number of disjoint and excess genes, and the mean difference of the matching ones."""
    right = {gene.marking: gene for gene in second}
    differences = [difference(gene, right[gene.marking]) for gene in first if gene.marking in right]
    return len(first) + len(second) - 2 * len(differences), sum(differences) / max(len(differences), 1)


class Lineup:
    """Many genomes in which each gene is one number, lined up once so that each can be compared with all."""

    def __init__(self, genomes: Sequence[Sequence[G]], values: Callable[[Sequence[G]], Sequence[float]]) -> None:
        self._lengths = np.array([len(genome) for genome in genomes])
        markings, columns = np.unique([gene.marking for genome in genomes for gene in genome], return_inverse=True)
        self._table = np.full((len(genomes), len(markings)), np.nan)
        rows = np.repeat(np.arange(len(genomes)), self._lengths)
        self._table[rows, columns] = [value for genome in genomes for value in values(genome)]

    def separations(self, row: int) -> tuple[Floats, Floats]:
        """Of every genome from that one, as `separation` gives them."""
        own = ~np.isnan(self._table[row])
        differences = np.abs(self._table[:, own] - self._table[row, own])
        matching = np.count_nonzero(~np.isnan(differences), axis=1)
        return self._lengths + self._lengths[row] - 2 * matching, np.nansum(differences, 1) / np.maximum(matching, 1)
