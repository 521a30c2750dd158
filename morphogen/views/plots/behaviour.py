"""Plots of one robot: its gait and its controller."""

from collections import defaultdict

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch

from morphogen.arguments import checked
from morphogen.creature.brain import CONTROL_HZ, CONTROL_STEP
from morphogen.creature.colours import colour_of
from morphogen.creature.controller import MOTOR, is_motor
from morphogen.runs.lookup import RobotLike, conditions_for, load_robot
from morphogen.tasks.task import TaskLike
from morphogen.views.films.footage import record_upright
from morphogen.views.plots.style import BLUE, INK, ORANGE, literal, new_plot, schematic

_SECONDS_OF_GAIT = 3
_MOST_ARROWS = 400


@checked
def gait(robot: RobotLike, task: TaskLike | None = None) -> Figure:
    """When each part presses on the ground late in a trial; for a swimmer, each joint's angle."""
    loaded = load_robot(robot)
    _, trajectory = record_upright(loaded, conditions_for(loaded, task, None))
    late = slice(-_SECONDS_OF_GAIT * CONTROL_HZ, None)
    times, touch, parts = trajectory["time"][late], trajectory["touch"][late], loaded.body.parts
    hinged = [hinge.part for hinge in loaded.body.hinges]
    columns = {index: hinged.index(part) for index, part in enumerate(parts) if part in hinged}
    shown = [index for index in range(len(parts)) if touch[:, index].any()] or list(columns)
    shown.sort(key=lambda index: (parts[index].trunk, parts[index].end[1] < 0, -parts[index].start[0]))
    figure, axes = new_plot(9.6, 0.9 + 0.22 * len(shown))
    for row, index in enumerate(shown):
        colour = colour_of(parts[index])
        if touch.any():
            edges = np.flatnonzero(np.diff(touch[:, index], prepend=0, append=0)).reshape(-1, 2) * CONTROL_STEP
            axes.broken_barh([(times[0] + on, off - on) for on, off in edges], (row - 0.36, 0.72), color=colour)
        else:
            axes.plot(times, row - 0.4 * trajectory["joint_angles"][late, columns[index]], color=colour)
    axes.set_yticks(range(len(shown)), [literal(parts[index].name[:30]) for index in shown], fontsize=9)
    axes.set(xlabel="time (s)", ylabel="on the ground" if touch.any() else "joint angle")
    axes.set(xlim=(times[0], times[-1] + CONTROL_STEP), ylim=(max(len(shown), 1) - 0.3, -0.7))
    return figure


@checked
def controller(robot: RobotLike) -> Figure:
    """Neurons and senses on the body plan, with the connections between them."""
    loaded = load_robot(robot)
    plan = schematic(loaded.body)
    links = sorted(loaded.controller.connections, key=lambda link: abs(link.weight))[-_MOST_ARROWS:]
    neurons = [neuron.name for neuron in loaded.controller.neurons]
    strokes = np.array(list(plan.values()), dtype=float)
    front, width = strokes[..., 0].max(), max(np.abs(strokes[..., 1]).max(), 1)
    places: dict[str, tuple[float, float]] = {}
    at_home: dict[str, list[str]] = defaultdict(list)
    for name in dict.fromkeys([*neurons, *(link.source for link in links)]):
        part = name.rpartition("/")[0]
        at_home[part if part in plan else ""].append(name)
    for part, names in at_home.items():
        for index, name in enumerate(sorted(names, key=lambda each: not each.endswith(f"/{MOTOR}"))):
            if not part:
                places[name] = (front + 0.9, width * 1.6 * ((len(names) - 1) / 2 - index) / max(len(names), 2))
                continue
            (x, y), angle = np.mean(plan[part], axis=0), 2 * np.pi * index / len(names) + 0.5
            reach = 0 if name.endswith(f"/{MOTOR}") else 0.3
            places[name] = (x + reach * np.cos(angle), y + reach * np.sin(angle))

    figure, axes = new_plot(9.6, min(2 + 1.6 * width, 8))
    colours = [colour_of(part) for part in loaded.body.parts]
    axes.add_collection(LineCollection(list(strokes), colors=colours, linewidths=16, alpha=0.3, capstyle="round"))
    for link in links:
        shared, colour = link.source in at_home[""], ORANGE if link.weight > 0 else BLUE
        if link.source == link.target:
            axes.plot(*places[link.source], "o", markersize=17, markerfacecolor="none", color=colour, alpha=0.7)
            continue
        arrow = FancyArrowPatch(
            places[link.source],
            places[link.target],
            arrowstyle="-|>",
            connectionstyle="arc3,rad=0.2",
            mutation_scale=8,
            shrinkB=5,
            color=colour,
            alpha=0.25 if shared else 0.8,
            linewidth=0.4 + 0.7 * min(abs(link.weight), 3),
            linestyle="--" if link.modulates else "-",
        )
        axes.add_patch(arrow)
    for name, (x, y) in places.items():
        marker, face = ("o", INK if is_motor(name) else "white") if name in neurons else ("s", "#9aa1ab")
        axes.plot(x, y, marker, markerfacecolor=face, color=INK, markersize=7 if marker == "o" else 5)
        if name in at_home[""]:
            axes.text(x + 0.1, y, literal(name[:20]), va="center", fontsize=9)
    axes.set(xlim=(strokes[..., 0].min() - 0.3, front + 1.7), ylim=(-width - 0.3, width + 0.3))
    axes.set_axis_off()
    figure.legend(handles=_legend(), loc="outside lower center", ncols=6, frameon=False, fontsize=9)
    return figure


def _legend() -> list[Line2D]:
    marks = (("motor neuron", "o", INK), ("hidden neuron", "o", "white"), ("sense", "s", "#9aa1ab"))
    lines = (("excites", ORANGE, ()), ("inhibits", BLUE, ()), ("scales", INK, (3, 2)))
    return [
        *(
            Line2D([], [], label=text, marker=mark, markerfacecolor=face, color=INK, linestyle="")
            for text, mark, face in marks
        ),
        *(Line2D([], [], label=text, color=colour, linestyle=(0, dashes)) for text, colour, dashes in lines),
    ]
