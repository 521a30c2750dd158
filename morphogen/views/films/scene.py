"""One moment to draw: the parts, the ground and where to look."""

import math
from dataclasses import dataclass, field

import numpy as np

from morphogen.creature.body import Body
from morphogen.creature.colours import Colour, colour_of
from morphogen.creature.geometry import Floats

# In m.
_ROOM_AROUND_A_BODY = 0.15


@dataclass(frozen=True)
class Scene:
    starts: Floats
    ends: Floats
    radii: Floats
    widths: Floats
    """From the middle of a box to its side; zeros for a round part."""
    colours: Floats
    focus: Floats
    span: float
    """Size of what should fill the picture, in m."""
    blocks: Floats = field(default_factory=lambda: np.zeros((0, 5)))
    """Rows of x0, x1, y0, y1 and height, on the floor."""
    slope: float = 0.0
    water: bool = False
    target: Floats | None = None
    caption: str = ""
    genes: tuple[tuple[Colour, bool], ...] = ()
    """A genome to draw along the bottom: each gene's colour, and whether it is new."""


def posed(body: Body, centres: Floats, axes: Floats, across: Floats) -> tuple[Floats, Floats, Floats, Floats, Floats]:
    """The first five fields of a scene, from the parts' centres and the first two vectors of their frames."""
    halves = axes * np.array([[part.length / 2 * (part.shape != "sphere")] for part in body.parts])
    widths = across * np.array([[part.halves[1] * (part.shape == "box")] for part in body.parts])
    radii = np.array([part.radius for part in body.parts])
    return centres - halves, centres + halves, radii, widths, np.array([colour_of(part) for part in body.parts])


def span_of(body: Body) -> float:
    diagonal = math.hypot(*(high - low for low, high in body.bounds))
    return diagonal + _ROOM_AROUND_A_BODY


def portrait(body: Body, caption: str = "", span: float | None = None) -> Scene:
    """The body at rest on the floor."""
    lowest, _ = body.bounds[2]
    lift = np.array([0, 0, -lowest])
    centres = np.array([part.centre for part in body.parts])
    axes, across, _ = np.array([part.frame for part in body.parts]).swapaxes(0, 1)
    focus = np.mean(body.bounds, axis=1)
    return Scene(*posed(body, centres + lift, axes, across), focus + lift, span or span_of(body), caption=caption)
