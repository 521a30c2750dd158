"""Duplications that make structure: each copies the genes of a module, with its circuit, to a place beside it.

Every operator takes the organ to work on, and returns None if that has no such duplication.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

from morphogen.encodings.developmental.anatomy import MIDLINE_BUDS, Organ
from morphogen.encodings.developmental.condition import (
    EVERYWHERE,
    MAX_DEPTH,
    MAX_DIGITS,
    MAX_SEGMENTS,
    MIDLINE,
    PLACES,
    Condition,
    Site,
    around,
    places,
    signal_at,
)
from morphogen.encodings.developmental.copying import Copier
from morphogen.encodings.developmental.expression import Expression
from morphogen.encodings.developmental.genes import (
    MAX_PAIRS,
    Gene,
    Genome,
    Limb,
    Rhythm,
    Segment,
    is_drive,
    with_traits,
)
from morphogen.encodings.developmental.priors import FAINT_DRIVE
from morphogen.encodings.developmental.room import shifted
from morphogen.encodings.developmental.ties import with_whole_values
from morphogen.encodings.developmental.traits import MOST_SHORTFALL
from morphogen.neat.encoding import Mutation
from morphogen.seeds import Rng, pick

# Otherwise the one limb alone gets the new part.
_SHARE_IN_ALL_LIMBS = 0.75
# Otherwise the lag from segment to segment stays.
_SHARE_STRETCHING = 0.75
_LAST_DIGIT, _MIDDLE_DIGIT = (2 / 3, 1.0), (1 / 3, 2 / 3)

Module = Literal["segment", "trunk", "tip", "digit", "limb", "midline"]
Event = tuple[Genome, Mutation] | None


@dataclass(frozen=True)
class Embryo:
    """A genome as it has developed, with all that a duplication needs."""

    genome: Genome
    expression: Expression
    organs: list[Organ]
    copier: Copier
    stunting: float
    """Of a new digit, limb, tail or neck."""
    rng: Rng

    @property
    def segments(self) -> int:
        return sum(not organ.path for organ in self.organs)

    def genes_at(self, site: Site) -> Iterator[Gene]:
        return (gene for gene in self.genome if site in self.expression.territories.get(gene.marking, ()))

    def copy_organ(self, organ: Organ, to: Site, limb: dict[str, Any], **where: tuple[float, float]) -> None:
        """The part and its drive get genes of their own. The rest of its circuit does if it would not reach there."""
        for gene in self.genes_at(organ.site):
            if isinstance(gene.effect, Segment | Limb) or is_drive(gene.effect) or not gene.condition.holds(to):
                changes = limb if isinstance(gene.effect, Limb) else {}
                self.copier.copy(gene.marking, replace(gene.condition, **where), **changes)


def duplicate_segment(embryo: Embryo, organ: Organ) -> Event:
    return _in_tandem(embryo, range(organ.segment, organ.segment + 1), "segment")


def duplicate_trunk(embryo: Embryo, _: Organ) -> Event:
    return _in_tandem(embryo, range(embryo.segments), "trunk" if embryo.segments > 1 else "segment")


def _in_tandem(embryo: Embryo, run: range, what: str) -> Event:
    """The copies of these segments and their limbs follow them, and all behind moves back."""
    if embryo.segments + len(run) > MAX_SEGMENTS:
        return None
    moved = shifted(embryo.genome, run.stop, len(run))
    if embryo.segments > 1 and embryo.rng.random() < _SHARE_STRETCHING:
        moved = _with_wave_stretched(moved, (embryo.segments + len(run)) / embryo.segments)
    embryo = replace(embryo, genome=moved, copier=embryo.copier.over(moved))
    for organ in embryo.organs:
        if organ.segment in run and not organ.on_midline:
            index = organ.segment + len(run)
            to = organ.site._replace(trunk=signal_at(index, PLACES["trunk"]))
            embryo.copy_organ(organ, to, {}, trunk=places("trunk", index), depth=places("depth", len(organ.path)))
    drives = [gene for gene in moved if is_drive(gene.effect) and gene.marking in embryo.expression.whole]
    spine = Site(signal_at(run.stop, PLACES["trunk"]), signal_at(0, PLACES["depth"]))
    if embryo.segments == 1 and drives and not any(gene.condition.holds(spine) for gene in drives):
        # The trunk's first joint has no circuit to inherit.
        embryo.copier.copy(drives[0].marking, Condition(depth=places("depth", 0)), free=True, weight=FAINT_DRIVE)
    return embryo.copier.added_to(moved, what)


def _with_wave_stretched(genome: Genome, stretch: float) -> Genome:
    """The longer trunk holds as many waves as the old one, so its footfalls stay evenly spread in time."""
    return tuple(
        with_traits(gene, {"trunk_lag": round(gene.effect.trunk_lag / stretch, 5)})
        if isinstance(gene.effect, Rhythm)
        else gene
        for gene in genome
    )


def duplicate_tip(embryo: Embryo, organ: Organ) -> Event:
    """A limb's last bone splits in two on a stiff joint, so its reach stays. One gene can do so to many limbs."""
    tips = _neighbouring_tips(embryo, organ) if organ.path else []
    if not tips or (depth := len(tips[0].path)) == MAX_DEPTH:
        return None
    genome = embryo.genome
    for marking, effect in sorted({tip.gene.marking: tip.gene.effect for tip in tips}.items()):
        assert isinstance(effect, Limb)
        genome = with_whole_values(genome, marking, length=round(effect.length / 2, 5))
    where = {"depth": places("depth", depth + 1), "digit": EVERYWHERE}
    if not organ.on_midline:
        where["trunk"] = places("trunk", min(tip.segment for tip in tips), max(tip.segment for tip in tips))
    source = next(tip for tip in tips if tip.segment == organ.segment)
    to = source.site._replace(depth=signal_at(depth + 1, PLACES["depth"]))
    embryo = replace(embryo, copier=embryo.copier.over(genome))
    straight_on = {"joint": "hinge", "stiffness": MOST_SHORTFALL, "sweep": 0.0, "droop": 0.0, "digits": 1}
    embryo.copy_organ(source, to, straight_on, **where)
    return embryo.copier.added_to(genome, "tip")


