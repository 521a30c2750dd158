"""The `morphogen` command, and its exit codes."""

import signal
import sys
from typing import Annotated

from typer import Exit, Option, Typer

from morphogen.cli import pictures, robots, runs, show, studies
from morphogen.cli.output import note
from morphogen.errors import InputError, MorphogenError

app = Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for function in (runs.evolve, runs.resume, runs.init, show.show):
    app.command()(function)
app.command("list")(show.list_bundled)
for action in (robots.evaluate, robots.verify, robots.mutate, robots.export):
    app.command()(action)
for view in (pictures.replay, pictures.render, pictures.knockout, pictures.report):
    app.command()(view)
for question in (studies.compare, studies.mechanism):
    app.command()(question)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("morphogen"))
        raise Exit


@app.callback()
def _root(
    version: Annotated[bool, Option("--version", callback=_print_version, is_eager=True, help="Print it.")] = False,
) -> None:
    """Evolve virtual creatures from small developmental genomes. Start with `morphogen evolve`."""


def _interrupt(*_: object) -> None:
    # A second signal must not break off the clean-up that the first one started.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


def main() -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _interrupt)
    try:
        app(prog_name="morphogen")
    except KeyboardInterrupt:
        sys.exit(130)
    except (MorphogenError, OSError) as error:
        note(f"error: {error}")
        sys.exit(2 if isinstance(error, InputError) else 1)
