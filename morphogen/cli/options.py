"""Options that several commands share."""

import runpy
import tomllib
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from morphogen.errors import InputError
from morphogen.files import MAX_NESTING

RobotArgument = Annotated[
    str, Argument(metavar="ROBOT", help="A robot file, a bundled robot's name, or a run for its champion.")
]
TaskOption = Annotated[str | None, Option("--task", metavar="TASK", help="A bundled task's name or a task file.")]
TasksOption = Annotated[
    list[str] | None, Option("--task", metavar="TASK", help="A bundled task's name or a task file. Repeatable.")
]
Plugins = Annotated[
    list[Path] | None,
    Option("--plugin", metavar="FILE.py", help="Run this file, which defines objectives or terrains. Repeatable."),
]
Workers = Annotated[
    int | None, Option(metavar="N", help="Worker processes: by default one a core; 0 works in this process.")
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Evaluate on the workers of this Dask scheduler, not on this machine.")
]
Assignments = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a setting, as in physics.hz=480. Repeatable.")
]
AsJson = Annotated[bool, Option("--json", help="Print one JSON document and nothing else.")]
TrialSeed = Annotated[int, Option(metavar="N", help="Decides the conditions of the trials.")]


def parse_settings(assignments: list[str] | None) -> dict[str, Any]:
    settings = {}
    for assignment in assignments or []:
        key, equals, text = (piece.strip() for piece in assignment.partition("="))
        if not equals or not key:
            raise InputError(f"--set {assignment}: write KEY=VALUE, as in --set population.size=50")
        if key.count(".") + text.count("[") + text.count("{") > MAX_NESTING:
            raise InputError(f"--set {key:.60}: nested deeper than the limit of {MAX_NESTING} levels")
        try:
            settings[key] = tomllib.loads(f"value = {text}")["value"]
        except ValueError:
            settings[key] = text
    return settings


def load_plugins(paths: list[Path] | None) -> None:
    for path in paths or []:
        try:
            runpy.run_path(str(path))
        except Exception as error:
            raise InputError(f"{path}: the plugin failed with {type(error).__name__}: {error}") from None
