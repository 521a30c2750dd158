"""Tied copies. Each holds only its differences from its source, so one mutation can move a whole family."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from morphogen.encodings.developmental.genes import TRAITS, Effect, Gene, Genome, with_genes, with_traits

_NO_DIFFERENCE: dict[str, Any] = {kind: dict.fromkeys(names, 0.0) for kind, names in TRAITS.items()}


def tied_copy(source: Gene, marking: int) -> Gene:
    effect = replace(source.effect, **_NO_DIFFERENCE[source.effect.kind])
    return Gene(marking, source.condition, effect, source.marking, tied=True)


def resolved(genome: Genome) -> dict[int, Gene]:
    """By marking, with whole values in the place of differences. A tied copy that has lost its source is left out."""
    whole: dict[int, Gene] = {}
    for gene in genome:
        if not gene.tied:
            whole[gene.marking] = gene
        elif source := whole.get(gene.source or 0):
            whole[gene.marking] = Gene(gene.marking, gene.condition, _sum(gene.effect, source.effect), gene.source)
    return whole


def _sum(own: Effect, source: Effect) -> Effect:
    traits: dict[str, Any] = {name: getattr(own, name) + getattr(source, name) for name in TRAITS[own.kind]}
    return replace(own, **traits)


def with_whole_values(genome: Genome, marking: int, **traits: float) -> Genome:
    """The genome in which that gene, tied or not, comes to these values."""
    gene = next(each for each in genome if each.marking == marking)
    changes = as_differences(traits, resolved(genome)[gene.source or 0].effect) if gene.tied else traits
    return with_genes(genome, with_traits(gene, changes))


def as_differences(values: Mapping[str, Any], source: Effect) -> dict[str, Any]:
    """What a copy that is tied to `source` must hold to come to these values. Only traits are differences."""
    traits = TRAITS[source.kind]
    return {n: round(value - getattr(source, n), 5) + 0.0 if n in traits else value for n, value in values.items()}


def with_sources(genome: Genome, markings: Collection[int]) -> set[int]:
    """These genes, and all to which they are tied."""
    needed = set(markings)
    for gene in reversed(genome):
        if gene.tied and gene.source and gene.marking in needed:
            needed.add(gene.source)
    return needed


def without(genome: Genome, lost: Collection[int]) -> Genome:
    """A copy that was tied to a lost gene takes over that gene's values, and its tie."""
    gone: dict[int, Gene] = {}
    kept = []
    for gene in genome:
        if gene.tied and (source := gone.get(gene.source or 0)):
            origin = source.source if source.tied else gene.source
            gene = Gene(gene.marking, gene.condition, _sum(gene.effect, source.effect), origin, source.tied)
        if gene.marking in lost:
            gone[gene.marking] = gene
        else:
            kept.append(gene)
    return tuple(kept)
