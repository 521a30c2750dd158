"""How a body carries its trunk."""

import numpy as np

from morphogen.creature.body import Body
from morphogen.creature.brain import Floats


class Trunk:
    def __init__(self, body: Body) -> None:
        self._parts = [index for index, part in enumerate(body.parts) if part.trunk or index == 0]
        # A part may be drawn from front to back or the other way.
        self._forward = np.array([-1.0 if body.parts[index].direction[0] < 0 else 1.0 for index in self._parts])

    def pitches(self, axes: Floats) -> Floats:
        """Each segment's angle above level, given the long axis of every part in the world."""
        angles: Floats = np.arcsin(np.clip(axes[self._parts, 2] * self._forward, -1.0, 1.0))
        return angles

    def drags(self, touch: Floats) -> bool:
        return bool(touch[self._parts].any())
