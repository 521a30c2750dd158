"""A compositional pattern-producing network: asked about each place in the body, it says what grows there.

Its inputs are a place along the trunk and along the limb. Its outputs say whether a part grows, and give that
part's shape and motor circuit. The left side is the mirror image of the right.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product, takewhile
from typing import Annotated, Any, get_args

import numpy as np
from pydantic import AfterValidator, Field

from morphogen.creature.geometry import Floats
from morphogen.creature.robot import Creature, Inviable
from morphogen.encodings.blueprint import ANY_COMPANY, Kind, Module, build, likely_traits, module_ranges
from morphogen.encodings.developmental.condition import MAX_DEPTH, MAX_SEGMENTS
from morphogen.encodings.developmental.genes import Sense
from morphogen.encodings.developmental.perturb import refined_value
from morphogen.encodings.developmental.traits import Range
from morphogen.encodings.network import (
    WEIGHT_LIMIT,
    Function,
    Link,
    NetworkEncoding,
    NetworkGenome,
    NetworkSettings,
    Node,
)
from morphogen.encodings.settings import MAX_GENES, EncodingSettings
from morphogen.neat.encoding import Mutation
from morphogen.neat.markings import Markings
from morphogen.schema import Share
from morphogen.seeds import Rng

_FUNCTIONS: dict[Function, Callable[[Floats], Floats]] = {
    "tanh": np.tanh,
    "sine": np.sin,
    "gauss": lambda drive: np.exp(-np.square(drive)),
    "abs": np.abs,
}
_PRESENT = "present"
_PLACES = list(product(range(MAX_SEGMENTS), range(MAX_DEPTH + 1)))
# The head and the first part of a limb lie at 0, so a bias alone decides what they are like.
_INPUTS = {
    "bias": np.ones(len(_PLACES)),
    "trunk": np.array([segment / 2 for segment, _ in _PLACES]),
    "depth": np.array([max(depth - 1.0, 0.0) for _, depth in _PLACES]),
}
_NOTHING = [0.0] * len(_PLACES)
_WEIGHTS = Range(-WEIGHT_LIMIT, WEIGHT_LIMIT, unit=2.0)
# A founder's phases and hinges may change by any amount from place to place. Its other traits hardly do.
_PATTERNS = {("trunk", "limb phase"): 2.0, ("trunk", "segment phase"): 2.0}
_PATTERNS |= {("depth", "limb phase"): 1.0, ("depth", "limb hinge"): 1.0}
_REFINE_SCATTER = 0.8
_SPARE_GENES = 60


def _well_formed(genome: NetworkGenome) -> NetworkGenome:
    if [gene.marking for gene in genome] != sorted({gene.marking for gene in genome}):
        raise ValueError("the genes' markings should all differ, and stand in rising order")
    return genome


class Cppn:
    genome_type: Any = Annotated[NetworkGenome, Field(max_length=MAX_GENES), AfterValidator(_well_formed)]
    reads = ("company",)

    class Settings(EncodingSettings):
        """A CPPN. A child may gain a neuron or a link, and then has every weight changed."""

        add_node: Share = 0.1
        """Rate of splitting a link with a new neuron: a tanh, a sine, a Gaussian or an absolute value."""
        add_link: Share = 0.3
        """Rate of adding a link."""
        weight_step: float = Field(default=0.08, gt=0, le=WEIGHT_LIMIT)
        """Mean standard deviation of the change in every weight. A trait's whole range is 2."""
        refine_step: float = Field(default=0.015, gt=0, le=1)
        """Least such deviation in a refined child, as a share of that range."""

    def __init__(self, settings: Settings, company: tuple[Sense, ...] = ()) -> None:
        self.settings, self.company, self.ranges = settings, company, module_ranges(settings, company)
        self._plain, self._widest = module_ranges(settings), module_ranges(settings, ANY_COMPANY)
        self.max_genes = min(settings.max_genes + _SPARE_GENES, MAX_GENES)
        rates = NetworkSettings(
            **settings.model_dump(include={"add_node", "add_link", "weight_step"}), initial_weight=0.1
        )
        self._network = NetworkEncoding(0, 0, rates, self.max_genes, get_args(Function))

    def found(self, markings: Markings, rng: Rng) -> NetworkGenome:
        """With no hidden neuron."""
        weights = self._likely_weights(rng)
        names = dict.fromkeys([*_INPUTS, *(target for _, target in weights)])
        nodes = {name: Node(markings.issue(name), float(name not in _INPUTS), name=name) for name in names}
        links = (
            Link(markings.issue(ends), nodes[ends[0]].marking, nodes[ends[1]].marking, weight)
            for ends, weight in weights.items()
        )
        return *nodes.values(), *links

    def _likely_weights(self, rng: Rng) -> dict[tuple[str, str], float]:
        """By the names of their ends. The biases give what a developmental founder would have."""
        weights = {}
        for kind, spans in self.ranges.items():
            for name, value in likely_traits(kind, self.settings, self.company, rng).items():
                weights["bias", f"{kind} {name}"] = 2 * (value - spans[name].low) / (spans[name].width or 1.0) - 1
        weights |= {ends: rng.uniform(-most, most) for ends, most in _PATTERNS.items()}
        # Parts grow until the input has outweighed the bias: up to six segments, and two parts along a limb.
        weights |= {("bias", f"segment {_PRESENT}"): rng.uniform(0, 0.6), ("trunk", f"segment {_PRESENT}"): -0.2}
        weights |= {("bias", f"limb {_PRESENT}"): rng.uniform(0, 0.8), ("depth", f"limb {_PRESENT}"): -0.4}
        return {ends: _WEIGHTS.evolved(weight) for ends, weight in weights.items()}

    def develop(self, genome: NetworkGenome) -> Creature | Inviable:
        outputs = _outputs(genome)

        def traits(kind: Kind, place: int) -> dict[str, float]:
            return {
                name: span.confine(span.low + span.width * (outputs.get(f"{kind} {name}", _NOTHING)[place] + 1) / 2)
                for name, span in self._widest[kind].items()
                if name in self._plain[kind] or f"{kind} {name}" in outputs
            }

        def grows(place: int) -> bool:
            kind = "limb" if _PLACES[place][1] else "segment"
            return place == 0 or outputs.get(f"{kind} {_PRESENT}", _NOTHING)[place] > 0

        rows = []
        for first in takewhile(grows, range(0, len(_PLACES), MAX_DEPTH + 1)):
            limb = takewhile(grows, range(first + 1, first + MAX_DEPTH + 1))
            rows.append([Module(traits("segment", first)), *(Module(traits("limb", place)) for place in limb)])
        return build(traits("rhythm", 0), rows, self.settings)

    def mutate(self, genome: NetworkGenome, markings: Markings, rng: Rng) -> tuple[NetworkGenome, Sequence[Mutation]]:
        genome = self._aware(_connected(genome), markings)
        if not any(isinstance(gene, Link) for gene in genome):
            return genome, [Mutation("perturb")]
        child, records = self._network.mutate(genome, markings, rng)
        return tuple(_with_weight(gene, gene.weight) if isinstance(gene, Link) else gene for gene in child), records

    def _aware(self, genome: NetworkGenome, markings: Markings) -> NetworkGenome:
        """One that was bred with no object or opponent about gains an idle output to steer by each."""
        present = {gene.name for gene in genome if isinstance(gene, Node)}
        wanted = (f"limb {name}" for name in self.ranges["limb"] if name not in self._plain["limb"])
        lacking = [name for name in wanted if name not in present][: max(self.max_genes - len(genome), 0)]
        return *genome, *(Node(markings.issue(name), 1.0, name=name) for name in lacking)

    def refine(self, gene: Node | Link, counterparts: Sequence[Node | Link], rng: Rng) -> Node | Link:
        # A link that was split stays silent.
        if isinstance(gene, Node) or not gene.weight:
            return gene
        weights = [other.weight for other in counterparts if isinstance(other, Link)]
        step = self.settings.refine_step
        return _with_weight(gene, refined_value(gene.weight, weights, _WEIGHTS, step, _REFINE_SCATTER, rng))

    def explore(self, genome: NetworkGenome, share: float, rng: Rng) -> NetworkGenome:
        """Draw some of a founder's links afresh, but none that says which parts grow."""
        names = {gene.marking: gene.name or "" for gene in genome if isinstance(gene, Node)}
        fresh, genes = self._likely_weights(rng), list(genome)
        for place, gene in enumerate(genome):
            if isinstance(gene, Link):
                ends = names.get(gene.source, ""), names.get(gene.target, "")
                chance = math.sqrt(share) if ends in _PATTERNS else share
                if ends in fresh and not ends[1].endswith(_PRESENT) and rng.random() < chance:
                    genes[place] = _with_weight(gene, fresh[ends])
        return tuple(genes)

    def blend(self, first: Node | Link, second: Node | Link, share: float) -> Node | Link:
        gene = self._network.blend(first, second, share)
        return _with_weight(gene, gene.weight) if isinstance(gene, Link) else gene

    def difference(self, first: Node | Link, second: Node | Link) -> float:
        return self._network.difference(first, second)


