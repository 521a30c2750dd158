"""Printing results. Users' text is never read as markup."""

import json
import shlex
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rich.console import Console


def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    stream = sys.stderr if stderr else sys.stdout
    # A pipe has no width, so nothing is wrapped or cut there.
    width = None if stream.isatty() else 10_000
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, width=width)


def note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def reserve_stdout(for_json: bool) -> bool:
    """Whatever else is printed from now on, as by a plug-in, goes to standard error."""
    if for_json:
        sys.stdout = sys.stderr
    return for_json


def print_json(document: Any) -> None:
    print(json.dumps(document, allow_nan=False, indent=2), file=sys.__stdout__, flush=True)


def print_written(files: Sequence[object], as_json: bool) -> None:
    names = list(map(str, files))
    if as_json:
        print_json({"file": names[0], "files": names})
    else:
        print("Wrote", ", ".join(names))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.table import Table

    table = Table(box=None, pad_edge=False, show_header=any(header))
    for title in header:
        table.add_column(title, overflow="fold")
    for row in rows:
        table.add_row(*(cell_text(cell) for cell in row))
    console().print(table)


def cell_text(value: object) -> str:
    if value is None:
        return "-"
    return f"{value:.2f}" if isinstance(value, float) else str(value)


def command(*words: object) -> str:
    """A command that can be pasted into a shell."""
    return shlex.join(["morphogen", *map(str, words)])
