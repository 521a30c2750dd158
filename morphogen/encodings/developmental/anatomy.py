"""Growing the body: a trunk from head to tail, then limbs from the trunk outward."""

import math
from dataclasses import dataclass
from itertools import groupby

from morphogen.creature.body import Joint, Part, collide
from morphogen.creature.geometry import Vector, add, turn
from morphogen.encodings.developmental.condition import LEFT, MAX_DEPTH, MIDLINE, PLACES, RIGHT, Site, signal_at
from morphogen.encodings.developmental.expression import Expression
from morphogen.encodings.developmental.genes import Gene, Limb, Segment
from morphogen.encodings.developmental.traits import trait_ranges
from morphogen.encodings.settings import EncodingSettings

Frame = tuple[Vector, Vector, Vector]
"""Unit vectors along a part, toward its tail side, and toward its back."""

_FLANK: Frame = ((0.0, 1.0, 0.0), (-1.0, 0.0, 0.0), (0.0, 0.0, 1.0))
_SIDE_NAMES = {LEFT: "left", RIGHT: "right"}


@dataclass(frozen=True, slots=True)
class Organ:
    """A grown part, with its place in the embryo."""

    part: Part
    site: Site
    gene: Gene
    segment: int
    path: tuple[int, ...]
    """Which digit it is at each step from the trunk; empty for a segment."""
    tip: Vector
    frame: Frame
    """`tip` and `frame` are worked out for the left side; the right is its mirror image."""


def grow_body(expression: Expression, settings: EncodingSettings) -> list[Organ]:
    organs = _grow_trunk(expression, settings)
    buds = [(segment, side) for segment in organs for side in (LEFT, RIGHT)]
    for _ in range(MAX_DEPTH):
        sprouts = [sprout for parent, side in buds for sprout in _sprout(parent, side, expression, settings)]
        grown = []
        # Mirror images grow together or not at all, so that a lack of room never breaks symmetry.
        pairs = [list(twins) for _, twins in groupby(sorted(sprouts, key=_address), key=_address)]
        together = [[organ] for pair in pairs for organ in pair] if settings.kind == "direct" else pairs
        for new in together:
            if _has_room(new, organs, settings):
                organs += new
                grown += new
        buds = [(organ, organ.site.side) for organ in grown]
    for organ in organs:
        expression.record(organ.gene, organ.site, organ.part.name)
    return organs


def _address(organ: Organ) -> tuple[int, tuple[int, ...]]:
    return organ.segment, organ.path


def _has_room(new: list[Organ], organs: list[Organ], settings: EncodingSettings) -> bool:
    return len(organs) + len(new) <= settings.max_links and not any(
        collide(organ.part, other.part, settings.clearance)
        for index, organ in enumerate(new)
        for other in (*new[:index], *organs)
    )


def _grow_trunk(expression: Expression, settings: EncodingSettings) -> list[Organ]:
    ranges = trait_ranges(settings)["segment"]
    trunk: list[Organ] = []
    start = (0.0, 0.0, 0.0)
    for index in range(PLACES["trunk"]):
        site = Site(signal_at(index, PLACES["trunk"]), signal_at(0, PLACES["depth"]))
        gene = expression.winner("segment", site)
        if gene is None or not isinstance(gene.effect, Segment):
            break
        length, radius = ranges["length"].confine(gene.effect.length), ranges["radius"].confine(gene.effect.radius)
        joint = None
        if trunk:
            # Any other axis would break the mirror symmetry.
            axis = (0.0, 0.0, 1.0) if math.cos(2 * gene.effect.hinge) < 0 else (0.0, 1.0, 0.0)
            torque = settings.trunk_strength * math.pi * radius**2
            joint = Joint(trunk[-1].part.name, axis, settings.joint_limit, torque)
        end = (start[0] - length, 0.0, 0.0)
        part = Part(f"trunk{index}", start, end, radius, joint, trunk=True, gene=gene.marking)
        segment = Organ(part, site, gene, index, (), (start[0] - length / 2, 0.0, 0.0), _FLANK)
        if not _has_room([segment], trunk, settings):
            break
        trunk.append(segment)
        start = end
    return trunk


def _sprout(parent: Organ, side: float, expression: Expression, settings: EncodingSettings) -> list[Organ]:
    """The parts that one bud would grow. The gene at the bud says how many; each digit has its own."""
    bud = Site(parent.site.trunk, signal_at(len(parent.path) + 1, PLACES["depth"]), parent.site.digit, side)
    leader = expression.winner("limb", bud)
    if leader is None or not isinstance(leader.effect, Limb):
        return []
    digits = leader.effect.digits if parent.path else 1
    sprouts = []
    for digit in range(digits):
        site = bud._replace(digit=signal_at(digit, digits)) if digits > 1 else bud
        if gene := expression.winner("limb", site):
            sprouts.append(_limb_part(parent, site, gene, digit, digits, settings))
    return sprouts


def _limb_part(parent: Organ, site: Site, gene: Gene, digit: int, digits: int, settings: EncodingSettings) -> Organ:
    limb, ranges = gene.effect, trait_ranges(settings)["limb"]
    assert isinstance(limb, Limb)
    length, radius = ranges["length"].confine(limb.length), ranges["radius"].confine(limb.radius)
    along, tailward, back = parent.frame
    along, tailward = turn(along, tailward, limb.sweep)
    along, back = turn(along, back, -limb.droop)
    start = parent.tip
    if not parent.path:
        start = add(start, _FLANK[0], parent.part.radius)
    elif digits > 1:
        # Digits stand in a ring around the tip, just clear of one another, and lean outward.
        around = 2 * math.pi * digit / digits
        outward, across = turn(tailward, back, around)
        start = add(start, outward, (radius + settings.clearance) / math.sin(math.pi / digits))
        along, outward = turn(along, outward, limb.spread)
        tailward, back = turn(outward, across, -around)
    end = add(start, along, length)
    axis, _ = turn(tailward, back, limb.hinge + limb.twist * len(parent.path))

    path = (*parent.path, digit)
    mirror = -1.0 if site.side > MIDLINE else 1.0
    # A hinge is an axial vector: this reflection makes equal angles give mirrored poses.
    axis = (mirror * axis[0], axis[1], mirror * axis[2])
    joint = Joint(parent.part.name, axis, settings.joint_limit, settings.limb_strength * math.pi * radius**2)
    name = f"{_SIDE_NAMES[site.side]}{parent.segment}_" + "".join("abc"[step] for step in path)
    ends = [(point[0], mirror * point[1], point[2]) for point in (start, end)]
    part = Part(name, ends[0], ends[1], radius, joint, gene=gene.marking)
    return Organ(part, site, gene, parent.segment, path, end, (along, tailward, back))
