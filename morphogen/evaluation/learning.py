"""Learning in a lifetime: a newborn tunes its controller by CMA-ES before it is scored."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from pydantic import Field

from morphogen.creature.geometry import Floats
from morphogen.creature.knobs import Turns, knobs_of, turned
from morphogen.creature.robot import Creature
from morphogen.evaluation.course import Course
from morphogen.evaluation.evaluator import run_job
from morphogen.schema import Settings
from morphogen.seeds import Rng

_DIGITS = 4
_SMALLEST_BROOD, _FEWEST_BROODS = 4, 3
# A whole covariance matrix pays only with few knobs, and this many trials for each.
_MOST_COUPLED_KNOBS, _TRIALS_FOR_A_KNOB = 100, 20


class LearningSettings(Settings):
    """Tuning each newborn's controller before it is scored."""

    evaluations: int = Field(default=0, ge=0, le=100_000)
    """Trials that each newborn gets for that, the first of them as it was born; 0 for no learning."""
    inherit: bool = False
    """Whether a child starts from what its first parent learnt."""
    step: float = Field(default=0.1, gt=0, le=10)
    """Standard deviation of the first changes, where 1 is a change in every number that makes another gait."""


class Tuner:
    """CMA-ES over the knobs of one creature's controller. Higher scores are better."""

    def __init__(self, creature: Creature, start: Turns, step: float, trials: int, rng: Rng, brood: int = 0) -> None:
        """`trials` is how many there will be in all, and `brood` how many at a time; by default CMA-ES's own number."""
        # Imported here, as it takes a second.
        from cmaes import CMA, SepCMA

        knobs = knobs_of(creature)
        self._names, self._units = list(knobs), np.array(list(knobs.values()))
        usual = _SMALLEST_BROOD + int(3 * math.log(len(knobs)))
        self.brood = max(min(brood or usual, trials // _FEWEST_BROODS), _SMALLEST_BROOD)
        coupled = len(knobs) <= min(_MOST_COUPLED_KNOBS, trials / _TRIALS_FOR_A_KNOB)
        mean = np.array([start.get(name, 0.0) for name in knobs]) / self._units
        seed = int(rng.integers(2**32))
        self._strategy: Any = (CMA if coupled else SepCMA)(mean, step, seed=seed, population_size=self.brood)
        self._asked: list[Floats] = []

    def ask(self) -> list[Turns]:
        self._asked = [self._strategy.ask() for _ in range(self.brood)]
        return list(map(self._turns, self._asked))

    def tell(self, scores: Sequence[float | None]) -> None:
        """CMA-ES goes by ranks alone, so a failure need only stand last."""
        worst = min((score for score in scores if score is not None), default=0.0) - 1
        costs = [-(worst if score is None else score) for score in scores]
        self._strategy.tell(list(zip(self._asked, costs, strict=True)))

    @property
    def mean(self) -> Turns:
        return self._turns(self._strategy.mean)

    def _turns(self, point: Floats) -> Turns:
        return dict(zip(self._names, (point * self._units).round(_DIGITS).tolist(), strict=True))


def with_turns(creature: Creature, turns: Turns, frequencies: tuple[float, float]) -> Creature:
    return replace(creature, controller=turned(creature.controller, turns, frequencies)) if turns else creature


def as_learnt(creature: Creature, learnt: str, frequencies: tuple[float, float]) -> Creature:
    """`learnt` is as a run stores it: the turns as JSON, or nothing."""
    return with_turns(creature, json.loads(learnt), frequencies) if learnt else creature


class Lesson(NamedTuple):
    learnt: str
    trials: int = 0
    simulated_seconds: float = 0.0


@dataclass(frozen=True)
class School:
    settings: LearningSettings
    practice: Course
    """Another than the one that gives the score, which would otherwise be the luckiest of many."""
    frequencies: tuple[float, float]
    stop_early: bool

    def teach(self, creature: Creature, inherited: str, rng: Rng) -> Lesson:
        """The best turns that it finds, which may be those that it began with."""
        if not creature.controller.neurons:
            return Lesson("")
        knobs, budget = knobs_of(creature), self.settings.evaluations
        best: Turns = {name: turn for name, turn in json.loads(inherited or "{}").items() if name in knobs}
        record: float | None = None
        trials, seconds = 0, 0.0

        def attempt(turns: Turns) -> float | None:
            nonlocal best, record, trials, seconds
            jobs = self.practice.jobs(
                with_turns(creature, turns, self.frequencies), record if self.stop_early else None
            )
            outcome = self.practice.outcome([run_job(job) for job in jobs])
            trials, seconds = trials + 1, seconds + outcome.simulated_seconds
            if outcome.status == "ok" and outcome.fitness is not None and (record is None or outcome.fitness > record):
                best, record = turns, outcome.fitness
            return outcome.fitness

        tuner = Tuner(creature, best, self.settings.step, budget - 1, rng)
        attempt(best)
        while trials < budget:
            scores = [attempt(turns) for turns in tuner.ask()[: budget - trials]]
            if trials < budget:
                tuner.tell(scores)
        return Lesson(json.dumps(best, separators=(",", ":")) if best else "", trials, seconds)
