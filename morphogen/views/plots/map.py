"""The map or the front that a search has found."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Bbox

from morphogen.arguments import checked
from morphogen.errors import InputError
from morphogen.runs.lookup import RobotLike, as_run
from morphogen.runs.run import Run
from morphogen.searches.archive import GridSettings
from morphogen.searches.search import Scale
from morphogen.views.plots.style import FAINT, INK, literal, new_plot

# In points.
_DOT = 9.0

Elite = dict[str, Any]


@checked
def elites(run: RobotLike) -> Figure:
    """A map's cells over its first two descriptors, with the fittest on top; or a front's points."""
    return elite_chart(as_run(run))[0]


def elite_chart(run: Run) -> tuple[Figure, dict[int, Bbox]]:
    """The figure; and by id, the fittest last, where each elite lies in it, in shares of its width and height."""
    found = run.summary()["elites"][::-1]
    if not found:
        raise InputError(f"{run.folder}: has no elites; they come with search.kind = map-elites, novelty or pareto")
    experiment = run.experiment
    search, scales = experiment.search, experiment.scales()
    names = list(search.measured or found[0]["descriptors"] or ["id"])[:2]
    is_map = isinstance(search, GridSettings) and len(names) == 2 and scales.keys() >= set(search.descriptors)
    figure, axes = new_plot(9.6, 4.8)
    scores = [each["fitness"] for each in found if each["fitness"] is not None]
    shades = ScalarMappable(Normalize(*_span_of(scores)), colormaps["viridis"])
    colours = [FAINT if each["fitness"] is None else shades.to_rgba(each["fitness"]) for each in found]
    for axis, name in zip((axes.xaxis, axes.yaxis), (*names, "fitness"), strict=False):
        axis.set_label_text(literal(name.replace("_", " ")))
        if name in ("links", "limbs", "genes", "dominance"):
            axis.set_major_locator(MaxNLocator(integer=True))
    figure.colorbar(shades, ax=axes, label="held-out fitness" if found[0]["held_out_trials"] else "estimated fitness")
    if is_map and isinstance(search, GridSettings):
        grid = search.grid(scales)
        places = _draw_cells(axes, found, colours, {name: grid[name] for name in names})
    else:
        places = _draw_points(axes, found, colours, [*names, "fitness"][:2])
    to_shares = figure.transFigure.inverted()
    return figure, {each["id"]: place.transformed(to_shares) for each, place in zip(found, places, strict=True)}


def _span_of(scores: Sequence[float]) -> tuple[float, float]:
    """A few that run backward must not use up the colours."""
    highest = max(scores, default=1.0)
    return 0.0 if highest > 0 else min(scores), highest


def _draw_cells(axes: Axes, found: Sequence[Elite], colours: Sequence[Any], grid: dict[str, Scale]) -> list[Bbox]:
    """Returns their places in pixels. A cell is the one that the search gave it, whatever later trials measured."""
    cells = []
    for elite, colour in zip(found, colours, strict=True):
        values = elite["estimated"]["descriptors"]
        x, y = (scale.low + scale.width * scale.cell_of(values[name]) for name, scale in grid.items())
        width, height = (scale.width for scale in grid.values())
        cells.append(axes.add_patch(Rectangle((x, y), width, height, facecolor=colour, edgecolor="white")))
    axes.margins(0.02)
    axes.autoscale_view()
    _settle(axes)
    return [cell.get_window_extent() for cell in cells]


def _draw_points(axes: Axes, found: Sequence[Elite], colours: Sequence[Any], names: Sequence[str]) -> list[Bbox]:
    """Returns their places in pixels. One that failed a held-out trial stands where the search had it."""
    rows = [each["estimated"] | {"id": each["id"]} if each["fitness"] is None else each for each in found]
    points = np.array([[row["descriptors"].get(name, row.get(name)) for name in names] for row in rows], float)
    axes.scatter(points[:, 0], points[:, 1], _DOT**2, colours, edgecolors=INK, linewidths=0.5)
    _settle(axes)
    reach = _DOT * axes.figure.dpi / 72 * 0.7
    return [Bbox([centre - reach, centre + reach]) for centre in axes.transData.transform(np.nan_to_num(points))]


def _settle(axes: Axes) -> None:
    """Fix the layout, so that places in the figure stay as they are when it is saved."""
    figure = axes.get_figure(root=True)
    assert figure is not None
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
