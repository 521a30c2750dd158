"""A task together with the code that it names."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from morphogen.physics.ground import Ground
from morphogen.registry import Plugin, blamed_on
from morphogen.seeds import Rng
from morphogen.tasks.objectives import OBJECTIVES, Need, Objective, Terms
from morphogen.tasks.task import Task
from morphogen.tasks.terrains import TERRAINS, TerrainFunction
from morphogen.tasks.trace import Trace

# Terrain is built for a creature this fast, in m/s, with a margin and up to the longest course, in m.
_TOP_SPEED = 3.0
_MARGIN = 2.0
_LONGEST_COURSE = 400.0


@dataclass(frozen=True)
class Rules:
    """It travels to the workers with its code, so they need no registry."""

    task: Task
    objective: Objective
    terrain: TerrainFunction

    @classmethod
    def of(cls, task: Task) -> "Rules":
        return cls(
            task,
            OBJECTIVES.get(task.objective.kind, f"task '{task.name}': objective.kind"),
            TERRAINS.get(task.terrain.kind, f"task '{task.name}': terrain.kind"),
        )

    @property
    def needs(self) -> set[Need]:
        """What the objective, the goal and the penalties read."""
        needs = set(self.objective.needs)
        if self.task.goal.moves:
            needs.add("every_step")
        if self.task.objective.energy:
            needs.add("work")
        if self.task.objective.pitch_penalty:
            needs.add("parts")
        return needs

    def lasting(self, duration: float) -> "Rules":
        return Rules(self.task.model_copy(update={"duration": duration}), self.objective, self.terrain)

    def ground(self, rng: Rng) -> Ground:
        length = min(_TOP_SPEED * self.task.duration + _MARGIN, _LONGEST_COURSE)
        with blamed_on("terrain", self.task.terrain.kind):
            ground = self.terrain(self.task.terrain, length, rng)
            if not isinstance(ground, Ground):
                raise TypeError(f"it returned {ground!r:.60}, not a Ground")
        return ground

    def earnings(self, trace: Trace) -> Terms:
        kind = self.task.objective.kind
        with blamed_on("objective", kind):
            earned = self.objective.terms(trace, self.task.objective)
            named = earned if isinstance(earned, Mapping) else {kind: earned}
            terms = {str(name): float(value) for name, value in named.items()}
            if not math.isfinite(sum(terms.values())):
                raise ValueError(f"it returned {terms}, but every term must be finite")
        return terms


def plugins_of(task: Task) -> list[Plugin]:
    return OBJECTIVES.plugins(task.objective.kind) + TERRAINS.plugins(task.terrain.kind)
