"""What happened in an episode: all that an objective can see."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morphogen.creature.body import Body
from morphogen.creature.geometry import Floats


@dataclass(frozen=True)
class Track:
    """Where a body was. Arrays have a row for each time, and a column for each part."""

    body: Body
    positions: Floats
    axes: Floats
    across: Floats
    """The unit vector along a box's width."""
    touch: NDArray[np.bool_]

    @property
    def centre(self) -> Floats:
        """Position of the centre of mass."""
        masses = [part.mass_and_inertia(self.body.density)[0] for part in self.body.parts]
        return np.asarray(np.average(self.positions, axis=1, weights=masses))

    def at(self, rows: list[int]) -> "Track":
        """At only those times."""
        return Track(self.body, self.positions[rows], self.axes[rows], self.across[rows], self.touch[rows])

    def held_back(self, share: float) -> "Track":
        """With only that share of each part's way from the start."""
        return replace(self, positions=self.positions[:1] + share * (self.positions - self.positions[:1]))

    def distance_to(self, points: Floats) -> Floats:
        """At each time, from the nearest place in the body to that time's point."""
        # Every shape is a box, which may be a line or a point, with a margin around it.
        margins = np.array([part.radius * (part.shape != "box") for part in self.body.parts])
        cores = np.array([part.halves for part in self.body.parts]) - margins[:, None]
        offsets = points[:, None] - self.positions
        along, across = (np.einsum("tpk,tpk->tp", offsets, axis) for axis in (self.axes, self.across))
        through = np.sqrt(np.maximum(np.square(offsets).sum(2) - along**2 - across**2, 0))
        beyond = np.maximum(np.abs(np.stack([along, across, through], 2)) - cores, 0)
        return np.asarray(np.maximum(np.linalg.norm(beyond, axis=2) - margins, 0).min(1))


@dataclass(frozen=True)
class Trace:
    """Arrays start when scoring starts, and have one row for each of `times`."""

    body: Body
    duration: float
    """The scored time. A creature that falls is judged on all the time that it had."""
    times: Floats
    centre: Floats
    """Position of the centre of mass."""
    progress: Floats
    """Toward the goal, of the centre of mass or of the object that has to get there."""
    clearance: Floats
    """Gap between the body and the ground."""
    touch: NDArray[np.bool_]
    """Whether each part presses on the ground or on another body."""
    positions: Floats
    """Of each part's centre."""
    axes: Floats
    """A unit vector along each part."""
    joint_angles: Floats
    """One row for each control step."""
    rearmost_progress: float
    """Of the point of the body that advanced least."""
    sliding_speed: float
    """Mean speed toward the goal of the points that bear the weight."""
    work: float
    """Of the motors, braking included, in J."""
    reached: dict[str, float]
    fell: bool
    across: Floats = field(default_factory=lambda: np.zeros((0, 0, 3)))
    objects: Mapping[str, Track] = field(default_factory=dict)
    """By name, in the task's order."""
    opponent: Track | None = None

    @property
    def track(self) -> Track:
        """The creature's own."""
        return Track(self.body, self.positions, self.axes, self.across, self.touch)

    @property
    def speed(self) -> float:
        """Mean progress toward the goal, in m/s."""
        return self.speed_since(0.0)

    def speed_since(self, time: float) -> float:
        """The same, from that time on."""
        return float(self.progress[-1] - np.interp(time, self.times, self.progress)) / (self.duration - time)

    @property
    def pitch(self) -> Floats:
        """Angle above level of each trunk segment."""
        trunk = self._trunk()
        # A part may be drawn from front to back or the other way.
        forward = [-1.0 if self.body.parts[index].direction[0] < 0 else 1.0 for index in trunk]
        angles: Floats = np.arcsin(np.clip(self.axes[:, trunk, 2] * forward, -1.0, 1.0))
        return angles

    @property
    def dragging(self) -> NDArray[np.bool_]:
        """Whether the trunk touches the ground."""
        return np.asarray(self.touch[:, self._trunk()].any(axis=1))

    def _trunk(self) -> list[int]:
        return [index for index, part in enumerate(self.body.parts) if part.trunk or index == 0]


def _frozen(source: Trace | Track, *more: str) -> dict[str, Any]:
    arrays = {name: getattr(source, name) for name in ("touch", "positions", "axes", "across", *more)}
    return {name: np.repeat(rows[:1], len(rows), axis=0) for name, rows in arrays.items()}


def held_still(trace: Trace) -> Trace:
    """The trace of a statue that stands as the creature did at the start. Only an opponent moves objects then."""
    objects = {name: each if trace.opponent else replace(each, **_frozen(each)) for name, each in trace.objects.items()}
    return replace(
        trace,
        **_frozen(trace, "centre", "joint_angles"),
        objects=objects,
        progress=np.zeros_like(trace.progress),
        clearance=np.zeros_like(trace.clearance),
        rearmost_progress=0.0,
        sliding_speed=0.0,
        work=0.0,
        reached=dict.fromkeys(trace.reached, 0.0),
        fell=False,
    )


def slowed(trace: Trace, share: float) -> Trace:
    """The trace with only that share of the centre of mass's way over the ground."""
    lost = (1 - share) * (trace.centre - trace.centre[0]) * (1, 1, 0)
    positions = trace.positions - lost[: len(trace.positions), None]
    return replace(trace, progress=share * trace.progress, centre=trace.centre - lost, positions=positions)
