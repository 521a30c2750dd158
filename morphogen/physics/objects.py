"""Things that creatures can move."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, model_validator

from morphogen.creature.body import Body
from morphogen.creature.part import Name, Part
from morphogen.schema import AnyCase, Settings

MAX_OBJECTS = 32

_Side = Annotated[float, Field(ge=0.02, le=10)]
_Place = Annotated[float, Field(ge=-50, le=50)]


def _all_sides(size: object) -> object:
    return (size,) * 3 if isinstance(size, int | float | str) else size


class Movable(Settings):
    """A box or a ball."""

    name: Name = "box"
    """By which objectives and messages know it."""
    shape: Annotated[Literal["box", "sphere"], AnyCase] = "box"
    """`box` or `sphere`."""
    size: Annotated[tuple[_Side, _Side, _Side], BeforeValidator(_all_sides)] = (0.3, 0.3, 0.3)
    """Its length, width and height, or one number for all three, in m."""
    mass: float = Field(default=1.0, ge=0.001, le=1e4)
    """In kg."""
    position: tuple[_Place, _Place] = (0.5, 0.0)
    """Of its centre: how far beyond the start line, and how far to the left, in m."""
    height: _Place | None = Field(default=None, examples=[0.5])
    """Of its lowest point above the floor, in m. By default it stands on the ground."""
    scatter: float = Field(default=0.0, ge=0, le=10)
    """Farthest that a trial moves it to either side, in m."""

    @model_validator(mode="after")
    def _round(self) -> "Movable":
        if self.shape == "sphere" and len(set(self.size)) > 1:
            raise ValueError("a sphere has one size; give its diameter alone")
        return self

    @property
    def body(self) -> Body:
        """To an engine it is a body of one part, which starts at the origin."""
        length, width, height = self.size
        across = (0.0, width, 0.0) if self.shape == "box" else None
        ends = (0.0, 0.0, 0.0), (length, 0.0, 0.0)
        return Body((Part("object", *ends, height / 2, shape=self.shape, width=across, mass=self.mass),))
