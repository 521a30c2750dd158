"""Plots of a run over its generations."""

import math
from sqlite3 import Connection

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from morphogen.runs.lookup import RobotLike, as_run
from morphogen.runs.run import Run
from morphogen.runs.store.database import transaction
from morphogen.runs.store.generations import count_generations
from morphogen.views.plots.style import BLUE, INK, ORANGE, new_plot

# A longer run is sampled, so that its plots stay small and legible.
_MOST_POINTS = 150


def _begun(run: RobotLike) -> Run:
    """The run, or an error if it has no generation to plot."""
    opened = as_run(run)
    opened.champion_id()
    return opened


def _sampled(database: Connection, select: str, rest: str = "") -> np.ndarray:
    done = count_generations(database)
    stride = max(math.ceil(done / _MOST_POINTS), 1)
    rows = database.execute(f"{select} WHERE (generation % ? = 0 OR generation = ?) {rest}", (stride, done - 1))
    return np.array([tuple(row) for row in rows], dtype=float)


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


def fitness(run: RobotLike) -> Figure:
    """The best and the mean fitness, and the champion's held-out figure."""
    run = _begun(run)
    with transaction(run.folder) as database:
        generation, best, mean = _sampled(database, "SELECT generation, best, mean FROM generations").T
    figure, axes = _over_generations("fitness")
    _curve(axes, generation, best, "best", BLUE)
    _curve(axes, generation, mean, "mean", BLUE, faint=True)
    champion = run.summary()["champion"]
    if champion["held_out_trials"]:
        axes.plot(generation[-1], champion["fitness"], "o", color=ORANGE, label="champion, held out", clip_on=False)
    figure.legend(frameon=False, ncols=3, loc="outside upper center", fontsize=9)
    return figure


def species(run: RobotLike) -> Figure:
    """Each species as a band, as thick as it has members. Newer ones lie on top."""
    run = _begun(run)
    with transaction(run.folder) as database:
        rows = _sampled(database, "SELECT generation, species, count(*) FROM members", "GROUP BY 1, 2")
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


def complexity(run: RobotLike) -> Figure:
    """Genes and links: of the best individual, and on average."""
    run = _begun(run)
    with transaction(run.folder) as database:
        means = _sampled(database, "SELECT generation, avg(genes), avg(links) FROM members", "GROUP BY 1")
        best = _sampled(database, "SELECT generation, genes, links, max(fitness) FROM members", "GROUP BY 1")
    figure, axes = _over_generations("count")
    for column, (name, colour) in enumerate((("genes", ORANGE), ("links", INK)), start=1):
        _curve(axes, best[:, 0], best[:, column], f"{name} of the best", colour)
        _curve(axes, means[:, 0], means[:, column], f"mean {name}", colour, faint=True)
    axes.set_ylim(bottom=0)
    figure.legend(frameon=False, ncols=2, loc="outside upper center", fontsize=9)
    return figure
