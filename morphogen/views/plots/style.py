"""What all plots share."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from morphogen.creature.body import Body

INK, FAINT, BLUE, ORANGE = "#28303c", "#d5d9df", "#2f6fc4", "#e0702f"

_ON_THE_MIDLINE = 1e-6

Stroke = tuple[tuple[float, float], tuple[float, float]]


def new_plot(width: float, height: float) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(width, height), layout="constrained")
    axes = figure.add_subplot()
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def literal(text: str) -> str:
    """Matplotlib would read what stands between dollar signs as a formula."""
    return text.replace("$", r"\$")


def schematic(body: Body) -> dict[str, Stroke]:
    """The body plan from above, head to the right, with every part one unit long."""
    strokes: dict[str, Stroke] = {}
    parts = {part.name: part for part in body.parts}
    for part in body.parts:
        if part.joint is None:
            strokes[part.name] = (0, 0), (-1, 0)
            continue
        parent = parts[part.joint.parent]
        (x0, _), (x, y) = strokes[parent.name]
        if part.trunk:
            strokes[part.name] = (x, y), (x - 1, y)
            continue
        if y == 0 and abs(part.start[1]) + abs(part.end[1]) < _ON_THE_MIDLINE:
            # A neck or a tail goes on from the end of its parent that lies that way.
            step = 1 if part.end[0] > body.parts[0].centre[0] else -1
            root = max(x0, x) if step > 0 else min(x0, x)
            strokes[part.name] = (root, 0), (root + step, 0)
            continue
        left = part.end[1] > 0 if y == 0 else y > 0
        kin = [p for p in body.parts if p.joint and p.joint.parent == parent.name and not p.trunk]
        kin = [
            p
            for p in kin
            if p is part or y != 0 or (p.end[1] > _ON_THE_MIDLINE if left else p.end[1] < -_ON_THE_MIDLINE)
        ]
        fan = (len(kin) - 1) / 2 - kin.index(part)
        root = (x0 + x) / 2 + fan / len(kin) if y == 0 else x
        strokes[part.name] = (root, y), (root + 0.3 * fan * (y != 0), y + (1 if left else -1))
    return strokes
