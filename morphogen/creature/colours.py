"""The colour of a gene and of the parts that it grows, the same in every view.

Genes of one kind descend from one founder gene, so each kind has a band of hues. A gene's place in
its band depends on its marking alone, and therefore never changes.
"""

import colorsys

from morphogen.creature.part import Part

Colour = tuple[float, float, float]

NEW: Colour = (0.2, 0.85, 0.35)
"""Of what has just been added or changed, in a line of descent."""

PLAIN: Colour = (0.6, 0.63, 0.67)
OPPONENT: Colour = (0.5, 0.33, 0.62)
OBJECT: Colour = (0.98, 0.8, 0.2)

_BANDS = {
    "segment": (0.59, 0.12),
    "limb": (0.05, 0.10),
    "rhythm": (0.78, 0.05),
    "neuron": (0.88, 0.04),
    "connection": (0.33, 0.09),
}
# Multiples of these two numbers cover a square evenly, so near markings get distinct colours.
_SPREAD = (0.7548777, 0.5698403)


def gene_colour(kind: str, marking: int | None) -> Colour:
    """Red, green and blue from 0 to 1."""
    middle, reach = _BANDS[kind]
    across, depth = (0.5, 0.5) if marking is None else (marking * step % 1 for step in _SPREAD)
    return colorsys.hsv_to_rgb((middle + reach * (2 * across - 1)) % 1, 0.45 + 0.45 * depth, 1.0 - 0.3 * depth)


def colour_of(part: Part) -> Colour:
    return gene_colour("segment" if part.trunk or part.joint is None else "limb", part.gene)
