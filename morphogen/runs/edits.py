"""Keeping what was done to a robot by hand or by training, when its genome is grown again."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import astuple, replace
from typing import Any, TypeVar

from morphogen.creature.controller import RHYTHM, Connection, Controller, Neuron, is_motor, motor_names
from morphogen.creature.robot import Creature, Inviable
from morphogen.creature.senses import observation_names

T = TypeVar("T", Neuron, Connection)

# A file from another machine may differ from what grows here in its last digits.
_SAME_WITHIN = 1e-9


def is_edited(actual: Any, grown: Any) -> bool:
    """Of two bodies, controllers or creatures. Which gene made what does not count."""
    return isinstance(grown, Inviable) or not _close(astuple(actual.unlabelled()), astuple(grown.unlabelled()))


def _close(first: Any, second: Any) -> bool:
    if isinstance(first, tuple) and isinstance(second, tuple):
        return len(first) == len(second) and all(map(_close, first, second))
    if isinstance(first, float) and isinstance(second, float):
        return math.isclose(first, second, abs_tol=_SAME_WITHIN)
    return bool(first == second)


def with_edits(mutant: Creature, actual: Controller, grown: Controller) -> Creature:
    """`mutant`, with the changes by which a robot's `actual` controller differs from the one that its genome grew."""
    if not is_edited(actual, grown):
        return mutant
    body, theirs = mutant.body, mutant.controller
    motors = set(motor_names(body))
    neurons = _merged(actual.neurons, grown.neurons, theirs.neurons, lambda neuron: neuron.name)
    neurons = [each for each in neurons if each.name in motors or not is_motor(each.name)]
    targets = {neuron.name for neuron in neurons}
    sources = {RHYTHM, *observation_names(body, company=True), *targets}
    links = _merged(
        actual.connections, grown.connections, theirs.connections, lambda c: (c.source, c.target, c.modulates)
    )
    links = [link for link in links if link.source in sources and link.target in targets]
    merged = Controller(actual.frequency + (theirs.frequency - grown.frequency), tuple(neurons), tuple(links))
    # A sum of two changes may have left the valid range.
    return Creature(body, merged.with_vector(merged.vector()))


def _merged(actual: Sequence[T], grown: Sequence[T], mutant: Sequence[T], key: Callable[[T], Hashable]) -> list[T]:
    """What either side removed is gone, what either added is there, and changes to a number add up."""
    mine, base, theirs = (_numbered(items, key) for items in (actual, grown, mutant))
    merged = []
    for name, item in mine.items():
        if name not in base:
            merged.append(item)
        elif name in theirs:
            numbers = ("bias", "time_constant") if isinstance(item, Neuron) else ("weight", "phase")
            changes = {n: getattr(item, n) + (getattr(theirs[name], n) - getattr(base[name], n)) for n in numbers}
            merged.append(replace(item, gene=theirs[name].gene, **changes))
    return merged + [item for name, item in theirs.items() if name not in base and name not in mine]


def _numbered(items: Sequence[T], key: Callable[[T], Hashable]) -> dict[Hashable, T]:
    """Two connections may have the same ends."""
    seen: Counter[Hashable] = Counter()
    numbered: dict[Hashable, T] = {}
    for item in items:
        seen[key(item)] += 1
        numbered[key(item), seen[key(item)]] = item
    return numbered
