"""Development: the pure function from a genome to a body and its controller."""

from morphogen.creature.body import Body
from morphogen.creature.robot import Creature, Inviable
from morphogen.encodings.developmental.anatomy import grow_body
from morphogen.encodings.developmental.expression import Expression
from morphogen.encodings.developmental.genes import Genome
from morphogen.encodings.developmental.wiring import grow_controller
from morphogen.encodings.settings import EncodingSettings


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
