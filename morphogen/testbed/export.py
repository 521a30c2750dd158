"""Writing a robot for morphogen or for other tools."""

import json
import os
import re
from dataclasses import replace
from pathlib import Path

from morphogen.arguments import checked
from morphogen.creature.body import Body
from morphogen.creature.brain import CONTROL_STEP, NO_NEURON, circuit_of
from morphogen.creature.robot import Robot, robot_json
from morphogen.creature.senses import COMPANY_SENSES, SPEED_SENSE_RANGE, observation_names
from morphogen.creature.urdf import joint_name, to_urdf
from morphogen.errors import InputError
from morphogen.files import PathLike, as_path, check_suffix
from morphogen.outputs import ROBOT, Kind, Outputs, writing
from morphogen.runs.lookup import RobotLike, load_robot, physics_of

CONTROLLER_FORMAT = 1

_MODELS = {
    ".urdf": Kind("URDF model", rb".*<robot\b"),
    ".xml": Kind("MJCF model", rb".*<mujoco\b"),
    ".glb": Kind("GLB model", rb"glTF"),
    ".stl": Kind("STL model", rb"\0{80}"),
}
_WEIGHTS = Kind("controller", rb'\{\s*"format": \d+,\s*"joints"')
_PART_NAMES = r"\d{3}-[\w-]*\.stl"
_LONGEST_PART_NAME = 40


@checked
def export(robot: RobotLike, out: PathLike, *, force: bool = False) -> list[Path]:
    """Write `robot` in the format that the suffix of `out` names. Returns the files, `out` first.

    Formats for other tools get the controller's weights beside them, and STL a file for each part.
    """
    path = as_path(out)
    suffix = check_suffix(path, (".json", *_MODELS))
    with writing(force) as outputs:
        loaded = load_robot(robot)
        outputs.claim(path, _MODELS.get(suffix, ROBOT))
        files: dict[Path, str | bytes] = {path: robot_json(loaded)} if suffix == ".json" else {}
        files = files or _model_files(loaded, path, outputs, force)
        for file, content in files.items():
            outputs.write(file, content)
    return list(files)


def _model_files(robot: Robot, path: Path, outputs: Outputs, force: bool) -> dict[Path, str | bytes]:
    # Engines list joints depth first, whatever order a file has. So the controller takes that order too.
    ordered = replace(robot.body, parts=tuple(robot.body.parts[index] for index in robot.body.depth_first()))
    weights_path, weights = path.with_suffix(".controller.json"), _controller_json(robot, ordered)
    outputs.claim(weights_path, _WEIGHTS)
    if not force:
        _refuse_to_orphan_a_model(path, weights_path, weights)
    suffix = path.suffix.lower()
    if suffix == ".urdf":
        return {path: to_urdf(ordered, robot.name), weights_path: weights}
    if suffix == ".xml":
        from morphogen.physics.mjcf import to_mjcf

        return {path: to_mjcf(ordered, robot.name, physics_of(robot).servo_time), weights_path: weights}
    from morphogen.creature.meshes import part_meshes, to_glb, to_stl

    if suffix == ".glb":
        return {path: to_glb(robot.body), weights_path: weights}
    folder, meshes = path.with_name(f"{path.stem}-parts"), part_meshes(robot.body)
    outputs.claim_series(folder, _PART_NAMES, _MODELS[".stl"])
    files: dict[Path, str | bytes] = {path: to_stl(meshes), weights_path: weights}
    for index, (part, mesh) in enumerate(zip(robot.body.parts, meshes, strict=True)):
        name = re.sub(r"[^\w-]", "_", part.name[:_LONGEST_PART_NAME])
        files[folder / f"{index:03d}-{name}.stl"] = to_stl([mesh])
    return files


def _refuse_to_orphan_a_model(path: Path, weights_path: Path, weights: str) -> None:
    """Models of one name share a controller file."""
    others = [
        other
        for suffix in _MODELS
        if suffix != path.suffix.lower() and os.path.exists(other := path.with_suffix(suffix))
    ]
    if others and os.path.exists(weights_path) and weights_path.read_bytes() != weights.encode():
        raise InputError(
            f"{weights_path}: holds another controller, which belongs to {others[0]}; "
            "choose another name, or replace it with --force"
        )


def _controller_json(robot: Robot, body: Body) -> str:
    """All that another program needs to run the network; see docs/export.md."""
    physics, circuit = physics_of(robot), circuit_of(body, robot.controller)
    company = any(link.source in COMPANY_SENSES for link in robot.controller.connections)
    inputs = observation_names(body, company)
    # In the circuit, the neurons come after all senses, listed or not.
    unlisted = 0 if company else len(COMPANY_SENSES)
    links = [(row, column - unlisted * (column >= len(inputs)), *rest) for row, column, *rest in circuit.links.tolist()]
    document = {
        "format": CONTROLLER_FORMAT,
        "joints": [joint_name(hinge.part.name, hinge.mark) for hinge in body.hinges],
        "limits": [hinge.joint.limit for hinge in body.hinges],
        "speed_range": SPEED_SENSE_RANGE,
        "joint_speed": physics.joint_speed,
        "servo_time": physics.servo_time,
        "step": CONTROL_STEP,
        "frequency": robot.controller.frequency,
        "inputs": inputs,
        "neurons": [neuron.name for neuron in robot.controller.neurons],
        "bias": circuit.neurons["bias"].tolist(),
        "rate": circuit.neurons["rate"].tolist(),
        "weights": [entry for *entry, modulates in links if not modulates],
        "gains": [entry for *entry, modulates in links if modulates],
        "motors": [None if neuron == NO_NEURON else neuron for neuron in circuit.motors.tolist()],
    }
    return "{\n" + ",\n".join(f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in document.items()) + "\n}\n"
