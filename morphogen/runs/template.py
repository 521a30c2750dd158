"""The settings as documents: the commented experiment file and the reference tables."""

import json
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from morphogen.runs.settings import EXPERIMENT_FORMAT, Experiment
from morphogen.schema import Settings


class Entry(NamedTuple):
    key: str
    default: str
    """As TOML."""
    meaning: str


class Table(NamedTuple):
    name: str
    purpose: str
    entries: list[Entry]


def setting_tables(settings: Settings | None = None, name: str = "") -> Iterator[Table]:
    settings = settings or Experiment()
    fields = type(settings).model_fields
    yield Table(
        name,
        type(settings).__doc__ or "",
        [
            Entry(key, json.dumps(value), fields[key].description or "")
            for key, value in settings
            if not isinstance(value, Settings) and key != "further_tasks"
        ],
    )
    for key, value in settings:
        if isinstance(value, Settings):
            yield from setting_tables(value, f"{name}.{key}".lstrip("."))


def experiment_template() -> str:
    lines = ["# A morphogen experiment with the default settings. Any key may be left out.", ""]
    lines.append(f"format = {EXPERIMENT_FORMAT}")
    for table in setting_tables():
        lines += ["", *_comment(table.purpose), f"[{table.name}]"] if table.name else []
        for entry in table.entries:
            # Spelt out, these would override whichever task the user names.
            inherited = table.name.startswith("task") and entry.key != "name"
            lines += [*_comment(entry.meaning), f"{'# ' * inherited}{entry.key} = {entry.default}"]
    return "\n".join(lines) + "\n"


def _comment(text: str) -> list[str]:
    return textwrap.wrap(text, 100, initial_indent="# ", subsequent_indent="# ")
