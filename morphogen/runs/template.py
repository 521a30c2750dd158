"""The settings as documents: the commented experiment file and the reference tables."""

import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from pydantic.fields import FieldInfo

from morphogen.runs.settings import EXPERIMENT_FORMAT, Experiment
from morphogen.schema import Settings, toml_value


class Entry(NamedTuple):
    key: str
    default: str
    """As TOML; empty if there is none."""
    meaning: str
    example: str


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
            Entry(key, "" if value is None else toml_value(value), fields[key].description or "", _example(fields[key]))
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
            # Spelt out, these would override whichever task the user names, or the robot of --from.
            inherited = table.name.startswith(("task", "encoding")) and entry.key != "name"
            mark = "# " if inherited or not entry.default else ""
            lines += [*_comment(entry.meaning), f"{mark}{entry.key} = {entry.default or entry.example}"]
    return "\n".join(lines) + "\n"


def _example(field: FieldInfo) -> str:
    return toml_value(field.examples[0]) if field.examples else ""


def _comment(text: str) -> list[str]:
    return textwrap.wrap(text, 100, initial_indent="# ", subsequent_indent="# ")
