"""The developmental encoding: founders, mutation, development and the difference between genes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate
from typing import Any, TypeVar

from morphogen.creature.robot import Creature, Inviable
from morphogen.creature.senses import lateral
from morphogen.encodings.developmental.anatomy import Organ, grow_body
from morphogen.encodings.developmental.condition import PLACES
from morphogen.encodings.developmental.copying import Copier
from morphogen.encodings.developmental.develop import develop, express, unfold
from morphogen.encodings.developmental.duplicate import Scope, draw_sources, duplicate
from morphogen.encodings.developmental.expression import Expression
from morphogen.encodings.developmental.founders import FOUNDER_GENES, founder
from morphogen.encodings.developmental.genes import (
    CheckedGenome,
    Gene,
    Genome,
    Limb,
    Segment,
    Sense,
    Synapse,
    markings_of,
    with_traits,
)
from morphogen.encodings.developmental.modules import DUPLICATIONS, Embryo, Event, Module
from morphogen.encodings.developmental.perturb import change_digits, diverge, perturb, refine, shift_condition
from morphogen.encodings.developmental.priors import explore
from morphogen.encodings.developmental.remodel import change_joint, change_shape, delete_module
from morphogen.encodings.developmental.room import fitted
from morphogen.encodings.developmental.settings import FounderSettings, MutationSettings
from morphogen.encodings.developmental.structure import GENES_FOR_A_NEURON, add_neuron, add_random, connect, delete
from morphogen.encodings.developmental.ties import with_sources
from morphogen.encodings.developmental.traits import free_traits, required_traits, trait_ranges
from morphogen.encodings.settings import EncodingSettings
from morphogen.errors import InputError
from morphogen.neat.encoding import Mutation
from morphogen.neat.markings import Markings
from morphogen.schema import Settings
from morphogen.seeds import Rng, pick

T = TypeVar("T")

# How much it adds to the difference of two genes if their traits are a whole range apart, and if a
# controller gene's condition ends one part away. For a body gene, the latter adds 1.
_TRAIT_WEIGHT = 4.0
_CONTROLLER_PLACE_WEIGHT = 0.25
# How often a draw is repeated if its parts get in one another's way.
_TRIES = 4


@dataclass(frozen=True)
class Draft:
    """A child's genome before it mutates, with all that an operator needs."""

    genome: Genome
    expression: Expression
    organs: list[Organ]
    markings: Markings
    rng: Rng
    candidates: Sequence[Organ] = ()
    """If given, an operator works on one of these."""

    @property
    def expressed(self) -> list[Gene]:
        """Those that make something, themselves or through a tied copy."""
        needed = with_sources(self.genome, self.expression.territories)
        return [gene for gene in self.genome if gene.marking in needed] or list(self.genome)

    @property
    def hidden(self) -> list[Gene]:
        needed = markings_of(tuple(self.expressed))
        return [gene for gene in self.genome if gene.marking not in needed]

    def expressed_as(self, effect: type) -> list[Gene]:
        return [gene for gene in self.expressed if isinstance(gene.effect, effect)]


Operator = Callable[[Draft], Event]
"""It returns None if it finds nothing to work on, or no room."""


def draw_operator(operators: Mapping[str, T], rates: Settings, rng: Rng) -> T | None:
    """One or none, at the rates of the same names. Rates that add up to more than 1 count as proportions."""
    ends = list(accumulate(getattr(rates, name) for name in operators))
    draw = rng.random() * max(ends[-1], 1.0)
    return next((operator for operator, end in zip(operators.values(), ends, strict=True) if draw < end), None)


def _is_perturbed(event: Mutation) -> bool:
    """A change of plan, or a trait that wakes, is put to the test by itself."""
    return event.operator in ("duplicate", "add_random", "delete", "connect", "add_neuron", "shift_condition")


