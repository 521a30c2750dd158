"""The physical envelope, which all encodings share so that they can be compared. A plug-in's settings extend it."""

from typing import Annotated

from pydantic import Field

from morphogen.creature.body import MAX_LINKS
from morphogen.creature.part import Name
from morphogen.schema import AnyCase, Ascending, Settings

MAX_GENES = 1000

_Size = Annotated[float, Field(ge=0.005, le=2)]
_Sizes = Annotated[tuple[_Size, _Size], Ascending]
_Frequency = Annotated[float, Field(ge=0, le=15)]


class EncodingSettings(Settings):
    """What can grow. These limits are fixed for a run; evolution cannot move them."""

    kind: Annotated[Name, AnyCase] = "developmental"
    """`developmental`, `direct`, `lsystem`, `cppn`, `reshape`, or the name of an encoding of your own."""
    max_links: int = Field(default=25, ge=2, le=MAX_LINKS)
    """Development stops at this many parts."""
    max_genes: int = Field(default=96, ge=5, le=MAX_GENES)
    """No operator takes a genome past this many genes; a direct one or a CPPN gets more."""
    density: float = Field(default=500.0, ge=1, le=30_000)
    """Of every part, in kg/m3."""
    limb_length: _Sizes = (0.08, 0.28)
    """Shortest and longest limb part, in m."""
    limb_radius: _Sizes = (0.02, 0.03)
    """Thinnest and thickest limb part, in m."""
    segment_length: _Sizes = (0.12, 0.30)
    """Shortest and longest trunk segment, in m."""
    segment_radius: _Sizes = (0.035, 0.05)
    """Thinnest and thickest trunk segment, in m."""
    limb_strength: float = Field(default=1500.0, ge=0, le=1e9)
    """Torque of a limb joint for each m2 of the part's cross-section, in N m."""
    trunk_strength: float = Field(default=750.0, ge=0, le=1e9)
    """Torque of a trunk joint for each m2 of the segment's cross-section, in N m."""
    joint_limit: float = Field(default=1.1, gt=0, le=3)
    """How far a joint can move to either side of rest, in rad."""
    frequency: Annotated[tuple[_Frequency, _Frequency], Ascending] = (0.5, 2.0)
    """Slowest and fastest rhythm, in Hz."""
    clearance: float = Field(default=0.004, ge=0.001, le=0.1)
    """Space that a new part must leave to all others but its parent, in m."""
