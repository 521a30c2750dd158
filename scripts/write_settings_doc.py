"""Write docs/settings.md from the definitions of the settings."""

from pathlib import Path

from morphogen.experiment.template import setting_tables

PAGE = Path(__file__).parent.parent / "docs" / "settings.md"
INTRODUCTION = """# Settings

<!-- Written by scripts/write_settings_doc.py; edit the settings' docstrings instead. -->

`morphogen init` writes these to an experiment file. Options override the file, and `--set KEY=VALUE` overrides both:

```sh
morphogen evolve experiment.toml --seed 3 --set population.size=200 --set "encoding.limb_length=[0.1, 0.2]"
```

`resume` takes any setting but the seed. `evaluate`, `verify` and `replay` take those under `task` and `physics`.
The `task` defaults are those of `flat`; a task file sets its own."""


def page() -> str:
    lines = [INTRODUCTION]
    for table in setting_tables():
        lines += ["", f"## {table.name or 'Top level'}", "", table.purpose, ""]
        lines += ["| key | default | meaning |", "| --- | --- | --- |"]
        lines += [f"| `{entry.key}` | `{entry.default}` | {entry.meaning} |" for entry in table.entries]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page())
