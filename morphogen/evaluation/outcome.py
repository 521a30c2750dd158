"""What goes to a worker and what comes back. A failure is an outcome too."""

from dataclasses import dataclass, field
from typing import Any, Literal

from morphogen.creature.body import Body, first_overlap
from morphogen.creature.brain import Floats
from morphogen.creature.controller import Controller
from morphogen.physics.settings import Physics
from morphogen.tasks.rules import Rules
from morphogen.tasks.trial import Trial

Status = Literal["ok", "inviable", "diverged", "timed_out", "crashed", "unreadable"]
Row = dict[str, Any]


@dataclass(frozen=True)
class Job:
    body: Body
    controller: Controller
    rules: Rules
    physics: Physics
    trial: Trial
    bar: float | None = None
    """A fitness to beat. An episode that will fall short of it ends early."""
    audited: bool = False
    recorded: bool = False


@dataclass(frozen=True)
class Outcome:
    status: Status
    fitness: float | None = None
    speed: float | None = None
    reason: str | None = None
    terms: dict[str, float] = field(default_factory=dict)
    measures: dict[str, float] = field(default_factory=dict)
    simulated_seconds: float = 0.0
    engine_seconds: float = field(default=0.0, compare=False)
    """Processor time inside the engine's step."""
    trajectory: dict[str, Floats] | None = field(default=None, compare=False)

    def row(self, robot: str, task: str, trial: int) -> Row:
        return {
            "robot": robot,
            "task": task,
            "trial": trial,
            "status": self.status,
            "fitness": self.fitness,
            "speed": self.speed,
            "reason": self.reason,
            "terms": self.terms,
            "measures": self.measures,
        }


def refusal(body: Body) -> Outcome | None:
    """The outcome for a body that must not be simulated: the engine would fling its parts apart."""
    if pair := first_overlap(body):
        return Outcome("inviable", reason=f"the parts '{pair[0].name}' and '{pair[1].name}' overlap at rest")
    return None
