"""Growing the body: a trunk from head to tail, then limbs from the trunk outward."""

import math
from dataclasses import dataclass, replace
from itertools import groupby

from morphogen.creature.body import MAX_LINKS
from morphogen.creature.geometry import Frame, Vector, add, turn
from morphogen.creature.overlap import collide
from morphogen.creature.part import Joint, Part
from morphogen.encodings.developmental.condition import LEFT, MAX_DEPTH, MIDLINE, PLACES, RIGHT, Site, signal_at
from morphogen.encodings.developmental.expression import Expression
from morphogen.encodings.developmental.genes import Gene, Limb, Segment
from morphogen.encodings.developmental.traits import MOST_SHORTFALL, trait_ranges
from morphogen.encodings.settings import EncodingSettings

# A frame here is three unit vectors: along a part, toward its tail side, and toward its back.
_FLANK: Frame = ((0.0, 1.0, 0.0), (-1.0, 0.0, 0.0), (0.0, 0.0, 1.0))
_NECK: Frame = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))
_TAIL: Frame = ((-1.0, 0.0, 0.0), (0.0, -1.0, 0.0), (0.0, 0.0, 1.0))
_SIDE_NAMES = {LEFT: "left", RIGHT: "right"}
MIDLINE_BUDS = {"neck": 0.0, "tail": 1.0}
"""The trunk signal of each."""
# As a share of its segment's length, the distance between two limbs on one flank.
_BETWEEN_PAIRS = 0.5
# The width of the flattest box over its thickness.
_FLATTEST = 8.0
# As a part with a length of less than this many radii would let its child run into its parent.
_STUBBIEST = 1.0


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

    @property
    def on_midline(self) -> bool:
        """Whether it belongs to a neck or a tail."""
        return bool(self.path) and self.site.side == MIDLINE


def grow_body(expression: Expression, settings: EncodingSettings) -> list[Organ]:
    organs = _grow_trunk(expression, settings)
    buds = [(segment, side) for segment in organs for side in (LEFT, RIGHT)]
    if organs and "midline" in expression.rivals:
        buds += [(bud, MIDLINE) for bud in _midline_buds(organs)]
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


def _address(organ: Organ) -> tuple[bool, float, tuple[int, ...]]:
    return organ.on_midline, organ.site.trunk, organ.path


def _midline_buds(trunk: list[Organ]) -> list[Organ]:
    ends = (trunk[0], trunk[0].part.start, _NECK), (trunk[-1], trunk[-1].part.end, _TAIL)
    return [
        replace(segment, site=segment.site._replace(trunk=signal), tip=end, frame=frame)
        for signal, (segment, end, frame) in zip(MIDLINE_BUDS.values(), ends, strict=True)
    ]


def _has_room(new: list[Organ], organs: list[Organ], settings: EncodingSettings) -> bool:
    return (
        len(organs) + len(new) <= settings.max_links
        and _engine_has_room([*organs, *new])
        and not any(
            collide(organ.part, other.part, settings.clearance)
            for index, organ in enumerate(new)
            for other in (*new[:index], *organs)
        )
    )


def _engine_has_room(organs: list[Organ]) -> bool:
    if 2 * len(organs) <= MAX_LINKS:
        return True
    return sum(2 if organ.part.joint and organ.part.joint.second_axis else 1 for organ in organs) <= MAX_LINKS


def _grow_trunk(expression: Expression, settings: EncodingSettings) -> list[Organ]:
    ranges = trait_ranges(settings)["segment"]
    trunk: list[Organ] = []
    start = (0.0, 0.0, 0.0)
    for index in range(PLACES["trunk"]):
        site = Site(signal_at(index, PLACES["trunk"]), signal_at(0, PLACES["depth"]))
        gene = expression.winner("segment", site)
        if gene is None or not isinstance(gene.effect, Segment):
            break
        effect = gene.effect
        length = ranges["length"].confine(effect.length)
        radius = ranges["radius"].confine(effect.radius * (1 - effect.taper) ** index)
        joint = None
        if trunk:
            torque = settings.trunk_strength * math.pi * radius**2
            joint = _joint(trunk[-1], effect, _trunk_axes(effect), settings.joint_limit, torque)
        run, thickness, width = _dimensions(effect, length, radius)
        end = (start[0] - run, 0.0, 0.0)
        across = (0.0, width, 0.0) if width else None
        part = Part(f"trunk{index}", start, end, thickness, joint, True, gene.marking, effect.shape, across)
        segment = Organ(part, site, gene, index, (), (start[0] - run / 2, 0.0, 0.0), _FLANK)
        if not _has_room([segment], trunk, settings):
            break
        trunk.append(segment)
        start = end
    return trunk


def _trunk_axes(segment: Segment) -> tuple[Vector, Vector]:
    # A gait can be its own mirror image with either of these, and so a trunk starts with one.
    sideways = math.cos(2 * segment.hinge) < 0
    first, second = ((0.0, 0.0, 1.0), (0.0, 1.0, 0.0)) if sideways else ((0.0, 1.0, 0.0), (0.0, 0.0, 1.0))
    first, second = turn(first, second, segment.lean)
    return turn(first, (1.0, 0.0, 0.0), segment.slant)[0], second


