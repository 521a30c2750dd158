"""Small changes to existing genes."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

from morphogen.encodings.developmental.condition import MAX_DIGITS, PLACES
from morphogen.encodings.developmental.genes import Gene, Genome, Limb, Segment, role, with_genes
from morphogen.encodings.developmental.settings import MutationSettings
from morphogen.encodings.developmental.traits import Ranges, active_traits
from morphogen.neat.encoding import Mutation
from morphogen.seeds import Rng, pick

# Values further apart than this share of their range belong to different gaits, and their mean to neither.
_KINDRED_GAP = 0.2


def perturb(
    genome: Genome, among: Sequence[Gene], ranges: Ranges, settings: MutationSettings, rng: Rng, by_role: bool = True
) -> tuple[Genome, Mutation]:
    """Nudge a few traits of the genes in `among`. The step varies, to both explore and refine.

    A nudge falls on one gene, or on all that share its role. Without the latter, every duplication
    would make it harder to change all limbs at once. Without `by_role`, every gene stands alone.
    """
    families: dict[Hashable, list[Gene]] = {}
    for gene in among:
        families.setdefault(role(gene.effect) if by_role else gene.marking, []).append(gene)
    traits = [
        (family, name, span)
        for family in families.values()
        for name, span in {n: s for gene in family for n, s in active_traits(gene.effect, ranges).items()}.items()
    ]
    count = min(1 + rng.poisson(settings.traits - 1), len(traits))
    step = math.exp(rng.uniform(math.log(settings.step[0]), math.log(settings.step[1])))
    changed: dict[int, Gene] = {}
    for index in rng.choice(len(traits), count, replace=False):
        family, name, span = traits[index]
        nudge = rng.normal(0, step * span.width)
        for member in family if rng.random() < settings.concerted else [pick(family, rng)]:
            gene = changed.get(member.marking, member)
            value = span.evolved(getattr(gene.effect, name) + nudge)
            changed[gene.marking] = replace(gene, effect=replace(gene.effect, **{name: value}))
    return with_genes(genome, *changed.values()), Mutation("perturb", tuple(sorted(changed)))


def refine(gene: Gene, counterparts: Sequence[Gene], ranges: Ranges, step: float, rng: Rng) -> Gene:
    """Move each trait to the mean of its own and nearby values, then nudge it."""
    traits: dict[str, Any] = {}
    for name, span in active_traits(gene.effect, ranges).items():
        own = getattr(gene.effect, name)
        gaps = [span.gap(own, getattr(other.effect, name)) for other in counterparts]
        near = [gap for gap in gaps if abs(gap) < _KINDRED_GAP * span.width]
        # No two angles are more than half a circle apart.
        nudge = rng.normal(0, step * span.width / (2 if span.circular else 1))
        traits[name] = span.evolved(own + sum(near) / (len(near) + 1) + nudge)
    return replace(gene, effect=replace(gene.effect, **traits))


def shift_condition(genome: Genome, gene: Gene, settings: MutationSettings, rng: Rng) -> tuple[Genome, Mutation]:
    """Move one end of one interval by about the distance between two parts."""
    signals = ["trunk"]
    if not isinstance(gene.effect, Segment):
        signals += ["depth"] + ["side"] * settings.asymmetry
        signals += ["digit"] * any(isinstance(g.effect, Limb) and g.effect.digits > 1 for g in genome)
    signal = pick(signals, rng)
    ends = list(getattr(gene.condition, signal))
    end = rng.integers(2)
    ends[end] = min(max(ends[end] + rng.normal(0, 1 / PLACES[signal]), 0.0), 1.0)
    shifted = replace(gene, condition=replace(gene.condition, **{signal: (min(ends), max(ends))}))
    return with_genes(genome, shifted), Mutation("shift_condition", (gene.marking,))


def change_digits(genome: Genome, gene: Gene, rng: Rng) -> tuple[Genome, Mutation]:
    assert isinstance(gene.effect, Limb)
    digits = (gene.effect.digits + int(rng.integers(MAX_DIGITS - 1))) % MAX_DIGITS + 1
    changed = replace(gene, effect=replace(gene.effect, digits=digits))
    return with_genes(genome, changed), Mutation("change_digits", (gene.marking,))
