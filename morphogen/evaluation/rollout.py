"""Running one job: a robot's own controller through one episode."""

import threading
from collections.abc import Callable

from morphogen.creature.brain import Network
from morphogen.evaluation.observers import Auditor, Recorder
from morphogen.evaluation.outcome import Job, Outcome
from morphogen.evaluation.stopping import hopeless_score
from morphogen.physics.engines import open_simulation
from morphogen.physics.settings import CONTROL_STEP
from morphogen.physics.simulation import Diverged, Simulation
from morphogen.tasks.episode import Episode
from morphogen.tasks.scoring import score

_kept = threading.local()


def run_job(job: Job, watch: Callable[[Episode], None] | None = None) -> Outcome:
    """In the calling thread's own simulation, which is kept for its next job."""
    engine, simulations = job.physics.engine, vars(_kept)
    if engine not in simulations:
        simulations[engine] = open_simulation(engine)
    return rollout(job, simulations[engine], watch)


def rollout(job: Job, simulation: Simulation, watch: Callable[[Episode], None] | None = None) -> Outcome:
    """`watch` is called after settling and after each control step."""
    network = Network(job.body, job.controller, CONTROL_STEP)
    auditor = Auditor(job.body) if job.audited else None
    recorder = Recorder() if job.recorded else None
    observers = [observer for observer in (auditor, recorder, watch) if observer]
    scored = None
    try:
        frequency = job.controller.frequency
        episode = Episode(simulation, job.body, frequency, job.rules, job.physics, job.trial, job.audited)
        while True:
            for observer in observers:
                observer(episode)
            if episode.done or (job.bar and (scored := hopeless_score(episode, job.rules, job.bar))):
                break
            episode.step(network.step(episode.observation))
        trace = episode.trace()
    except Diverged as error:
        return Outcome("diverged", reason=str(error), engine_seconds=simulation.engine_seconds)
    scored = scored or score(trace, job.rules)
    return Outcome(
        status="ok",
        fitness=scored.fitness,
        speed=trace.speed,
        terms=scored.terms,
        measures=scored.measures | (auditor.measures if auditor else {}),
        simulated_seconds=episode.simulated_seconds,
        engine_seconds=simulation.engine_seconds,
        trajectory=recorder.trajectory() if recorder else None,
    )
