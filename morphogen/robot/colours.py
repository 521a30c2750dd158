"""The colour of a part, the same in every view."""

import colorsys

from morphogen.robot.body import Part

_GOLDEN_RATIO = 0.618034


def colour_of(part: Part) -> tuple[float, float, float]:
    """Red, green and blue from 0 to 1. Parts that one gene grew share a hue."""
    plain_hue = 0.05 if part.trunk else 0.12
    return colorsys.hsv_to_rgb(plain_hue if part.gene is None else part.gene * _GOLDEN_RATIO % 1, 0.6, 0.9)
