"""Choosing the champion on fresh trials, then measuring and verifying it on yet others. The judge runs them all."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice, product
from statistics import mean
from typing import Any

from morphogen.creature.robot import Creature
from morphogen.evaluation.course import Course, Courses
from morphogen.evaluation.evaluator import Evaluator
from morphogen.evaluation.generation import Breeding
from morphogen.evaluation.matches import play_matches
from morphogen.evaluation.outcome import Outcome, mean_score
from morphogen.evaluation.verification import Verdict, run_checks
from morphogen.progress import tracked
from morphogen.searches.search import Member
from morphogen.seeds import Stream

_HEATS = (0.25, 0.5, 1.0)


@dataclass(frozen=True)
class Measurement:
    """Means over the held-out trials. Each is None if any of them failed."""

    fitness: float | None
    speed: float | None
    trials: int
    tasks: list[dict[str, Any]]
    """The same for each task by itself, with its terms."""
    verdict: Verdict | None


def run_courses(entries: Sequence[tuple[Creature, Course]], evaluator: Evaluator) -> Iterator[Outcome]:
    outcomes = evaluator.run(job for creature, course in entries for job in course.jobs(creature))
    return (course.outcome(list(islice(outcomes, len(course.conditions)))) for _, course in entries)


def win_finals(creatures: Sequence[Creature], courses: Courses, evaluator: Evaluator) -> int:
    """The index of the one that fails least often and, among those, scores best."""
    selection = courses.selection
    field: dict[int, list[Outcome]] = {index: [] for index in range(len(creatures))}
    done = 0
    for share in _HEATS if selection.race_finals else _HEATS[-1:]:
        if len(field) == 1:
            break
        numbers = range(done, math.ceil(share * selection.final_trials))
        done = numbers.stop
        heat = [(index, courses.judged(Stream.FINAL, number)) for index in field for number in numbers]
        outcomes = run_courses([(creatures[index], course) for index, course in heat], evaluator)
        for (index, _), outcome in zip(heat, tracked(outcomes, "final trials", len(heat)), strict=True):
            field[index].append(outcome)
        ranked = sorted(field, key=lambda index: _rank(field[index]))
        field = {index: field[index] for index in ranked[: math.ceil(len(ranked) / 2)]}
    return next(iter(field))


def win_round_robin(creatures: Sequence[Creature], courses: Courses, evaluator: Evaluator) -> int:
    """The finals of a contest. Each plays about as many trials as in any finals. The greatest lead in all wins."""
    numbers = range(math.ceil(courses.selection.final_trials / max(len(creatures) - 1, 1)))
    games = list(product(combinations(range(len(creatures)), 2), numbers))
    pairings = ((creatures[a], creatures[b], courses.judged(Stream.FINAL, n).conditions[0]) for (a, b), n in games)
    leads = [0.0] * len(creatures)
    for ((a, b), _), match in zip(
        games, tracked(play_matches(pairings, evaluator), "final trials", len(games)), strict=True
    ):
        leads[a], leads[b] = leads[a] + match.lead, leads[b] - match.lead
    return leads.index(max(leads))


def _rank(outcomes: Sequence[Outcome]) -> tuple[int, float]:
    scores = [outcome.fitness for outcome in outcomes if outcome.fitness is not None]
    return len(outcomes) - len(scores), -sum(scores)


def measure(creature: Creature, courses: Courses, evaluator: Evaluator) -> Measurement:
    """The winner's score in the finals is the luckiest of several, so it is not the one to report."""
    selection = courses.selection
    trials = [courses.held_out(number) for number in range(max(selection.held_out_trials, selection.verify_trials))]
    checks, by_task = [], []
    for conditions in zip(*(course.conditions for course in trials), strict=True):
        own_checks, outcomes = run_checks(creature, conditions, selection.verify_trials, evaluator)
        checks += own_checks
        by_task.append(outcomes)
    combined = [course.outcome(outcomes) for course, *outcomes in zip(trials, *by_task, strict=True)]
    tasks = [
        {"name": rules.task.name, **_means(outcomes), "terms": _mean_terms(outcomes)}
        for rules, outcomes in zip(courses.rules, by_task, strict=True)
    ]
    verdict = Verdict(tuple(checks)) if selection.verify_trials else None
    return Measurement(**_means(combined), trials=len(trials), tasks=tasks, verdict=verdict)


@dataclass(frozen=True)
class Appraisal:
    """An elite's means over some held-out trials. If any of them failed, it has no fitness and no descriptors."""

    fitness: float | None
    descriptors: dict[str, float]
    trials: int


def appraise(members: Sequence[Member], breeding: Breeding) -> dict[int, Appraisal]:
    """By id."""
    numbers = range(breeding.courses.selection.elite_trials if members else 0)
    trials = [
        breeding.try_again(members, breeding.courses.held_out(number)).reports()
        for number in tracked(numbers, "elites' trials", len(numbers))
    ]
    appraisals = {}
    for member in members:
        reports = [trial[member.id] for trial in trials]
        fitness = mean_score(report.score for report in reports)
        names = () if fitness is None else reports[0].descriptors
        descriptors = {name: mean(report.descriptors[name] for report in reports) for name in names}
        appraisals[member.id] = Appraisal(fitness, descriptors, len(reports))
    return appraisals


def _means(outcomes: Sequence[Outcome]) -> dict[str, float | None]:
    return {key: mean_score(getattr(outcome, key) for outcome in outcomes) for key in ("fitness", "speed")}


def _mean_terms(outcomes: Sequence[Outcome]) -> dict[str, float | None]:
    names = dict.fromkeys(name for outcome in outcomes for name in outcome.terms)
    return {
        name: mean_score(None if each.fitness is None else each.terms.get(name, 0.0) for each in outcomes)
        for name in names
    }
