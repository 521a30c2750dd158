"""Duplication that divides a gene's territory, and so never changes the phenotype."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Literal

import numpy as np

from morphogen.encodings.developmental.condition import SIGNALS, Condition, Site
from morphogen.encodings.developmental.copying import Copier
from morphogen.encodings.developmental.expression import Expression
from morphogen.encodings.developmental.genes import Gene, Genome, precedence, role, with_genes
from morphogen.encodings.developmental.settings import MutationSettings
from morphogen.encodings.developmental.traits import Ranges, active_traits, required_traits
from morphogen.neat.encoding import Mutation
from morphogen.seeds import Rng

Scope = Literal["gene", "cluster", "genome"]
CLUSTER_SIZE = 4


def in_scope(genome: Genome, gene: Gene, scope: Scope, expression: Expression) -> Genome:
    """`gene` alone, every gene, or `gene` with those whose territories are most like its own."""
    if scope != "cluster":
        return genome if scope == "genome" else (gene,)
    territory = expression.territories.get(gene.marking, {}).keys()

    def likeness(other: Gene) -> float:
        sites = expression.territories.get(other.marking, {}).keys()
        return len(territory & sites) / max(len(territory | sites), 1)

    neighbours = sorted((g for g in genome if g is not gene and likeness(g) > 0), key=likeness, reverse=True)
    return with_genes((gene,), *neighbours[: CLUSTER_SIZE - 1])


def draw_sources(
    genome: Genome, scope: Scope, expression: Expression, ranges: Ranges, settings: MutationSettings, rng: Rng
) -> Genome:
    """Genes worth copying, if any. One is drawn by how many values its copies could come to set apart."""
    signals = _signals(settings)

    def spare_places(gene: Gene) -> int:
        territory = expression.territories.get(gene.marking, ())
        return max(len({tuple(getattr(site, signal) for signal in signals) for site in territory}) - 1, 0)

    def can_divide(gene: Gene) -> bool:
        cuts = _cuts(gene, expression, signals)
        return any(_divides(_narrow(gene.condition, *cut), gene, expression) for cut in cuts)

    weights = np.array(
        [spare_places(gene) * len(required_traits(active_traits(gene.effect, ranges))) for gene in genome]
    )
    if not weights.any():
        return ()
    sources = in_scope(genome, genome[rng.choice(len(genome), p=weights / weights.sum())], scope, expression)
    return tuple(filter(can_divide, sources))


def duplicate(
    genome: Genome,
    sources: Sequence[Gene],
    expression: Expression,
    settings: MutationSettings,
    copier: Copier,
    rng: Rng,
) -> tuple[Genome, Mutation]:
    """Copy `sources`, and hand each copy one side of a cut through its source's territory.

    A copy wins only where its source won, and does the same there. So the phenotype stays as it
    was, and so does that of any child with only some of the copies.
    """
    signals = _signals(settings)
    cuts = [cut for source in sources for cut in _cuts(source, expression, signals)] if settings.divide else []
    # One order for all, so that the genes of a cluster tend to divide along the same line.
    cuts = list(dict.fromkeys(cuts[index] for index in _by_signal(cuts, rng)))
    for source in sources:
        narrowed = (_narrow(source.condition, *cut) for cut in cuts)
        copier.copy(source.marking, next((e for e in narrowed if _divides(e, source, expression)), source.condition))
    return copier.added_to(genome)


_Cut = tuple[str, float, bool]
"""A signal, a value of it, and whether the copy takes what lies below."""


def _signals(settings: MutationSettings) -> list[str]:
    return [signal for signal in SIGNALS if settings.asymmetry or signal != "side"]


def _cuts(gene: Gene, expression: Expression, signals: Sequence[str]) -> list[_Cut]:
    territory = expression.territories.get(gene.marking, {})
    return [
        (signal, (lower + upper) / 2, below)
        for signal in signals
        for lower, upper in pairwise(sorted({getattr(site, signal) for site in territory}))
        for below in (True, False)
    ]


def _by_signal(cuts: Sequence[_Cut], rng: Rng) -> list[int]:
    """A random order in which each signal is as likely to come first, however many cuts it offers."""
    rank = dict(zip(SIGNALS, rng.random(len(SIGNALS)).tolist(), strict=True))
    return sorted(rng.permutation(len(cuts)).tolist(), key=lambda index: rank[cuts[index][0]])


def _narrow(condition: Condition, signal: str, value: float, below: bool) -> Condition:
    low, high = getattr(condition, signal)
    value = min(max(value, low), high)
    return replace(condition, **{signal: (low, value) if below else (value, high)})


def _divides(condition: Condition, source: Gene, expression: Expression) -> bool:
    """Whether a copy with this condition would win some of its source's territory and nothing else."""
    breadth = condition.breadth
    won: dict[Site, Gene] = {
        site: holder
        for site, holder in expression.winners[role(source.effect)].items()
        if condition.holds(site) and breadth < precedence(holder)[0]
    }
    territory = expression.territories.get(source.marking, {})
    shared = sum(site in won for site in territory)
    return 0 < shared < len(territory) and all(holder.marking == source.marking for holder in won.values())
