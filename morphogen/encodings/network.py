"""A plain neural network, one gene for each neuron and link, on the same NEAT core."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Literal

import numpy as np
from pydantic import Field, with_config

from morphogen.creature.geometry import Floats
from morphogen.neat.encoding import Mutation
from morphogen.neat.markings import Markings
from morphogen.schema import CHECKED, Settings, Share
from morphogen.seeds import Rng, pick

_SIGMOID_SLOPE = 4.9
WEIGHT_LIMIT = 8.0

Function = Literal["tanh", "sine", "gauss", "abs"]


class NetworkSettings(Settings):
    """How a plain network starts and mutates."""

    add_node: Share = 0.05
    """Rate of splitting a link with a new neuron."""
    add_link: Share = 0.3
    """Rate of adding a link."""
    remove_link: Share = 0.0
    """Rate of removing a link."""
    hidden: int = Field(default=0, ge=0, le=20)
    """Hidden neurons of a founder, linked to all inputs and outputs; and, if `recurrent`, to each other."""
    recurrent: bool = False
    """Whether a new link may run backward or in a loop, and so carry the last step's value."""
    weight_step: float = Field(default=0.7, gt=0, le=WEIGHT_LIMIT)
    """Mean standard deviation of the change in every weight."""
    initial_weight: float = Field(default=1.0, ge=0, le=WEIGHT_LIMIT)
    """Standard deviation of a new link's weight."""


@with_config(CHECKED)
@dataclass(frozen=True, slots=True)
class Node:
    """A neuron, named by its marking. Neurons fire in order of depth, from the inputs at 0 to the outputs at 1."""

    marking: int
    depth: float
    function: Function = "tanh"
    name: str | None = None
    """Of a CPPN's input or output."""


@with_config(CHECKED)
@dataclass(frozen=True, slots=True)
class Link:
    marking: int
    source: int
    target: int
    weight: float


NetworkGenome = tuple[Node | Link, ...]


def weight_matrix(genome: NetworkGenome) -> Floats:
    """A row for each neuron, in the order of firing; a column for each input, the bias, and each neuron.

    A neuron takes the value tanh(row @ signals). The outputs fire last.
    """
    nodes = sorted((gene for gene in genome if isinstance(gene, Node)), key=lambda node: node.depth)
    places = {node.marking: place for place, node in enumerate(nodes)}
    weights = np.zeros((len(nodes), len(nodes)))
    for gene in genome:
        if isinstance(gene, Link):
            weights[places[gene.target], places[gene.source]] += gene.weight * _SIGMOID_SLOPE / 2
    return weights[sum(node.depth == 0 for node in nodes) :]


def last_output(weights: Floats, cases: Floats) -> Floats:
    """For each row of inputs, after every neuron has fired once."""
    signals = np.hstack([cases, np.ones((len(cases), 1)), np.zeros((len(cases), len(weights)))])
    for place, row in enumerate(weights, cases.shape[1] + 1):
        signals[:, place] = np.tanh((signals * row).sum(1))
    return signals[:, -1]


