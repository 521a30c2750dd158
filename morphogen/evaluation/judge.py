"""Screen, then judge: a cheap trial ranks each generation, and the real engine checks that it ranks truly."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Literal, NamedTuple

import numpy as np

from morphogen.evaluation.brood import Brood
from morphogen.evaluation.course import Course, Courses
from morphogen.evaluation.outcome import LEAST_GAIN, mean_score
from morphogen.neat.sharing import ranks
from morphogen.searches.search import Member
from morphogen.seeds import Stream

# A leader is false if it keeps less than this share of its gain before the judge, over this many trials.
_SHARE_KEPT = 0.75
_TRIALS_TO_CONVICT = 3
# A lesser flattery is discounted too: each leader's hearing corrects this share of the error in its line's penalty.
_SHARE_CORRECTED = 0.35
# A child that beats the record by this share of its gain is heard before it can breed; at most so many at a time.
_SUSPICIOUS_LEAP = 0.15
_MOST_RECORD_BREAKERS = 4
# A penalty reaches back at most this many generations.
_DEPTH_OF_A_LINE = 10
# An audit tries a sample of a generation in both. It is due at these intervals, and when so many leaders were false.
_GENERATIONS_BETWEEN_AUDITS = 100
_LEADERS_REMEMBERED, _FALSE_LEADERS_FOR_AN_AUDIT = 6, 5
# The second sample is tried only if the first leaves doubt.
_AUDIT_SAMPLES = (10, 24)
# Rank correlations at which the screen is trusted, and below which it is given up.
_TRUSTED, _USELESS = 0.6, 0.4


class Hearing(NamedTuple):
    """One trial of one individual, before the judge and in the screen. A score is None if its trial failed."""

    individual: int
    purpose: Literal["leader", "audit"]
    judged: float | None
    screened: float | None
    idle: float


@dataclass
class Docket:
    """All that the judge remembers from one generation to the next."""

    in_full: bool = False
    """Whether the screen has been given up."""
    hearings: dict[int, list[Hearing]] = field(default_factory=dict)
    """Of those who have been leaders."""
    ancestors: dict[int, tuple[int, ...]] = field(default_factory=dict)
    """Along first parents, the nearest first."""
    penalties: dict[int, float] = field(default_factory=dict)
    """To be taken off an individual's scores in the screen."""
    owed: dict[int, float] = field(default_factory=dict)
    """How much each penalty has risen since that individual's last trial, and so is missing from its fitness."""
    verdicts: list[bool] = field(default_factory=list)
    """Whether each of the latest leaders was false."""
    believed: float | None = None
    """The highest score in the screen that a child may have without being heard at once."""

    def note_birth(self, child: int, parent: int, new_gait: bool) -> None:
        """A child with a new gait starts a line of its own, at its parent's penalty."""
        self.ancestors[child] = () if new_gait else (parent, *self.ancestors.get(parent, ())[: _DEPTH_OF_A_LINE - 1])
        if parent in self.penalties:
            self.penalties[child] = self.penalties[parent]

    def keep_only(self, living: Collection[int]) -> None:
        self.ancestors = {each: line for each, line in self.ancestors.items() if each in living}
        self.penalties = {each: penalty for each, penalty in self.penalties.items() if each in living}
        self.owed = {each: loss for each, loss in self.owed.items() if each in living}
        remembered = {ancestor for line in self.ancestors.values() for ancestor in line}
        self.hearings = {each: heard for each, heard in self.hearings.items() if each in living or each in remembered}


