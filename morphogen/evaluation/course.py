"""A trial on each of a run's tasks, under the judge's physics or the screen's, and one outcome for them all."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from morphogen.creature.brain import CONTROL_HZ
from morphogen.creature.robot import Creature
from morphogen.evaluation.outcome import Conditions, Job, Outcome
from morphogen.evaluation.settings import SelectionSettings
from morphogen.physics.settings import MIN_HZ, Physics
from morphogen.seeds import Stream, random_stream
from morphogen.tasks.rules import Rules
from morphogen.tasks.trial import draw_trial

_SHORTEST_SCREENING = 4.0


@dataclass(frozen=True)
class Course:
    conditions: tuple[Conditions, ...]
    combine: str

    def jobs(self, creature: Creature, bar: float | None = None, baselined: bool = False) -> list[Job]:
        """A bar is for the whole course, so it can stop a trial only if there is just one."""
        return [Job(creature, each, bar if len(self.conditions) == 1 else None, baselined) for each in self.conditions]

    def outcome(self, outcomes: Sequence[Outcome]) -> Outcome:
        """A failure in any trial is a failure. With several tasks, terms and measures get their task's name in front.

        Descriptors are averaged, and each task's fitness becomes one.
        """
        if len(outcomes) == 1:
            return outcomes[0]
        seconds = sum(outcome.simulated_seconds for outcome in outcomes)
        if failure := next((outcome for outcome in outcomes if outcome.fitness is None), None):
            return replace(failure, simulated_seconds=seconds)
        if self.conditions[0].opponent:
            return _mean_of_bouts(outcomes)
        scores = [outcome.fitness or 0.0 for outcome in outcomes]
        weights = [1 / len(scores)] * len(scores)
        if self.combine == "min":
            weights = [float(index == scores.index(min(scores))) for index in range(len(scores))]
        terms: dict[str, float] = {}
        measures: dict[str, float] = {}
        for name, weight, outcome in zip(self.task_names, weights, outcomes, strict=True):
            terms |= {f"{name}.{term}": weight * value for term, value in outcome.terms.items()}
            measures |= {f"{name}.{measure}": value for measure, value in outcome.measures.items()}
        return Outcome(
            "ok",
            fitness=min(scores) if self.combine == "min" else fmean(scores),
            speed=fmean(outcome.speed or 0.0 for outcome in outcomes),
            terms=terms,
            measures=measures,
            descriptors=dict(zip(self.task_names, scores, strict=True))
            | {name: fmean(each.descriptors[name] for each in outcomes) for name in outcomes[0].descriptors},
            simulated_seconds=seconds,
            idle=sum(weight * outcome.idle for weight, outcome in zip(weights, outcomes, strict=True)),
        )

    @property
    def task_names(self) -> list[str]:
        """Numbered, if two are alike."""
        names = [each.rules.task.name for each in self.conditions]
        return names if len(set(names)) == len(names) else [f"{name}{index}" for index, name in enumerate(names)]


@dataclass(frozen=True)
class Courses:
    """Every course of a run. Each depends on the seed and its own numbers alone."""

    rules: tuple[Rules, ...]
    physics: Physics
    selection: SelectionSettings
    seed: int
    opponents: tuple[Creature, ...] = ()
    """If given, a course is a bout with each, and the sides take turns."""

    def alone(self) -> "Courses":
        return replace(self, opponents=())

    def training(self, screening: bool, generation: int) -> Course:
        return self.screened(Stream.TRAINING, generation) if screening else self.in_full(generation)

    def judged(self, stream: Stream, *numbers: int) -> Course:
        """With both engines in use, the first number decides whose turn it is."""
        other = self.selection.both_engines and numbers[0] % 2
        return self._course(self.physics.in_other_engine() if other else self.physics, stream, numbers)

    def held_out(self, number: int) -> Course:
        return self.alone()._course(self.physics, Stream.HELD_OUT, (number,))

    def screened(self, stream: Stream, *numbers: int) -> Course:
        course = self._course(self.physics, stream, numbers)
        return replace(course, conditions=tuple(screening(each, self.selection) for each in course.conditions))

    def in_full(self, generation: int) -> Course:
        """For a generation with no screen. Each draws its physics step, so that no gait can rely on one."""
        finest = self.physics.hz
        coarsest = max(finest / self.selection.coarsest_step, MIN_HZ)
        rng = random_stream(self.seed, Stream.TIME_STEP, generation)
        substeps = int(rng.integers(math.ceil(coarsest / CONTROL_HZ), finest // CONTROL_HZ, endpoint=True))
        drawn = replace(self, physics=self.physics.model_copy(update={"hz": substeps * CONTROL_HZ}))
        return drawn.judged(Stream.TRAINING, generation)

    def _course(self, physics: Physics, stream: Stream, numbers: Sequence[int]) -> Course:
        trials = [draw_trial(each.task, self.seed, numbers[0], stream, *numbers[1:]) for each in self.rules]
        conditions = (Conditions(each, physics, trial) for each, trial in zip(self.rules, trials, strict=True))
        if self.opponents:
            (contest,) = conditions
            # One opponent alone is met from both sides.
            opponents = enumerate(self.opponents * (1 if self.opponents[1:] else 2), start=numbers[0] // 2)
            conditions = (replace(contest, opponent=each, side=place % 2) for place, each in opponents)
        return Course(tuple(conditions), self.selection.combine)


def _mean_of_bouts(outcomes: Sequence[Outcome]) -> Outcome:
    def means(tables: Sequence[Mapping[str, float]]) -> dict[str, float]:
        names = dict.fromkeys(name for table in tables for name in table)
        return {name: fmean(table.get(name, 0.0) for table in tables) for name in names}

    return Outcome(
        "ok",
        fitness=fmean(each.fitness or 0.0 for each in outcomes),
        speed=fmean(each.speed or 0.0 for each in outcomes),
        terms=means([each.terms for each in outcomes]),
        measures=means([each.measures for each in outcomes]),
        descriptors=means([each.descriptors for each in outcomes]),
        simulated_seconds=sum(each.simulated_seconds for each in outcomes),
        idle=fmean(each.idle for each in outcomes),
    )


def screening(conditions: Conditions, selection: SelectionSettings) -> Conditions:
    """The same trial in coarse MuJoCo. It is shorter too, if the score is a speed on a straight course."""
    rules, physics = conditions.rules, conditions.physics
    if rules.objective.forecast == "progress" and not rules.task.goal.moves:
        duration = rules.task.duration
        rules = rules.lasting(min(duration, max(selection.screen_share * duration, _SHORTEST_SCREENING)))
    coarse = {"engine": "mujoco", "hz": min(physics.hz, selection.screen_hz), "iterations": selection.screen_iterations}
    return replace(conditions, rules=rules, physics=physics.model_copy(update=coarse), coarse=True)
