"""Options that several commands share."""

import sys
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any

from typer import Argument, Option

from morphogen.cli.output import reserve_stdout
from morphogen.errors import InputError
from morphogen.files import MAX_TOML_CHARACTERS, TOO_DEEP, as_path, note_input, parse_toml

RobotArgument = Annotated[
    str, Argument(metavar="ROBOT", help="A robot file, a bundled name, a run for its champion, or RUN@ID.")
]
TaskOption = Annotated[str | None, Option("--task", metavar="TASK", help="A bundled task's name or a task file.")]
TasksOption = Annotated[
    list[str] | None, Option("--task", metavar="TASK", help="A bundled task's name or a task file. Repeatable.")
]
Plugins = Annotated[
    list[Path] | None,
    Option("--plugin", metavar="FILE.py", help="Run this file, which registers code of your own. Repeatable."),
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
AsJson = Annotated[bool, Option("--json", callback=reserve_stdout, help="Print one JSON document and nothing else.")]
Force = Annotated[bool, Option("--force", help="Replace a robot file, or a file of another kind, that is in the way.")]
TrialSeed = Annotated[int, Option(metavar="N", help="Decides the conditions of the trials.")]


def parse_settings(assignments: list[str] | None) -> dict[str, Any]:
    settings = {}
    for assignment in assignments or []:
        key, equals, text = (piece.strip() for piece in assignment.partition("="))
        if not equals or not key:
            raise InputError(f"--set {assignment}: write KEY=VALUE, as in --set population.size=50")
        if len(text) > MAX_TOML_CHARACTERS:
            raise InputError(f"--set {key:.60}: longer than the limit of {MAX_TOML_CHARACTERS:,} characters")
        try:
            settings[key] = parse_toml(f"value = {text}")["value"]
        except RecursionError:
            raise InputError(f"--set {key:.60}: {TOO_DEEP}") from None
        except ValueError:
            settings[key] = text
    return settings


def load_plugins(paths: list[Path] | None) -> None:
    for number, path in enumerate(map(as_path, paths or [])):
        import cloudpickle

        note_input(path)
        module = ModuleType(f"morphogen_plugin_{number}")
        module.__file__, sys.modules[module.__name__] = str(path), module
        # Workers could not import it, so its code travels to them.
        cloudpickle.register_pickle_by_value(module)
        folder, known = path.absolute().parent, set(sys.modules)
        sys.path.append(str(folder))
        try:
            exec(compile(path.read_bytes(), path, "exec"), vars(module))
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        except Exception as error:
            raise InputError(f"{path}: the plugin failed with {type(error).__name__}: {error}") from None
        # So does that of the files beside it, which it may import as a script would.
        for helper in [sys.modules[name] for name in set(sys.modules) - known]:
            if (file := vars(helper).get("__file__")) and Path(file).absolute().parent == folder:
                note_input(Path(file))
                cloudpickle.register_pickle_by_value(helper)
