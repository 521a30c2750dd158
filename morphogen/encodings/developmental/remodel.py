"""Changing a body's plan without copying: the loss of a module, another shape, or another kind of joint."""

from itertools import product
from typing import Any

from morphogen.creature.part import Shape
from morphogen.encodings.developmental.anatomy import Organ
from morphogen.encodings.developmental.condition import Condition, places
from morphogen.encodings.developmental.genes import (
    SECOND_MOTOR_SLOT,
    Cell,
    Effect,
    Gene,
    Genome,
    JointKind,
    Synapse,
    markings_of,
    role,
    with_genes,
    with_traits,
)
from morphogen.encodings.developmental.modules import Embryo, Event
from morphogen.encodings.developmental.priors import FAINT_DRIVE
from morphogen.encodings.developmental.room import cut_back, shifted
from morphogen.encodings.developmental.traits import Ranges
from morphogen.neat.encoding import Mutation
from morphogen.neat.markings import Markings
from morphogen.seeds import pick

_SHARE_IN_ALL_ALIKE = 0.7
# Each is as likely as it is frequent here.
_SHAPES: tuple[Shape, ...] = ("capsule", "box", "box", "sphere")
_JOINTS: tuple[JointKind, ...] = ("hinge", "two_axis", "two_axis", "rigid")


def delete_module(embryo: Embryo, organ: Organ) -> Event:
    """A segment goes with its limbs. A limb part goes with all that it bears, wherever its genes grow it."""
    if not organ.path:
        if embryo.segments == 1:
            return None
        return shifted(embryo.genome, organ.segment, -1), Mutation("delete_segment", (organ.gene.marking,))
    sites = [each.site for each in _alike(embryo, organ)]
    rivals = (gene for gene in embryo.genome if role(gene.effect) == role(organ.gene.effect))
    trimmed = [cut_back(gene, len(organ.path)) for gene in rivals if any(map(gene.condition.holds, sites))]
    return with_genes(embryo.genome, *trimmed), Mutation("delete_limb", tuple(gene.marking for gene in trimmed))


def change_shape(embryo: Embryo, organ: Organ, ranges: Ranges) -> Event:
    shape = pick([each for each in _SHAPES if each != organ.part.shape], embryo.rng)
    genome, changed = _changed(embryo, organ, shape=shape)
    if shape == "box":
        flatness = ranges["limb"]["flatness"].draw(embryo.rng)
        # A copy takes it from its source.
        heads = [gene for gene in genome if gene.marking in changed and not (gene.tied and gene.source in changed)]
        genome = with_genes(genome, *(with_traits(gene, {"flatness": flatness}) for gene in heads))
    return genome, Mutation("change_shape", changed)


def change_joint(embryo: Embryo, organ: Organ, ranges: Ranges, markings: Markings) -> Event:
    """A second axis gets a motor neuron, and a faint drive."""
    if organ.part.joint is None:
        return None
    present = getattr(organ.gene.effect, "joint", None)
    kind = pick([each for each in _JOINTS if each != present], embryo.rng)
    genome, changed = _changed(embryo, organ, joint=kind)
    circuit: tuple[Effect, ...] = (
        Cell(SECOND_MOTOR_SLOT, 0.0, ranges["neuron"]["time_constant"].low),
        Synapse("self", "rhythm", SECOND_MOTOR_SLOT, FAINT_DRIVE, ranges["connection"]["phase"].draw(embryo.rng)),
    )
    sites = {len(each.path): each.site for each in embryo.organs if each.gene.marking in changed}
    new: list[Gene] = []
    for (depth, site), effect in product(sites.items(), circuit if kind == "two_axis" else ()):
        if not any(role(gene.effect) == role(effect) and gene.condition.holds(site) for gene in genome):
            where = Condition(depth=places("depth", depth))
            new.append(Gene(markings.issue((where, role(effect)), markings_of(genome)), where, effect))
    return with_genes(genome, *new), Mutation("change_joint", (*changed, *(gene.marking for gene in new)))


def _alike(embryo: Embryo, organ: Organ) -> list[Organ]:
    """The organ alone or, more often, all that lie as far from the trunk."""
    if embryo.rng.random() >= _SHARE_IN_ALL_ALIKE:
        return [organ]
    return [each for each in embryo.organs if (len(each.path), each.on_midline) == (len(organ.path), organ.on_midline)]


def _changed(embryo: Embryo, organ: Organ, **changes: Any) -> tuple[Genome, tuple[int, ...]]:
    markings = tuple(sorted({each.gene.marking for each in _alike(embryo, organ)}))
    return tuple(with_traits(gene, changes) if gene.marking in markings else gene for gene in embryo.genome), markings
