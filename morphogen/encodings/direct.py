"""The direct encoding: every gene acts at one site, and so makes one part, neuron or connection.

Development, founders and the limits on bodies are those of the developmental encoding, so the two
differ only in the reuse of genes. Direct limbs do not branch.
"""

from collections.abc import Iterator
from dataclasses import replace

from morphogen.encodings.developmental.anatomy import Organ, grow_body
from morphogen.encodings.developmental.condition import LEFT, MAX_DEPTH, PLACES, RIGHT, Condition, Site, signal_at
from morphogen.encodings.developmental.encoding import DevelopmentalEncoding
from morphogen.encodings.developmental.expression import Expression
from morphogen.encodings.developmental.founders import draw_traits
from morphogen.encodings.developmental.genes import (
    MAX_GENES,
    MOTOR_SLOT,
    Cell,
    Effect,
    Gene,
    Genome,
    Limb,
    Rhythm,
    Synapse,
    markings_of,
    role,
    with_genes,
)
from morphogen.encodings.developmental.perturb import perturb
from morphogen.encodings.developmental.settings import (
    DirectSettings,
    EncodingSettings,
    FounderSettings,
    MutationSettings,
)
from morphogen.encodings.developmental.structure import GENES_FOR_A_NEURON, add_neuron, connect, delete
from morphogen.encodings.developmental.wiring import grow_controller, lag
from morphogen.errors import InputError
from morphogen.neat.encoding import Mutation
from morphogen.neat.markings import Markings
from morphogen.seeds import Rng, pick

GENES_FOR_A_PART = 3
_REACH = 0.05


class DirectEncoding(DevelopmentalEncoding):
    def __init__(self, settings: EncodingSettings, rates: DirectSettings, founders: FounderSettings | Genome) -> None:
        steps = MutationSettings(step=rates.step, refine_step=rates.refine_step, traits=rates.traits)
        super().__init__(settings, steps, founders)
        self.events = rates
        self.max_genes = min(settings.max_genes + GENES_FOR_A_PART * settings.max_links, MAX_GENES)

    def found(self, markings: Markings, rng: Rng) -> Genome:
        if isinstance(self._founders, FounderSettings):
            shared = self.settings.model_copy(update={"kind": "developmental"})
            model = DevelopmentalEncoding(shared, self.rates, self._founders).found(Markings(), rng)
            return spell_out(model, shared, markings)
        return super().found(markings, rng)

    def _mutations(self, genome: Genome, markings: Markings, rng: Rng) -> Iterator[tuple[Genome, Mutation]]:
        expression = self._express(genome)
        expressed = [gene for gene in genome if gene.marking in expression.territories] or list(genome)
        synapses = [gene for gene in expressed if isinstance(gene.effect, Synapse)]
        room, event = self.max_genes - len(genome), None
        operator = self.events.draw_operator(rng)
        if operator and len(expressed) < len(genome):
            # The genes of a part that found no room would block its bud for ever.
            genome, loss = delete(genome, [gene for gene in genome if gene.marking not in expression.territories])
            yield genome, loss
        match operator:
            case "add_part" if room >= GENES_FOR_A_PART:
                event = self._add_part(genome, markings, rng)
            case "remove_part":
                event = self._remove_part(genome, rng)
            case "connect" if room > 0 and synapses:
                event = connect(genome, pick(synapses, rng).condition, markings, rng)
            case "add_neuron" if room >= GENES_FOR_A_NEURON and synapses:
                event = add_neuron(genome, pick(synapses, rng), self._ranges, markings, rng)
        if event:
            yield event
            genome = event[0]
        acting = [gene for gene in genome if gene.marking in expression.territories] or list(genome)
        yield perturb(genome, acting, self._ranges, self.rates, rng, by_role=False)

    def _add_part(self, genome: Genome, markings: Markings, rng: Rng) -> tuple[Genome, Mutation] | None:
        """At a free bud. The part resembles one of its kind, so that it is likely to fit."""
        organs = grow_body(Expression(genome), self.settings)
        buds = [bud for bud in _buds(organs) if all(bud != organ.site for organ in organs)]
        if not buds or len(organs) == self.settings.max_links:
            return None
        bud = pick(buds, rng)
        kind = "limb" if bud.side in (LEFT, RIGHT) else "segment"
        models = [organ.gene.effect for organ in organs if organ.gene.effect.kind == kind]
        stranger = Limb(**draw_traits(self._ranges["limb"], rng), twist=0.0)
        drive = Synapse("self", "rhythm", MOTOR_SLOT, rng.normal(0, 0.5), self._ranges["connection"]["phase"].draw(rng))
        effects = (
            pick(models or [stranger], rng),
            Cell(MOTOR_SLOT, 0.0, self._ranges["neuron"]["time_constant"].low),
            drive,
        )
        genes = [Gene(markings.issue((bud, role(each)), markings_of(genome)), _only(bud), each) for each in effects]
        return with_genes(genome, *genes), Mutation("add_part", tuple(gene.marking for gene in genes))

    def _remove_part(self, genome: Genome, rng: Rng) -> tuple[Genome, Mutation] | None:
        organs = grow_body(Expression(genome), self.settings)
        parents = {organ.part.joint.parent for organ in organs if organ.part.joint}
        tips = [organ for organ in organs[1:] if organ.part.name not in parents]
        if len(organs) <= 2:
            return None
        there = _only(pick(tips, rng).site)
        return delete(genome, [gene for gene in genome if gene.condition == there])


def _buds(organs: list[Organ]) -> Iterator[Site]:
    for organ in organs:
        depth = signal_at(len(organ.path) + 1, PLACES["depth"])
        if not organ.path:
            yield from (organ.site._replace(depth=depth, side=side) for side in (LEFT, RIGHT))
            if organ.segment + 1 < PLACES["trunk"]:
                yield organ.site._replace(trunk=signal_at(organ.segment + 1, PLACES["trunk"]))
        elif len(organ.path) < MAX_DEPTH:
            yield organ.site._replace(depth=depth)


def _only(site: Site) -> Condition:
    return Condition(*((value - _REACH, value + _REACH) for value in site))


def spell_out(genome: Genome, settings: EncodingSettings, markings: Markings) -> Genome:
    """A direct genome that grows the same creature. Genes for the same thing at the same site share a marking."""
    expression = Expression(genome)
    organs = grow_body(expression, settings)
    if not organs:
        return genome
    if any(isinstance(organ.gene.effect, Limb) and organ.gene.effect.digits > 1 and organ.path[1:] for organ in organs):
        raise InputError("a direct genome cannot hold limbs that branch; start from a robot that has none")
    grow_controller(organs, expression, settings)
    genes = [
        Gene(markings.issue((organ.site, role(gene.effect))), _only(organ.site), _at(organ, gene.effect, expression))
        for organ in organs
        for gene in genome
        if organ.site in expression.territories.get(gene.marking, ())
        and (organ is organs[0] or not isinstance(gene.effect, Rhythm))
    ]
    return with_genes((), *genes)


def _at(organ: Organ, effect: Effect, expression: Expression) -> Effect:
    """The effect with its patterns worked out for one part."""
    match effect:
        case Limb():
            return replace(effect, hinge=effect.hinge + effect.twist * (len(organ.path) - 1), twist=0.0, digits=1)
        case Rhythm():
            return Rhythm(effect.frequency, 0.0, 0.0, 0.0)
        case Synapse(source="rhythm"):
            return replace(effect, phase=effect.phase - lag(organ, expression))
    return effect
