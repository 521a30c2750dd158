"""Making room in a body: for segments between others, and for new parts within `max_links`."""

from dataclasses import replace

from morphogen.creature.body import MAX_LINKS
from morphogen.encodings.developmental.anatomy import Organ, grow_body
from morphogen.encodings.developmental.condition import EVERYWHERE, MAX_SEGMENTS, PLACES, signal_at, with_trunk_shifted
from morphogen.encodings.developmental.expression import Expression
from morphogen.encodings.developmental.genes import Gene, Genome, Limb, Segment, role
from morphogen.encodings.settings import EncodingSettings
from morphogen.neat.encoding import Mutation

_LAST_SEGMENT = signal_at(MAX_SEGMENTS - 1, MAX_SEGMENTS)
# No limb is cut back to fewer parts than this for the sake of a segment.
_SHORTEST_CUT = 2


def shifted(genome: Genome, first: int, by: int) -> Genome:
    """With the conditions of a trunk that gains `by` segments before the one numbered `first` or, with -1, loses it."""

    def stays(gene: Gene) -> bool:
        low, _ = trunk = gene.condition.trunk
        return not isinstance(gene.effect, Segment) and (trunk == EVERYWHERE or low > _LAST_SEGMENT)

    return tuple(g if stays(g) else replace(g, condition=with_trunk_shifted(g.condition, first, by)) for g in genome)


def cut_back(gene: Gene, depth: int) -> Gene:
    """So that it acts neither at that step along a limb nor beyond."""
    (low, high), edge = gene.condition.depth, depth / PLACES["depth"]
    return replace(gene, condition=replace(gene.condition, depth=(min(low, edge), min(high, edge))))


def fitted(genome: Genome, record: Mutation, parts_before: int, settings: EncodingSettings) -> Genome | None:
    """A genome after a duplication, or None unless that adds parts and fits.

    In a full body, longer limbs displace the hindmost segments; and more segments, a neck, a tail or far tips.
    Otherwise a body that filled up one way could never try the other.
    """
    boundless = settings.model_copy(update={"max_links": MAX_LINKS})
    organs = grow_body(Expression(genome), boundless)
    if len(organs) <= parts_before:
        return None
    for _ in range(MAX_SEGMENTS):
        if len(organs) <= settings.max_links:
            return genome if any(organ.gene.marking in record.genes for organ in organs) else None
        if (smaller := _giving_way(genome, organs, record.operator)) is None:
            break
        genome, organs = smaller, grow_body(Expression(smaller), boundless)
    return None


def _giving_way(genome: Genome, organs: list[Organ], operator: str) -> Genome | None:
    last, deepest = max(organ.segment for organ in organs), max(len(organ.path) for organ in organs)
    if operator.endswith("_tip") and last > 0:
        return shifted(genome, last, -1)
    if not operator.endswith(("_segment", "_trunk")):
        return None
    if any(organ.on_midline for organ in organs):
        return tuple(cut_back(gene, 1) if role(gene.effect) == "midline" else gene for gene in genome)
    if deepest > _SHORTEST_CUT:
        return tuple(cut_back(gene, deepest) if isinstance(gene.effect, Limb) else gene for gene in genome)
    return None