def _with_weight(link: Link, weight: float) -> Link:
    return replace(link, weight=_WEIGHTS.evolved(weight))


def _connected(genome: NetworkGenome) -> NetworkGenome:
    """Without the links to or from a neuron that was knocked out."""
    nodes = {gene.marking for gene in genome if isinstance(gene, Node)}
    return tuple(gene for gene in genome if isinstance(gene, Node) or {gene.source, gene.target} <= nodes)


def _outputs(genome: NetworkGenome) -> dict[str, list[float]]:
    """By name, a value for each of the places. An output is the plain sum of what it gets."""
    incoming: dict[int, list[Link]] = {}
    for gene in genome:
        if isinstance(gene, Link):
            incoming.setdefault(gene.target, []).append(gene)
    signals: dict[int, Floats] = {}
    outputs = {}
    for node in sorted((gene for gene in genome if isinstance(gene, Node)), key=lambda node: node.depth):
        drive = np.zeros(len(_PLACES))
        for link in incoming.get(node.marking, ()):
            if link.source in signals:
                drive += link.weight * signals[link.source]
        if node.name is None:
            signals[node.marking] = _FUNCTIONS[node.function](drive).clip(-WEIGHT_LIMIT, WEIGHT_LIMIT)
        elif node.name in _INPUTS:
            signals[node.marking] = _INPUTS[node.name]
        else:
            outputs[node.name] = drive.tolist()
    return outputs
