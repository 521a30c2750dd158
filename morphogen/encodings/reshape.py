"""Evolving a robot that has no genome: the proportions of its parts, and the numbers of its controller.

The genome holds the robot as it was given, and by how much each knob is turned. No part is added or lost.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Annotated, Any, Literal

from pydantic import Field, with_config

from morphogen.bundled import bundled
from morphogen.creature.body import Body
from morphogen.creature.controller import check_wiring
from morphogen.creature.geometry import Vector, add, dot
from morphogen.creature.knobs import Turns, knobs_of, turned, wired
from morphogen.creature.overlap import overlap_in
from morphogen.creature.part import Part
from morphogen.creature.robot import Creature, Inviable, read_robot
from morphogen.creature.symmetry import mirror_images
from morphogen.encodings.developmental.perturb import refined_value
from morphogen.encodings.developmental.traits import Range
from morphogen.encodings.settings import EncodingSettings
from morphogen.neat.encoding import Mutation
from morphogen.neat.markings import Markings
from morphogen.schema import CHECKED
from morphogen.seeds import Rng

KIND = "reshape"
# In a knob's own units.
_REACH, _RANGE = 10.0, 4.0
_STEPS, _REFINE_SCATTER = (0.005, 0.15), 0.8
_SHARE_PERTURBED = 0.3


@with_config(CHECKED)
@dataclass(frozen=True)
class Original:
    marking: Literal[1]
    creature: Creature
    kind: Literal["robot"] = "robot"

    def __post_init__(self) -> None:
        check_wiring(self.creature.body, self.creature.controller)


@with_config(CHECKED)
@dataclass(frozen=True)
class Dials:
    marking: Literal[2, 3]
    kind: Literal["proportions", "controller"]
    turns: tuple[tuple[str, Annotated[float, Field(ge=-1000, le=1000)]], ...] = ()
    """Those of the proportions are logarithms. They are pairs, since a file's keys lose the case of parts' names."""


Genome = tuple[Original | Dials, ...]


def genome_of(creature: Creature, company: Sequence[str] = ()) -> Genome:
    """It grows a creature that behaves as this one does."""
    return steered((Original(1, creature), Dials(2, "proportions"), Dials(3, "controller")), company)


def steered(genome: Genome, company: Sequence[str]) -> Genome:
    """With the idle links by which the rhythm can drive each hinge, and the goal and any `company` can steer it."""
    return tuple(Original(1, wired(gene.creature, company)) if isinstance(gene, Original) else gene for gene in genome)


class Reshape:
    genome_type: Any = Annotated[
        tuple[Annotated[Original | Dials, Field(discriminator="kind")], ...], Field(min_length=1, max_length=3)
    ]

    class Settings(EncodingSettings):
        """For a robot with no genome; without `--from`, the quadruped. Of the usual limits only `frequency` applies."""

        stretch: float = Field(default=1.5, ge=1, le=10)
        """Factor by which a part's length can grow or shrink. Its mass follows its volume."""
        girth: float = Field(default=1.25, ge=1, le=10)
        """The same for its thickness. Its motor's torque follows its cross-section."""
        refine_step: float = Field(default=0.015, gt=0, le=1)
        """Least standard deviation of the change to every number of a refined child, as a share of its range."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def found(self, markings: Markings, rng: Rng) -> Genome:
        robot = read_robot(bundled("robots")["quadruped"])
        return self.mutate(genome_of(Creature(robot.body, robot.controller)), markings, rng)[0]

    def develop(self, genome: Genome) -> Creature | Inviable:
        if not (original := _original(genome)):
            return Inviable("the genome holds no robot")
        turns = {gene.kind: dict(gene.turns) for gene in genome if isinstance(gene, Dials)}
        body = _reshaped(original.body, turns.get("proportions", {}), self.settings)
        reason = overlap_in(body)
        controller = turned(original.controller, turns.get("controller", {}), self.settings.frequency)
        return Inviable(reason) if reason else Creature(body, controller)

    def mutate(self, genome: Genome, markings: Markings, rng: Rng) -> tuple[Genome, Sequence[Mutation]]:
        """Afterward every knob has a turn, so that refining finds it."""
        original, genes = _original(genome), list(genome)
        step = math.exp(rng.uniform(math.log(_STEPS[0]), math.log(_STEPS[1])))
        for place, gene in enumerate(genome):
            if isinstance(gene, Dials) and original:
                turns = dict(gene.turns)
                for name in _twins(original.body)[1] if gene.kind == "proportions" else knobs_of(original):
                    span = self._span(gene, name)
                    nudge = rng.normal(0, step * span.width) * (rng.random() < _SHARE_PERTURBED)
                    turns[name] = span.evolved(turns.get(name, 0.0) + nudge)
                genes[place] = replace(gene, turns=tuple(turns.items()))
        return tuple(genes), [Mutation("perturb", tuple(gene.marking for gene in genome if isinstance(gene, Dials)))]

    def refine(self, gene: Original | Dials, counterparts: Sequence[Any], rng: Rng) -> Original | Dials:
        if isinstance(gene, Original):
            return gene
        turns, theirs = {}, [dict(each.turns) for each in counterparts]
        for name, own in gene.turns:
            others, span = [each.get(name, 0.0) for each in theirs], self._span(gene, name)
            turns[name] = refined_value(own, others, span, self.settings.refine_step, _REFINE_SCATTER, rng)
        return replace(gene, turns=tuple(turns.items()))

    def blend(self, first: Any, second: Any, share: float) -> Any:
        if isinstance(first, Original):
            return first
        one, other = dict(first.turns), dict(second.turns)
        turns = ((n, self._span(first, n).between(one.get(n, 0.0), other.get(n, 0.0), share)) for n in one | other)
        return replace(first, turns=tuple(turns))

    def _span(self, gene: Dials, name: str) -> Range:
        if gene.kind == "controller":
            return Range(-_REACH, _REACH, unit=_RANGE)
        most = math.log(self.settings.stretch if name.endswith("length") else self.settings.girth)
        return Range(-most, most)


def _original(genome: Genome) -> Creature | None:
    return next((gene.creature for gene in genome if isinstance(gene, Original)), None)


@lru_cache(maxsize=4)
def _twins(body: Body) -> tuple[dict[str, str], list[str]]:
    """For each part, the first that is itself or its mirror image; and the names of the knobs that these share."""
    images = mirror_images(body)
    twins: dict[str, str] = {}
    for part in body.parts:
        twins[part.name] = twins.get(images.get(part.name, part).name, part.name)
    return twins, [f"{name} {knob}" for name in dict.fromkeys(twins.values()) for knob in ("length", "girth")]


def _reshaped(body: Body, turns: Turns, settings: Reshape.Settings) -> Body:
    """Each part is scaled about its joint, and takes along the joints that it bears."""
    if not any(turns.values()):
        return body
    twins, originals = _twins(body)[0], {part.name: part for part in body.parts}
    scales: dict[str, tuple[float, float]] = {}
    parts: dict[str, Part] = {}

    def moved(point: Vector, part: Part, pivot: Vector) -> Vector:
        (length, girth), offset = scales[part.name], add(point, part.pivot, -1)
        return add(add(pivot, offset, girth), part.direction, (length - girth) * dot(offset, part.direction))

    for part in body.parts:
        length, girth = (
            min(max(math.exp(min(turns.get(f"{twins[part.name]} {knob}", 0.0), _REACH)), 1 / most), most)
            for knob, most in (("length", settings.stretch), ("girth", settings.girth))
        )
        scales[part.name] = girth if part.shape == "sphere" else length, girth
        joint, pivot = part.joint, part.pivot
        if joint:
            pivot = moved(pivot, originals[joint.parent], parts[joint.parent].pivot)
            # A hair is taken off, so that rounding never makes the part too strong for its cross-section.
            joint = replace(joint, torque=joint.torque * girth**2 * (1 - 1e-9), pivot=joint.pivot and pivot)
        start, end = moved(part.start, part, pivot), moved(part.end, part, pivot)
        width = part.width and add((0.0, 0.0, 0.0), part.width, girth)
        scaled = replace(part, start=start, end=end, radius=girth * part.radius, joint=joint, width=width)
        parts[part.name] = replace(scaled, mass=part.mass and part.mass * scaled.volume / part.volume)
    return replace(body, parts=tuple(parts.values()))
