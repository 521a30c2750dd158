"""What the page of a robot duel shows besides scores: a game, and how networks grow with dominance."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from morphogen.encodings.network import weight_matrix
from morphogen.studies.duel import Level, load_levels
from morphogen.studies.networks import size_of
from morphogen.views.pages.embedding import embedded_plot

_STEPS_A_SECOND, _STEPS_BETWEEN_FRAMES = 60, 3
_SECONDS_AT_THE_END = 1.5
_LAYOUTS_TRIED = 16


def duel_section(places: Mapping[str, Sequence[Path]]) -> dict[str, Any]:
    """`places` are each condition's runs, the best first."""
    ladders = {name: list(map(load_levels, runs)) for name, runs in places.items()}
    (name, (best, *_)), *others = ladders.items()
    rivals = [(other, runs[0][-1]) for other, runs in others] or [("the level before it", best[-2:][0])]
    return {"plot": embedded_plot(_sizes(ladders)), "games": [_game((name, best[-1]), rival) for rival in rivals]}


def _sizes(ladders: Mapping[str, Sequence[Sequence[Level]]]) -> Figure:
    figure = Figure(figsize=(9.6, 3.4), layout="constrained")
    for axes, measure in zip(figure.subplots(1, 2), ("links", "hidden_neurons"), strict=True):
        for row, (name, runs) in enumerate(ladders.items()):
            sizes, colour = np.full((len(runs), max(map(len, runs))), np.nan), colormaps["tab10"](row % 10)
            for own, ladder in zip(sizes, runs, strict=True):
                own[: len(ladder)] = [size_of(level.genome)[measure] for level in ladder]
            levels = np.arange(sizes.shape[1]) + 1
            axes.plot(levels, sizes.T, color=colour, alpha=0.2, linewidth=0.8)
            axes.plot(levels, np.nanmean(sizes, axis=0), color=colour, marker="o", markersize=3, label=name)
        axes.set(xlabel="level of dominance", ylabel=measure.replace("_", " "))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False)
    return figure


def _game(west: tuple[str, Level], east: tuple[str, Level]) -> dict[str, Any]:
    """On the first of a few layouts on which one of them wins."""
    from morphogen.studies.duel_board import REACH, SIDE, VARIED, filmed

    for layout in VARIED[:: len(VARIED) // _LAYOUTS_TRIED]:
        result, film = filmed(weight_matrix(west[1].genome), weight_matrix(east[1].genome), layout)
        if result:
            break
    last, pause = len(film.robots) - 1, round(_SECONDS_AT_THE_END * _STEPS_A_SECOND)
    frames = np.minimum(np.arange(0, last + pause, _STEPS_BETWEEN_FRAMES), last)
    x, y, cos, sin, energy = film.robots[frames].T
    # In SVG, y points down.
    y, heading = SIDE - y, -np.degrees(np.unwrap(np.arctan2(sin, cos)))

    def series(*columns: Any) -> str:
        return ";".join(" ".join(f"{value:.0f}" for value in row) for row in zip(*columns, strict=True))

    return {
        "side": SIDE,
        "radius": REACH / 2,
        "seconds": len(frames) * _STEPS_BETWEEN_FRAMES / _STEPS_A_SECOND,
        "winner": (None, west[0], east[0])[result],
        "steps": last + 1,
        "robots": [
            {"name": name, "places": series(x[n], y[n]), "headings": series(heading[n])}
            | {"leads": series(energy[n] > energy[1 - n])}
            for n, (name, _) in enumerate((west, east))
        ],
        "food": [
            {"x": float(food_x), "y": float(SIDE - food_y), "there": series(there)}
            for (food_x, food_y), there in zip(layout, film.uneaten[frames].T, strict=True)
        ],
    }
