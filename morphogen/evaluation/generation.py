"""Breeding and scoring one generation. All its members meet the same conditions, and the next meets new ones."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from morphogen.creature.robot import Creature, Inviable
from morphogen.encodings.bound import BoundEncoding
from morphogen.errors import MorphogenError
from morphogen.evaluation.brood import Brood
from morphogen.evaluation.course import Course, Courses
from morphogen.evaluation.evaluator import Evaluator
from morphogen.evaluation.judge import Docket, Hearing, Judge
from morphogen.evaluation.learning import LearningSettings, School, as_learnt
from morphogen.evaluation.matches import play_matches
from morphogen.evaluation.nursery import Nursery, Order, Report
from morphogen.evaluation.outcome import LEAST_GAIN
from morphogen.evaluation.worker import Parcel
from morphogen.neat.breeding import Birth
from morphogen.neat.encoding import Packed
from morphogen.neat.individual import Individual
from morphogen.neat.markings import Markings
from morphogen.physics.settings import Physics
from morphogen.searches.bound import BoundSearch
from morphogen.searches.search import Fidelity, Member, Result
from morphogen.seeds import Stream, random_stream


@dataclass
class Ledger:
    """What a run remembers between generations, besides the state of its search."""

    generation: int = 0
    next_individual: int = 0
    next_marking: int = 1
    fidelity: Fidelity | None = None
    """Of the scores that the individuals carry; None if those no longer count."""
    docket: Docket = field(default_factory=Docket)


@dataclass(frozen=True)
class ScoredGeneration:
    number: int
    results: list[Result]
    reasons: list[str | None]
    physics: Physics
    best: float | None
    """The judge's figure."""
    hearings: list[Hearing]
    agreement: float | None
    simulated_seconds: float
    evaluations: int
    """One for each member, and for each trial in which one learnt."""


