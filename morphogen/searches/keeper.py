"""What the searches that keep many kinds of creature share: making each prove itself, and varying parents."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from pydantic import Field

from morphogen.neat.breeding import Birth
from morphogen.searches.search import Elite, Member, Result, SearchSettings
from morphogen.seeds import Rng

# Trying individuals again takes at most one in this many of a generation's places.
_PLACES_FOR_A_RETRIAL = 4
# The standard deviation of a step toward another parent, as a share of the way; and the longest such step.
_LINE_STEP, _LONGEST_LINE_STEP = 0.2, 0.49


class KeeperSettings(SearchSettings):
    proof: int = Field(default=3, ge=1, le=1000)
    """Trials that a creature needs before it can displace an elite. With 1, nobody is tried again."""


class Keeper(ABC):
    """A subclass decides whom to keep and breed. This class tries them again, and averages their descriptors."""

    def __init__(self, settings: KeeperSettings) -> None:
        self.proof = settings.proof
        self._asked: dict[int, Elite] = {}
        self._stale: list[Elite] = []

    @abstractmethod
    def kept(self) -> Iterable[Elite]: ...

    @abstractmethod
    def best_kept(self) -> Sequence[Elite]:
        """Those that hold a place."""

    @abstractmethod
    def unproven(self) -> Iterable[Elite]:
        """Those who are worth another trial, the most urgent first."""

    @abstractmethod
    def births(self, count: int, rng: Rng) -> Sequence[Birth]: ...

    @abstractmethod
    def take(self, retried: Mapping[int, Elite], scored: Sequence[Elite]) -> None:
        """Let go of the `retried` as they were before, and consider all who were `scored`."""

    @abstractmethod
    def memory(self) -> Any: ...

    @abstractmethod
    def recall(self, memory: Any | None) -> None:
        """Go on from what `memory` returned; or, with None, keep nobody."""

    def ask(self, size: int, rng: Rng) -> Sequence[Member | Birth]:
        anybody = next(iter(self.kept()), None) is not None
        self._asked = {elite.individual.id: elite for elite in self._stale[:size]}
        for elite in self._doubted() if self.proof > 1 else ():
            if len(self._asked) >= max(size // _PLACES_FOR_A_RETRIAL, 1):
                break
            self._asked[elite.individual.id] = elite
        births = self.births(size - len(self._asked), rng) if anybody else [Birth()] * (size - len(self._asked))
        return [*(elite.individual for elite in self._asked.values()), *births]

    def _doubted(self) -> Iterator[Elite]:
        elites = self.best_kept()
        # The fittest is before the judge, whose verdict tells on its next trial.
        yield from islice(sorted(elites, key=lambda each: -each.individual.standing), 1)
        # Even a mean over a few trials is a little lucky, if it won its place.
        yield from islice(sorted(elites, key=lambda each: each.individual.trials), 1)
        yield from self.unproven()

    def tell(self, results: Sequence[Result]) -> None:
        asked = self._asked
        self._stale = [each for each in self._stale if each.individual.id not in asked]
        scored = [
            _after(each, asked.get(each.individual.id)) for each in results if each.individual.fitness is not None
        ]
        self.take(asked, scored)

    def elites(self) -> Sequence[Elite]:
        return [*self.best_kept(), *self._stale]

    def contenders(self) -> Sequence[Member]:
        members = {each.individual.id: each.individual for each in self.kept()}.values()
        return sorted(members, key=lambda member: (-min(member.trials, self.proof), -member.standing, member.id))

    def forget(self) -> None:
        """The elites are scored anew, before any further child is born."""
        self._stale = sorted(self.elites(), key=lambda each: -each.individual.standing)
        self._stale = [each._replace(individual=each.individual.rated(None, 0)) for each in self._stale]
        self.recall(None)

    def state(self) -> dict[str, Any]:
        return {"stale": self._stale, "memory": self.memory()}

    def restore(self, state: dict[str, Any]) -> None:
        self._stale = as_elites(state["stale"])
        self.recall(state["memory"])


def _after(result: Result, before: Elite | None) -> Elite:
    descriptors, trials = result.descriptors, result.individual.trials
    if before and trials > 1:
        old = before.descriptors
        descriptors = {n: new if new == old[n] else old[n] + (new - old[n]) / trials for n, new in descriptors.items()}
    return Elite(result.individual, descriptors, result.plan)


def as_elites(rows: Iterable[Sequence[Any]]) -> list[Elite]:
    return [Elite(*row) for row in rows]


def mutants(parents: Sequence[Member], mates: Sequence[Member], line: float, rng: Rng) -> list[Birth]:
    """One of each parent. A share of them, `line`, first steps along the line to its mate, as in Iso+LineDD."""
    steps = rng.normal(0, _LINE_STEP, len(parents)).clip(-_LONGEST_LINE_STEP, _LONGEST_LINE_STEP).tolist()
    return [
        Birth((parent, mate), "blend", step) if on_line and _brings_no_gene(mate, parent) else Birth((parent,))
        for parent, mate, step, on_line in zip(
            parents, mates, steps, (rng.random(len(parents)) < line).tolist(), strict=True
        )
    ]


def _brings_no_gene(mate: Member, parent: Member) -> bool:
    """A child gets every gene of both parents, and so would not be of its parent's kind."""
    own, theirs = parent.genome.markings, mate.genome.markings
    return mate is not parent and (own == theirs or set(own).issuperset(theirs))
