"""Growing the controller: a circuit in every part, linked to the circuits around it."""

from collections.abc import Sequence

from morphogen.creature.body import AXIS_MARKS
from morphogen.creature.controller import (
    MAX_CONNECTIONS,
    MAX_NEURONS,
    MOTOR,
    RHYTHM,
    Connection,
    Controller,
    Neuron,
)
from morphogen.creature.senses import COMPANY_SENSES, HEAD_SENSES, SENSES, lateral, signal_name
from morphogen.encodings.developmental.anatomy import Organ
from morphogen.encodings.developmental.condition import MIDLINE
from morphogen.encodings.developmental.expression import Expression
from morphogen.encodings.developmental.genes import MOTOR_SLOT, Cell, Relation, Rhythm, Slot, Synapse
from morphogen.encodings.developmental.traits import trait_ranges
from morphogen.encodings.settings import EncodingSettings

# The right side reads these senses with the opposite sign, so both sides obey one rule.
_LATERAL_SENSES = ("roll", *lateral(SENSES))


def grow_controller(organs: Sequence[Organ], expression: Expression, settings: EncodingSettings) -> Controller:
    neurons = _grow_neurons(organs, expression, settings)
    connections = _grow_connections(organs, neurons, expression)
    frequency = 0.0
    pacemaker = expression.winner("rhythm", organs[0].site)
    if pacemaker and isinstance(pacemaker.effect, Rhythm):
        frequency = trait_ranges(settings)["rhythm"]["frequency"].confine(pacemaker.effect.frequency)
        expression.record(pacemaker, organs[0].site, organs[0].part.name)
    return Controller(frequency, tuple(neurons.values()), tuple(connections))


def _neuron_name(organ: Organ, slot: Slot) -> str:
    return signal_name(organ.part.name, f"hidden{slot}" if slot > MOTOR_SLOT else MOTOR + AXIS_MARKS[-slot])


def _axes(organ: Organ) -> int:
    return len(organ.part.joint.axes) if organ.part.joint else 0


def _grow_neurons(organs: Sequence[Organ], expression: Expression, settings: EncodingSettings) -> dict[str, Neuron]:
    time_constants = trait_ranges(settings)["neuron"]["time_constant"]
    slots = sorted(
        (rivals[0].effect.slot, role)
        for role, rivals in expression.rivals.items()
        if isinstance(rivals[0].effect, Cell)
    )
    neurons: dict[str, Neuron] = {}
    for slot, role in slots:
        for organ in (each for each in organs if slot > MOTOR_SLOT or _axes(each) > -slot):
            gene = expression.winner(role, organ.site)
            if gene and isinstance(cell := gene.effect, Cell) and len(neurons) < MAX_NEURONS:
                name = _neuron_name(organ, slot)
                neurons[name] = Neuron(name, cell.bias, time_constants.confine(cell.time_constant), gene.marking)
                expression.record(gene, organ.site, organ.part.name)
    return neurons


def _grow_connections(organs: Sequence[Organ], neurons: dict[str, Neuron], expression: Expression) -> list[Connection]:
    # Sorted by role and not by gene, so that a duplication cannot even change the order of a sum.
    roles = sorted((r for r, rivals in expression.rivals.items() if isinstance(rivals[0].effect, Synapse)), key=repr)
    connections = []
    for organ, relatives in zip(organs, _relatives(organs), strict=True):
        for role in roles:
            gene = expression.winner(role, organ.site)
            if gene is None or not isinstance(synapse := gene.effect, Synapse):
                continue
            target = _neuron_name(organ, synapse.target)
            if target not in neurons:
                continue
            mirrored = synapse.source in _LATERAL_SENSES and organ.site.side > MIDLINE
            weight = -synapse.weight if mirrored else synapse.weight
            phase = synapse.phase - lag(organ, expression) if synapse.source == RHYTHM else 0.0
            for source in _sources(synapse, relatives[synapse.relation], neurons):
                connections.append(Connection(source, target, weight, phase, synapse.modulates, gene.marking))
                expression.record(gene, organ.site, organ.part.name)
    return connections[:MAX_CONNECTIONS]


def _sources(synapse: Synapse, relatives: list[Organ], neurons: dict[str, Neuron]) -> list[str]:
    source = synapse.source
    if isinstance(source, int):
        return [name for organ in relatives if (name := _neuron_name(organ, source)) in neurons]
    if source == RHYTHM or source in HEAD_SENSES or source in COMPANY_SENSES:
        return [source]
    return [signal_name(organ.part.name, source) for organ in relatives if _axes(organ) or source == "touch"]


def lag(organ: Organ, expression: Expression) -> float:
    """By how much the rhythm in this part trails that in the head."""
    gene = expression.winner("rhythm", organ.site)
    if gene is None or not isinstance(rhythm := gene.effect, Rhythm):
        return 0.0
    expression.record(gene, organ.site, organ.part.name)
    on_the_right = organ.site.side > MIDLINE
    return rhythm.trunk_lag * organ.segment + rhythm.depth_lag * len(organ.path) + rhythm.side_lag * on_the_right


def _relatives(organs: Sequence[Organ]) -> list[dict[Relation, list[Organ]]]:
    at = {(organ.segment, organ.path, organ.site.side): [organ] for organ in organs if not organ.on_midline}
    named = {organ.part.name: organ for organ in organs}
    children: dict[str, list[Organ]] = {name: [] for name in named}
    for organ in organs:
        if organ.part.joint:
            children[organ.part.joint.parent].append(organ)
    return [
        {
            "self": [organ],
            "parent": [named[organ.part.joint.parent]] if organ.part.joint else [],
            "child": children[organ.part.name],
            "mirror": at.get((organ.segment, organ.path, 1 - organ.site.side), []) if organ.path else [],
            "ahead": at.get((organ.segment - 1, organ.path, organ.site.side), []),
            "behind": at.get((organ.segment + 1, organ.path, organ.site.side), []),
        }
        for organ in organs
    ]
