"""What goes to a worker and what comes back. A failure is an outcome too."""

from dataclasses import dataclass, field
from typing import Literal

from morphogen.envs.task import Task
from morphogen.envs.trial import Trial
from morphogen.robot.body import Body
from morphogen.robot.controller import Controller
from morphogen.sim.settings import Physics

Status = Literal["ok", "inviable", "diverged", "timed_out", "crashed", "unreadable"]


@dataclass(frozen=True)
class Job:
    body: Body
    controller: Controller
    task: Task
    physics: Physics
    trial: Trial


@dataclass(frozen=True)
class Outcome:
    status: Status
    fitness: float | None = None
    speed: float | None = None
    reason: str | None = None
    measures: dict[str, float] = field(default_factory=dict)
    simulated_seconds: float = 0.0
    engine_seconds: float = field(default=0.0, compare=False)
    """Clock time inside the engine's step."""
