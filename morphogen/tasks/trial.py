"""A trial: the conditions of one episode."""

import math
from dataclasses import dataclass

from morphogen.seeds import Stream, random_stream
from morphogen.tasks.task import Task


@dataclass(frozen=True, slots=True)
class Trial:
    friction: float
    heading: float
    phase: float
    """Of the rhythm when scoring starts."""
    seed: int
    """For what depends on the body, such as its posture."""


def draw_trial(task: Task, seed: int, number: int, stream: Stream = Stream.EVALUATION, *more: int) -> Trial:
    """Conditions depend on the arguments alone, so every robot meets the same ones."""
    rng = random_stream(seed, stream, number, *more)
    return Trial(
        friction=rng.uniform(*task.terrain.friction),
        heading=rng.uniform(-task.start.heading, task.start.heading),
        phase=rng.uniform(0, 2 * math.pi),
        seed=int(rng.integers(2**63)),
    )
