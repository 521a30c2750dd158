"""One moment to draw: capsules, the ground and where to look."""

import math
from dataclasses import dataclass, field

import numpy as np

from morphogen.creature.body import Body
from morphogen.creature.colours import colour_of
from morphogen.creature.geometry import Floats

# In m.
_ROOM_AROUND_A_BODY = 0.15


@dataclass(frozen=True)
class Scene:
    starts: Floats
    ends: Floats
    radii: Floats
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


def posed(body: Body, centres: Floats, axes: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """Starts, ends, radii and colours of the parts, from their centres and long axes."""
    halves = axes * np.array([[part.length / 2] for part in body.parts])
    radii = np.array([part.radius for part in body.parts])
    return centres - halves, centres + halves, radii, np.array([colour_of(part) for part in body.parts])


def span_of(body: Body) -> float:
    diagonal = math.hypot(*(high - low for low, high in body.bounds))
    return diagonal + _ROOM_AROUND_A_BODY


def portrait(body: Body, caption: str = "", span: float | None = None) -> Scene:
    """The body at rest on the floor."""
    lowest, _ = body.bounds[2]
    lift = np.array([0, 0, -lowest])
    centres = np.array([np.add(part.start, part.end) / 2 for part in body.parts])
    axes = np.array([part.direction for part in body.parts])
    focus = np.mean(body.bounds, axis=1)
    return Scene(*posed(body, centres + lift, axes), focus + lift, span or span_of(body), caption=caption)
