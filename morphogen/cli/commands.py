"""All commands, in the order in which `--help` lists them."""

import io
import sys
from typing import Annotated

from typer import Exit, Option, Typer

from morphogen.cli import pictures, robots, runs, show, studies
from morphogen.cli.progress import DISPLAY
from morphogen.files import noting_inputs
from morphogen.progress import listening

app = Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for function in (runs.evolve, runs.resume, runs.init, show.show):
    app.command()(function)
app.command("list")(show.list_bundled)
for action in (robots.evaluate, robots.verify, robots.contest, robots.train, robots.mutate, robots.export):
    app.command()(action)
app.command("import")(robots.import_model)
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


def run() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name may hold letters that the locale's encoding lacks.
        sys.stdout.reconfigure(errors="backslashreplace")
    with noting_inputs(), DISPLAY.showing(), listening(DISPLAY.update):
        app(prog_name="morphogen")
