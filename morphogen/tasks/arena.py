"""Setting a trial's scene: where the creatures and the objects start, and that each has room."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations, product

import numpy as np

from morphogen.creature.body import Body
from morphogen.creature.geometry import Vector, add
from morphogen.creature.overlap import collide
from morphogen.creature.part import Part
from morphogen.errors import InputError
from morphogen.physics.ground import Ground
from morphogen.physics.objects import Movable
from morphogen.physics.scene import Placed, Scene, head_height, room_ahead
from morphogen.seeds import Rng
from morphogen.tasks.task import Task
from morphogen.tasks.trial import Trial, draw_trial

OPPONENT = "the second creature"
_DROP_HEIGHT = 0.005
# Things may stand on each other, so only an overlap deeper than this counts, in m.
_TOLERANCE = 1e-4


class Crowded(InputError):
    """A creature would start inside something."""


def set_scene(bodies: Sequence[Body], task: Task, trial: Trial, ground: Ground, rng: Rng) -> Scene:
    """A second body faces the first from the far start line."""
    scene = Scene(
        bodies[0],
        ground,
        trial.friction,
        trial.heading,
        _DROP_HEIGHT,
        slant=task.start.slant,
        surface_gravity=task.gravity,
    )
    objects = (*task.objects, *ground.objects)
    _check_task(task, ground, objects)
    if not (objects or bodies[1:]):
        return scene
    # Drawn in any case, so that a trial's objects lie alike with an opponent and without.
    heading = rng.uniform(-task.start.heading, task.start.heading)
    others = [_set_down(each, ground, task, rng) for each in objects]
    for one, other in combinations(others, 2):
        if _overlap(one, other):
            raise InputError(f"task '{task.name}': the objects '{one.name}' and '{other.name}' overlap; move one")
    creatures = {"the first creature" if bodies[1:] else "the creature": scene.placed[0]}
    for body in bodies[1:]:
        assert task.start.opponent is not None
        x = task.start.opponent + room_ahead(body, heading, task.start.slant)
        creatures[OPPONENT] = Placed(OPPONENT, body, x, 0.0, math.pi + heading, _DROP_HEIGHT)
        _check_clear_of_ground(creatures[OPPONENT], ground, task)
        if _overlap(*creatures.values()):
            raise Crowded(f"task '{task.name}': the two creatures overlap at the start; raise start.opponent")
    for (name, creature), each in product(creatures.items(), others):
        if _overlap(creature, each):
            raise Crowded(f"task '{task.name}': {name} and the object '{each.name}' overlap at the start; move it")
    return replace(scene, others=(*list(creatures.values())[1:], *others))


def check_scene(task: Task, ground: Ground) -> None:
    """Refuse a task whose scene has no room for any creature at all."""
    speck = Movable(size=(0.02, 0.02, 0.02)).body
    set_scene([speck] * (1 + task.is_contest), task, draw_trial(task, 0, 0), ground, np.random.default_rng(0))


def _check_task(task: Task, ground: Ground, objects: Sequence[Movable]) -> None:
    names = [each.name for each in objects]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise InputError(f"task '{task.name}': two objects are named '{twice}'; rename one")
    if (task.goal.needs_object or task.objective.kind == "possession") and not objects:
        needy = "goal" if task.goal.needs_object else "objective"
        raise InputError(f"task '{task.name}': its {needy} needs an object; add an [[objects]] table")
    if task.is_contest and ground.pits:
        raise InputError(f"task '{task.name}': pits would favour one side of a contest; choose another terrain")
    if ground.fluid is not None and (objects or task.is_contest):
        raise InputError(f"task '{task.name}': water can hold no object or opponent; choose another terrain")


def _set_down(movable: Movable, ground: Ground, task: Task, rng: Rng) -> Placed:
    (x, y), length = movable.position, movable.size[0]
    placed = Placed(movable.name, movable.body, x - length / 2, y + rng.uniform(-movable.scatter, movable.scatter))
    lowest = max(_ground_under(placed, ground), 0.0) if movable.height is None else movable.height
    if lowest < (top := _ground_under(placed, ground)) - _TOLERANCE:
        raise InputError(
            f"task '{task.name}': the object '{movable.name}' is inside the ground; "
            f"remove its height, or raise it to {top:.3g}"
        )
    return placed._replace(height=lowest)


def _check_clear_of_ground(creature: Placed, ground: Ground, task: Task) -> None:
    if ground.blocks and _ground_under(creature, ground) > creature.height:
        raise InputError(f"task '{task.name}': {creature.name} is inside a block; keep the ground there clear")


def _ground_under(placed: Placed, ground: Ground) -> float:
    """The height above the floor of the highest ground below it."""
    (x0, x1), (y0, y1), _ = _as_placed(placed).bounds
    below = (s.height for s in ground.solids if s.x[0] < x1 and x0 < s.x[1] and s.y[0] < y1 and y0 < s.y[1])
    return max(below, default=0.0) - ground.level


def _overlap(one: Placed, other: Placed) -> bool:
    (centre, radius), (other_centre, other_radius) = _circle_around(one), _circle_around(other)
    if math.dist(centre, other_centre) > radius + other_radius:
        return False
    pairs = product(_as_placed(one).parts, _as_placed(other).parts)
    return any(collide(replace(a, joint=None), replace(b, joint=None), -_TOLERANCE) for a, b in pairs)


def _circle_around(placed: Placed) -> tuple[tuple[float, float], float]:
    """Its centre and radius, as seen from above."""
    (x0, x1), (y0, y1), _ = placed.body.bounds
    x, y, _ = add(((x0 + x1) / 2, (y0 + y1) / 2, 0), placed.body.parts[0].start, -1)
    cos, sin = math.cos(placed.heading), math.sin(placed.heading)
    return (placed.x + x * cos - y * sin, placed.y + x * sin + y * cos), math.hypot(x1 - x0, y1 - y0) / 2


def _as_placed(placed: Placed) -> Body:
    """With its parts in the floor's coordinates."""
    cos, sin, origin = math.cos(placed.heading), math.sin(placed.heading), placed.body.parts[0].start
    head = placed.x, placed.y, head_height(placed)

    def turned(vector: Vector) -> Vector:
        return vector[0] * cos - vector[1] * sin, vector[0] * sin + vector[1] * cos, vector[2]

    def moved(part: Part) -> Part:
        start, end = (add(head, turned(add(point, origin, -1))) for point in (part.start, part.end))
        return replace(part, start=start, end=end, width=part.width and turned(part.width))

    return replace(placed.body, parts=tuple(map(moved, placed.body.parts)))
