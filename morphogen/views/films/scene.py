"""One moment to draw: the parts, the ground and where to look."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from morphogen.creature.body import Body
from morphogen.creature.colours import OBJECT, OPPONENT, Colour, colour_of
from morphogen.creature.geometry import Floats

# In m.
_ROOM_AROUND_A_BODY, _ROOM_AROUND_COMPANY, _SPAN_WITH_TARGET = 0.15, 0.5, 3.0
_PULL_OF_THE_TARGET = 0.4
_POSES = ("centres", "axes", "widths")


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
    level: float = 0.0
    """Where there are pits: the height of the blocks that are the floor between them, on which any others stand."""
    slope: float = 0.0
    water: bool = False
    target: Floats | None = None
    caption: str = ""
    genes: tuple[tuple[Colour, bool], ...] = ()
    """A genome to draw along the bottom: each gene's colour, and whether it is new."""


def posed(outlines: Floats, centres: Floats, axes: Floats, across: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """The first four fields of a scene, from the parts' outlines, centres and the first two vectors of their frames."""
    halves = axes * outlines[:, :1]
    return centres - halves, centres + halves, outlines[:, 2], across * outlines[:, 1:2]


def looks_of(body: Body) -> tuple[Floats, Floats]:
    """The outline and the colour of each part."""
    return np.array([part.outline for part in body.parts]), np.array([colour_of(part) for part in body.parts])


def scenes_of(
    body: Body, trajectory: Mapping[str, Floats], focus: Floats, spans: Floats, caption: str = ""
) -> list[Scene]:
    """One for each row of a trajectory. The body's own parts come first."""
    (outlines, colours), poses = looks_of(body), [trajectory[f"part_{name}"] for name in _POSES]
    if "other_sizes" in trajectory:
        outlines = np.concatenate([outlines, trajectory["other_sizes"]])
        colours = np.concatenate([colours, np.where(trajectory["other_is_object"][:, None], OBJECT, OPPONENT)])
        poses = [np.concatenate([own, trajectory[f"other_{name}"]], 1) for own, name in zip(poses, _POSES, strict=True)]
    targets = trajectory.get("target")
    return [
        Scene(
            *posed(outlines, *pose),
            colours,
            focus[step],
            float(spans[step]),
            blocks=trajectory["blocks"],
            level=float(trajectory.get("level", 0.0)),
            slope=float(trajectory["slope"]),
            water=bool(trajectory["water"]),
            target=None if targets is None else targets[step],
            caption=caption,
        )
        for step, pose in enumerate(zip(*poses, strict=True))
    ]


def framing(trajectory: Mapping[str, Floats], span: float) -> tuple[Floats, Floats]:
    """For each row, the focus and the span that show the body, any opponent and target, and the first object."""
    focus = trajectory["centre_of_mass"]
    spans = np.full(len(focus), span)
    if "target" in trajectory:
        focus = focus + _PULL_OF_THE_TARGET * (trajectory["target"] - focus)
        spans = np.maximum(spans, _SPAN_WITH_TARGET)
    if "other_sizes" in trajectory:
        shown = np.cumsum(trajectory["other_is_object"]) <= 1
        points = np.concatenate([focus[:, None], trajectory["part_centres"], trajectory["other_centres"][:, shown]], 1)
        low, high = points.min(1), points.max(1)
        focus, spans = (low + high) / 2, np.maximum(spans, np.linalg.norm(high - low, axis=1) + _ROOM_AROUND_COMPANY)
    return focus, spans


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
    outlines, colours = looks_of(body)
    return Scene(
        *posed(outlines, centres + lift, axes, across), colours, focus + lift, span or span_of(body), caption=caption
    )
