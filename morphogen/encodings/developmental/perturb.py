"""Small changes to existing genes."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import replace

from morphogen.encodings.developmental.condition import MAX_DIGITS, PLACES
from morphogen.encodings.developmental.genes import Gene, Genome, Limb, Segment, role, with_genes, with_traits
from morphogen.encodings.developmental.settings import MutationSettings
from morphogen.encodings.developmental.traits import Range, Ranges, can_sleep, dormant_traits, free_traits
from morphogen.neat.encoding import Mutation
from morphogen.seeds import Rng, pick

# Values further apart than this share of their range belong to different gaits, and their mean to neither.
_KINDRED_GAP = 0.2
# As shares of a range: the deviation with which a trait wakes, and the size below which it falls dormant again.
_FIRST_STEP, _NEGLIGIBLE = 0.15, 0.005


def perturb(
    genome: Genome, among: Sequence[Gene], ranges: Ranges, settings: MutationSettings, rng: Rng, by_role: bool = True
) -> tuple[Genome, Mutation]:
    """Nudge a few traits of the genes in `among`. The step varies, to both explore and refine.

    A nudge falls on one gene, or on all that share its role. Without the latter, every duplication
    would make it harder to change all limbs at once. Without `by_role`, every gene stands alone.
    """
    families: dict[tuple[Hashable, str], list[tuple[Gene, Range]]] = {}
    for gene in among:
        for name, span in free_traits(gene, ranges).items():
            families.setdefault((role(gene.effect) if by_role else gene.marking, name), []).append((gene, span))
    if not families:
        return diverge(genome, among, ranges, rng)
    traits = list(families.items())
    count = min(1 + rng.poisson(settings.traits - 1), len(traits))
    step = math.exp(rng.uniform(math.log(settings.step[0]), math.log(settings.step[1])))
    changed: dict[int, Gene] = {}
    for index in rng.choice(len(traits), count, replace=False):
        (_, name), family = traits[index]
        nudge = rng.normal(0, step * family[0][1].width)
        # A tied copy follows its source in any case.
        heads = [member for member in family if not member[0].tied]
        for member, span in heads if heads and rng.random() < settings.concerted else [pick(family, rng)]:
            gene = changed.get(member.marking, member)
            changed[gene.marking] = with_traits(gene, {name: span.evolved(getattr(gene.effect, name) + nudge)})
    return with_genes(genome, *changed.values()), Mutation("perturb", tuple(sorted(changed)))


def diverge(genome: Genome, among: Sequence[Gene], ranges: Ranges, rng: Rng) -> tuple[Genome, Mutation]:
    """Wake one dormant trait of one of these genes. From then on it mutates like any other."""
    dormant = [(gene, traits) for gene in among for traits in [dormant_traits(gene, ranges)] for _ in traits]
    if not dormant:
        return genome, Mutation("diverge")
    gene, traits = pick(dormant, rng)
    return with_genes(genome, _woken(gene, traits, rng)), Mutation("diverge", (gene.marking,))


def _woken(gene: Gene, dormant: dict[str, Range], rng: Rng) -> Gene:
    if not dormant:
        return gene
    name, span = pick(list(dormant.items()), rng)
    step = rng.normal(0, _FIRST_STEP * span.step)
    return with_traits(gene, {name: span.evolved(step if span.low else abs(step))})


def refined_value(own: float, others: Sequence[float], span: Range, step: float, scatter: float, rng: Rng) -> float:
    """The mean of this value and those that are near it, with a nudge: the more they differ, the further."""
    gaps = [span.gap(own, value) for value in others]
    near = [0.0, *(gap for gap in gaps if abs(gap) < _KINDRED_GAP * span.width)]
    mean = sum(near) / len(near)
    spread = math.sqrt(sum([(gap - mean) ** 2 for gap in near]) / len(near))
    return span.evolved(own + mean + rng.normal(0, max(step * span.step, scatter * spread)))


def refine(gene: Gene, counterparts: Sequence[Gene], ranges: Ranges, settings: MutationSettings, rng: Rng) -> Gene:
    traits = {}
    for name, span in free_traits(gene, ranges).items():
        own, sleeps = getattr(gene.effect, name), can_sleep(gene, name)
        values = (getattr(other.effect, name) for other in counterparts if other.tied == gene.tied)
        awake = [value for value in values if value or not sleeps]
        value = refined_value(own, awake, span, settings.refine_step, settings.refine_scatter, rng)
        traits[name] = 0.0 if sleeps and abs(value) < _NEGLIGIBLE * span.step else value
    refined = with_traits(gene, traits)
    return _woken(refined, dormant_traits(refined, ranges), rng) if rng.random() < settings.refine_diverge else refined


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
    return with_genes(genome, with_traits(gene, {"digits": digits})), Mutation("change_digits", (gene.marking,))
