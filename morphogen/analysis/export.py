"""Writing a robot for morphogen or for other tools."""

import os
from collections.abc import Callable
from pathlib import Path

from morphogen.errors import InputError
from morphogen.experiment.lookup import RobotLike, load_robot
from morphogen.files import write_text
from morphogen.robot.urdf import to_urdf
from morphogen.store.robot import Robot, robot_json

_WRITERS: dict[str, Callable[[Robot], str]] = {
    ".json": robot_json,
    ".urdf": lambda robot: to_urdf(robot.body, robot.name),
}


def export(robot: RobotLike, out: str | os.PathLike[str]) -> Path:
    """Write `robot` to the file `out`, in the format that its suffix names."""
    path = Path(out)
    writer = _WRITERS.get(path.suffix.lower())
    if writer is None:
        raise InputError(f"{path}: unknown suffix '{path.suffix}'; use one of {', '.join(_WRITERS)}")
    write_text(path, writer(load_robot(robot)))
    return path
