"""Development: the pure function from a genome to a body and its controller."""

from collections.abc import Hashable
from dataclasses import dataclass

from morphogen.creature.body import Body
from morphogen.creature.controller import Controller
from morphogen.encodings.developmental.anatomy import grow_body
from morphogen.encodings.developmental.expression import Expression
from morphogen.encodings.developmental.genes import Genome
from morphogen.encodings.developmental.settings import EncodingSettings
from morphogen.encodings.developmental.wiring import grow_controller


@dataclass(frozen=True)
class Creature:
    """Every part, neuron and connection names the gene that made it."""

    body: Body
    controller: Controller

    @property
    def phenotype(self) -> Hashable:
        """All that matters to a score. Two genomes can share it."""
        body, controller = self.body, self.controller
        return (
            body.density,
            tuple((part.name, part.start, part.end, part.radius, part.joint) for part in body.parts),
            controller.frequency,
            tuple((neuron.name, neuron.bias, neuron.time_constant) for neuron in controller.neurons),
            tuple((c.source, c.target, c.weight, c.phase, c.modulates) for c in controller.connections),
        )


@dataclass(frozen=True)
class Inviable:
    reason: str


def develop(genome: Genome, settings: EncodingSettings) -> Creature | Inviable:
    return _develop(Expression(genome), settings)


def express(genome: Genome, settings: EncodingSettings) -> Expression:
    """The record of where each gene acts during development."""
    expression = Expression(genome)
    _develop(expression, settings)
    return expression


def _develop(expression: Expression, settings: EncodingSettings) -> Creature | Inviable:
    organs = grow_body(expression, settings)
    if not organs:
        return Inviable("no segment gene is active at the head")
    if len(organs) == 1:
        return Inviable("the body is one segment with no joint")
    body = Body(tuple(organ.part for organ in organs), settings.density)
    return Creature(body, grow_controller(organs, expression, settings))
