"""Running one job: a robot's own controller through one episode."""

from collections.abc import Callable

from morphogen.envs.episode import STEPS_BETWEEN_SAMPLES, Diverged, Episode
from morphogen.envs.objective import score
from morphogen.evaluation.outcome import Job, Outcome
from morphogen.robot.network import Network
from morphogen.sim.bullet import Simulation
from morphogen.sim.settings import CONTROL_STEP

# At each share of an episode, the share of the bar below which it ends.
_CHECKPOINTS = ((1 / 6, 0.15), (1 / 3, 0.55), (2 / 3, 0.8))


def rollout(job: Job, simulation: Simulation, watch: Callable[[Episode], None] | None = None) -> Outcome:
    """`watch` is called before each control step."""
    network = Network(job.body, job.controller, CONTROL_STEP)
    try:
        episode = Episode(simulation, job.body, job.controller.frequency, job.task, job.physics, job.trial)
        while not (episode.done or (job.bar and _hopeless(episode, job, job.bar))):
            if watch:
                watch(episode)
            episode.step(network.step(episode.observation))
        trace = episode.trace()
    except Diverged as error:
        return Outcome("diverged", reason=str(error), engine_seconds=simulation.engine_seconds)
    fitness, measures = score(trace, job.task.objective)
    return Outcome("ok", fitness, trace.speed, None, measures, episode.simulated_seconds, simulation.engine_seconds)


def _hopeless(episode: Episode, job: Job, bar: float) -> bool:
    if episode.steps % STEPS_BETWEEN_SAMPLES:
        return False
    return any(
        0 <= episode.steps - when * episode.length < STEPS_BETWEEN_SAMPLES
        and score(episode.trace(), job.task.objective)[0] < needed * bar
        for when, needed in _CHECKPOINTS
    )
