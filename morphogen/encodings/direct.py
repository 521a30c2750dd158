"""The direct encoding: every gene acts at one site, and so makes one part, neuron or connection.

Development, founders and the limits on bodies are those of the developmental encoding, so the two
differ only in the reuse of genes. Direct limbs do not branch.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from morphogen.encodings.developmental.anatomy import Organ, grow_body
from morphogen.encodings.developmental.condition import (
    LEFT,
    MAX_DEPTH,
    MIDLINE,
    PLACES,
    RIGHT,
    Condition,
    Site,
    signal_at,
)
from morphogen.encodings.developmental.develop import unfold
from morphogen.encodings.developmental.encoding import DevelopmentalEncoding, Draft, Operator, draw_operator
from morphogen.encodings.developmental.expression import Expression
from morphogen.encodings.developmental.founders import draw_traits, founder
from morphogen.encodings.developmental.genes import (
    MOTOR_SLOT,
    Cell,
    Effect,
    Gene,
    Genome,
    Limb,
    Rhythm,
    Segment,
    Sense,
    Synapse,
    markings_of,
    role,
    with_genes,
)
from morphogen.encodings.developmental.modules import Event
from morphogen.encodings.developmental.perturb import perturb
from morphogen.encodings.developmental.settings import DirectSettings, FounderSettings, MutationSettings
from morphogen.encodings.developmental.structure import NEW_WEIGHT_DEVIATION, delete
from morphogen.encodings.developmental.traits import required_traits, trait_ranges
from morphogen.encodings.developmental.wiring import grow_controller, lag
from morphogen.encodings.settings import MAX_GENES, EncodingSettings
from morphogen.errors import InputError
from morphogen.neat.encoding import Mutation
from morphogen.neat.markings import Markings
from morphogen.seeds import Rng, pick

GENES_FOR_A_PART = 3
_REACH = 0.05


class DirectEncoding(DevelopmentalEncoding):
    reads = ("direct", "founders", "company")

    def __init__(
        self,
        settings: EncodingSettings,
        direct: DirectSettings,
        founders: FounderSettings,
        company: Sequence[Sense] = (),
    ) -> None:
        steps = MutationSettings(step=direct.step, refine_step=direct.refine_step, traits=direct.traits)
        super().__init__(settings, steps, founders, company)
        self.events = direct
        self.max_genes = min(settings.max_genes + GENES_FOR_A_PART * settings.max_links, MAX_GENES)
        self._shared = settings.model_copy(update={"kind": "developmental"})

    def found(self, markings: Markings, rng: Rng) -> Genome:
        model = founder(self.founders, trait_ranges(self._shared), Markings(), rng, company=self.company)
        return spell_out(model, self._shared, markings)

    def adopt(self, genome: Genome, settings: EncodingSettings, markings: Markings) -> Genome:
        return spell_out(genome, settings, markings)

    def mutate(self, genome: Genome, markings: Markings, rng: Rng) -> tuple[Genome, tuple[Mutation, ...]]:
        draft = Draft(genome, *unfold(genome, self.settings), markings, rng)
        mutations = []
        if operator := draw_operator(self._operators(), self.events, rng):
            if len(draft.expressed) < len(genome):
                # The genes of a part that found no room would block its bud for ever.
                genome, loss = delete(genome, draft.hidden)
                mutations.append(replace(loss, operator="prune"))
            if event := operator(replace(draft, genome=genome)):
                genome = event[0]
                mutations.append(event[1])
        acting = replace(draft, genome=genome).expressed
        genome, nudge = perturb(genome, acting, self.ranges, self.rates, rng, by_role=False)
        return genome, (*mutations, nudge)

    def _operators(self) -> dict[str, Operator]:
        return {
            "add_part": self._add_part,
            "remove_part": self._remove_part,
            "connect": self._connect,
            "add_neuron": self._add_neuron,
        }

    def _add_part(self, draft: Draft) -> Event:
        """At a free bud. The part resembles one of its kind, so that it is likely to fit."""
        genome, markings, rng = draft.genome, draft.markings, draft.rng
        organs = draft.organs
        buds = [bud for bud in _buds(organs) if all(bud != organ.site for organ in organs)]
        if not buds or len(organs) == self.settings.max_links or not self._has_room(draft, GENES_FOR_A_PART):
            return None
        bud = pick(buds, rng)
        kind = "limb" if bud.side in (LEFT, RIGHT) else "segment"
        models = [organ.gene.effect for organ in organs if organ.gene.effect.kind == kind]
        stranger = Limb(**draw_traits(required_traits(self.ranges["limb"]), rng), twist=0.0)
        weight = rng.normal(0, NEW_WEIGHT_DEVIATION)
        drive = Synapse("self", "rhythm", MOTOR_SLOT, weight, self.ranges["connection"]["phase"].draw(rng))
        effects = (
            pick(models or [stranger], rng),
            Cell(MOTOR_SLOT, 0.0, self.ranges["neuron"]["time_constant"].low),
            drive,
        )
        genes = [Gene(markings.issue((bud, role(each)), markings_of(genome)), _only(bud), each) for each in effects]
        return with_genes(genome, *genes), Mutation("add_part", tuple(gene.marking for gene in genes))

    def _remove_part(self, draft: Draft) -> Event:
        genome, rng = draft.genome, draft.rng
        organs = draft.organs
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
    if any(organ.on_midline or organ.site.digit != MIDLINE for organ in organs):
        raise InputError(
            "a direct genome cannot hold a neck, a tail or limbs that branch; start from a robot with none"
        )
    grow_controller(organs, expression, settings)
    genes = [
        Gene(markings.issue((organ.site, role(gene.effect))), _only(organ.site), _at(organ, gene.effect, expression))
        for organ in organs
        for gene in expression.whole.values()
        if organ.site in expression.territories.get(gene.marking, ())
        and (organ is organs[0] or not isinstance(gene.effect, Rhythm))
    ]
    return with_genes((), *genes)


def _at(organ: Organ, effect: Effect, expression: Expression) -> Effect:
    """The effect with its patterns worked out for one part."""
    match effect:
        case Limb():
            return replace(effect, hinge=effect.hinge + effect.twist * (len(organ.path) - 1), twist=0.0, digits=1)
        case Segment():
            return replace(effect, radius=effect.radius * (1 - effect.taper) ** organ.segment, taper=0.0)
        case Rhythm():
            return Rhythm(effect.frequency, 0.0, 0.0, 0.0)
        case Synapse(source="rhythm"):
            return replace(effect, phase=effect.phase - lag(organ, expression))
    return effect
