"""Running one job: a creature through one episode. Importing this loads the compiler."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from morphogen.creature.brain import CONTROL_STEP, Mover, circuit_of
from morphogen.creature.policy import PolicyBrain
from morphogen.evaluation.observers import Auditor, Recorder
from morphogen.evaluation.outcome import OPPONENTS_SCORE, Job, Outcome
from morphogen.physics.engine import Diverged, Engine
from morphogen.physics.engines import engine_named
from morphogen.registry import blamed_on
from morphogen.tasks.arena import Crowded
from morphogen.tasks.episode import Episode
from morphogen.tasks.scoring import idle_earnings, scores

Observer = Callable[[Episode], None]

_kept = threading.local()


def rollout(job: Job, engine: Engine | None = None, watch: Observer | None = None) -> Outcome:
    """`watch` is called after settling and after each control step. By default the thread's own engine is used."""
    try:
        return _scored(job, engine, watch)
    except Crowded as error:
        return Outcome("inviable", reason=str(error))
    except Diverged as error:
        return _blame(job, error, engine) if job.conditions.opponent else Outcome("diverged", reason=str(error))


def _blame(job: Job, error: Diverged, engine: Engine | None) -> Outcome:
    """A blow-up spreads by contact. Each plays again alone: that finds the culprit, and gives the other its score."""
    opponent, side, alone = job.conditions.opponent, job.conditions.side, replace(job.conditions, opponent=None)
    assert opponent is not None
    own, theirs = rollout(replace(job, conditions=alone), engine), rollout(Job(opponent, alone), engine)
    guilty = [own.fitness is None, theirs.fitness is None]
    if not any(guilty):
        guilty = [place in error.culprits or not error.culprits for place in (side, 1 - side)]
    measures = {OPPONENTS_SCORE: 0.0 if guilty[1] else theirs.fitness or 0.0}
    names = ("the first creature", "its opponent")
    reason = " and ".join(name for name, each in zip(names, guilty, strict=True) if each) + f" diverged: {error}"
    if guilty[0]:
        return Outcome("diverged", reason=reason, measures=measures)
    return replace(own, reason=reason, measures=own.measures | measures)


def _scored(job: Job, engine: Engine | None, watch: Observer | None) -> Outcome:
    conditions = job.conditions
    auditor = Auditor() if job.audited else None
    recorder = Recorder() if job.recorded else None
    observers = [observer for observer in (auditor, recorder, watch) if observer]
    episode = Episode(
        engine or _kept_engine(job),
        job.creature,
        conditions.rules,
        conditions.physics,
        conditions.trial,
        opponent=conditions.opponent,
        side=conditions.side,
        metered=job.audited,
        coarse=conditions.coarse,
        tracked=bool(observers),
    )
    forecast = _play(episode, job, observers)
    traces = episode.traces()
    trace, (scored, *theirs) = traces[0], scores(traces, conditions.rules)
    fitness, terms = scored.fitness, scored.terms
    if forecast is not None:
        # The penalties so far still count.
        terms = terms | {"forecast": forecast - sum(scored.earned.values())}
        fitness += terms["forecast"]
    idle = idle_earnings(trace, conditions.rules) if job.baselined else {}
    measures = scored.measures | (auditor.measures if auditor else {})
    if theirs:
        measures[OPPONENTS_SCORE] = theirs[0].fitness
    return Outcome(
        status="ok" if forecast is None else "stopped",
        fitness=fitness,
        speed=trace.speed,
        terms=terms,
        measures=measures,
        descriptors=conditions.rules.describe(trace),
        simulated_seconds=episode.simulated_seconds,
        idle=sum(idle.values()),
        gross_gain=sum(max(term - idle.get(name, 0.0), 0.0) for name, term in scored.earned.items()),
        trajectory=recorder.trajectory() if recorder else None,
    )


def _kept_engine(job: Job) -> Engine:
    name = job.conditions.physics.engine
    own, engines = job.conditions.own_engines.get(name), vars(_kept)
    if own:
        return own()
    if name not in engines:
        engines[name] = engine_named(name)()
    engine: Engine = engines[name]
    return engine


def _play(episode: Episode, job: Job, observers: Sequence[Observer]) -> float | None:
    """Returns what the objective was set to pay, if the episode was cut short."""
    body, controller = job.creature.body, job.creature.controller
    circuit = circuit_of(body, controller)
    with blamed_on(*_culprit(job.brain), "__init__"):
        brain = job.brain and job.brain(body, controller)
    own_checks = {} if job.bar is None else episode.stop_below(job.bar)
    while True:
        for observer in observers:
            observer(episode)
        if episode.done:
            return episode.forecast
        if job.bar is not None and episode.steps in own_checks:
            forecast = _own_forecast(episode, job.bar, own_checks[episode.steps])
            if forecast is not None:
                return forecast
        if brain:
            episode.step(_commands(brain, episode))
        else:
            pause = min((step for step in own_checks if step > episode.steps), default=episode.length)
            episode.run(circuit, 1 if observers else pause - episode.steps)


def _own_forecast(episode: Episode, bar: float, share_needed: float) -> float | None:
    """By the objective's own function; None if the episode should go on."""
    rules, trace = episode.rules, episode.traces()[0]
    assert callable(rules.objective.forecast)
    with blamed_on("objective", rules.task.objective.kind, "forecast"):
        forecast = float(rules.objective.forecast(trace, rules.task.objective, episode.length * CONTROL_STEP))
    idle = sum(idle_earnings(trace, rules).values())
    return forecast if bar > idle and -np.inf < forecast - idle < share_needed * (bar - idle) else None


def _commands(brain: Mover, episode: Episode) -> np.ndarray:
    with blamed_on(*_culprit(brain), "step"):
        commands = np.asarray(brain.step(episode.observation.copy()), dtype=float)
        if commands.shape != episode.readings.joints.shape or np.isnan(commands).any():
            raise ValueError(f"it should return {len(episode.readings.joints)} numbers, one a joint, and no NaN")
    return commands


def _culprit(code: object) -> tuple[str, str]:
    """What an error is to call it, and its name."""
    seam, code = ("policy", code.policy) if isinstance(code, PolicyBrain) else ("brain", code)
    return seam, str(getattr(code, "__name__", type(code).__name__))
