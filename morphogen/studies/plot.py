"""A study at a glance: how each condition progressed, and where its runs ended."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure

from morphogen.creature.geometry import Floats
from morphogen.studies.problem import Result
from morphogen.studies.summary import Results
from morphogen.views.plots.style import INK

_MOST_POINTS = 200


def study_plot(summary: dict[str, Any], results: Results) -> Figure:
    conditions = summary["conditions"]
    figure = Figure(figsize=(9.6, max(3.4, 1 + 0.35 * len(conditions))), layout="constrained")
    curves, ends = figure.subplots(1, 2)
    targeted = conditions[0]["solved"] is not None
    spent = np.linspace(0, max(run.evaluations for runs in results.values() for run in runs), _MOST_POINTS)
    for row, (condition, runs) in enumerate(zip(conditions, results.values(), strict=True)):
        colour = colormaps["tab10"](row % 10)
        if targeted:
            solved = np.mean([(spent >= run.evaluations) & bool(run.solved) for run in runs], axis=0)
            curves.step(spent, solved, where="post", color=colour)
        else:
            x, table = _curves(runs)
            low, middle, high = np.quantile(table, [0.25, 0.5, 0.75], axis=0)
            curves.fill_between(x, low, high, color=colour, alpha=0.13, linewidth=0)
            curves.plot(x, middle, color=colour, marker="o" if len(x) == 1 else None)
        ends.scatter(
            np.array([run.score for run in runs], float),
            row + np.linspace(-0.2, 0.2, len(runs)),
            16,
            [colour],
            alpha=0.7,
        )
        ends.plot(np.array([condition["low"], condition["high"]], float), [row, row], color=INK, linewidth=1.2)
        ends.plot(np.array(condition["median"], float), row, "|", color=INK, markersize=16, markeredgewidth=2)
    curves.set(
        xlabel="evaluations", ylabel="share of runs solved" if targeted else f"{summary['progress']}: median, quartiles"
    )
    ends.set(xlabel="score of each run; median with 95% interval", ylim=(len(conditions) - 0.5, -0.5))
    ends.set_yticks(range(len(conditions)), [condition["name"] for condition in conditions])
    # The names in their colours are the legend of both halves.
    for row, label in enumerate(ends.get_yticklabels()):
        label.set(color=colormaps["tab10"](row % 10), fontweight="bold")
    for axes in (curves, ends):
        axes.spines[["top", "right"]].set_visible(False)
    return figure


def _curves(runs: Sequence[Result]) -> tuple[Floats, Floats]:
    """Numbers of evaluations, and each run's figure by then. A run that ended early stays at its last."""
    points, most = min(max(len(run.curve) for run in runs), _MOST_POINTS), max(run.evaluations for run in runs)
    x = np.linspace(most / points, most, points)
    rows = []
    for run in runs:
        # With learning, runs differ in how many generations their evaluations make.
        done = np.round(x / run.evaluations * len(run.curve)).astype(int).clip(1, len(run.curve))
        rows.append(np.array(run.curve, dtype=float)[done - 1])
    return x, np.array(rows)
