"""The gene family tree: which duplication gave which gene, when, and what each makes today."""

from collections.abc import Collection, Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from morphogen.arguments import checked
from morphogen.creature.colours import Colour, gene_colour
from morphogen.creature.robot import Robot
from morphogen.encodings.developmental.genes import MOTOR_SLOT, SECOND_MOTOR_SLOT, Cell, Gene, Synapse
from morphogen.errors import InputError
from morphogen.genetics.ancestry import Origin, gene_origins
from morphogen.genetics.mechanism import has_territories
from morphogen.runs.heredity import open_genome
from morphogen.runs.lookup import RobotLike, as_run
from morphogen.views.plots.style import FAINT, INK, new_plot, schematic

BODY_KINDS = ("segment", "limb")
BRAIN_KINDS = ("rhythm", "neuron", "connection")
_NEURONS = {MOTOR_SLOT: "motor", SECOND_MOTOR_SLOT: "second motor"}
_INCHES_A_ROW = 0.42
# Places to the right of the tree, whose own width is 1.
_BODY_LENGTH, _BODIES_END_AT, _LABELS_AT, _WIDTH = 0.14, 1.175, 1.2, 1.62


def gene_label(gene: Gene) -> str:
    def signal(source: str | int) -> str:
        return source if isinstance(source, str) else _NEURONS.get(source, f"neuron {source}")

    effect = gene.effect
    if isinstance(effect, Synapse):
        owner = "" if effect.relation == "self" else f"{effect.relation} "
        return f"{owner}{signal(effect.source)} {'scales' if effect.modulates else 'to'} {signal(effect.target)}"
    if isinstance(effect, Cell):
        return f"{_NEURONS[effect.slot]} neuron" if effect.slot in _NEURONS else signal(effect.slot)
    return effect.kind


@checked
def gene_tree(run: RobotLike, kinds: Collection[str] = BODY_KINDS) -> Figure:
    """The families of the champion's genes of these kinds. Lost genes that link them are dotted."""
    run = as_run(run)
    robot = run.champion()
    encoding, genome = open_genome(robot)
    if not has_territories(encoding):
        raise InputError(f"a gene tree needs the genes of a bundled encoding, and this run's is '{encoding.name}'")
    genes = {gene.marking: gene for gene in genome}
    origins = gene_origins(run, genome)
    families: dict[int, str] = {}
    for gene in genes.values():
        if gene.effect.kind in kinds:
            families[_founder(gene.marking, origins)] = gene.effect.kind
    rows = [(m, kind) for root, kind in sorted(families.items()) for m in _descendants(root, origins)]
    places = {marking: -row for row, (marking, _) in enumerate(rows)}
    now = max(run.summary()["generations"] - 1, 1)
    territories = encoding.expressed(genome) or {}

    figure, tree = new_plot(9.6, 0.7 + _INCHES_A_ROW * len(rows))
    for marking, kind in rows:
        origin, y, colour = origins[marking], places[marking], gene_colour(kind, marking)
        if origin.source is not None:
            tree.plot([origin.generation] * 2, [places[origin.source], y], color="#9aa1ab", linewidth=1, zorder=1)
        tree.plot(origin.generation, y, "o", color=colour, markersize=7, clip_on=False, zorder=3)
        if marking not in genes:
            last = max(each.generation for each in origins.values() if each.source == marking)
            tree.plot([origin.generation, last], [y, y], ":", color=colour, linewidth=2)
            tree.text(_LABELS_AT * now, y, f"{marking}  lost", va="center", color="#8a919b", fontsize=9)
            continue
        tree.plot([origin.generation, now], [y, y], color=colour, linewidth=3, solid_capstyle="butt")
        _draw_territory(tree, robot, territories.get(marking, set()), colour, now, y)
        label = f"{marking}  {gene_label(genes[marking])}" + ("" if marking in territories else " (hidden)")
        tree.text(_LABELS_AT * now, y, label, va="center", color=INK, fontsize=9)
    ticks = MaxNLocator(integer=True, steps=[1, 2, 5, 10]).tick_values(0, now)
    tree.set_xticks([tick for tick in ticks if 0 <= tick <= now])
    tree.set(xlim=(-0.01 * now, _WIDTH * now), ylim=(0.4 - max(len(rows), 1), 0.6), yticks=[])
    tree.set_xlabel("generation", x=0.31)
    tree.spines["left"].set_visible(False)
    tree.spines["bottom"].set_bounds(0, now)
    return figure


def _founder(marking: int, origins: dict[int, Origin]) -> int:
    while (source := origins[marking].source) is not None:
        marking = source
    return marking


def _descendants(root: int, origins: dict[int, Origin]) -> Iterator[int]:
    """Each gene, then its copies from the latest to the earliest, so that no branches cross."""
    waiting = [root]
    while waiting:
        yield (marking := waiting.pop())
        waiting += [copy for copy, origin in origins.items() if origin.source == marking]


def _draw_territory(axes: Axes, robot: Robot, territory: set[str], colour: Colour, now: int, y: float) -> None:
    plan = schematic(robot.body)
    strokes = np.array(list(plan.values()), dtype=float)
    length, width = np.ptp(strokes[..., 0]), max(np.abs(strokes[..., 1]).max(), 1)
    strokes[..., 0] -= strokes[..., 0].max()
    strokes = strokes * (_BODY_LENGTH * now / length, 0.4 / width) + (_BODIES_END_AT * now, y)
    colours = [colour if name in territory else FAINT for name in plan]
    axes.add_collection(LineCollection(list(strokes), colors=colours, linewidths=3), autolim=False)
