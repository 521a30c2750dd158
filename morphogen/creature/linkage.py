"""A robot as another program describes it, in one pose: links with any number of shapes and of hinges."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal

from morphogen.creature.geometry import Frame, Vector

SolidKind = Literal["sphere", "capsule", "box", "cylinder", "ellipsoid", "mesh"]


@dataclass(frozen=True)
class Solid:
    kind: SolidKind
    centre: Vector
    frame: Frame
    halves: Vector
    """Of the box around it, along each vector of its frame. A round one lies along the last."""


@dataclass(frozen=True)
class Axle:
    """A hinge, in the middle of its range."""

    name: str
    pivot: Vector
    axis: Vector
    limit: float
    torque: float | None
    """None if the model does not say."""


@dataclass
class Link:
    name: str
    origin: Vector
    mass: float
    centre_of_mass: Vector
    solids: list[Solid]
    axles: list[Axle]
    """By which it hangs on its parent, in order. With none it is rigid."""
    children: list["Link"] = field(default_factory=list)


class Changes:
    """What had to be altered on the way, and where."""

    def __init__(self) -> None:
        self._places: dict[str, dict[str, None]] = defaultdict(dict)

    def note(self, change: str, *places: str) -> None:
        if places:
            self._places[change] |= dict.fromkeys(places)

    def items(self) -> list[tuple[str, list[str]]]:
        return [(change, list(places)) for change, places in self._places.items()]