def _joint(parent: Organ, effect: Segment | Limb, axes: tuple[Vector, Vector], limit: float, torque: float) -> Joint:
    if effect.joint == "rigid":
        return Joint(parent.part.name, axes[0], 0.0, 0.0)
    second = axes[1] if effect.joint == "two_axis" else None
    return Joint(parent.part.name, axes[0], limit * _left_by(effect.stiffness), torque, second)


def _left_by(shortfall: float) -> float:
    return 1 - min(max(shortfall, 0.0), MOST_SHORTFALL)


def _dimensions(effect: Segment | Limb, length: float, radius: float) -> tuple[float, float, float]:
    """From start to end, the radius, and a box's width. No shape outweighs the capsule that it stands for."""
    if effect.shape == "sphere":
        radius = (radius**3 + 0.75 * radius**2 * length) ** (1 / 3)
        return 2 * radius, radius, 0.0
    if effect.shape == "box":
        # A hair is added to the cross-section, so that rounding never makes the part too strong for it.
        side, stretch = radius * math.sqrt(math.pi * (1 + 1e-9)), _FLATTEST ** (min(max(effect.flatness, -1), 1) / 2)
        return length, side / stretch / 2, side * stretch
    return length, radius, 0.0


def _sprout(parent: Organ, side: float, expression: Expression, settings: EncodingSettings) -> list[Organ]:
    """The parts that one bud would grow. The gene at the bud says how many; each digit has its own."""
    bud = Site(parent.site.trunk, signal_at(len(parent.path) + 1, PLACES["depth"]), parent.site.digit, side)
    contested = "midline" if side == MIDLINE else "limb"
    leader = expression.winner(contested, bud)
    if leader is None or not isinstance(leader.effect, Limb):
        return []
    digits = leader.effect.digits if parent.path else 1 if side == MIDLINE else leader.effect.pairs
    sprouts = []
    for digit in range(digits):
        site = bud._replace(digit=signal_at(digit, digits)) if digits > 1 else bud
        if gene := expression.winner(contested, site):
            sprouts.append(_limb_part(parent, site, gene, digit, digits, settings))
    return sprouts


def _limb_part(parent: Organ, site: Site, gene: Gene, digit: int, digits: int, settings: EncodingSettings) -> Organ:
    limb, ranges = gene.effect, trait_ranges(settings)["limb"]
    assert isinstance(limb, Limb)
    length, radius = ranges["length"].confine(limb.length), ranges["radius"].confine(limb.radius)
    grown = _left_by(limb.stunting)
    run, thickness, width = _dimensions(limb, max(grown * length, min(length, _STUBBIEST * radius)), radius)
    along, tailward, back = parent.frame
    if site.side != MIDLINE:
        along, tailward = turn(along, tailward, limb.sweep)
    along, back = turn(along, back, -limb.droop)
    start = parent.tip
    if not parent.path and site.side != MIDLINE:
        start = add(start, _FLANK[0], parent.part.halves[1])
        start = add(start, _FLANK[1], (digit - (digits - 1) / 2) * _BETWEEN_PAIRS * parent.part.length)
    elif digits > 1:
        # Digits stand in a ring around the tip, just clear of one another, and lean outward.
        around = 2 * math.pi * digit / digits
        outward, across = turn(tailward, back, around)
        start = add(start, outward, (max(thickness, width / 2) + settings.clearance) / math.sin(math.pi / digits))
        along, outward = turn(along, outward, limb.spread)
        tailward, back = turn(outward, across, -around)
    end = add(start, along, run)
    axis, other = turn(tailward, back, limb.hinge + limb.twist * len(parent.path))

    path = (*parent.path, digit)
    mirror = -1.0 if site.side > MIDLINE else 1.0
    # A hinge is an axial vector: this reflection makes equal angles give mirrored poses.
    axes = (mirror * axis[0], axis[1], mirror * axis[2]), (mirror * other[0], other[1], mirror * other[2])
    joint = _joint(parent, limb, axes, grown * settings.joint_limit, settings.limb_strength * math.pi * radius**2)
    ends = [(point[0], mirror * point[1], point[2]) for point in (start, end)]
    wide = add((0.0, 0.0, 0.0), axes[0], width) if width else None
    part = Part(
        _name(site, parent.segment, path), ends[0], ends[1], thickness, joint, False, gene.marking, limb.shape, wide
    )
    return Organ(part, site, gene, parent.segment, path, end, (along, tailward, back))


def _name(site: Site, segment: int, path: tuple[int, ...]) -> str:
    limb = f"{_SIDE_NAMES[site.side]}{segment}" if site.side != MIDLINE else "tail" if site.trunk else "neck"
    return f"{limb}_" + "".join("abc"[step] for step in path)