class DevelopmentalEncoding:
    genome_type: Any = CheckedGenome
    reads: tuple[str, ...] = ("mutation", "founders", "company")

    def __init__(
        self,
        settings: EncodingSettings,
        mutation: MutationSettings,
        founders: FounderSettings,
        company: Sequence[Sense] = (),
    ) -> None:
        """`company` are the senses for the objects and opponents that the run's tasks have."""
        self.settings, self.rates, self.founders, self.company = settings, mutation, founders, company
        self.max_genes = settings.max_genes
        self.ranges = trait_ranges(settings)
        own = founders.segments[1] * (1 + 2 * founders.limb_parts[1]) - 1 if founders.gene_for_each_part else 0
        if (genes := FOUNDER_GENES + len(lateral(company)) + own + founders.random_genes) > settings.max_genes:
            raise InputError(f"founders: they would have {genes} genes; raise encoding.max_genes")

    def found(self, markings: Markings, rng: Rng) -> Genome:
        return founder(self.founders, self.ranges, markings, rng, company=self.company)

    def develop(self, genome: Genome) -> Creature | Inviable:
        return develop(genome, self.settings)

    def expressed(self, genome: Genome) -> dict[int, set[str]]:
        """A gene that makes nothing itself acts where the copies do that are tied to it."""
        own = express(genome, self.settings).parts
        parts = dict(own)
        for gene in reversed(genome):
            if gene.tied and gene.source and gene.marking in parts and gene.source not in own:
                parts[gene.source] = parts.get(gene.source, set()) | parts[gene.marking]
        return parts

    def mutate(self, genome: Genome, markings: Markings, rng: Rng) -> tuple[Genome, tuple[Mutation, ...]]:
        """Perhaps pruning; then at most one event; then a perturbation, which falls on any new genes."""
        draft, records = Draft(genome, *unfold(genome, self.settings), markings, rng), []
        if draft.hidden and rng.random() < self.rates.prune:
            genome, loss = delete(genome, draft.hidden)
            draft, records = replace(draft, genome=genome), [replace(loss, operator="prune")]
        operator = draw_operator(self._operators(), self.rates, rng)
        among = draft.expressed
        if (
            draft.organs
            and operator
            and (event := operator(draft))
            and len(event[0]) <= max(self.max_genes, len(genome))
        ):
            known, acting = markings_of(genome), {gene.marking for gene in among}
            genome = event[0]
            records.append(event[1])
            if not _is_perturbed(event[1]):
                return genome, tuple(records)
            new = [gene for gene in genome if gene.marking not in known]
            among = new or [gene for gene in genome if gene.marking in acting] or list(genome)
        genome, nudge = perturb(genome, among, self.ranges, self.rates, rng)
        return genome, (*records, nudge)

    def _operators(self) -> dict[str, Operator]:
        return {
            "duplicate_gene": partial(self._duplicate, "gene"),
            "duplicate_cluster": partial(self._duplicate, "cluster"),
            "duplicate_genome": partial(self._duplicate, "genome"),
            **{f"duplicate_{name}": partial(self.add_module, name) for name in DUPLICATIONS},
            "delete_module": lambda draft: delete_module(*self.embryo(draft)),
            "change_shape": lambda draft: change_shape(*self.embryo(draft), self.ranges),
            "change_joint": lambda draft: change_joint(*self.embryo(draft), self.ranges, draft.markings),
            "diverge": lambda draft: diverge(draft.genome, draft.expressed, self.ranges, draft.rng),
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
        return duplicate(draft.genome, sources, draft.expression, self.rates, self.copier(draft), draft.rng)

    def copier(self, draft: Draft) -> Copier:
        return Copier(draft.genome, self.rates.copies, self.ranges, draft.markings, draft.rng)

    def embryo(self, draft: Draft) -> tuple[Embryo, Organ]:
        """With an organ to work on."""
        copier, stunting = self.copier(draft), self.rates.stunting
        embryo = Embryo(draft.genome, draft.expression, draft.organs, copier, stunting, draft.rng)
        return embryo, pick(draft.candidates or draft.organs, draft.rng)

    def add_module(self, name: Module, draft: Draft) -> Event:
        for _ in range(_TRIES):
            event = DUPLICATIONS[name](*self.embryo(draft))
            if event and (genome := fitted(*event, len(draft.organs), self.settings)):
                return genome, event[1]
        return None

    def _add_random(self, draft: Draft) -> Event:
        return add_random(draft.genome, self.ranges, draft.markings, draft.rng) if self._has_room(draft, 1) else None

    def _delete(self, draft: Draft) -> Event:
        return delete(draft.genome, [pick(draft.hidden or draft.genome, draft.rng)]) if len(draft.genome) > 1 else None

    def _connect(self, draft: Draft) -> Event:
        if not self._has_room(draft, 1):
            return None
        return connect(
            draft.genome, pick(draft.expressed, draft.rng).condition, draft.markings, draft.rng, self.company
        )

    def _add_neuron(self, draft: Draft) -> Event:
        if not (self._has_room(draft, GENES_FOR_A_NEURON) and (synapses := draft.expressed_as(Synapse))):
            return None
        return add_neuron(draft.genome, pick(synapses, draft.rng), self.ranges, draft.markings, draft.rng)

    def _shift_condition(self, draft: Draft) -> Event:
        return shift_condition(draft.genome, pick(draft.genome, draft.rng), self.rates, draft.rng)

    def _change_digits(self, draft: Draft) -> Event:
        limbs = draft.expressed_as(Limb)
        return change_digits(draft.genome, pick(limbs, draft.rng), draft.rng) if limbs else None

    def explore(self, genome: Genome, share: float, rng: Rng) -> Genome:
        """With all its parts, if a few draws allow."""
        parts = len(grow_body(Expression(genome), self.settings))
        for _ in range(_TRIES):
            child = explore(genome, share, self.ranges, rng)
            if len(grow_body(Expression(child), self.settings)) == parts:
                break
        return child

    def refine(self, gene: Gene, counterparts: Sequence[Gene], rng: Rng) -> Gene:
        return refine(gene, counterparts, self.ranges, self.rates, rng)

    def blend(self, first: Gene, second: Gene, share: float) -> Gene:
        """Traits are blended; the condition and all else come from the nearer gene."""
        nearer = first if share < 0.5 else second
        if first.effect == second.effect or first.tied != second.tied:
            return nearer
        traits: dict[str, Any] = {
            name: span.between(getattr(first.effect, name), getattr(second.effect, name), share)
            for name, span in free_traits(nearer, self.ranges).items()
        }
        return with_traits(nearer, traits)

    def difference(self, first: Gene, second: Gene) -> float:
        """Mean separation of the traits, plus how many parts apart the conditions' ends are."""
        if first is second:
            return 0.0
        traits = required_traits(self.ranges[first.effect.kind])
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
