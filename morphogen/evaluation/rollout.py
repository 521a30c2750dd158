"""Running one job: a robot's own controller through one episode."""

from collections.abc import Callable

from morphogen.envs.episode import Diverged, Episode
from morphogen.envs.objective import score
from morphogen.evaluation.outcome import Job, Outcome
from morphogen.robot.network import Network
from morphogen.sim.bullet import Simulation
from morphogen.sim.settings import CONTROL_STEP


def rollout(job: Job, simulation: Simulation, watch: Callable[[Episode], None] | None = None) -> Outcome:
    """`watch` is called before each control step."""
    network = Network(job.body, job.controller, CONTROL_STEP)
    try:
        episode = Episode(simulation, job.body, job.controller.frequency, job.task, job.physics, job.trial)
        while not episode.done:
            if watch:
                watch(episode)
            episode.step(network.step(episode.observation))
        trace = episode.trace()
    except Diverged as error:
        return Outcome("diverged", reason=str(error), engine_seconds=simulation.engine_seconds)
    fitness, measures = score(trace, job.task.objective)
    return Outcome("ok", fitness, trace.speed, None, measures, episode.simulated_seconds, simulation.engine_seconds)
