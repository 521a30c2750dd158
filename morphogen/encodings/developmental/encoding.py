"""The developmental encoding: founders, mutation, development and the difference between genes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate
from typing import Any

from morphogen.creature.robot import Creature, Inviable
from morphogen.encodings.developmental.condition import PLACES
from morphogen.encodings.developmental.develop import develop, express
from morphogen.encodings.developmental.duplicate import Scope, draw_sources, duplicate
from morphogen.encodings.developmental.expression import Expression
from morphogen.encodings.developmental.founders import FOUNDER_GENES, founder
from morphogen.encodings.developmental.genes import CheckedGenome, Gene, Genome, Limb, Segment, Synapse, markings_of
from morphogen.encodings.developmental.perturb import change_digits, perturb, refine, shift_condition
from morphogen.encodings.developmental.settings import FounderSettings, MutationSettings
from morphogen.encodings.developmental.structure import GENES_FOR_A_NEURON, add_neuron, add_random, connect, delete
from morphogen.encodings.developmental.traits import trait_ranges
from morphogen.encodings.settings import EncodingSettings
from morphogen.errors import InputError
from morphogen.neat.encoding import Mutation
from morphogen.neat.markings import Markings
from morphogen.schema import Settings
from morphogen.seeds import Rng, pick

# How much it adds to the difference of two genes if their traits are a whole range apart, and if a
# controller gene's condition ends one part away. For a body gene, the latter adds 1.
_TRAIT_WEIGHT = 4.0
_CONTROLLER_PLACE_WEIGHT = 0.25


@dataclass(frozen=True)
class Draft:
    """A child's genome before it mutates, with all that an operator needs."""

    genome: Genome
    expression: Expression
    markings: Markings
    rng: Rng

    @property
    def expressed(self) -> list[Gene]:
        return [gene for gene in self.genome if gene.marking in self.expression.territories] or list(self.genome)

    @property
    def hidden(self) -> list[Gene]:
        return [gene for gene in self.genome if gene.marking not in self.expression.territories]

    def expressed_as(self, effect: type) -> list[Gene]:
        return [gene for gene in self.expressed if isinstance(gene.effect, effect)]


Event = tuple[Genome, Mutation] | None
"""None if the operator finds nothing to work on, or no room."""
Operator = Callable[[Draft], Event]


def draw_operator(operators: Mapping[str, Operator], rates: Settings, rng: Rng) -> Operator | None:
    """One or none, at the rates of the same names. Rates that add up to more than 1 count as proportions."""
    ends = list(accumulate(getattr(rates, name) for name in operators))
    draw = rng.random() * max(ends[-1], 1.0)
    return next((operator for operator, end in zip(operators.values(), ends, strict=True) if draw < end), None)


