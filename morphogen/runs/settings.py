"""An experiment: every setting of a run, and how files and overrides change them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import ConfigDict, Field, SerializeAsAny

from morphogen.arguments import checked
from morphogen.encodings.bound import BoundEncoding
from morphogen.encodings.developmental.settings import DirectSettings, FounderSettings, MutationSettings
from morphogen.encodings.encoding import ENCODINGS
from morphogen.encodings.settings import EncodingSettings
from morphogen.errors import InputError
from morphogen.evaluation.course import Courses
from morphogen.evaluation.learning import LearningSettings
from morphogen.evaluation.settings import SelectionSettings
from morphogen.files import PathLike, as_path, check_format, read_toml
from morphogen.neat.coevolution import CoevolutionSettings
from morphogen.neat.settings import PopulationSettings
from morphogen.physics.engines import ENGINES
from morphogen.physics.settings import Physics
from morphogen.registry import Plugin, Registry
from morphogen.runs.migration import file_format_1
from morphogen.schema import Settings, from_data, merge
from morphogen.searches import coevolution
from morphogen.searches.bound import SEARCHES, BoundSearch
from morphogen.searches.search import Scale, SearchSettings
from morphogen.tasks.arena import check_scene
from morphogen.tasks.descriptors import DESCRIPTORS
from morphogen.tasks.objectives import OBJECTIVES
from morphogen.tasks.rules import Rules, plugins_of
from morphogen.tasks.task import DEFAULT_CONTEST, DEFAULT_TASK, Task, TaskLike, change_tasks, load_task

EXPERIMENT_FORMAT = 2
MAX_SEED = 2**63 - 1
MAX_TASKS = 32


class StopSettings(Settings):
    """Ending a run before its last generation. The champion is then chosen as usual."""

    fitness: float | None = Field(default=None, examples=[1.5])
    """Stop after the first generation whose `best`, the judge's figure, reaches this."""
    minutes: float | None = Field(default=None, gt=0, examples=[10.0])
    """Stop once the generations have taken this much clock time in all."""
    evaluations: int | None = Field(default=None, ge=1, examples=[5000])
    """Stop once the generations have made this many evaluations in all, those of learning included."""

    def reached(self, best: float | None, seconds: float, evaluations: int) -> list[str]:
        """The keys of the limits that a run has come to."""
        fit = self.fitness is not None and best is not None and best >= self.fitness
        late = self.minutes is not None and seconds >= 60 * self.minutes
        spent = self.evaluations is not None and evaluations >= self.evaluations
        return ["fitness"] * fit + ["minutes"] * late + ["evaluations"] * spent


class _UnloadedEncoding(EncodingSettings):
    """The settings of a stored run whose plug-in is not loaded."""

    model_config = ConfigDict(extra="allow")


class _UnloadedSearch(SearchSettings):
    model_config = ConfigDict(extra="allow")


# For each table whose keys depend on its `kind`: where kinds are looked up, and its usual and its unloaded class.
_KINDS: dict[str, tuple[Registry[Any], type[Settings], type[Settings]]] = {
    "encoding": (ENCODINGS, EncodingSettings, _UnloadedEncoding),
    "search": (SEARCHES, SearchSettings, _UnloadedSearch),
}