@dataclass(frozen=True)
class Breeding:
    """A search and an encoding at work on a run's courses."""

    search: BoundSearch
    encoding: Parcel[BoundEncoding]
    courses: Courses
    size: int
    evaluator: Evaluator
    ledger: Ledger
    learning: LearningSettings
    dominance_trials: int
    ancestor: Packed | None = None

    def next_generation(self) -> ScoredGeneration:
        ledger, selection, number = self.ledger, self.courses.selection, self.ledger.generation
        opponents = self.search.opponents(random_stream(self.courses.seed, Stream.OPPONENTS, number))
        courses = replace(self.courses, opponents=tuple(map(self._grown, opponents)))
        judge = Judge(ledger.docket, courses, number, self.try_again)
        screening = selection.screen and not ledger.docket.in_full
        leaders = self.search.contenders()[: selection.judged] if screening and number else []
        # The judge's trials are long, so they run beside the screen's and not after them.
        conclude = judge.check_leaders(leaders)
        asked = self.search.ask(self.size, random_stream(self.courses.seed, Stream.BREEDING, number))
        course = courses.training(screening, number)
        members, reports = self._rear(
            asked, course, ledger.fidelity == _fidelity(screening), self._school(courses, screening)
        )
        conclude()
        evaluations = sum(1 + report.lessons for report in reports)
        seconds = sum(report.simulated_seconds for report in reports)
        viable = [pair for pair in zip(members, reports, strict=True) if pair[1].status != "inviable"]

        if screening and (judge.audit_due() or not leaders or all(report.score is None for report in reports)):
            ranked = sorted(viable, key=lambda pair: (pair[1].score is None, -(pair[1].score or 0.0)))
            judge.audit([member for member, _ in ranked])
            if ledger.docket.in_full:
                screening, course = False, courses.in_full(number)
                _, reports = self._rear(members, course, comparable=False)
                seconds += sum(report.simulated_seconds for report in reports)
        elif selection.screen and not screening:
            judge.reconsider([member for member, _ in viable], [report.score for _, report in viable])
        if screening:
            penalties = ledger.docket.penalties
            scores = [(m, r.score - penalties.get(m.id, 0.0)) for m, r in viable if r.score is not None]
            judge.check_record_breakers(sorted(scores, key=lambda pair: -pair[1]))

        _check_somebody_scored(reports, number)
        results = self._tell(members, reports, _fidelity(screening))
        self.search.challenge(partial(self._beats, screening=screening))
        measured = [r.individual.fitness for r in results if r.individual.trials and r.individual.fitness is not None]
        ledger.generation += 1
        return ScoredGeneration(
            number,
            results,
            [report.reason for report in reports],
            course.conditions[0].physics,
            judge.best(leaders) if screening else max(measured, default=None),
            judge.hearings,
            judge.agreement,
            seconds + judge.simulated_seconds,
            evaluations,
        )

    def _grown(self, member: Member) -> Creature:
        encoding = self.encoding.contents
        grown = encoding.develop(encoding.unpack(member.genome))
        if isinstance(grown, Inviable):
            raise MorphogenError(f"individual {member.id} is to be an opponent, but grows no creature: {grown.reason}")
        return as_learnt(grown, member.genome.learnt, encoding.settings.frequency)

    def _beats(self, challenger: Member, holder: Member, screening: bool) -> bool:
        course = self.courses.screened if screening else self.courses.judged
        first, second, numbers = self._grown(challenger), self._grown(holder), range(self.dominance_trials)
        trials = (course(Stream.DOMINANCE, self.ledger.generation, holder.id, number) for number in numbers)
        matches = play_matches([(first, second, trial.conditions[0]) for trial in trials], self.evaluator)
        return sum(match.lead for match in matches) > LEAST_GAIN * self.dominance_trials

    def _school(self, courses: Courses, screening: bool) -> School | None:
        if not self.learning.evaluations:
            return None
        frequencies = self.encoding.contents.settings.frequency
        practice = (courses.screened if screening else courses.judged)(Stream.PRACTICE, self.ledger.generation)
        return School(self.learning, practice, frequencies, courses.selection.stop_early)

    def _rear(
        self, asked: Sequence[Member | Birth], course: Course, comparable: bool, school: School | None = None
    ) -> tuple[list[Member], list[Report]]:
        """`comparable` says whether parents' fitnesses can serve as bars."""
        ledger, orders = self.ledger, []
        for entry in asked:
            if isinstance(entry, Birth):
                orders.append(self._order_for(entry, ledger.next_individual, comparable))
                ledger.next_individual += 1
            else:
                orders.append(_retrial(entry))
        landmarks = [landmark.genome for landmark in self.search.landmarks()]
        nursery = Nursery(self.encoding, self.courses.seed, course, landmarks, self.ancestor, school=school)
        markings = Markings(ledger.next_marking)
        by_id = Brood(orders, nursery, self.evaluator).reports(markings)
        ledger.next_marking = markings.next_marking
        members, reports = [], [by_id[order.id] for order in orders]
        for entry, order, report in zip(asked, orders, reports, strict=True):
            if isinstance(entry, Birth):
                parents = tuple(parent.id for parent in entry.parents[: report.parents])
                new_gait = any(mutation.operator == "explore" for mutation in report.mutations)
                entry = Individual(order.id, ledger.generation, report.genome, parents, report.mutations)
                if parents:
                    ledger.docket.note_birth(order.id, parents[0], new_gait)
            members.append(entry)
        return members, reports

    def _order_for(self, birth: Birth, identity: int, comparable: bool) -> Order:
        bar = None
        # A child that explores is no variant of its parent's gait, and has only its siblings to beat.
        if birth.parents and birth.method != "explore" and comparable and self.courses.selection.stop_early:
            # The fitness that it has to approach is that of its weaker parent.
            rivals = birth.parents[: 1 if birth.method == "refine" else 2]
            if all(parent.fitness is not None for parent in rivals):
                bar = min(parent.standing for parent in rivals)
        own = self.search.own_genome(birth, self.encoding.contents.check_and_pack)
        parents = tuple([parent.genome.data for parent in birth.parents])
        recipe = birth.method, birth.share, birth.by_markings, birth.stride
        learnt = birth.parents[0].genome.learnt if birth.parents and self.learning.inherit else ""
        return Order(identity, own.data if own else None, parents, recipe, (), bar, learnt, learns=True)

    def try_again(self, members: Sequence[Member], course: Course) -> Brood:
        nursery = Nursery(self.encoding, self.courses.seed, course, baselined=True)
        return Brood(list(map(_retrial, members)), nursery, self.evaluator)

    def _tell(self, members: Sequence[Member], reports: Sequence[Report], fidelity: Fidelity) -> list[Result]:
        ledger, results = self.ledger, []
        outdated, ledger.fidelity = ledger.fidelity != fidelity, fidelity
        if outdated:
            self.search.forget()
            ledger.docket.owed.clear()
        for member, report in zip(members, reports, strict=True):
            loss = ledger.docket.owed.pop(member.id, 0.0)
            if outdated:
                member = member.rated(None, 0)
            elif member.fitness is not None:
                member = member.rated(member.fitness - loss, member.trials)
            score = None if report.score is None else report.score - ledger.docket.penalties.get(member.id, 0.0)
            # A forecast ranks a child among its siblings, but never counts toward a mean.
            member = member.rated(score, 0) if report.status == "stopped" else member.after_trial(score)
            results.append(
                Result(
                    member,
                    report.score,
                    report.status,
                    fidelity,
                    report.terms,
                    report.descriptors,
                    report.separations,
                    report.plan,
                )
            )
        self.search.tell(results)
        return results


def _retrial(member: Member) -> Order:
    return Order(member.id, member.genome.data, learnt=member.genome.learnt)


def _fidelity(screening: bool) -> Fidelity:
    return "screen" if screening else "judge"


def _check_somebody_scored(reports: Sequence[Report], generation: int) -> None:
    if all(report.score is None for report in reports):
        (((status, reason), _),) = Counter((report.status, report.reason) for report in reports).most_common(1)
        raise MorphogenError(
            f"nobody in generation {generation} could be scored; most were {status}: {reason}. "
            "The run is kept; resume it with other settings"
        )
