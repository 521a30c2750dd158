"""Operators, besides duplication, that add or remove genes."""

from collections.abc import Sequence
from dataclasses import replace

from morphogen.encodings.developmental.condition import Condition
from morphogen.encodings.developmental.founders import random_condition, random_effect, random_synapse
from morphogen.encodings.developmental.genes import Cell, Gene, Genome, Sense, Synapse, markings_of, role, with_genes
from morphogen.encodings.developmental.ties import without
from morphogen.encodings.developmental.traits import Ranges
from morphogen.neat.encoding import Mutation
from morphogen.neat.markings import Markings
from morphogen.seeds import Rng, pick

NEW_WEIGHT_DEVIATION = 0.5
GENES_FOR_A_NEURON = 3


def delete(genome: Genome, genes: Sequence[Gene]) -> tuple[Genome, Mutation]:
    lost = tuple(gene.marking for gene in genes)
    return without(genome, lost), Mutation("delete", lost)


def add_random(genome: Genome, ranges: Ranges, markings: Markings, rng: Rng) -> tuple[Genome, Mutation]:
    model = pick(genome, rng)
    condition, effect = random_condition(model.condition, rng), random_effect(model, genome, ranges, rng)
    gene = Gene(markings.issue(("random", condition, effect), markings_of(genome)), condition, effect)
    return with_genes(genome, gene), Mutation("add_random", (gene.marking,))


def connect(
    genome: Genome, where: Condition, markings: Markings, rng: Rng, company: Sequence[Sense] = ()
) -> tuple[Genome, Mutation]:
    """Add a weak connection to every part in which `where` holds."""
    synapse = random_synapse(genome, rng.normal(0, NEW_WEIGHT_DEVIATION), rng, company)
    gene = Gene(markings.issue(("connect", where, role(synapse)), markings_of(genome)), where, synapse)
    return with_genes(genome, gene), Mutation("connect", (gene.marking,))


def add_neuron(genome: Genome, beside: Gene, ranges: Ranges, markings: Markings, rng: Rng) -> tuple[Genome, Mutation]:
    """Open a second, weak path for a connection's signal, through a new hidden neuron."""
    synapse = beside.effect
    assert isinstance(synapse, Synapse)
    slot, inward, outward = (
        markings.issue((piece, beside.marking), markings_of(genome)) for piece in ("neuron", "inward", "outward")
    )
    weight = rng.normal(0, NEW_WEIGHT_DEVIATION)
    return with_genes(
        genome,
        Gene(slot, beside.condition, Cell(slot, 0.0, ranges["neuron"]["time_constant"].draw(rng))),
        Gene(inward, beside.condition, replace(synapse, target=slot, modulates=False)),
        Gene(outward, beside.condition, Synapse("self", slot, synapse.target, weight, 0.0, synapse.modulates)),
    ), Mutation("add_neuron", (slot, inward, outward))