class Experiment(Settings):
    """The run as a whole."""

    seed: int = Field(default=0, ge=0, le=MAX_SEED)
    """Decides every random choice, so the same seed gives the same run."""
    generations: int = Field(default=110, ge=1, le=10_000_000)
    """Length of the run."""
    stop: StopSettings = StopSettings()
    task: Task = Field(default_factory=lambda: load_task(DEFAULT_TASK))
    further_tasks: tuple[Task, ...] = Field(default=(), max_length=MAX_TASKS - 1)
    """Filled in when `task` is a list."""
    search: SerializeAsAny[SearchSettings] = SearchSettings()
    population: PopulationSettings = PopulationSettings()
    coevolution: CoevolutionSettings = CoevolutionSettings()
    founders: FounderSettings = FounderSettings()
    mutation: MutationSettings = MutationSettings()
    direct: DirectSettings = DirectSettings()
    encoding: SerializeAsAny[EncodingSettings] = EncodingSettings()
    learning: LearningSettings = LearningSettings()
    physics: Physics = Physics()
    selection: SelectionSettings = SelectionSettings()

    def __init__(self, /, **settings: Any) -> None:
        """A task may be given by name, and any table as a dict."""
        tables = merge({}, settings)
        if "task" in tables and not isinstance(tables["task"], Task):
            tables |= _as_fields(change_tasks([load_task(DEFAULT_TASK)], tables["task"], "Experiment"))
        super().__init__(**_with_kinds(tables, "Experiment"))

    if not TYPE_CHECKING:
        __init__.__pydantic_base_init__ = True

    @property
    def tasks(self) -> tuple[Task, ...]:
        return self.task, *self.further_tasks

    @classmethod
    @checked
    def load(cls, path: PathLike, tasks: Sequence[TaskLike] = ()) -> "Experiment":
        """Read an experiment file. A task file that it names is looked for beside it.

        `tasks` take the place of those that the file names; the file's changes to them still apply.
        """
        data = read_toml(as_path(path))
        check_format(found := data.pop("format", 1), EXPERIMENT_FORMAT, path)
        if found == 1:
            data = file_format_1(merge({}, data, source=path))
        if tasks:
            data = merge(data, {"task.name": [load_task(task) for task in tasks]})
        return cls().changed(data, path, as_path(path).parent)

    @classmethod
    def stored(cls, data: Mapping[str, Any], source: object) -> "Experiment":
        """Settings as a run keeps them: tasks are spelt out, and neither their files nor plug-ins are needed."""
        return from_data(cls, _with_kinds(data, source, stored=True), source)

    @checked
    def changed(self, changes: Mapping[str, Any], source: object = "settings", folder: Path = Path()) -> "Experiment":
        """A copy with some settings changed, such as `{"population.size": 50}`."""
        tables = merge({}, changes, source=source)
        tasks = change_tasks(self.tasks, tables.pop("task", {}), source, folder)
        return from_data(Experiment, _with_kinds(merge(self.chosen() | _as_fields(tasks), tables), source), source)

    def chosen(self) -> dict[str, Any]:
        """The settings that were given, and not left to their defaults; without the tasks."""
        return self.model_dump(exclude_unset=True, exclude={"task", "further_tasks"})

    def bound_encoding(self, breeding: bool = False) -> BoundEncoding:
        """Only for `breeding` does it need to know the tasks, whose plug-ins must then be loaded."""
        return BoundEncoding(self.encoding, dict(self), self.company() if breeding else ())

    def company(self) -> tuple[str, ...]:
        """The senses for the objects and opponents of its tasks."""
        return tuple(dict.fromkeys(sense for task in self.tasks for sense in Rules.of(task).company_senses()))

    def bound_search(self, encoding: BoundEncoding) -> BoundSearch:
        search = self.search
        if self.task.is_contest and search.kind == "neat":
            search = search.model_copy(update={"kind": coevolution.KIND})
        return BoundSearch(search, encoding, dict(self) | {"scales": self.scales()})

    def scales(self) -> dict[str, Scale]:
        """Of the descriptors that the search names, as they were registered."""
        known = {name: DESCRIPTORS.get(name, "") for name in self.search.measured if name in DESCRIPTORS}
        return {name: Scale(*each.span, each.cells) for name, each in known.items()}

    def courses(self) -> Courses:
        rules = tuple(Rules.of(task).measuring(self.search.measured) for task in self.tasks)
        return Courses(rules, self.physics, self.selection, self.seed)

    def plugins(self) -> list[Plugin]:
        """The user's own code that it names."""
        own = ENCODINGS.plugins(self.encoding.kind) + SEARCHES.plugins(self.search.kind)
        for name in self.search.measured:
            own += DESCRIPTORS.plugins(name) or OBJECTIVES.plugins(name)
        return [
            *(each for task in self.tasks for each in plugins_of(task)),
            *ENGINES.plugins(self.physics.engine),
            *own,
        ]

    def check_runnable(self) -> None:
        """Refuse what is valid to store, but cannot be evolved here."""
        ENGINES.get(self.physics.engine, "physics.engine")
        self._check_search()
        self._check_contest(self.bound_search(self.bound_encoding(breeding=True)).coevolves)
        strength = max(self.encoding.limb_strength, self.encoding.trunk_strength)
        for task in self.tasks:
            check_scene(task, Rules.of(task).any_ground())
            if strength > task.objective.strength:
                raise InputError(
                    f"encoding: a strength of {strength:g} is more than the task '{task.name}' pays for; "
                    "lower it, or raise task.objective.strength"
                )

    def _check_contest(self, coevolves: bool) -> None:
        contest = next((task.name for task in self.tasks if task.is_contest), None)
        if contest and self.further_tasks:
            raise InputError(f"task: the contest '{contest}' cannot be mixed with other tasks; give it alone")
        if contest and not coevolves:
            raise InputError(f"search.kind = '{self.search.kind}' does not fit the contest '{contest}'; choose neat")
        if coevolves and not contest:
            raise InputError(f"search.kind = '{self.search.kind}' needs a contest; choose the task {DEFAULT_CONTEST}")

    def _check_search(self) -> None:
        kind, tasks = self.search.kind, self.courses().held_out(0).task_names
        for name, setting in self.search.measured.items():
            others = () if setting == "search.descriptors" else ("fitness", *OBJECTIVES.own, *tasks * (len(tasks) > 1))
            if name not in (known := (*DESCRIPTORS, *others)):
                raise InputError(
                    f"{setting} = {name!r:.60} is unknown; choose from {', '.join(known)} "
                    "(if it is your own, load its code with --plugin FILE.py)"
                )
        if "population" not in getattr(SEARCHES.get(kind, "search.kind"), "reads", ()):
            for key in self.population.model_dump(exclude_defaults=True, exclude={"size"}):
                raise InputError(
                    f"population.{key} does not fit the search '{kind}'; remove it, or choose neat. "
                    f"This search takes population.size, {_keys_of(type(self.search), 'search')}"
                )

    def scoring(self) -> tuple[object, ...]:
        """A genome's scores can be compared between experiments in which this is equal."""
        selection = self.selection
        screen = selection.screen_hz, selection.screen_iterations, selection.screen_share
        return self.tasks, self.physics, self.encoding.model_dump(mode="json"), selection.combine, screen