@dataclass(frozen=True)
class NetworkEncoding:
    inputs: int
    outputs: int
    settings: NetworkSettings = field(default_factory=NetworkSettings)
    max_genes: int = 200
    functions: tuple[Function, ...] = ("tanh",)
    """Those that a new neuron may have."""

    def found(self, markings: Markings, rng: Rng) -> NetworkGenome:
        """Every input linked to every output, and by default no hidden neuron."""
        inputs = [Node(markings.issue(("input", index)), 0.0) for index in range(self.inputs + 1)]
        outputs = [Node(markings.issue(("output", index)), 1.0) for index in range(self.outputs)]
        hidden = [Node(markings.issue(("hidden", index)), 0.5) for index in range(self.settings.hidden)]
        layers = [(inputs, outputs), (inputs, hidden), (hidden, outputs), *[(hidden, hidden)] * self.settings.recurrent]
        ends = [(source.marking, target.marking) for layer in layers for source, target in product(*layer)]
        return *inputs, *outputs, *hidden, *(self._link(pair, markings, rng) for pair in ends)

    def mutate(self, genome: NetworkGenome, markings: Markings, rng: Rng) -> tuple[NetworkGenome, tuple[Mutation, ...]]:
        settings = self.settings
        draw = rng.random() if len(genome) + 3 <= self.max_genes else 1.0
        new: NetworkGenome = ()
        lost: tuple[Mutation, ...] = ()
        if draw < settings.add_node:
            genome, new = _split_link(genome, self.functions, markings, rng)
        elif draw < settings.add_node + settings.add_link:
            new = self._new_link(genome, markings, rng)
        elif draw < settings.add_node + settings.add_link + settings.remove_link:
            genome, lost = _without_a_link(genome, rng)
        genes = sorted((*genome, *new), key=lambda gene: gene.marking)
        nudges = rng.normal(0, settings.weight_step * rng.random() * 2, len(genes))
        weights = np.clip(nudges + self.values(genes), -WEIGHT_LIMIT, WEIGHT_LIMIT).tolist()
        grown = [
            Link(gene.marking, gene.source, gene.target, weight) if isinstance(gene, Link) else gene
            for gene, weight in zip(genes, weights, strict=True)
        ]
        links = tuple(gene.marking for gene in grown if isinstance(gene, Link))
        added = [Mutation("add_node" if len(new) > 1 else "add_link", tuple(g.marking for g in new))] if new else []
        return tuple(grown), (*added, *lost, Mutation("perturb", links))

    def blend(self, first: Node | Link, second: Node | Link, share: float) -> Node | Link:
        if isinstance(first, Link) and isinstance(second, Link):
            return Link(
                first.marking,
                first.source,
                first.target,
                _limited(first.weight + share * (second.weight - first.weight)),
            )
        return first

    def difference(self, first: Node | Link, second: Node | Link) -> float:
        return abs(first.weight - second.weight) if isinstance(first, Link) and isinstance(second, Link) else 0.0

    def values(self, genome: Sequence[Node | Link]) -> list[float]:
        return [gene.weight if isinstance(gene, Link) else 0.0 for gene in genome]

    def _link(self, ends: tuple[int, int], markings: Markings, rng: Rng) -> Link:
        return Link(markings.issue(ends), *ends, rng.normal(0, self.settings.initial_weight))

    def _new_link(self, genome: NetworkGenome, markings: Markings, rng: Rng) -> NetworkGenome:
        nodes = [gene for gene in genome if isinstance(gene, Node)]
        linked = {(gene.source, gene.target) for gene in genome if isinstance(gene, Link)}
        backward = self.settings.recurrent
        pairs = ((a.marking, b.marking) for a in nodes for b in nodes if b.depth > (0 if backward else a.depth))
        free = [pair for pair in pairs if pair not in linked]
        return (self._link(pick(free, rng), markings, rng),) if free else ()


def _limited(weight: float) -> float:
    return min(max(weight, -WEIGHT_LIMIT), WEIGHT_LIMIT)


def _without_a_link(genome: NetworkGenome, rng: Rng) -> tuple[NetworkGenome, tuple[Mutation, ...]]:
    """One is always left. A hidden neuron goes with its last link."""
    links = [gene for gene in genome if isinstance(gene, Link)]
    if len(links) < 2:
        return genome, ()
    gone = pick(links, rng)
    linked = {end for link in links if link is not gone for end in (link.source, link.target)}
    idle = (gene for gene in genome if isinstance(gene, Node) and 0 < gene.depth < 1 and gene.marking not in linked)
    lost = (gone.marking, *(gene.marking for gene in idle))
    return tuple(gene for gene in genome if gene.marking not in lost), (Mutation("remove_link", lost),)


def _split_link(
    genome: NetworkGenome, functions: Sequence[Function], markings: Markings, rng: Rng
) -> tuple[NetworkGenome, NetworkGenome]:
    """The genome with one link silenced, and the genes that carry its signal through a new neuron."""
    old = pick([gene for gene in genome if isinstance(gene, Link)], rng)
    depths = {gene.marking: gene.depth for gene in genome if isinstance(gene, Node)}
    # Even in an output's loop, the new neuron must fire before the outputs do.
    depth = min((depths[old.source] + depths[old.target]) / 2, 0.999)
    taken = {gene.marking for gene in genome}
    function = pick(functions, rng) if functions[1:] else functions[0]
    pieces = ("node", "inward", "outward")
    node, inward, outward = (markings.issue((piece, old.marking, function), taken) for piece in pieces)
    # At this weight, a small signal passes a new tanh unchanged.
    unit = 1.0 if functions[1:] else 2 / _SIGMOID_SLOPE
    return (
        tuple(replace(old, weight=0.0) if gene is old else gene for gene in genome),
        (
            Node(node, depth, function),
            Link(inward, old.source, node, unit),
            Link(outward, node, old.target, old.weight),
        ),
    )
