"""How far the two sides of a body are mirror images."""

import math
from collections import defaultdict
from statistics import fmean

from morphogen.creature.body import Body
from morphogen.creature.geometry import Vector, add
from morphogen.creature.part import Part

# In m.
_ON_THE_MIDLINE = 0.005


def side_of(part: Part, body: Body) -> int:
    """1 for the left of the head's midline, -1 for the right, and 0 for neither."""
    offset = part.centre[1] - body.parts[0].centre[1]
    return (offset > _ON_THE_MIDLINE) - (offset < -_ON_THE_MIDLINE)


def mirror_images(body: Body) -> dict[str, Part]:
    """By name, for each part that has one: its like on the other side, or itself if it has no side."""
    middle, children = body.parts[0].centre[1], defaultdict(list)
    for part in body.parts:
        children[part.joint and part.joint.parent].append(part)
    images = {body.parts[0].name: body.parts[0]}
    for part in body.parts[1:]:
        if part.joint and (bearer := images.get(part.joint.parent)):
            candidates = children[bearer.name]
            if bearer.name == part.joint.parent:
                side = side_of(part, body)
                candidates = [each for each in candidates if side_of(each, body) == -side] if side else [part]
            x, y, z = part.centre
            if candidates:
                images[part.name] = min(candidates, key=lambda each: math.dist(each.centre, (x, 2 * middle - y, z)))
    return images


def symmetry(body: Body) -> float:
    """1 if each limb part with a side runs as its mirror image does, and 0 if none has one."""
    images, differences = mirror_images(body), []
    for part in body.parts:
        if (image := images.get(part.name)) is None:
            differences.append(1.0)
        elif image is not part:
            x, y, z = add(image.end, image.start, -1)
            differences.append(unlikeness(add(part.end, part.start, -1), (x, -y, z)))
    return 1 - fmean(differences or [0.0])


def unlikeness(first: Vector, second: Vector) -> float:
    """Of two parts' runs from start to end: from 0 if they are equal, to 1 if they are opposite."""
    # Equal parts at different places differ in their last bits.
    return round(math.dist(first, second) / (math.hypot(*first) + math.hypot(*second)), 12)
