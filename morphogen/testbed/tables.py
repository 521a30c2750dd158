"""The rows of a batch as a summary and as CSV."""

import csv
import io
import math
from collections.abc import Sequence
from statistics import stdev

from morphogen.arguments import checked
from morphogen.errors import InputError
from morphogen.evaluation.outcome import Row, mean_score

_NEEDED = {"robot", "task", "trial", "status", "fitness", "speed"}
_UPPER_QUANTILE = 0.975


@checked
def summarise(rows: Sequence[Row]) -> list[Row]:
    """For each robot and task: mean fitness and speed, which are None if any trial failed.

    `fitness_margin` and `speed_margin` are half the width of Student's 95% confidence interval.
    """
    groups: list[list[Row]] = []
    for row in rows:
        if not (isinstance(row, dict) and row.keys() >= _NEEDED):
            raise InputError(f"summarise(): {row!r:.60} is no row; give those that evaluate() returned")
        if row["trial"] == 0 or not groups:
            groups.append([])
        groups[-1].append(row)
    summaries = []
    for group in groups:
        scored = [row for row in group if row["status"] == "ok"]
        summary = {"robot": group[0]["robot"], "task": group[0]["task"], "trials": len(group), "scored": len(scored)}
        for key in ("fitness", "speed"):
            values = [row[key] for row in group]
            mean = mean_score(values)
            summary |= {key: mean, f"{key}_margin": None if mean is None else _margin(values)}
        summaries.append(summary)
    return summaries


def _margin(values: Sequence[float]) -> float | None:
    from scipy.special import stdtrit

    if len(values) < 2:
        return None
    standard_error = stdev(values) / math.sqrt(len(values))
    return float(stdtrit(len(values) - 1, _UPPER_QUANTILE) * standard_error)


def csv_text(rows: Sequence[Row]) -> str:
    """The rows as a table, with a column for each term and each measure."""
    text, columns = io.StringIO(), dict.fromkeys(key for row in rows for key in _cells(row))
    writer = csv.DictWriter(text, columns)
    writer.writeheader()
    writer.writerows(map(_cells, rows))
    return text.getvalue()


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
