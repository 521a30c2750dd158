"""Writing a robot for morphogen or for other tools."""

import json
import os
import re
from contextlib import ExitStack
from pathlib import Path

from morphogen.creature.brain import Network
from morphogen.creature.mjcf import to_mjcf
from morphogen.creature.robot import Robot, robot_json
from morphogen.creature.urdf import joint_name, to_urdf
from morphogen.files import check_suffix, replacing
from morphogen.physics.settings import CONTROL_STEP, Physics
from morphogen.runs.lookup import RobotLike, load_robot
from morphogen.tasks.episode import SPEED_SENSE_RANGE

CONTROLLER_FORMAT = 1
_SUFFIXES = (".json", ".urdf", ".xml", ".glb", ".stl")


def export(robot: RobotLike, out: str | os.PathLike[str]) -> list[Path]:
    """Write `robot` in the format that the suffix of `out` names. Returns the files, `out` first.

    Formats for other tools get the controller's weights beside them, and STL a file for each part.
    """
    path = Path(out)
    check_suffix(path, _SUFFIXES)
    files = _files(load_robot(robot), path)
    with ExitStack() as stack:
        for file, content in files.items():
            stack.enter_context(replacing(file)).write_bytes(content.encode() if isinstance(content, str) else content)
    return list(files)


def _files(robot: Robot, path: Path) -> dict[Path, str | bytes]:
    suffix, physics = path.suffix.lower(), robot.physics or Physics()
    if suffix == ".json":
        return {path: robot_json(robot)}
    weights = {path.with_suffix(".controller.json"): _controller_json(robot, physics)}
    if suffix == ".urdf":
        return {path: to_urdf(robot.body, robot.name), **weights}
    if suffix == ".xml":
        return {path: to_mjcf(robot.body, robot.name, physics.servo_time), **weights}
    from morphogen.creature.meshes import part_meshes, to_glb, to_stl

    if suffix == ".glb":
        return {path: to_glb(robot.body), **weights}
    meshes = part_meshes(robot.body)
    names = (re.sub(r"[^\w-]", "_", part.name[:40]) for part in robot.body.parts)
    parts = {
        path.with_name(f"{path.stem}-parts") / f"{index:03d}-{name}.stl": to_stl([mesh])
        for index, (name, mesh) in enumerate(zip(names, meshes, strict=True))
    }
    return {path: to_stl(meshes), **weights, **parts}


def _controller_json(robot: Robot, physics: Physics) -> str:
    document = {
        "format": CONTROLLER_FORMAT,
        "joints": [joint_name(part.name) for part in robot.body.parts[1:]],
        "limits": [joint.limit for joint in robot.body.joints],
        "speed_range": SPEED_SENSE_RANGE,
        "joint_speed": physics.joint_speed,
        "servo_time": physics.servo_time,
        **Network(robot.body, robot.controller, CONTROL_STEP).weights(),
    }
    return "{\n" + ",\n".join(f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in document.items()) + "\n}\n"
