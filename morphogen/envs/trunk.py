"""How a body carries its trunk."""

import math

from morphogen.robot.body import Body
from morphogen.robot.network import Floats


class Trunk:
    """The line between the two ends of trunk parts that are rearmost and foremost at rest."""

    def __init__(self, body: Body) -> None:
        ends = [
            (point, index, side * part.length / 2)
            for index, part in enumerate(body.parts)
            if part.trunk or index == 0
            for point, side in ((part.start, -1), (part.end, 1))
        ]
        self._ends = min(ends)[1:], max(ends)[1:]

    def pitch(self, centres: Floats, axes: Floats) -> float:
        """Its angle above level, given each part's centre and long axis in the world."""
        tail, head = (centres[index] + reach * axes[index] for index, reach in self._ends)
        x, y, z = (head - tail).tolist()
        return math.atan2(z, math.hypot(x, y))
