"""The rows of a batch as a summary and as CSV."""

import csv
import math
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean, stdev

from morphogen.evaluation.outcome import Row


def summarise(rows: Sequence[Row]) -> list[Row]:
    """For each robot and task: mean fitness and speed over the trials that ran to a score.

    `fitness_margin` and `speed_margin` are half the width of Student's 95% confidence interval.
    """
    groups: list[list[Row]] = []
    for row in rows:
        if row["trial"] == 0 or not groups:
            groups.append([])
        groups[-1].append(row)
    summaries = []
    for group in groups:
        scored = [row for row in group if row["status"] == "ok"]
        summary = {"robot": group[0]["robot"], "task": group[0]["task"], "trials": len(group), "scored": len(scored)}
        for key in ("fitness", "speed"):
            values = [row[key] for row in scored]
            summary |= {key: fmean(values) if values else None, f"{key}_margin": _margin(values)}
        summaries.append(summary)
    return summaries


def _margin(values: Sequence[float]) -> float | None:
    from scipy.special import stdtrit

    return float(stdtrit(len(values) - 1, 0.975) * stdev(values) / math.sqrt(len(values))) if len(values) > 1 else None


def write_csv(rows: Sequence[Row], path: Path) -> None:
    """The rows as a table, with a column for each term and each measure."""
    columns = dict.fromkeys(key for row in rows for key in _cells(row))
    with path.open("w", newline="", encoding="utf-8", errors="backslashreplace") as file:
        writer = csv.DictWriter(file, columns)
        writer.writeheader()
        writer.writerows(map(_cells, rows))


def _cells(row: Row) -> Row:
    cells = {key: _inert(value) for key, value in row.items() if not isinstance(value, dict)}
    return cells | {
        f"{group}.{name}": value
        for group, table in row.items()
        if isinstance(table, dict)
        for name, value in table.items()
    }


def _inert(cell: object) -> object:
    """Spreadsheets run a cell that starts like a formula; a leading apostrophe keeps it text."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
