"""What a worker does for one member of a generation: breed it, grow it, score it, and compare it with others.

The driver only chooses parents and issues markings, and so never opens a genome.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from morphogen.creature.robot import Inviable
from morphogen.encodings.bound import BoundEncoding
from morphogen.evaluation.course import Course
from morphogen.evaluation.evaluator import run_job
from morphogen.evaluation.learning import Lesson, School, as_learnt
from morphogen.evaluation.outcome import Outcome, Status
from morphogen.evaluation.worker import Parcel
from morphogen.neat.breeding import Birth, Method, Offspring
from morphogen.neat.encoding import Mutation, Packed
from morphogen.neat.markings import Application
from morphogen.registry import broken
from morphogen.searches.search import Separation
from morphogen.seeds import Stream, random_stream


class Order(NamedTuple):
    """It holds only plain values, which are quick to send."""

    id: int
    genome: bytes | None = None
    """Of one who is born already."""
    parents: tuple[bytes, ...] = ()
    recipe: tuple[Method, float, bool, float] = ("cross", 0.5, True, 0.0)
    granted: tuple[int, ...] = ()
    """The markings that it applied for."""
    bar: float | None = None
    learnt: str = ""
    """Its own, or what it inherits."""
    learns: bool = False
    failure: Outcome | None = None
    """If given, the outcome of its trial, which took a worker down."""


class Report(NamedTuple):
    genome: Packed
    mutations: tuple[Mutation, ...]
    parents: int
    status: Status
    score: float | None
    idle: float
    reason: str | None
    terms: dict[str, float]
    descriptors: dict[str, float]
    simulated_seconds: float
    separations: tuple[Separation, ...]
    plan: int
    lessons: int
    """The trials that it took to learn."""


@dataclass(frozen=True)
class Nursery:
    """What the members of one generation share."""

    encoding: Parcel[BoundEncoding]
    seed: int
    course: Course
    landmarks: Sequence[Packed] = ()
    ancestor: Packed | None = None
    """If given, the first founder; the others are its mutants."""
    baselined: bool = False
    school: School | None = None

    def rear(self, order: Order) -> Report | Application:
        encoding, markings = self.encoding.contents, Application(order.id, order.granted)
        child = self._offspring(order, markings)
        if markings.innovations and order.granted:
            raise broken("encoding", encoding.name, "mutate", "does not repeat", "random numbers from `rng` alone")
        if markings.innovations:
            return markings
        packed = encoding.pack(child.genome)
        # What is scored is what is stored, whatever JSON makes of a plug-in's genome.
        genome = encoding.unpack(packed) if encoding.plugins else child.genome
        grown = encoding.develop(genome)
        lesson = Lesson(order.learnt)
        if isinstance(grown, Inviable):
            outcome, links, limbs = Outcome("inviable", reason=grown.reason), 0, 0
        else:
            if self.school and order.learns and not order.failure:
                lesson = self.school.teach(grown, order.learnt, random_stream(self.seed, Stream.LEARNING, order.id))
            creature = as_learnt(grown, lesson.learnt, encoding.settings.frequency)
            jobs = self.course.jobs(creature, order.bar, self.baselined)
            outcome = order.failure or self.course.outcome([run_job(job) for job in jobs])
            links, limbs = len(grown.body.parts), grown.body.limbs
        return Report(
            packed._replace(learnt=lesson.learnt),
            child.mutations,
            child.parents,
            outcome.status,
            outcome.fitness,
            outcome.idle,
            outcome.reason,
            {name: term for name, term in outcome.terms.items() if term},
            outcome.descriptors | {"links": links, "limbs": limbs, "genes": encoding.count_genes(genome)},
            outcome.simulated_seconds + lesson.simulated_seconds,
            tuple(encoding.separation(genome, landmark) for landmark in self._landmarks),
            0 if isinstance(grown, Inviable) else grown.body.plan,
            lesson.trials,
        )

    def _offspring(self, order: Order, markings: Application) -> Offspring:
        if order.genome is not None:
            return Offspring(self._open(order.genome), (), len(order.parents))
        rng = random_stream(self.seed, Stream.BIRTH, order.id)
        if self.ancestor and not order.parents:
            genome = self._open(self.ancestor.data)
            return Offspring(self.encoding.contents.mutate(genome, markings, rng)[0] if order.id else genome, (), 0)
        genomes = [self._open(parent) for parent in order.parents]
        return self.encoding.contents.conceive(Birth((), *order.recipe), genomes, markings, rng)

    def _open(self, data: bytes) -> Any:
        encoding = self.encoding.contents
        # A plug-in gets a copy of its own each time, since it might change it in place.
        if encoding.plugins or data not in self._opened:
            self._opened[data] = encoding.unpack(Packed(data, ()))
        return self._opened[data]

    @cached_property
    def _opened(self) -> dict[bytes, Any]:
        return {}

    @cached_property
    def _landmarks(self) -> list[Any]:
        return [self._open(landmark.data) for landmark in self.landmarks]


def rear_all(nursery: Parcel[Nursery], orders: Sequence[Order]) -> list[Report | Application]:
    return [nursery.contents.rear(order) for order in orders]
