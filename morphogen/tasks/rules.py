"""A task together with the code that it names."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from morphogen.creature.senses import OBJECT_SENSES, OPPONENT_SENSES
from morphogen.physics.ground import Ground
from morphogen.registry import Plugin, blamed_on
from morphogen.seeds import Rng
from morphogen.tasks.descriptors import DESCRIPTORS, Descriptor
from morphogen.tasks.objectives import OBJECTIVES, Need, Objective, Terms
from morphogen.tasks.task import ObjectiveSettings, Task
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
    descriptors: Mapping[str, Descriptor] = field(default_factory=dict)
    """What else is to be measured."""

    @classmethod
    def of(cls, task: Task) -> "Rules":
        return cls(
            task,
            OBJECTIVES.get(task.objective.kind, f"task '{task.name}': objective.kind"),
            TERRAINS.get(task.terrain.kind, f"task '{task.name}': terrain.kind"),
        )

    def measuring(self, names: Collection[str]) -> "Rules":
        """Each name is a descriptor's or else an objective's. Any other is left out."""
        descriptors = {}
        for name in names:
            if name in DESCRIPTORS:
                descriptors[name] = DESCRIPTORS.get(name, "")
            elif name in OBJECTIVES.own:
                other = Rules.of(self.task.model_copy(update={"objective": _of_kind(self.task.objective, name)}))
                descriptors[name] = Descriptor(other.total_earnings, (0.0, 1.0), needs=other.objective.needs)
        return replace(self, descriptors=descriptors)

    @property
    def needs(self) -> set[Need]:
        """What the objective, the descriptors, the goal and the penalties read."""
        needs = set(self.objective.needs).union(*(each.needs for each in self.descriptors.values()))
        if self.task.goal.moves:
            needs.add("every_step")
        if self.task.objective.energy:
            needs.add("work")
        if self.task.objective.pitch_penalty:
            needs.add("parts")
        return needs

    def company_senses(self, ground: Ground | None = None) -> tuple[str, ...]:
        """Those that have something to sense: on that ground, or on any one of the task's."""
        objects = self.task.objects or (ground or self.any_ground()).objects
        return OBJECT_SENSES * bool(objects) + OPPONENT_SENSES * self.task.is_contest

    def lasting(self, duration: float) -> "Rules":
        return replace(self, task=self.task.model_copy(update={"duration": duration}))

    def ground(self, rng: Rng) -> Ground:
        length = min(_TOP_SPEED * self.task.duration + _MARGIN, _LONGEST_COURSE)
        with blamed_on("terrain", self.task.terrain.kind):
            ground = self.terrain(self.task.terrain, length, rng)
            if not isinstance(ground, Ground):
                raise TypeError(f"it returned {ground!r:.60}, not a Ground")
        return ground

    def any_ground(self) -> Ground:
        return self.ground(np.random.default_rng(0))

    def earnings(self, trace: Trace) -> Terms:
        kind = self.task.objective.kind
        with blamed_on("objective", kind):
            earned = self.objective.terms(trace, self.task.objective)
            named = earned if isinstance(earned, Mapping) else {kind: earned}
            terms = {str(name): float(value) for name, value in named.items()}
            if not math.isfinite(sum(terms.values())):
                raise ValueError(f"it returned {terms}, but every term must be finite")
        return terms

    def total_earnings(self, trace: Trace) -> float:
        return sum(self.earnings(trace).values())

    def describe(self, trace: Trace) -> dict[str, float]:
        values = {}
        for name, descriptor in self.descriptors.items():
            if descriptor.function:
                with blamed_on("descriptor", name):
                    if not math.isfinite(value := float(descriptor.function(trace))):
                        raise ValueError(f"it returned {value}, but must be finite")
                values[name] = value
        return values


def _of_kind(settings: ObjectiveSettings, kind: str) -> ObjectiveSettings:
    return settings.model_copy(update={"kind": kind})


def plugins_of(task: Task) -> list[Plugin]:
    return OBJECTIVES.plugins(task.objective.kind) + TERRAINS.plugins(task.terrain.kind)
