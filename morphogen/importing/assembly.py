"""From links to a body, in which each part has one shape and one joint."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from morphogen.creature.body import MAX_LINKS, Body, axes_differ
from morphogen.creature.geometry import Vector, add
from morphogen.creature.linkage import Axle, Changes, Link
from morphogen.creature.overlap import collide
from morphogen.creature.part import Joint, Part
from morphogen.errors import InputError
from morphogen.importing.shapes import SAME_PLACE, ball, parts_of
from morphogen.physics.settings import GRAVITY

# As shares: of the whole mass, the least that a part has; and of a part's mass and radius, a knuckle's.
_LIGHTEST, _KNUCKLE_MASS, _KNUCKLE_SIZE = 1e-4, 0.1, 0.7
# A joint whose motor is unknown can hold the robot's weight on a lever of this share of its part's length.
_LEVER = 0.5
# In m: the radius of a link that needs a shape and has none, and the shift in a centre of mass that is worth a mention.
_STAND_IN, _NOTABLE_SHIFT = 0.02, 0.005
# Of a trunk segment: how nearly it must lie along x, and in m how near the head's midline.
_ALONG_THE_TRUNK, _OFF_CENTRE = 0.95, 0.001
_LONGEST_NAME = 150


def body_of(root: Link, changes: Changes) -> Body:
    assembly = _Assembly(sum(link.mass for link in _tree(root)), changes)
    assembly.add(root, None, [], 0.0)
    parts = tuple(assembly.parts.values())
    # Other programs let all shapes of a link pass through those of its parent. Here only the largest would.
    linked = {frozenset((one, other)) for near in assembly.neighbours for one, other in combinations(near, 2)}
    overlapping = [(one.name, other.name) for one, other in combinations(parts, 2) if collide(one, other)]
    changes.note("parts that overlap at rest pass through each other", *(" and ".join(pair) for pair in overlapping))
    passing = [
        (one.name, other.name)
        for one, other in combinations(parts, 2)
        if (one.name, other.name) in overlapping
        or (frozenset((one.name, other.name)) in linked and other.joint and other.joint.parent != one.name)
    ]
    return Body(parts, overlaps=tuple(passing) or None)


def _tree(link: Link) -> Iterator[Link]:
    yield link
    for child in link.children:
        yield from _tree(child)


def _rigid_with(link: Link) -> Iterator[Link]:
    """The link, and those of its descendants that cannot move against it."""
    yield link
    for child in link.children:
        if not child.axles:
            yield from _rigid_with(child)


class _Assembly:
    def __init__(self, mass: float, changes: Changes) -> None:
        self._mass, self._changes = mass, changes
        self.parts: dict[str, Part] = {}
        self.neighbours: list[list[str]] = []
        """Groups of parts: those made of one link, with those made of the link that bears it."""

    def add(self, top: Link, bearers: list[str] | None, axles: Sequence[Axle], mass: float) -> None:
        """All that is rigid with `top`, and then what hangs on that.

        `bearers` are the parts of the link that bears it. `axles` and `mass` are those of shapeless links in between.
        """
        axles, rigid = [*axles, *top.axles], list(_rigid_with(top))
        moving = [child for link in rigid for child in link.children if child.axles]
        mass += sum(link.mass for link in rigid if not link.solids)
        if lead := next((link for link in rigid if link.solids), None):
            own = parts_of(lead, axles[-1].pivot if axles else lead.origin, self._changes)
        elif bearers and len(moving) == 1:
            return self.add(moving[0], bearers, axles, mass)
        else:
            lead, own = top, [ball(top.name, top.origin, _STAND_IN)]
            self._changes.note("a link with no shape got a small sphere", top.name)
        first = self._add_link(lead, own, lead.mass * bool(lead.solids) + mass, bearers, axles)
        self._add_children(top, first, lead, first)
        return None

    def _add_children(self, link: Link, bearers: list[str], lead: Link, leads_parts: list[str]) -> None:
        if link is lead:
            bearers = leads_parts
        elif link.solids:
            bearers = self._add_link(link, parts_of(link, link.origin, self._changes), link.mass, bearers, [])
        for child in link.children:
            if child.axles:
                self.add(child, bearers, [], 0.0)
            else:
                self._add_children(child, bearers, lead, leads_parts)

    def _add_link(
        self, link: Link, own: list[Part], mass: float, bearers: list[str] | None, axles: Sequence[Axle]
    ) -> list[str]:
        """Returns the names of its parts, the main one first."""
        main, whole, parent = own[0], sum(part.volume for part in own), bearers[0] if bearers else None
        joints = [self._joint(pair, main) for pair in _in_joints(axles)] if parent else []
        knuckles, share = [], _KNUCKLE_MASS * mass
        for joint in joints[:-1]:
            self._changes.note(
                "hinges that differ in place, range or strength got a small sphere between them", link.name
            )
            knuckle = ball(f"{link.name}_knuckle", joint.pivot or main.start, _KNUCKLE_SIZE * min(main.halves))
            knuckles.append(parent := self._place(knuckle, share, parent, joint))
        mass -= share * len(knuckles)
        names = [self._place(main, mass * main.volume / whole, parent, joints[-1] if joints else None)]
        names += [self._place(part, mass * part.volume / whole, names[0], None) for part in own[1:]]
        if own[1:]:
            self._changes.note("a link's further shapes became rigid parts of their own", link.name)
        centre: Vector = (0.0, 0.0, 0.0)
        for part in own:
            centre = add(centre, part.centre, part.volume / whole)
        if link.solids and math.dist(centre, link.centre_of_mass) > _NOTABLE_SHIFT:
            self._changes.note("the centre of mass and the inertia are now those of the shape", link.name)
        self.neighbours.append([*(bearers or ()), *knuckles, *names])
        return names

    def _joint(self, axles: Sequence[Axle], part: Part) -> Joint:
        """As yet with no parent."""
        first, torque = axles[0], axles[0].torque
        if torque is None:
            self._changes.note("a motor of unknown strength can about lift the robot", first.name)
            torque = self._mass * GRAVITY * _LEVER * 2 * max(part.halves)
        return Joint(part.name, first.axis, first.limit, torque, axles[1].axis if axles[1:] else None, first.pivot)

    def _place(self, part: Part, mass: float, parent: str | None, joint: Joint | None) -> str:
        if len(self.parts) == MAX_LINKS:
            raise InputError(f"it would take more than the limit of {MAX_LINKS} parts; give it fewer links or shapes")
        stem = name = "".join(letter if letter.isprintable() else "_" for letter in part.name[:_LONGEST_NAME])
        for number in range(2, MAX_LINKS + 2):
            name = name if name not in self.parts else f"{stem}_{number}"
        if mass < _LIGHTEST * self._mass:
            self._changes.note("a part with next to no mass got a ten-thousandth of the whole", name)
        if parent is not None:
            joint = replace(joint, parent=parent) if joint else Joint(parent, (0.0, 0.0, 1.0), 0.0, 0.0)
            joint = (
                replace(joint, pivot=None) if math.dist(joint.pivot or part.start, part.start) < SAME_PLACE else joint
            )
        trunk = parent is None or (self.parts[parent].trunk and self._lies_along_the_trunk(part))
        self.parts[name] = replace(part, name=name, joint=joint, trunk=trunk, mass=max(mass, _LIGHTEST * self._mass))
        return name

    def _lies_along_the_trunk(self, part: Part) -> bool:
        head = next(iter(self.parts.values()))
        return abs(part.centre[1] - head.centre[1]) < _OFF_CENTRE and abs(part.direction[0]) > _ALONG_THE_TRUNK


def _in_joints(axles: Sequence[Axle]) -> list[list[Axle]]:
    """Two in a row make one joint if they are alike in all but their axes."""
    joints: list[list[Axle]] = []
    for axle in axles:
        if joints and len(joints[-1]) == 1 and _are_twins(joints[-1][0], axle):
            joints[-1].append(axle)
        else:
            joints.append([axle])
    return joints


def _are_twins(first: Axle, second: Axle) -> bool:
    alike = math.isclose(first.limit, second.limit) and first.torque == second.torque
    return alike and math.dist(first.pivot, second.pivot) < SAME_PLACE and axes_differ(first.axis, second.axis)
