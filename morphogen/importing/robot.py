"""Importing a URDF or MJCF model as a robot."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal
from xml.etree.ElementTree import tostring

import numpy as np

from morphogen.arguments import check_type, checked
from morphogen.creature.body import Body
from morphogen.creature.controller import check_wiring
from morphogen.creature.geometry import Floats
from morphogen.creature.linkage import Changes
from morphogen.creature.robot import Robot, robot_json
from morphogen.errors import InputError
from morphogen.files import PathLike, as_path, check_suffix
from morphogen.importing.assembly import body_of
from morphogen.importing.document import self_contained
from morphogen.importing.weights import read_weights
from morphogen.outputs import ROBOT, writing
from morphogen.runs.lookup import load_robot
from morphogen.schema import from_data, to_data
from morphogen.tasks.task import ObjectiveSettings

Axis = Literal["x", "y", "z", "-x", "-y", "-z"]
_DIGITS = 9


@dataclass(frozen=True)
class Imported:
    """A robot made from a model, and what had to change for that."""

    robot: Robot
    changes: list[dict[str, Any]]
    """All that could not be carried over exactly: each `change`, and the links or joints `where` it was made."""


@checked
def import_robot(
    model: PathLike,
    out: PathLike | None = None,
    *,
    forward: Axis = "x",
    up: Axis = "z",
    rest: Mapping[str, float] | None = None,
    force: bool = False,
) -> Imported:
    """Read a URDF or MJCF file. The robot also goes to the file `out`.

    `forward` and `up` are the model's axes that point so. `rest` gives joints' angles at rest, by name or by
    a pattern such as `*_knee`; by default each is in the middle of its range.
    """
    path, turn, changes = as_path(model), _turn(forward, up), Changes()
    for name, angle in (rest or {}).items():
        check_type(angle, float, f"--rest {name}")
    with writing(force) as outputs:
        document = self_contained(path)
        # Imported here, so that a file's plain faults are found without loading an engine.
        from morphogen.physics.reading import read_links

        try:
            body = body_of(read_links(tostring(document, "unicode"), rest or {}, turn, changes), changes)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        body = from_data(Body, _rounded(to_data(body)), path, "body")
        robot = _with_controller(Robot(path.stem, _rated(body, changes)), path.with_suffix(".controller.json"))
        if out is not None:
            check_suffix(as_path(out), (".json",))
            outputs.claim(as_path(out), ROBOT)
            outputs.write(as_path(out), robot_json(robot))
    return Imported(robot, [{"change": change, "where": places} for change, places in changes.items()])


def _turn(forward: Axis, up: Axis) -> Floats:
    ahead, above = (np.eye(3)["xyz".index(axis[-1])] * (-1 if axis[0] == "-" else 1) for axis in (forward, up))
    if ahead @ above:
        raise InputError(f"forward = {forward} and up = {up} lie on one line; change one of them")
    return np.array([ahead, np.cross(above, ahead), above])


def _rounded(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _rounded(value) for key, value in data.items()}
    if isinstance(data, list):
        return list(map(_rounded, data))
    # Pi, rounded, would be past the highest limit.
    return round(data, _DIGITS) + 0.0 if isinstance(data, float) and data != math.pi else data


def _rated(body: Body, changes: Changes) -> Body:
    """Tasks cut the gains of motors that are too strong for their parts, but these are the robot's real ones."""
    if body.strength <= ObjectiveSettings().strength:
        return body
    rating = float(math.ceil(body.strength))
    kept = f"strong motors are kept, and a rated_strength of {rating:,.0f} N m/m2 keeps tasks from penalising them"
    changes.note(kept, "the body")
    return replace(body, rated_strength=rating)


def _with_controller(robot: Robot, weights: Path) -> Robot:
    if not weights.is_file():
        return load_robot(robot)
    controller, physics = read_weights(weights)
    try:
        check_wiring(robot.body, controller)
    except InputError as error:
        raise InputError(f"{weights}: does not fit the model beside it: {error}. To do without, remove it") from None
    return load_robot(replace(robot, controller=controller, physics=physics))