def _neighbouring_tips(embryo: Embryo, organ: Organ) -> list[Organ]:
    """Those of this limb and, more often than not, of the whole row of limbs beside it that are as long."""
    limbs = [each for each in embryo.organs if each.path and each.on_midline == organ.on_midline]
    if organ.on_midline:
        limbs = [each for each in limbs if each.site.trunk == organ.site.trunk]
    # Organs stand in the order in which they grew, so each segment's longest path comes last.
    depths = {each.segment: len(each.path) for each in limbs}
    first = last = organ.segment
    depth = depths[organ.segment]
    if embryo.rng.random() < _SHARE_IN_ALL_LIMBS:
        while depths.get(first - 1) == depth:
            first -= 1
        while depths.get(last + 1) == depth:
            last += 1
    return [each for each in limbs if len(each.path) == depth and first <= each.segment <= last]


def duplicate_digit(embryo: Embryo, organ: Organ) -> Event:
    """Every limb that has a part at this depth gains a digit at once, unless it is the one limb's turn alone."""
    if len(organ.path) < 2:
        return None
    everywhere = embryo.rng.random() < _SHARE_IN_ALL_LIMBS
    alike = [each for each in embryo.organs if len(each.path) == len(organ.path)]
    return _branch(embryo, [each for each in alike if everywhere or each.gene is organ.gene], "digits", "digit")


def duplicate_limb(embryo: Embryo, organ: Organ) -> Event:
    """The segment gains a second pair of limbs behind the first, and so does any that shares its limbs' genes."""
    limbs = [each for each in embryo.organs if each.segment == organ.segment and each.path and not each.on_midline]
    return _branch(embryo, limbs, "pairs", "limb") if limbs else None


def _branch(embryo: Embryo, organs: list[Organ], counted: str, what: str) -> Event:
    count = getattr(organs[0].gene.effect, counted) + 1
    if count > (MAX_DIGITS if counted == "digits" else MAX_PAIRS):
        return None
    for organ in organs:
        limb = {"stunting": embryo.stunting, counted: count}
        embryo.copy_organ(organ, organ.site, limb, digit=_LAST_DIGIT if count == 2 else _MIDDLE_DIGIT)
    sources = {organ.gene.marking for organ in organs}
    genome = tuple(with_traits(gene, {counted: count}) if gene.marking in sources else gene for gene in embryo.genome)
    return embryo.copier.added_to(genome, what)


def duplicate_midline(embryo: Embryo, organ: Organ) -> Event:
    """A limb's part is copied to the rear as a tail, or to the front as a neck."""
    taken = {each.site.trunk for each in embryo.organs if each.on_midline}
    vacant = [name for name, signal in MIDLINE_BUDS.items() if signal not in taken]
    if not (organ.path and vacant):
        return None
    name = pick(vacant, embryo.rng)
    to = Site(MIDLINE_BUDS[name], signal_at(1, PLACES["depth"]))
    where = {"trunk": around(to.trunk), "depth": places("depth", 1), "digit": EVERYWHERE, "side": around(MIDLINE)}
    embryo.copy_organ(organ, to, {"stunting": embryo.stunting, "bud": "midline", "digits": 1, "pairs": 1}, **where)
    return embryo.copier.added_to(embryo.genome, name)


DUPLICATIONS: dict[Module, Callable[[Embryo, Organ], Event]] = {
    "segment": duplicate_segment,
    "trunk": duplicate_trunk,
    "tip": duplicate_tip,
    "digit": duplicate_digit,
    "limb": duplicate_limb,
    "midline": duplicate_midline,
}
