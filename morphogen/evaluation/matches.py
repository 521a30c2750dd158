"""Two creatures against each other. A trial is two bouts, one from each side of the arena."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from statistics import fmean

from morphogen.creature.robot import Creature
from morphogen.evaluation.evaluator import Evaluator
from morphogen.evaluation.outcome import OPPONENTS_SCORE, Conditions, Job, Outcome, Status

Pairing = tuple[Creature, Creature, Conditions]


@dataclass(frozen=True)
class Match:
    status: Status
    scores: tuple[float, float] | None
    """Means of the bouts. A creature that diverged has 0 for that bout; any other failure leaves no scores."""
    bouts: list[tuple[float, float]]
    """The first creature has the near side in the first."""
    reason: str | None = None

    @property
    def lead(self) -> float:
        return self.scores[0] - self.scores[1] if self.scores else 0.0


def play_matches(pairings: Iterable[Pairing], evaluator: Evaluator) -> Iterator[Match]:
    jobs = (
        Job(first, replace(conditions, opponent=second, side=side))
        for first, second, conditions in pairings
        for side in (0, 1)
    )
    outcomes = evaluator.run(jobs)
    while bouts := list(islice(outcomes, 2)):
        yield _match(bouts)


def _match(outcomes: Sequence[Outcome]) -> Match:
    if failed := next((each for each in outcomes if OPPONENTS_SCORE not in each.measures), None):
        return Match(failed.status, None, [], failed.reason)
    bouts = [(each.fitness or 0.0, each.measures[OPPONENTS_SCORE]) for each in outcomes]
    first, second = (fmean(scores) for scores in zip(*bouts, strict=True))
    reason = next((each.reason for each in outcomes if each.reason), None)
    return Match("diverged" if reason else "ok", (first, second), bouts, reason)