class Judge:
    """For one generation. `rear` starts a trial for each of some individuals."""

    def __init__(
        self, docket: Docket, courses: Courses, generation: int, rear: Callable[[Sequence[Member], Course], Brood]
    ) -> None:
        self._docket, self._courses, self._generation, self._rear = docket, courses, generation, rear
        self._round = 0
        self.hearings: list[Hearing] = []
        self.simulated_seconds = 0.0
        self.agreement: float | None = None
        """The rank correlation of screen and judge, if this generation had an audit."""

    def check_leaders(self, leaders: Sequence[Member]) -> Callable[[], None]:
        """Start a trial for those who are new to it. The function returned ends them."""
        due = [each for each in leaders if each.id not in self._docket.hearings]
        waiting = self._hear(due, "leader")

        def conclude() -> None:
            waiting()
            for leader in due:
                self._decide(leader, _DEPTH_OF_A_LINE)

        return conclude

    def check_record_breakers(self, ranked: Sequence[tuple[Member, float]]) -> None:
        """A trick that pays well would take over the population before its first bearer counted as a leader."""
        docket = self._docket
        for member, score in ranked[:_MOST_RECORD_BREAKERS]:
            if docket.believed is not None and score <= docket.believed:
                return
            if member.id not in docket.hearings:
                self._hear([member], "leader")()
                # Its ancestors scored less, so the trick is its own.
                self._decide(member, depth=0)
            if not _excess(docket.hearings[member.id]):
                gain = score - docket.hearings[member.id][0].idle
                docket.believed = score + max(_SUSPICIOUS_LEAP * gain, LEAST_GAIN)
                return

    def _decide(self, leader: Member, depth: int) -> None:
        docket = self._docket
        # One bad trial may be chance, so a conviction takes more.
        if _excess(docket.hearings[leader.id]):
            for finish in [self._hear([leader], "leader") for _ in range(_TRIALS_TO_CONVICT - 1)]:
                finish()
        excess = _excess(docket.hearings[leader.id])
        docket.verdicts = [*docket.verdicts, excess > 0][-_LEADERS_REMEMBERED:]
        if excess:
            self._penalise_line(leader.id, excess, depth)
            return
        screened, judged = _gains(docket.hearings[leader.id])
        error = max(screened - judged, 0.0) - docket.penalties.get(leader.id, 0.0)
        if -error > (1 - _SHARE_KEPT) * screened:
            # It has lost the trick for which its line was convicted.
            root, change = leader.id, error
        else:
            root, change = (leader.id, *docket.ancestors.get(leader.id, ())[:depth])[-1], _SHARE_CORRECTED * error
        for member in self._line_of(root):
            self._set_penalty(member, max(docket.penalties.get(member, 0.0) + change, 0.0))

    def audit_due(self) -> bool:
        suspicious = sum(self._docket.verdicts) >= _FALSE_LEADERS_FOR_AN_AUDIT
        return suspicious or self._generation % _GENERATIONS_BETWEEN_AUDITS == 0

    def audit(self, ranked: Sequence[Member]) -> None:
        """Give the screen up if it cannot rank these, which stand in its order."""
        self._docket.verdicts = []
        heard: list[Hearing] = []
        for size in _AUDIT_SAMPLES:
            places = np.unique(np.linspace(0, len(ranked) - 1, min(size, len(ranked))).round().astype(int)).tolist()
            # Both samples meet one trial, or differences between trials would pass for agreement.
            heard += self._hear([ranked[place] for place in places], "audit", number=0)()
            ranked = [member for place, member in enumerate(ranked) if place not in places]
            self.agreement = rank_correlation([each.judged for each in heard], [each.screened for each in heard])
            if self.agreement is None or self.agreement >= _TRUSTED:
                return
        if self.agreement is not None and self.agreement < _USELESS:
            self._docket.in_full, self._docket.believed, self._docket.penalties = True, None, {}

    def reconsider(self, members: Sequence[Member], scores: Sequence[float | None]) -> None:
        """After a generation that was judged in full: take the screen up again if it would have ranked it well."""
        if self._courses.opponents:
            heard = self._hear(members[: _AUDIT_SAMPLES[0]], "audit")()
            self.agreement = rank_correlation([each.judged for each in heard], [each.screened for each in heard])
        else:
            reports = self._rear(members, self._courses.screened(Stream.TRAINING, self._generation)).reports()
            self.simulated_seconds += sum(report.simulated_seconds for report in reports.values())
            self.agreement = rank_correlation(scores, [reports[member.id].score for member in members])
        if self.agreement is not None and self.agreement >= _TRUSTED:
            self._docket.in_full = False

    def best(self, leaders: Sequence[Member]) -> float | None:
        """The highest of the judge's means, for these leaders and for any other that it heard in this generation."""
        heard = {leader.id for leader in leaders} | {h.individual for h in self.hearings if h.purpose == "leader"}
        means = [mean_score(each.judged for each in self._docket.hearings[identity]) for identity in heard]
        audited = [each.judged for each in self.hearings if each.purpose == "audit"]
        return max((score for score in means or audited if score is not None), default=None)

    def _hear(
        self, members: Sequence[Member], purpose: Literal["leader", "audit"], number: int | None = None
    ) -> Callable[[], list[Hearing]]:
        if number is None:
            number = self._round = self._round + 1
        trial = (Stream.JUDGING, self._generation, number)
        # A bout is too chaotic to show whether the engines agree, so a hearing has no opponent.
        alone = self._courses.alone()
        broods = self._rear(members, alone.judged(*trial)), self._rear(members, alone.screened(*trial))

        def finish() -> list[Hearing]:
            judged, screened = (brood.reports() for brood in broods)
            self.simulated_seconds += sum(each.simulated_seconds for each in (*judged.values(), *screened.values()))
            ids = [member.id for member in members]
            heard = [
                Hearing(each, purpose, judged[each].score, screened[each].score, screened[each].idle) for each in ids
            ]
            self.hearings += heard
            for hearing in heard if purpose == "leader" else ():
                self._docket.hearings.setdefault(hearing.individual, []).append(hearing)
            return heard

        return finish

    def _penalise_line(self, culprit: int, excess: float, depth: int) -> None:
        """Its kin have most likely inherited the same trick, as far back as the last ancestor who was cleared."""
        docket, root = self._docket, culprit
        for ancestor in docket.ancestors.get(culprit, ())[:depth]:
            if ancestor in docket.hearings and not _excess(docket.hearings[ancestor]):
                break
            root = ancestor
        for member in self._line_of(root):
            self._set_penalty(member, max(excess, docket.penalties.get(member, 0.0)))

    def _line_of(self, root: int) -> list[int]:
        return [root, *(each for each, ancestors in self._docket.ancestors.items() if root in ancestors)]

    def _set_penalty(self, member: int, penalty: float) -> None:
        docket = self._docket
        docket.owed[member] = docket.owed.get(member, 0.0) + penalty - docket.penalties.pop(member, 0.0)
        if penalty:
            docket.penalties[member] = penalty


def _gains(hearings: Sequence[Hearing]) -> tuple[float, float]:
    """The mean in the screen, and before the judge. A failed trial gains nothing."""
    screened = fmean(0.0 if each.screened is None else each.screened - each.idle for each in hearings)
    return screened, mean_score(None if each.judged is None else each.judged - each.idle for each in hearings) or 0.0


def _excess(hearings: Sequence[Hearing]) -> float:
    """By how much the screen overrates an individual; 0 unless that is gross."""
    screened, judged = _gains(hearings)
    return screened - judged if screened > LEAST_GAIN and judged < _SHARE_KEPT * screened else 0.0


def rank_correlation(judged: Sequence[float | None], screened: Sequence[float | None]) -> float | None:
    """Spearman's, with failures ranked last. None if the judge itself cannot tell them apart."""
    values = ([-math.inf if score is None else score for score in scores] for scores in (judged, screened))
    first, second = (ranks(each, np.sort(each)) for each in values)
    measured = [score for score in judged if score is not None]
    # Among founders that can hardly move, the order is mere noise in either engine.
    if not measured or np.ptp(measured) < LEAST_GAIN:
        return None
    return float(np.corrcoef(first, second)[0, 1]) if np.ptp(second) else 0.0
