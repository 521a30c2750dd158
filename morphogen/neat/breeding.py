"""Who survives, who breeds with whom, and how a child is made. The first two never look inside a gene."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, Literal, NamedTuple

from morphogen.neat.alignment import counterparts, crossover, crossover_by_position
from morphogen.neat.encoding import Encoding, Mutation
from morphogen.neat.individual import Genome, Individual
from morphogen.neat.markings import G, Markings
from morphogen.neat.plans import has_first_brood, shelter
from morphogen.neat.settings import PopulationSettings
from morphogen.neat.sharing import offspring_quotas
from morphogen.neat.species import Species, survivors, without_stagnant
from morphogen.seeds import Rng, pick

# A blend may lie beyond either parent, which lets a species speed along a ridge.
_BLEND_RANGE = (-0.5, 1.5)
# Looking through all of a large species for each child would take quadratic time.
_SUITORS = 24
# The share of its traits that a leap draws afresh. For a first brood, that share is a random one to this power.
_LEAP, _CAUTION = 0.25, 1.5

Method = Literal["cross", "blend", "refine", "explore"]


class Birth(NamedTuple):
    """A child to be made: a founder if it has no parent, a mutant of one, or a mutated mix of two."""

    parents: Sequence[Individual[Any]] = ()
    method: Method = "cross"
    """`cross` takes each matching gene from either parent. `blend` goes `share` of the way from the first
    to the second. `refine` takes the mean of the first and any number of its relatives, and does not mutate.
    `explore` draws `share` of the one parent's traits afresh, if the encoding can; otherwise it is a plain mutant."""
    share: float = 0.5
    by_markings: bool = True
    """If false, as a control, genes are paired by their place in the genome."""
    stride: float = 0.0
    """If not 0, the last two parents are no relatives: a refined child moves by this times the one less the other."""
    genome: Any = None
    """If given, the child has just this genome."""


class Offspring(NamedTuple):
    genome: Any
    mutations: tuple[Mutation, ...]
    parents: int
    """How many of the birth's parents it counts as descended from."""


@dataclass(frozen=True)
class Matchmaker(Generic[Genome]):
    settings: PopulationSettings
    markings_of: Callable[[Genome], Sequence[int]]
    can_refine: bool
    rng: Rng

    def next_generation(
        self, species: Sequence[Species[Genome]], generation: int
    ) -> Iterator[Individual[Genome] | Birth]:
        """Each species' survivors, followed by its births."""
        settings, by_plan = self.settings, species[0].plan is not None
        if by_plan:
            species = [replace(each, members=each.kin) for each in species if not each.doomed]
        else:
            species = without_stagnant(species, generation, settings.stagnation)
        standings = [[member.standing for member in each.members] for each in species]
        warmth = min(generation / max(settings.warm_up, 1), 1.0)
        sheltered = shelter(species, generation, settings) if by_plan else ()
        quotas = offspring_quotas(standings, settings.size, settings.pressure**warmth, sheltered)
        # After its large first brood, a plan has places for the children of only the very best.
        sizes = [
            max(min(len(e.members), quota), 1) if by_plan else len(e.members)
            for e, quota in zip(species, quotas, strict=True)
        ]
        breeders = [
            each.members[: math.ceil(settings.survival * size)] for each, size in zip(species, sizes, strict=True)
        ]
        all_breeders = [parent for group in breeders for parent in group]
        leader = max(species, key=lambda each: each.members[0].standing)
        for each, parents, quota in zip(species, breeders, quotas, strict=True):
            # A species spends its last place on a child, unless that would lose the best of all.
            places = max(quota - 1, 1 if each is leader else 0)
            kept = survivors(each.members, settings, places, quota if each is leader else places)
            if settings.explore and has_first_brood(each, generation):
                yield from self._first_brood(each.members[0], kept if each is leader else [], quota)
                continue
            yield from kept
            for _ in range(quota - len(kept)):
                if by_plan and each is leader and self.rng.random() < settings.leaps:
                    yield Birth((pick(parents, self.rng),), "explore", _LEAP)
                else:
                    yield self.birth(parents, each.members[len(parents) :], all_breeders)

    def _first_brood(
        self, founder: Individual[Genome], kept: Sequence[Individual[Genome]], quota: int
    ) -> list[Individual[Genome] | Birth]:
        """All are about as far from the founder. Beside its tuned gait, no new one would get a chance."""
        share = self.settings.explore * first_brood_share(self.rng)
        return [*kept, *[Birth((founder,), "explore", share)] * (quota - len(kept))]

    def birth(
        self,
        kin: Sequence[Individual[Genome]],
        poorer: Sequence[Individual[Genome]],
        all_breeders: Sequence[Individual[Genome]],
    ) -> Birth:
        """A child of some of the `kin`, which are the breeders of one species."""
        rng, settings = self.rng, self.settings
        parent = pick(kin, rng)
        if self.can_refine and len(kin) > 1 and rng.random() < settings.refine:
            # One noisy trial cannot tell a slight gain from luck, but the mean of several winners can.
            drawn = rng.choice(len(kin), min(settings.relatives + 1, len(kin)), replace=False).tolist()
            relatives = [kin[index] for index in drawn if kin[index] is not parent][: settings.relatives]
            stride = 0.0
            if settings.stride and poorer:
                # This step points uphill, and is as long as the species is wide in that direction.
                relatives += [pick(kin, rng), pick(poorer, rng)]
                stride = rng.uniform(0, settings.stride)
            return Birth((parent, *relatives), "refine", by_markings=settings.align_by_markings, stride=stride)
        method: Method = "cross"
        mate, share, draw = parent, 0.5, rng.random()
        if draw < settings.crossover:
            mate = pick(all_breeders if rng.random() < settings.interspecies else kin, rng)
        elif draw < settings.crossover + settings.blend:
            mates = self._mates_with_no_new_gene(parent, kin)
            method, share = "blend", rng.uniform(*_BLEND_RANGE)
            mate = pick(mates or [parent], rng)
        return Birth((parent,) if mate is parent else (parent, mate), method, share, settings.align_by_markings)

    def _mates_with_no_new_gene(
        self, parent: Individual[Genome], kin: Sequence[Individual[Genome]]
    ) -> list[Individual[Genome]]:
        """A child gets every gene of both parents, so frequent mating with any other would spread useless genes."""
        own = set(self.markings_of(parent.genome))
        if len(kin) > _SUITORS:
            kin = [kin[index] for index in self.rng.integers(len(kin), size=_SUITORS).tolist()]
        others = [each for each in kin if each is not parent]
        if self.settings.align_by_markings:
            return [each for each in others if own.issuperset(self.markings_of(each.genome))]
        return [each for each in others if len(self.markings_of(each.genome)) <= len(own)]


