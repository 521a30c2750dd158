"""A plain feed-forward neural network, one gene for each neuron and link, on the same NEAT core."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from morphogen.neat.encoding import Mutation
from morphogen.neat.markings import Markings
from morphogen.seeds import Rng, pick

_SIGMOID_SLOPE = 4.9
_WEIGHT_LIMIT = 8.0


@dataclass(frozen=True, slots=True)
class Node:
    """A neuron, named by its marking. Inputs lie at depth 0, outputs at 1, and links run deeper."""

    marking: int
    depth: float


@dataclass(frozen=True, slots=True)
class Link:
    marking: int
    source: int
    target: int
    weight: float


NetworkGenome = tuple[Node | Link, ...]


def activate(genome: NetworkGenome, inputs: Sequence[float]) -> list[float]:
    """The outputs, each between 0 and 1. The last input neuron is the bias."""
    nodes = sorted((gene for gene in genome if isinstance(gene, Node)), key=lambda node: node.depth)
    incoming: dict[int, list[Link]] = {node.marking: [] for node in nodes}
    for gene in genome:
        if isinstance(gene, Link):
            incoming[gene.target].append(gene)
    values = dict(zip((node.marking for node in nodes if node.depth == 0), (*inputs, 1.0), strict=True))
    for node in nodes[len(values) :]:
        drive = sum(link.weight * values[link.source] for link in incoming[node.marking])
        values[node.marking] = (1 + math.tanh(_SIGMOID_SLOPE * drive / 2)) / 2
    return [values[node.marking] for node in nodes if node.depth == 1]


@dataclass(frozen=True)
class NetworkEncoding:
    inputs: int
    outputs: int
    add_node: float = 0.05
    add_link: float = 0.3
    weight_step: float = 0.7
    max_genes: int = 200

    def found(self, markings: Markings, rng: Rng) -> NetworkGenome:
        inputs = [Node(markings.issue(("input", index)), 0.0) for index in range(self.inputs + 1)]
        outputs = [Node(markings.issue(("output", index)), 1.0) for index in range(self.outputs)]
        ends = [(source.marking, target.marking) for source in inputs for target in outputs]
        return *inputs, *outputs, *(Link(markings.issue(pair), *pair, rng.normal()) for pair in ends)

    def mutate(self, genome: NetworkGenome, markings: Markings, rng: Rng) -> tuple[NetworkGenome, tuple[Mutation, ...]]:
        draw = rng.random() if len(genome) + 3 <= self.max_genes else 1.0
        new: NetworkGenome = ()
        if draw < self.add_node:
            genome, new = _split_link(genome, markings, rng)
        elif draw < self.add_node + self.add_link:
            new = _new_link(genome, markings, rng)
        step = self.weight_step * rng.random() * 2
        grown = [
            replace(gene, weight=_limited(gene.weight + rng.normal(0, step))) if isinstance(gene, Link) else gene
            for gene in sorted((*genome, *new), key=lambda gene: gene.marking)
        ]
        links = tuple(gene.marking for gene in grown if isinstance(gene, Link))
        added = [Mutation("add_node" if len(new) > 1 else "add_link", tuple(g.marking for g in new))] if new else []
        return tuple(grown), (*added, Mutation("perturb", links))

    def blend(self, first: Node | Link, second: Node | Link, share: float) -> Node | Link:
        if isinstance(first, Link) and isinstance(second, Link):
            return replace(first, weight=_limited(first.weight + share * (second.weight - first.weight)))
        return first

    def difference(self, first: Node | Link, second: Node | Link) -> float:
        return abs(first.weight - second.weight) if isinstance(first, Link) and isinstance(second, Link) else 0.0


def _limited(weight: float) -> float:
    return min(max(weight, -_WEIGHT_LIMIT), _WEIGHT_LIMIT)


def _split_link(genome: NetworkGenome, markings: Markings, rng: Rng) -> tuple[NetworkGenome, NetworkGenome]:
    """The genome with one link silenced, and the genes that carry its signal through a new neuron."""
    old = pick([gene for gene in genome if isinstance(gene, Link)], rng)
    depth = sum(gene.depth for gene in genome if isinstance(gene, Node) and gene.marking in (old.source, old.target))
    taken = {gene.marking for gene in genome}
    node, inward, outward = (markings.issue((piece, old.marking), taken) for piece in ("node", "inward", "outward"))
    return (
        tuple(replace(old, weight=0.0) if gene is old else gene for gene in genome),
        (Node(node, depth / 2), Link(inward, old.source, node, 1.0), Link(outward, node, old.target, old.weight)),
    )


def _new_link(genome: NetworkGenome, markings: Markings, rng: Rng) -> NetworkGenome:
    nodes = [gene for gene in genome if isinstance(gene, Node)]
    linked = {(gene.source, gene.target) for gene in genome if isinstance(gene, Link)}
    free = [(a.marking, b.marking) for a in nodes for b in nodes if a.depth < b.depth]
    free = [pair for pair in free if pair not in linked]
    if not free:
        return ()
    pair = pick(free, rng)
    return (Link(markings.issue(pair), *pair, rng.normal()),)
