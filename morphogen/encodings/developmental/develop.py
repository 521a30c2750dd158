"""Development: the pure function from a genome to a body and its controller."""

from morphogen.creature.body import Body
from morphogen.creature.robot import Creature, Inviable
from morphogen.encodings.developmental.anatomy import Organ, grow_body
from morphogen.encodings.developmental.expression import Expression
from morphogen.encodings.developmental.genes import Genome
from morphogen.encodings.developmental.wiring import grow_controller
from morphogen.encodings.settings import EncodingSettings


def develop(genome: Genome, settings: EncodingSettings) -> Creature | Inviable:
    expression = Expression(genome)
    return _creature(grow_body(expression, settings), expression, settings)


def express(genome: Genome, settings: EncodingSettings) -> Expression:
    """The record of where each gene acts during development."""
    return unfold(genome, settings)[0]


def unfold(genome: Genome, settings: EncodingSettings) -> tuple[Expression, list[Organ]]:
    """That record, and the organs."""
    expression = Expression(genome)
    organs = grow_body(expression, settings)
    _creature(organs, expression, settings)
    return expression, organs


def _creature(organs: list[Organ], expression: Expression, settings: EncodingSettings) -> Creature | Inviable:
    if not organs:
        return Inviable("no segment gene is active at the head")
    if len(organs) == 1:
        return Inviable("the body is one segment with no joint")
    if not any(organ.part.joint and organ.part.joint.limit for organ in organs):
        return Inviable("all its joints are rigid")
    body = Body(tuple(organ.part for organ in organs), settings.density)
    return Creature(body, grow_controller(organs, expression, settings))
