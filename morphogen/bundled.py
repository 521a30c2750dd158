"""The robots, tasks and studies that ship with the package."""

from pathlib import Path
from typing import Literal


def bundled(kind: Literal["robots", "tasks", "studies"]) -> dict[str, Path]:
    """The bundled files of one kind, by name."""
    package = Path(__file__).parent
    # A wheel holds the data inside the package; a checkout keeps it beside the package.
    root = package / "data" if (package / "data").is_dir() else package.parent
    pattern = "*.json" if kind == "robots" else "*.toml"
    return {path.stem: path for path in sorted((root / kind).glob(pattern))}
