"""What a study needs from a problem, and what one run of it yields."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any, ClassVar, NamedTuple, Self

from morphogen.evaluation.evaluator import Evaluator
from morphogen.neat.individual import Individual
from morphogen.neat.markings import G
from morphogen.neat.population import Population
from morphogen.neat.settings import PopulationSettings
from morphogen.registry import Plugin
from morphogen.schema import Settings, from_data, merge

CHAMPION_FILE, TARGET_FILE = "champion.json", "target.json"


@dataclass(frozen=True)
class Result:
    seed: int
    score: float | None
    """The champion's, on trials that chose nothing. Higher is better, and None, after a failed trial, is worst."""
    evaluations: int
    solved: bool | None
    """None if the problem has no target."""
    curve: tuple[float | None, ...]
    """The best fitness of each generation."""
    measures: dict[str, float]
    cpu_seconds: float = 0.0
    versions: dict[str, str] | None = None


class FinishedRun(NamedTuple):
    condition: str
    place: Path
    result: Result


Runs = Sequence[FinishedRun]
"""Seed by seed, and within a seed in the order of the conditions."""


class Problem(Settings):
    """The settings of one condition, and the way to run it."""

    format_1_defaults: ClassVar[dict[str, Any]] = {}
    """Where they differ from today's. A study that was begun with them goes on with them."""
    progress: ClassVar[str] = "best fitness"
    """What the curve of a result holds."""
    compared: ClassVar[tuple[str, ...]] = ()
    """The measures that are tested, besides the score."""

    @classmethod
    def of(cls, changes: Mapping[str, Any], source: object) -> Self:
        """The defaults with `changes`."""
        return from_data(cls, changes, source)

    @classmethod
    def stored(cls, data: Mapping[str, Any], source: object, format_1: bool) -> Self:
        """From the record in a study's folder."""
        return cls.of(merge(cls.format_1_defaults, data) if format_1 else data, source)

    def plugins(self) -> list[Plugin]:
        return []

    @property
    @abstractmethod
    def size(self) -> int:
        """Evaluations in a generation."""

    @property
    def is_contest(self) -> bool:
        return False

    def runner(self) -> "Runner":
        """A function that can be sent to a worker."""
        return self.run

    @abstractmethod
    def run(self, seed: int, generations: int, folder: Path, checkpoint: Callable[[], None]) -> Result:
        """A run that can go on from what it keeps in `folder` calls `checkpoint` whenever it has saved."""

    def play_across(self, runs: Runs, evaluator: Evaluator) -> list[Result]:
        """The results as they are to be compared. In a contest, a run's score comes from meeting the other runs."""
        return [run.result for run in runs]


def scores_across(
    runs: int, most_rivals: int, play: Callable[[Sequence[tuple[int, int]]], Iterable[tuple[float, float]]], even: float
) -> list[float]:
    """Each run's mean score against the others, or `even` if it is alone. `play` gives the scores of pairs of runs.

    Of very many, each meets only its neighbours in a ring, so that the games grow no faster than the runs.
    """
    offsets = range(1, min(most_rivals, runs) // 2 + 1)
    pairs = sorted({(min(a, b), max(a, b)) for a in range(runs) for b in ((a + offset) % runs for offset in offsets)})
    scores: list[list[float]] = [[] for _ in range(runs)]
    for pair, both in zip(pairs, play(pairs), strict=True):
        for run, score in zip(pair, both, strict=True):
            scores[run].append(score)
    return [fmean(own or [even]) for own in scores]


Runner = Callable[[int, int, Path, Callable[[], None]], Result]

# Its scores have no noise, so one trial is proof enough; and they are cheap, so the search can be broad.
_PLAIN_POPULATION = {"size": 100, "species": 7, "warm_up": 50, "proof": 1, "refine": 0.35, "stride": 0.0}


class PlainProblem(Problem):
    """One that is quick enough to start again if it is stopped."""

    population: PopulationSettings = PopulationSettings.model_validate(_PLAIN_POPULATION)

    @classmethod
    def of(cls, changes: Mapping[str, Any], source: object) -> Self:
        return super().of(merge({"population": _PLAIN_POPULATION}, changes), source)

    @property
    def size(self) -> int:
        return self.population.size


def ranked_generations(
    population: Population[G], fitness: Callable[[tuple[G, ...]], float], generations: int
) -> Iterator[list[Individual[tuple[G, ...]]]]:
    """Score each generation, and yield its members with the best first. Fitness must not vary between trials."""
    for _ in range(generations):
        population.tell([fitness(each.genome) if each.fitness is None else each.fitness for each in population.ask()])
        members = [member for species in population.state.species for member in species.members]
        yield sorted(members, key=lambda member: -member.standing)