def _as_fields(tasks: Sequence[Task]) -> dict[str, Any]:
    return {"task": tasks[0], "further_tasks": tuple(tasks[1:])}


def _with_kinds(tables: Mapping[str, Any], source: object, stored: bool = False) -> dict[str, Any]:
    """With `encoding` and `search` validated as their kinds declare."""
    resolved = dict(tables)
    for name, (registry, usual, unloaded) in _KINDS.items():
        table = tables.get(name)
        if isinstance(table, Settings):
            table = table.model_dump(exclude_unset=True)
        if isinstance(table, Mapping):
            kind = str(table.get("kind", usual.model_fields["kind"].default)).lower()
            known = kind in registry or not stored
            settings = registry.settings_class(kind, f"{source}: {name}.kind", usual) if known else unloaded
            if not stored:
                _check_keys_fit(table, name, kind, source)
            resolved[name] = from_data(settings, table, source, name)
    return resolved


def _check_keys_fit(table: Mapping[str, Any], name: str, kind: str, source: object) -> None:
    """A key of another kind is no slip of the pen, so the nearest valid one would be a poor guess."""
    registry, usual, _ = _KINDS[name]
    own = registry.settings_class(kind, "", usual)
    for key in table.keys() - own.model_fields.keys():
        if others := [other for other in registry if key in registry.settings_class(other, "", usual).model_fields]:
            raise InputError(
                f"{source}: {name}.{key} does not fit the {name} '{kind}', which takes {_keys_of(own, name)}; "
                f"remove it, or set {name}.kind to {' or '.join(others)}"
            )


def _keys_of(settings: type[Settings], table: str) -> str:
    return ", ".join(f"{table}.{key}" for key in settings.model_fields)