def first_brood_share(rng: Rng) -> float:
    """A share of traits to draw afresh. Most are small."""
    return float(rng.random() ** _CAUTION)


def conceive(
    birth: Birth, genomes: Sequence[tuple[G, ...]], encoding: Encoding[G], markings: Markings, rng: Rng
) -> Offspring:
    """`genomes` are those of the birth's parents, of whom there is at least one."""
    genome, *others = genomes
    if birth.method == "refine" and (refine := getattr(encoding, "refine", None)):
        lined_up = counterparts(genome, others[:-2] if birth.stride else others, birth.by_markings)
        refined = tuple(refine(gene, alike, rng) for gene, alike in lined_up)
        if birth.stride:
            lined_up = counterparts(refined, others[-2:], birth.by_markings)
            refined = tuple(_stride(gene, pair, birth.stride, encoding) for gene, pair in lined_up)
        return Offspring(refined, (Mutation("refine", tuple(gene.marking for gene in refined)),), 1)
    if birth.method == "explore" and (explore := getattr(encoding, "explore", None)):
        return Offspring(explore(genome, birth.share, rng), (Mutation("explore"),), 1)
    parents = 1
    if others and len(mixed := mix(birth, genome, others[0], encoding, rng)) <= encoding.max_genes:
        genome, parents = mixed, 2
    return Offspring(*encoding.mutate(genome, markings, rng), parents)


def _stride(gene: G, pair: Sequence[G], length: float, encoding: Encoding[G]) -> G:
    """Two blends that add up to gene + length * (ahead - behind)."""
    if len(pair) < 2:
        return gene
    ahead, behind = pair
    # Below a half, a blend keeps all that cannot be blended from its first gene.
    return encoding.blend(encoding.blend(gene, ahead, length / (1 + length)), behind, -length)


def mix(birth: Birth, first: Sequence[G], second: Sequence[G], encoding: Encoding[G], rng: Rng) -> tuple[G, ...]:
    def combine(one: G, other: G) -> G:
        return encoding.blend(one, other, birth.share) if birth.method == "blend" else pick((one, other), rng)

    if birth.by_markings:
        return crossover(first, second, combine)
    return crossover_by_position(first, second, combine, lambda genes: pick(genes, rng))
