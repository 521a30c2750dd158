"""Plots of a run over its generations."""

import math

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from morphogen.arguments import checked
from morphogen.runs.lookup import RobotLike, as_run
from morphogen.runs.run import Run, is_estimated
from morphogen.runs.store.database import reading
from morphogen.runs.store.queries import body_sizes, species_sizes
from morphogen.views.plots.style import BLUE, INK, ORANGE, new_plot

# A longer run is sampled, so that its plots stay small and legible.
_MOST_POINTS = 150


def _begun(run: RobotLike) -> Run:
    """The run, or an error if it has no generation to plot."""
    opened = as_run(run)
    opened.champion_id()
    return opened


def _over_generations(label: str, width: float = 4.8) -> tuple[Figure, Axes]:
    figure, axes = new_plot(width, 3.1)
    axes.set(xlabel="generation", ylabel=label)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, nbins=7, steps=[1, 2, 5, 10]))
    axes.margins(x=0)
    return figure, axes


def _curve(axes: Axes, x: np.ndarray, y: np.ndarray, label: str, colour: str, faint: bool = False) -> None:
    axes.plot(
        x,
        y,
        color=colour,
        label=label,
        linewidth=1 if faint else 1.8,
        linestyle="--" if faint else "-",
        marker="o" * (len(x) == 1),
    )


@checked
def fitness(run: RobotLike) -> Figure:
    """The judge's best, the mean by which the search went, and the champion's held-out figure."""
    summary = _begun(run).summary()
    history, champion = summary["history"], summary["champion"]
    stride = math.ceil(len(history) / _MOST_POINTS)
    shown = [row for row in history if row["generation"] % stride == 0 or row is history[-1]]
    generation, best, mean = np.array([[row[key] for key in ("generation", "best", "mean")] for row in shown], float).T
    figure, axes = _over_generations("fitness")
    _curve(axes, generation, best, "best", BLUE)
    _curve(axes, generation, mean, "mean, estimated" if is_estimated(history) else "mean", BLUE, faint=True)
    if champion["held_out_trials"] and champion["fitness"] is not None:
        axes.plot(generation[-1], champion["fitness"], "o", color=ORANGE, label="champion, held out", clip_on=False)
    figure.legend(frameon=False, ncols=3, loc="outside upper center", fontsize=9, columnspacing=1)
    return figure


@checked
def species(run: RobotLike) -> Figure:
    """Each species as a band, as thick as it has members. Newer ones lie on top."""
    with reading(_begun(run).folder) as database:
        rows = np.array(species_sizes(database, _MOST_POINTS), float)
    generations, columns = np.unique(rows[:, 0], return_inverse=True)
    figure, axes = _over_generations("members of each species", 9.6)
    below = np.zeros(len(generations))
    for number, identity in enumerate(np.unique(rows[:, 1])):
        own = rows[:, 1] == identity
        sizes = np.zeros(len(generations))
        sizes[columns[own]] = rows[own, 2]
        life = slice(max(columns[own].min() - 1, 0), columns[own].max() + 2)
        colour = colormaps["tab20"](number * 7 % 20)
        axes.fill_between(generations[life], below[life], (below + sizes)[life], color=colour, linewidth=0.3)
        below += sizes
    axes.set_ylim(0, below.max())
    return figure


@checked
def complexity(run: RobotLike) -> Figure:
    """Genes and links: of the best individual, and on average."""
    with reading(_begun(run).folder) as database:
        generation, mean_genes, mean_links, genes, links = np.array(body_sizes(database, _MOST_POINTS), float).T
    figure, axes = _over_generations("count")
    for name, colour, best, mean in (("genes", ORANGE, genes, mean_genes), ("links", INK, links, mean_links)):
        _curve(axes, generation, best, f"{name} of the best", colour)
        _curve(axes, generation, mean, f"mean {name}", colour, faint=True)
    axes.set_ylim(bottom=0)
    figure.legend(frameon=False, ncols=2, loc="outside upper center", fontsize=9)
    return figure
