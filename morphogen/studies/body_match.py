"""Growing a given body, with no physics: a quick test of how well genomes can vary a theme."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from pydantic import Field, field_validator

from morphogen.creature.body import Body
from morphogen.creature.geometry import add
from morphogen.creature.part import Part
from morphogen.creature.robot import Robot, robot_json
from morphogen.encodings.developmental.anatomy import grow_body
from morphogen.encodings.developmental.condition import EVERYWHERE, MAX_DEPTH, MAX_SEGMENTS, PLACES, Condition
from morphogen.encodings.developmental.encoding import DevelopmentalEncoding
from morphogen.encodings.developmental.expression import Expression
from morphogen.encodings.developmental.founders import founder
from morphogen.encodings.developmental.genes import Gene, Genome, Limb, Segment
from morphogen.encodings.developmental.settings import FounderSettings, MutationSettings
from morphogen.encodings.developmental.traits import Range, trait_ranges
from morphogen.encodings.settings import EncodingSettings
from morphogen.errors import InputError
from morphogen.neat.markings import Markings
from morphogen.neat.population import Population, initial_state
from morphogen.outputs import store_files
from morphogen.runs.migration import FORMAT_1_MUTATION
from morphogen.schema import Settings, Share, merge
from morphogen.seeds import Rng, Stream, random_stream
from morphogen.studies.problem import CHAMPION_FILE, TARGET_FILE, PlainProblem, Result, ranked_generations

_THEME = {"sweep": Range(-0.3, 0.3), "droop": Range(0.0, 0.7)}
_DRAWS = 1000
# Founders of many plans, so that the target's is not given away; and copies that divide territories, but add no part.
_DEFAULTS = {
    "founders": {"segments": (2, 6), "limb_parts": (1, 3)},
    "mutation": FORMAT_1_MUTATION,
    "encoding": {"max_genes": 64},
}


class Target(Settings):
    """The body to match. Each seed draws its own, which is the same in every condition."""

    segments: int = Field(default=4, ge=1, le=MAX_SEGMENTS)
    """Trunk segments, each with a pair of limbs."""
    limb_parts: int = Field(default=2, ge=1, le=MAX_DEPTH)
    """Parts along each limb."""
    variation: Share = 0.1
    """Standard deviation of each limb part's length and angles about the theme, as a share of their range."""


class _BodyEncoding(DevelopmentalEncoding):
    def found(self, markings: Markings, rng: Rng) -> Genome:
        segment, limb, *rest = founder(self.founders, self.ranges, markings, rng, ("segment", "limb"))
        # A segment that a shifted condition adds is to have limbs too.
        return segment, replace(limb, condition=replace(limb.condition, trunk=EVERYWHERE)), *rest


class BodyMatch(PlainProblem):
    """The score is minus the mismatch. Founders have two genes: a segment and a limb part."""

    target: Target = Target()
    founders: FounderSettings = FounderSettings()
    mutation: MutationSettings = MutationSettings()
    encoding: EncodingSettings = EncodingSettings()

    @classmethod
    def of(cls, changes: Mapping[str, Any], source: object) -> Self:
        return super().of(merge(_DEFAULTS, changes), source)

    @field_validator("encoding")
    @classmethod
    def _developmental(cls, encoding: EncodingSettings) -> EncodingSettings:
        if encoding.kind != "developmental":
            raise ValueError("body-match grows developmental genomes only; remove encoding.kind")
        return encoding

    def run(self, seed: int, generations: int, folder: Path, checkpoint: Callable[[], None]) -> Result:
        target = self.draw_target(seed)
        encoding = _BodyEncoding(self.encoding, self.mutation.model_copy(update={"connect": 0.0}), self.founders)
        population = Population(encoding, self.population, initial_state(self.population, seed))
        reach = self.encoding.limb_length[1]
        search = ranked_generations(population, lambda genes: -mismatch(self._grow(genes), target, reach), generations)
        leaders = [members[0] for members in search]
        champion = max(leaders, key=lambda leader: leader.standing)
        for name, parts in ((CHAMPION_FILE, self._grow(champion.genome)), (TARGET_FILE, target)):
            store_files({folder / name: robot_json(Robot(Path(name).stem, Body(tuple(parts))))})
        curve = tuple(leader.standing for leader in leaders)
        return Result(seed, champion.standing, generations * self.size, None, curve, {"genes": len(champion.genome)})

    def _grow(self, genome: Genome) -> list[Part]:
        return [organ.part for organ in grow_body(Expression(genome), self.encoding)]

    def draw_target(self, seed: int) -> list[Part]:
        """The theme is a limb whose parts differ from one another. Every pair of limbs strays from it."""
        target, ranges, rng = self.target, trait_ranges(self.encoding), random_stream(seed, Stream.TRAINING)
        limb, segment = ranges["limb"], ranges["segment"]
        trunk = Segment(segment["length"].high - segment["length"].width / 4, segment["radius"].draw(rng), 0.0)
        for _ in range(_DRAWS):
            genome = [Gene(1, Condition(trunk=(0, target.segments / PLACES["trunk"])), trunk)]
            for depth in range(1, target.limb_parts + 1):
                shape = {name: span.draw(rng) for name, span in (limb | _THEME).items()}
                theme = Limb(shape["length"], shape["radius"], shape["sweep"], shape["droop"], 0.0, 0.0)
                for index in range(target.segments):
                    strayed: dict[str, Any] = {
                        name: limb[name].confine(shape[name] + rng.normal(0, target.variation * limb[name].width))
                        for name in ("length", "sweep", "droop")
                    }
                    where = Condition(_place(index, "trunk"), _place(depth, "depth"))
                    genome.append(Gene(len(genome) + 1, where, replace(theme, **strayed)))
            if len(parts := self._grow(tuple(genome))) == target.segments * (1 + 2 * target.limb_parts):
                return parts
        raise InputError(
            "target: no such body can grow; raise encoding.max_links, or ask for fewer parts or less variation"
        )


def _place(index: int, signal: str) -> tuple[float, float]:
    return index / PLACES[signal], (index + 1) / PLACES[signal]


def mismatch(parts: list[Part], target: list[Part], reach: float) -> float:
    """For each part of the target, how far a part's run and radius are from it, in units of `reach`.

    A part that is missing costs 1, and so does one too many.
    """
    wanted = {part.name: part for part in target}
    errors = [
        math.dist(add(part.end, part.start, -1), add(model.end, model.start, -1)) + abs(part.radius - model.radius)
        for part in parts
        if (model := wanted.get(part.name))
    ]
    return (sum(min(error / reach, 1.0) for error in errors) + len(parts) + len(target) - 2 * len(errors)) / len(target)
