"""Write docs/settings.md from the definitions of the settings."""

from pathlib import Path

from morphogen.encodings.encoding import ENCODINGS
from morphogen.encodings.network import NetworkSettings
from morphogen.encodings.settings import EncodingSettings
from morphogen.physics.objects import Movable
from morphogen.runs.template import Table, setting_tables
from morphogen.searches.bound import SEARCHES
from morphogen.searches.search import SearchSettings
from morphogen.studies.body_match import Target

PAGE = Path(__file__).parent.parent / "docs" / "settings.md"
INTRODUCTION = """# Settings

<!-- Written by scripts/write_settings_doc.py; edit the settings' docstrings instead. -->

`morphogen init` writes these to an experiment file. Options override the file, and `--set KEY=VALUE` overrides both:

```sh
morphogen evolve experiment.toml --seed 3 --set population.size=200 --set "encoding.limb_length=[0.1, 0.2]"
```

`resume` takes any setting but the seed and the kinds of search and encoding.
`evaluate`, `verify` and `replay` take those under `task` and `physics`.
The `task` defaults are those of `flat`; a task file sets its own."""


def section(table: Table, heading: str) -> list[str]:
    lines = ["", f"{heading} {table.name or 'Top level'}", "", table.purpose, ""]
    lines += ["| key | default | meaning |", "| --- | --- | --- |"]
    return lines + [
        f"| `{entry.key}` | {f'`{entry.default}`' if entry.default else 'none'} | {entry.meaning} |"
        for entry in table.entries
    ]


def page() -> str:
    lines = [INTRODUCTION]
    for table in setting_tables():
        lines += section(table, "##")
    lines += section(next(setting_tables(Movable(), "objects")), "##")
    lines += ["", "## Settings by kind", "", "These go under `search` or `encoding`, with that `kind`."]
    for registry, usual in ((SEARCHES, SearchSettings), (ENCODINGS, EncodingSettings)):
        for kind, code in registry.bundled.items():
            if own := getattr(code, "Settings", None):
                (table,) = setting_tables(own(), kind)
                entries = [entry for entry in table.entries if entry.key not in usual.model_fields]
                lines += section(table._replace(entries=entries), "###")
    lines += ["", "## Other problems", "", "These tables are for [studies](studies.md) that evolve no creature."]
    for table in (*setting_tables(Target(), "target"), *setting_tables(NetworkSettings(), "network")):
        lines += section(table, "###")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page())
