"""What an episode needs from a physics engine, and the arrays through which the two talk."""

from typing import Any, NamedTuple, Protocol

import numpy as np

from morphogen.creature.body import Body
from morphogen.creature.geometry import Records
from morphogen.physics.scene import Scene
from morphogen.physics.settings import Physics

FARTHEST_CLEARANCE = 5.0

# The readings that cost time, and are therefore taken only on request. Join them with |.
POSES, VELOCITIES, CLEARANCE, PENETRATION = 1, 2, 4, 8

_WHOLE = np.dtype(
    [
        ("head", "f8", (3, 3)),  # where the head's forward, left and up point
        ("load", "f8"),  # on the ground, in any unit
        ("sliding", "f8", 3),  # each ground contact's load times its velocity, added up
        ("work", "f8"),  # of the motors since the start if the scene is metered, braking included, in J
        ("net_work", "f8"),  # the same, less braking
        ("clearance", "f8"),  # CLEARANCE: the gap between body and ground; 0 where there is no ground
        ("penetration", "f8"),  # PENETRATION: how deep any part is inside the ground or another part
    ],
    align=True,
)
_PART = np.dtype(
    [
        ("touch", "f8"),  # 1 if it presses on the ground, else 0
        ("centre", "f8", 3),  # POSES
        ("axis", "f8", 3),  # POSES: a unit vector from its start to its end
        ("across", "f8", 3),  # POSES: the second vector of its `frame`; only a box needs it
        ("velocity", "f8", 3),  # VELOCITIES
        ("spin", "f8", 3),  # VELOCITIES
    ],
    align=True,
)
_JOINT = np.dtype([("target", "f8"), ("angle", "f8"), ("speed", "f8")], align=True)


class Readings(NamedTuple):
    """Parts and joints stand in the body's order, and vectors are in the world's axes."""

    whole: Records
    """One record."""
    parts: Records
    joints: Records
    """One for each of the body's `hinges`."""

    @classmethod
    def of(cls, body: Body) -> "Readings":
        return cls(np.zeros(1, _WHOLE), np.zeros(len(body.parts), _PART), np.zeros(len(body.hinges), _JOINT))


class Diverged(Exception):
    """The simulation blew up."""


class Engine(Protocol):
    """It is used for many episodes. No reading changes what happens next."""

    def build(self, scene: Scene, physics: Physics) -> Readings:
        """Start again, exactly as a fresh engine would, and return arrays with the head filled in."""

    def step(self, sliding: bool) -> None:
        """Advance a thirtieth of a second, with each joint's servo pulling toward its target.

        Then fill in the joints, the head and touch; and, if asked, the load and its sliding.
        """

    def read(self, wanted: int) -> None:
        """Fill in whichever of POSES, VELOCITIES, CLEARANCE and PENETRATION are wanted."""

    def close(self) -> None: ...


def step(engine: Any, sliding: bool) -> None:
    """An engine can also offer `kernel`, a named tuple for which it overloads this and `read` in numba.

    Whole episodes in it then run as compiled code.
    """
    engine.step(sliding)


def read(engine: Any, wanted: int) -> None:
    engine.read(wanted)
