"""Ending an episode that cannot reach the fitness that it has to beat."""

from dataclasses import replace

from morphogen.physics.settings import CONTROL_HZ
from morphogen.tasks.episode import STEPS_BETWEEN_SAMPLES, Episode
from morphogen.tasks.rules import Rules
from morphogen.tasks.scoring import Score, score

# At each time in s, the share of the bar that the forecast must reach. Stricter ones cost champions speed,
# because a new gait with long strides can take two seconds to get going.
_FORECAST_NEEDED = {1.0: 0.3, 1.4: 0.6, 2.0: 0.85, 3.0: 0.95, 4.0: 1.0}
_FORECAST_AT_STEP = {round(time * CONTROL_HZ): share for time, share in _FORECAST_NEEDED.items()}
# Skating is read at random moments, and there have been too few before this step.
_PENALTIES_FROM_STEP = 42
# Where nothing can be forecast: at each share of the episode, the share of the bar that the score must reach.
_SCORE_NEEDED = {1 / 6: 0.15, 1 / 3: 0.55, 2 / 3: 0.8}


def hopeless_score(episode: Episode, rules: Rules, bar: float) -> Score | None:
    """The score with which to end the episode now, or None if it should go on."""
    if episode.steps % STEPS_BETWEEN_SAMPLES:
        return None
    task = rules.task
    kinds = task.objective.kind, task.goal.kind, task.terrain.kind
    if kinds == ("travel", "ahead", "plane") and not task.objective.energy:
        return _by_forecast(episode, rules, bar)
    for when, needed in _SCORE_NEEDED.items():
        if 0 <= episode.steps - when * episode.length < STEPS_BETWEEN_SAMPLES:
            scored = score(episode.trace(), rules)
            return scored if scored.fitness < needed * bar else None
    return None


def _by_forecast(episode: Episode, rules: Rules, bar: float) -> Score | None:
    """On an even floor, a gait goes on at the pace that it has reached."""
    if (needed := _FORECAST_AT_STEP.get(episode.steps)) is None:
        return None
    trace, gone = episode.trace(), episode.steps / episode.length
    scored, pace = score(trace, rules), trace.speed_since(trace.duration / 2)
    speed, earned = gone * trace.speed + (1 - gone) * pace, min(trace.speed, pace)
    forecast = speed * scored.fitness / earned if earned > 0 else scored.fitness
    if (forecast if episode.steps >= _PENALTIES_FROM_STEP else max(speed, forecast)) >= needed * bar:
        return None
    return replace(scored, fitness=forecast, terms=scored.terms | {"forecast": forecast - scored.fitness})