class DevelopmentalEncoding:
    genome_type: Any = CheckedGenome
    reads: tuple[str, ...] = ("mutation", "founders")

    def __init__(self, settings: EncodingSettings, mutation: MutationSettings, founders: FounderSettings) -> None:
        self.settings, self.rates, self.founders = settings, mutation, founders
        self.max_genes = settings.max_genes
        self.ranges = trait_ranges(settings)
        if (genes := FOUNDER_GENES + founders.random_genes) > settings.max_genes:
            raise InputError(f"founders.random_genes: founders would have {genes} genes; raise encoding.max_genes")

    def found(self, markings: Markings, rng: Rng) -> Genome:
        return founder(self.founders, self.ranges, markings, rng)

    def develop(self, genome: Genome) -> Creature | Inviable:
        return develop(genome, self.settings)

    def expressed(self, genome: Genome) -> dict[int, set[str]]:
        return express(genome, self.settings).parts

    def mutate(self, genome: Genome, markings: Markings, rng: Rng) -> tuple[Genome, tuple[Mutation, ...]]:
        """At most one gene-level event, then a perturbation that falls on any new genes."""
        draft = Draft(genome, express(genome, self.settings), markings, rng)
        operator = draw_operator(self._operators(), self.rates, rng)
        event = operator and operator(draft)
        among = draft.expressed
        if event:
            known, acting = markings_of(genome), {gene.marking for gene in among}
            genome = event[0]
            new = [gene for gene in genome if gene.marking not in known]
            among = new or [gene for gene in genome if gene.marking in acting] or list(genome)
        genome, nudge = perturb(genome, among, self.ranges, self.rates, rng)
        return genome, (event[1], nudge) if event else (nudge,)

    def _operators(self) -> dict[str, Operator]:
        return {
            "duplicate_gene": partial(self._duplicate, "gene"),
            "duplicate_cluster": partial(self._duplicate, "cluster"),
            "duplicate_genome": partial(self._duplicate, "genome"),
            "add_random": self._add_random,
            "delete": self._delete,
            "connect": self._connect,
            "add_neuron": self._add_neuron,
            "shift_condition": self._shift_condition,
            "change_digits": self._change_digits,
        }

    def _has_room(self, draft: Draft, genes: int) -> bool:
        return 0 < genes <= self.max_genes - len(draft.genome)

    def _duplicate(self, scope: Scope, draft: Draft) -> Event:
        sources = draw_sources(draft.genome, scope, draft.expression, self.ranges, self.rates, draft.rng)
        if not self._has_room(draft, len(sources)):
            return None
        return duplicate(draft.genome, sources, draft.expression, self.rates, draft.markings, draft.rng)

    def _add_random(self, draft: Draft) -> Event:
        return add_random(draft.genome, self.ranges, draft.markings, draft.rng) if self._has_room(draft, 1) else None

    def _delete(self, draft: Draft) -> Event:
        return delete(draft.genome, [pick(draft.hidden or draft.genome, draft.rng)]) if len(draft.genome) > 1 else None

    def _connect(self, draft: Draft) -> Event:
        if not self._has_room(draft, 1):
            return None
        return connect(draft.genome, pick(draft.expressed, draft.rng).condition, draft.markings, draft.rng)

    def _add_neuron(self, draft: Draft) -> Event:
        if not (self._has_room(draft, GENES_FOR_A_NEURON) and (synapses := draft.expressed_as(Synapse))):
            return None
        return add_neuron(draft.genome, pick(synapses, draft.rng), self.ranges, draft.markings, draft.rng)

    def _shift_condition(self, draft: Draft) -> Event:
        return shift_condition(draft.genome, pick(draft.genome, draft.rng), self.rates, draft.rng)

    def _change_digits(self, draft: Draft) -> Event:
        limbs = draft.expressed_as(Limb)
        return change_digits(draft.genome, pick(limbs, draft.rng), draft.rng) if limbs else None

    def refine(self, gene: Gene, counterparts: Sequence[Gene], rng: Rng) -> Gene:
        return refine(gene, counterparts, self.ranges, self.rates.refine_step, rng)

    def blend(self, first: Gene, second: Gene, share: float) -> Gene:
        """Traits are blended; the condition and all else come from the nearer gene."""
        nearer = first if share < 0.5 else second
        if first.effect == second.effect:
            return nearer
        traits: dict[str, Any] = {
            name: span.between(getattr(first.effect, name), getattr(second.effect, name), share)
            for name, span in self.ranges[first.effect.kind].items()
        }
        return replace(nearer, effect=replace(nearer.effect, **traits))

    def difference(self, first: Gene, second: Gene) -> float:
        """Mean separation of the traits, plus how many parts apart the conditions' ends are."""
        if first is second:
            return 0.0
        traits = self.ranges[first.effect.kind]
        separation = sum(
            span.separation(getattr(first.effect, name), getattr(second.effect, name)) for name, span in traits.items()
        )
        if first.condition == second.condition:
            return _TRAIT_WEIGHT * separation / len(traits)
        parts_apart = sum(
            (abs(one[0] - other[0]) + abs(one[1] - other[1])) * places
            for one, other, places in zip(
                first.condition.intervals, second.condition.intervals, PLACES.values(), strict=True
            )
        )
        shapes_body = isinstance(first.effect, Segment | Limb)
        place_weight = 1.0 if shapes_body else _CONTROLLER_PLACE_WEIGHT
        return _TRAIT_WEIGHT * separation / len(traits) + place_weight * parts_apart
