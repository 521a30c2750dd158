"""A task together with the functions that it names, and how users add their own.

A task file holds only names. Code comes from the user's program, or from `--plugin`.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from morphogen.errors import InputError, MorphogenError, suggest
from morphogen.physics.ground import Ground
from morphogen.seeds import Rng
from morphogen.tasks import objectives, terrains
from morphogen.tasks.objectives import Terms
from morphogen.tasks.task import Objective, Task, Terrain
from morphogen.tasks.trace import Trace

ObjectiveFunction = Callable[[Trace, Objective], Mapping[str, float] | float]
TerrainFunction = Callable[[Terrain, float, Rng], Ground]
F = TypeVar("F")

_OBJECTIVES: dict[str, ObjectiveFunction] = {"travel": objectives.travel, "jump": objectives.jump}
_TERRAINS: dict[str, TerrainFunction] = {
    "plane": terrains.plane,
    "rough": terrains.rough,
    "stairs": terrains.stairs,
    "water": terrains.water,
}
_BUNDLED = {"objective": set(_OBJECTIVES), "terrain": set(_TERRAINS)}
# Terrain is built for a creature this fast, up to the longest course.
_TOP_SPEED = 3.0
_LONGEST_COURSE = 400.0


def objective(name: str) -> Callable[[ObjectiveFunction], ObjectiveFunction]:
    """Decorate `function(trace, objective)`, which returns a number or named terms to add up."""
    return _registrar(_OBJECTIVES, "objective", name)


def terrain(name: str) -> Callable[[TerrainFunction], TerrainFunction]:
    """Decorate `function(terrain, length, rng)`, which returns the `Ground` of one trial."""
    return _registrar(_TERRAINS, "terrain", name)


def _registrar(registry: dict[str, F], what: str, name: str) -> Callable[[F], F]:
    if not isinstance(name, str) or name.lower() in _BUNDLED[what]:
        raise InputError(f'give your {what} a name that no bundled one has, as in @morphogen.{what}("mine")')

    def register(function: F) -> F:
        registry[name.lower()] = function
        return function

    return register


@dataclass(frozen=True)
class Rules:
    """It travels to the workers with its functions, so they need no registry."""

    task: Task
    objective: ObjectiveFunction
    terrain: TerrainFunction

    @classmethod
    def of(cls, task: Task) -> "Rules":
        for what, kind, known in (
            ("objective", task.objective.kind, _OBJECTIVES),
            ("terrain", task.terrain.kind, _TERRAINS),
        ):
            if kind not in known:
                raise InputError(
                    f"task '{task.name}': {what}.kind = '{kind}' is unknown; {suggest(kind, known)} "
                    "(if it is your own, load its code with --plugin FILE.py)"
                )
        return cls(task, _OBJECTIVES[task.objective.kind], _TERRAINS[task.terrain.kind])

    def register(self) -> None:
        """Make its functions known by name in this process, which is to run a whole experiment."""
        _OBJECTIVES[self.task.objective.kind], _TERRAINS[self.task.terrain.kind] = self.objective, self.terrain

    @property
    def watches_every_step(self) -> bool:
        """Plain travel can do with an occasional look at the centre of mass, which is faster."""
        return self.task.objective.kind != "travel" or self.task.goal.kind != "ahead"

    @property
    def needs_work(self) -> bool:
        return self.task.objective.energy > 0 or self._has_own_objective

    @property
    def needs_pitch(self) -> bool:
        return self.task.objective.pitch_penalty > 0 or self._has_own_objective

    @property
    def _has_own_objective(self) -> bool:
        """A user's function may read anything in the trace."""
        return self.task.objective.kind not in _BUNDLED["objective"]

    def ground(self, rng: Rng) -> Ground:
        with _blamed_on("terrain", self.task.terrain.kind):
            ground = self.terrain(self.task.terrain, min(_TOP_SPEED * self.task.duration + 2, _LONGEST_COURSE), rng)
            if not isinstance(ground, Ground):
                raise TypeError(f"it returned {ground!r:.60}, not a Ground")
        return ground

    def earnings(self, trace: Trace) -> Terms:
        kind = self.task.objective.kind
        with _blamed_on("objective", kind):
            earned = self.objective(trace, self.task.objective)
            named = earned if isinstance(earned, Mapping) else {kind: earned}
            terms = {str(name): float(value) for name, value in named.items()}
            if not math.isfinite(sum(terms.values())):
                raise ValueError(f"it returned {terms}, but every term must be finite")
        return terms


@contextmanager
def _blamed_on(what: str, kind: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise MorphogenError(f"the {what} '{kind}' failed with {type(error).__name__}: {error}") from error
