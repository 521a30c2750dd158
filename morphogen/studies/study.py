"""A study file: conditions as overrides of one experiment, with seeds and a budget."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from morphogen.bundled import bundled
from morphogen.errors import InputError, suggest
from morphogen.files import PathLike, as_path, check_format, read_toml
from morphogen.schema import AnyCase, Settings, from_data, merge
from morphogen.studies.body_match import BodyMatch
from morphogen.studies.duel import Duel
from morphogen.studies.locomotion import Locomotion
from morphogen.studies.networks import DoublePole, Xor
from morphogen.studies.problem import Problem
from morphogen.tasks.task import find_task

STUDY_FORMAT = 1
PROBLEMS: dict[str, type[Problem]] = {
    "locomotion": Locomotion,
    "body-match": BodyMatch,
    "xor": Xor,
    "double-pole": DoublePole,
    "duel": Duel,
}


class _Condition(BaseModel):
    model_config = ConfigDict(extra="allow")

    name: str


class _StudyFile(Settings):
    description: str = ""
    problem: Annotated[Literal["locomotion", "body-match", "xor", "double-pole", "duel"], AnyCase] = "locomotion"
    seeds: int = Field(default=10, ge=1, le=10_000)
    evaluations: int = Field(ge=2, le=10**10)
    experiment: dict[str, Any] = Field(default_factory=dict)
    conditions: list[_Condition] = Field(min_length=1, max_length=100)


@dataclass(frozen=True)
class Study:
    name: str
    description: str
    problem: str
    seeds: int
    evaluations: int
    conditions: dict[str, Problem]
    """The first is the one with which all others are compared."""
    overrides: dict[str, dict[str, Any]]
    """The settings that each condition was given."""

    @property
    def first(self) -> Problem:
        return next(iter(self.conditions.values()))


def load_study(study: PathLike, settings: Mapping[str, Any] | None = None) -> Study:
    """A study file or a bundled study's name. `settings` change its own keys, or else its experiment."""
    path = _find(study)
    data = read_toml(path)
    check_format(data.pop("format", STUDY_FORMAT), STUDY_FORMAT, path)
    changes = _overrides(settings or {}, Path.cwd())
    own = {key: changes.pop(key) for key in _StudyFile.model_fields if key in changes}
    source = f"{study} with --set" if settings else study
    file = from_data(_StudyFile, merge(data, own), source)
    base, kind = merge(_overrides(file.experiment, path.parent), changes), PROBLEMS[file.problem]
    # By itself first, so that a mistake in it is not blamed on a condition.
    kind.of(base, source)
    conditions: dict[str, Problem] = {}
    overrides = {}
    for condition in file.conditions:
        name = _checked_name(condition.name, conditions, source)
        overrides[name] = merge(base, _overrides(condition.model_extra or {}, path.parent))
        conditions[name] = kind.of(overrides[name], f"{source}, condition '{name}'")
    if len({problem.is_contest for problem in conditions.values()}) > 1:
        raise InputError(
            f"{source}: conditions: a contest's scores do not compare with others; give all one kind of task"
        )
    sizes = {problem.size for problem in conditions.values()}
    budgets = {file.evaluations // size * size for size in sizes}
    if len(budgets) > 1 or 0 in budgets:
        raise InputError(
            f"{source}: evaluations = {file.evaluations}: all conditions must spend the same in whole generations; "
            f"give a multiple of {' and '.join(map(str, sorted(sizes)))}, "
            "or change population.size or learning.evaluations"
        )
    if min(budgets) < 2 * max(sizes) and any(getattr(problem, "change", None) for problem in conditions.values()):
        raise InputError(f"{source}: a change of task needs two generations; raise evaluations to {2 * max(sizes)}")
    return Study(path.stem, file.description, file.problem, file.seeds, budgets.pop(), conditions, overrides)


def _overrides(settings: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """As tables, so that naming another task keeps the changes to tasks. Task files are looked for in `folder`."""
    tables = merge({}, settings)
    if "task" in tables:
        task = tables["task"] = tables["task"] if isinstance(tables["task"], dict) else {"name": tables["task"]}
        if "name" in task:
            names = task["name"] if isinstance(task["name"], list) else [task["name"]]
            task["name"] = [(find_task(name, folder) or name) if isinstance(name, str) else name for name in names]
    if isinstance(change := tables.get("change"), dict) and isinstance(name := change.get("task"), str):
        change["task"] = find_task(name, folder) or name
    return tables


def _find(study: PathLike) -> Path:
    if os.path.isfile(as_path(study)):
        return as_path(study)
    known = bundled("studies")
    if path := known.get(str(study).lower()):
        return path
    raise InputError(f"'{study}' is no study file or bundled study; {suggest(str(study), known)}")


def _checked_name(name: str, earlier: Mapping[str, object], source: object) -> str:
    """A condition's name is also that of its folder, on any file system."""
    if not (0 < len(name) <= 60 and name[0].isalnum() and all(c.isalnum() or c in "-_+=. " for c in name)):
        raise InputError(
            f"{source}: conditions: name = {name!r:.70}: it should start with a letter or digit, "
            "and go on with at most 59 of those, spaces or -_+=."
        )
    if name.lower() in map(str.lower, earlier):
        raise InputError(f"{source}: two conditions are named '{name}'; rename one")
    return name
