"""What goes to a worker and what comes back. A failure is an outcome too."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Any, Literal

from morphogen.creature.body import Body
from morphogen.creature.brain import BrainMaker
from morphogen.creature.geometry import Floats
from morphogen.creature.overlap import overlap_in
from morphogen.creature.robot import Creature
from morphogen.physics.engines import ENGINES, EngineMaker
from morphogen.physics.settings import Physics
from morphogen.seeds import Stream
from morphogen.tasks.rules import Rules
from morphogen.tasks.trial import Trial, draw_trial

LEAST_GAIN = 0.02
"""Less fitness than this over a statue's counts as none."""
OPPONENTS_SCORE = "opponent"
"""The measure in which a bout's outcome has the opponent's fitness."""

Status = Literal["ok", "stopped", "inviable", "diverged", "timed_out", "crashed", "unreadable"]
"""Only a trial with a bar is ever `stopped`. Its fitness is then a forecast."""
Row = dict[str, Any]


@dataclass(frozen=True)
class Conditions:
    """All of a trial but the creature."""

    rules: Rules
    physics: Physics
    trial: Trial
    coarse: bool = False
    """Whether the engine may give up accuracy for speed, as the result only ranks."""
    opponent: Creature | None = None
    side: int = 0
    """Of the arena, on which the creature starts if there is an opponent: 0 is the near one, and 1 the far one."""
    own_engines: Mapping[str, EngineMaker] = field(default_factory=lambda: dict(ENGINES.own))
    """They travel with it, so that workers need no registry."""

    def __post_init__(self) -> None:
        # An engine that is registered but not in use need not be fit to travel.
        in_use = {name: maker for name, maker in self.own_engines.items() if name == self.physics.engine}
        object.__setattr__(self, "own_engines", in_use)

    def in_trial(self, seed: int, number: int, stream: Stream = Stream.EVALUATION) -> "Conditions":
        return replace(self, trial=draw_trial(self.rules.task, seed, number, stream))


@dataclass(frozen=True)
class Job:
    creature: Creature
    conditions: Conditions
    bar: float | None = None
    """A fitness to beat. An episode that will fall short of it ends early."""
    baselined: bool = False
    """Whether to find what a statue would have earned."""
    audited: bool = False
    recorded: bool = False
    brain: BrainMaker | None = None
    """If given, it moves the body in the controller's place."""


@dataclass(frozen=True)
class Outcome:
    status: Status
    fitness: float | None = None
    speed: float | None = None
    reason: str | None = None
    terms: dict[str, float] = field(default_factory=dict)
    measures: dict[str, float] = field(default_factory=dict)
    descriptors: dict[str, float] = field(default_factory=dict)
    simulated_seconds: float = 0.0
    idle: float = 0.0
    """What a statue would have earned, if the job was baselined."""
    gross_gain: float = 0.0
    """By how much the objective's terms beat a statue's, before any penalty; if the job was baselined."""
    trajectory: dict[str, Floats] | None = field(default=None, compare=False)

    @property
    def gain(self) -> float | None:
        """Fitness beyond a statue's."""
        return None if self.fitness is None else self.fitness - self.idle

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


def mean_score(scores: Iterable[float | None]) -> float | None:
    """The one rule for failed trials: a mean that includes one has no value, and ranks below every score."""
    values = list(scores)
    known = [value for value in values if value is not None]
    return fmean(known) if known and len(known) == len(values) else None


def refusal(body: Body) -> Outcome | None:
    """The outcome for a body that must not be simulated."""
    reason = overlap_in(body)
    return Outcome("inviable", reason=reason) if reason else None
