"""What an episode needs from a physics engine, and the arrays through which the two talk."""

from collections.abc import Sequence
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
        ("touch", "f8"),  # 1 if it presses on the ground or on another body, else 0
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
    """Bodies stand in the scene's order, parts and joints in their body's, and vectors are in the world's axes."""

    whole: Records
    """One record for each body."""
    parts: Records
    joints: Records
    """One for each of the body's `hinges`."""

    @classmethod
    def of(cls, *bodies: Body) -> "Readings":
        """Empty ones for those bodies."""
        parts, hinges = sum(len(body.parts) for body in bodies), sum(len(body.hinges) for body in bodies)
        return cls(np.zeros(len(bodies), _WHOLE), np.zeros(parts, _PART), np.zeros(hinges, _JOINT))

    def by_body(self, bodies: Sequence[Body]) -> list["Readings"]:
        """Views of the same arrays."""
        if len(bodies) == 1:
            return [self]
        parts = np.split(self.parts, np.cumsum([len(body.parts) for body in bodies[:-1]]))
        joints = np.split(self.joints, np.cumsum([len(body.hinges) for body in bodies[:-1]]))
        return list(map(Readings, np.split(self.whole, len(bodies)), parts, joints))


class Diverged(Exception):
    """The simulation blew up."""

    def __init__(self, reason: str, culprits: Sequence[int] = ()) -> None:
        """`culprits` are the places in the scene of the creatures that showed it, if that is known."""
        super().__init__(reason)
        self.culprits = culprits


class Engine(Protocol):
    """It is used for many episodes. No reading changes what happens next."""

    def build(self, scene: Scene, physics: Physics) -> Readings:
        """Start again, exactly as a fresh engine would, and return arrays with each head filled in."""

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
