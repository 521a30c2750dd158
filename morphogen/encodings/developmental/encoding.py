"""The developmental encoding as the NEAT core sees it: founders, mutation and gene difference."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from morphogen.encodings.developmental.condition import PLACES
from morphogen.encodings.developmental.develop import express
from morphogen.encodings.developmental.duplicate import Scope, draw_sources, duplicate
from morphogen.encodings.developmental.founders import founder
from morphogen.encodings.developmental.genes import Gene, Genome, Limb, Segment, Synapse
from morphogen.encodings.developmental.perturb import change_digits, perturb, refine, shift_condition
from morphogen.encodings.developmental.settings import EncodingSettings, FounderSettings, MutationSettings
from morphogen.encodings.developmental.structure import GENES_FOR_A_NEURON, add_neuron, add_random, connect, delete
from morphogen.encodings.developmental.traits import trait_ranges
from morphogen.neat.encoding import Mutation
from morphogen.neat.markings import Markings
from morphogen.seeds import Rng, pick


class DevelopmentalEncoding:
    def __init__(self, settings: EncodingSettings, rates: MutationSettings, founders: FounderSettings | Genome) -> None:
        """If `founders` is a genome, the first founder is that one and the rest are its mutants."""
        self.settings = settings
        self.rates = rates
        self.max_genes = settings.max_genes
        self._ranges = trait_ranges(settings)
        self._founders = founders
        self._founded = 0
        # A parent has many children, and growing it anew for each would take most of the time of breeding.
        self._express = lru_cache(maxsize=256)(partial(express, settings=settings))

    def found(self, markings: Markings, rng: Rng) -> Genome:
        self._founded += 1
        if isinstance(self._founders, FounderSettings):
            return founder(self._founders, self._ranges, markings, rng)
        return self._founders if self._founded == 1 else self.mutate(self._founders, markings, rng)[0]

    def mutate(self, genome: Genome, markings: Markings, rng: Rng) -> tuple[Genome, tuple[Mutation, ...]]:
        steps = list(self._mutations(genome, markings, rng))
        return steps[-1][0], tuple(mutation for _, mutation in steps)

    def _mutations(self, genome: Genome, markings: Markings, rng: Rng) -> Iterator[tuple[Genome, Mutation]]:
        """At most one gene-level event, then a perturbation that falls on any new genes."""
        rates = self.rates
        expression = self._express(genome)
        expressed = [gene for gene in genome if gene.marking in expression.territories] or list(genome)
        hidden = [gene for gene in genome if gene.marking not in expression.territories]
        room = self.max_genes - len(genome)
        limbs = [gene for gene in expressed if isinstance(gene.effect, Limb)]
        synapses = [gene for gene in expressed if isinstance(gene.effect, Synapse)]
        scopes: dict[str, Scope] = {
            "duplicate_gene": "gene",
            "duplicate_cluster": "cluster",
            "duplicate_genome": "genome",
        }
        event = None
        match operator := rates.draw_operator(rng):
            case _ if operator in scopes:
                sources = draw_sources(genome, scopes[operator], expression, self._ranges, rates, rng)
                if 0 < len(sources) <= room:
                    event = duplicate(genome, sources, expression, rates, markings, rng)
            case "add_random" if room > 0:
                event = add_random(genome, self._ranges, markings, rng)
            case "connect" if room > 0:
                event = connect(genome, pick(expressed, rng).condition, markings, rng)
            case "add_neuron" if room >= GENES_FOR_A_NEURON and synapses:
                event = add_neuron(genome, pick(synapses, rng), self._ranges, markings, rng)
            case "delete" if len(genome) > 1:
                event = delete(genome, [pick(hidden or genome, rng)])
            case "shift_condition":
                event = shift_condition(genome, pick(genome, rng), rates, rng)
            case "change_digits" if limbs:
                event = change_digits(genome, pick(limbs, rng), rng)
        among = expressed
        if event:
            yield event
            known = {gene.marking for gene in genome}
            genome = event[0]
            acting = {gene.marking for gene in expressed}
            new = [gene for gene in genome if gene.marking not in known]
            among = new or [gene for gene in genome if gene.marking in acting] or list(genome)
        yield perturb(genome, among, self._ranges, rates, rng)

    def refine(self, gene: Gene, counterparts: Sequence[Gene], rng: Rng) -> Gene:
        return refine(gene, counterparts, self._ranges, self.rates.refine_step, rng)

    def blend(self, first: Gene, second: Gene, share: float) -> Gene:
        """Traits are blended; the condition and all else come from the nearer gene."""
        nearer = first if share < 0.5 else second
        if first.effect == second.effect:
            return nearer
        traits: dict[str, Any] = {
            name: span.between(getattr(first.effect, name), getattr(second.effect, name), share)
            for name, span in self._ranges[first.effect.kind].items()
        }
        return replace(nearer, effect=replace(nearer.effect, **traits))

    def difference(self, first: Gene, second: Gene) -> float:
        """Mean separation of the traits, plus how many parts apart the conditions' ends are."""
        if first is second:
            return 0.0
        traits = self._ranges[first.effect.kind]
        separation = sum(
            span.separation(getattr(first.effect, name), getattr(second.effect, name)) for name, span in traits.items()
        )
        parts_apart = sum(
            (abs(one[0] - other[0]) + abs(one[1] - other[1])) * places
            for one, other, places in zip(
                first.condition.intervals, second.condition.intervals, PLACES.values(), strict=True
            )
        )
        shapes_body = isinstance(first.effect, Segment | Limb)
        return 4 * separation / len(traits) + parts_apart * (1.0 if shapes_body else 0.25)
