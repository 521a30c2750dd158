"""Stepping and reading MuJoCo in compiled code.

A physics step has two halves: the first finds poses, velocities and contacts, the second forces and
motion. Between them, each motor's constraint is given the speed at which its servo should turn.
Outside `_step`, the first half of the next step has always been taken.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numba.extending import overload

from morphogen.compiler import OPTIONS, compiled_part
from morphogen.creature.geometry import Floats, Records
from morphogen.physics import engine
from morphogen.physics.drag import Water, immerse
from morphogen.physics.engine import CLEARANCE, FARTHEST_CLEARANCE, PENETRATION, POSES, VELOCITIES, Readings
from morphogen.physics.mujoco_memory import addresses_at, call_distance, call_step, floats_at, ints_at
from morphogen.physics.mujoco_model import ROOT_POSITIONS, ROOT_SPEEDS

# Beyond this, the engine's factorisations can fail, and it would then end the process.
_RUNAWAY_SPEED = 1e5
_HEAD = 1

FUNCTIONS = ("mj_step1", "mj_step2", "mj_comVel", "mj_geomDistance")
# These lie elsewhere in memory after each step, so no view of them lasts.
DATA_FIELDS = ("ncon", "contact", "efc_aref", "efc_force")
CONTACT_FIELDS = ("dist", "pos", "geom", "efc_address")
SETUP = np.dtype(
    [
        *((name, "i8") for name in ("model", "data", *FUNCTIONS, *DATA_FIELDS)),  # addresses
        *((f"contact_{name}", "i8") for name in ("size", *CONTACT_FIELDS)),  # in bytes
        ("substeps", "i8"),
        ("touch_steps", "i8"),  # how many of the last substeps count toward touch
        ("step_time", "f8"),
        ("gain", "f8"),
        ("ground_shapes", "i8"),
        ("metered", "?"),
    ],
    align=True,
)
LINK = np.dtype(
    [
        ("part", "i8"),  # its index in the body
        ("directions", "f8", (2, 3)),  # of its length and its width, at rest
    ],
    align=True,
)
MOTOR = np.dtype(
    [
        ("hinge", "i8"),  # its index in the body
        ("powered", "?"),  # a joint with no torque has no constraint
        ("speed_before", "f8"),
    ],
    align=True,
)


class Kernel(NamedTuple):
    setup: Records
    links: Records
    """In the engine's order, which starts with the head."""
    motors: Records
    """In the engine's order too."""
    readings: Readings
    water: Water
    # Views of the engine's own arrays, under its names.
    qpos: Floats
    qvel: Floats
    xmat: Floats
    xipos: Floats
    cvel: Floats
    subtree_com: Floats
    xfrc_applied: Floats


def _step(world: Any, sliding: bool) -> None:
    setup, motors, joints = world.setup[0], world.motors, world.readings.joints
    for index in range(len(world.links)):
        world.readings.parts[index]["touch"] = 0.0
    for substep in range(setup["substeps"]):
        if len(world.water.drags):
            _immerse(world)
        wanted, motor, fastest = floats_at(addresses_at(setup["efc_aref"])[0]), 0, 0.0
        for index in range(len(motors)):
            motors[index]["speed_before"] = world.qvel[ROOT_SPEEDS + index]
            if motors[index]["powered"]:
                error = joints[motors[index]["hinge"]]["target"] - world.qpos[ROOT_POSITIONS + index]
                wanted[motor] += error * setup["gain"]
                motor, fastest = motor + 1, fastest + abs(error)
        call_step(setup["mj_step2"], (setup["model"], setup["data"]))
        for index in range(len(world.qvel)):
            fastest += abs(world.qvel[index])
        if not fastest < _RUNAWAY_SPEED:
            world.readings.whole[0]["head"][2, 2] = math.nan
            return
        if setup["metered"]:
            _meter(world)
        if substep >= setup["substeps"] - setup["touch_steps"]:
            _read_contacts(world, sliding and substep == setup["substeps"] - 1)
        call_step(setup["mj_step1"], (setup["model"], setup["data"]))
    for index in range(len(motors)):
        joint = joints[motors[index]["hinge"]]
        joint["angle"], joint["speed"] = world.qpos[ROOT_POSITIONS + index], world.qvel[ROOT_SPEEDS + index]
    head = world.readings.whole[0]["head"]
    for axis in range(3):
        for k in range(3):
            head[axis, k] = world.xmat[_HEAD, 3 * k + axis]


def _read(world: Any, wanted: int) -> None:
    setup, whole = world.setup[0], world.readings.whole[0]
    if wanted & (POSES | VELOCITIES):
        _read_parts(world)
    if wanted & CLEARANCE:
        grounds = setup["ground_shapes"]
        gap = FARTHEST_CLEARANCE if grounds else 0.0
        for ground in range(grounds):
            for part in range(grounds, grounds + len(world.links)):
                pair = (setup["model"], setup["data"], np.int32(ground), np.int32(part), gap, 0)
                gap = max(min(gap, call_distance(setup["mj_geomDistance"], pair)), 0.0)
        whole["clearance"] = gap
    if wanted & PENETRATION:
        deepest = 0.0
        for index in range(ints_at(setup["ncon"])[0]):
            contact = addresses_at(setup["contact"])[0] + index * setup["contact_size"]
            deepest = max(deepest, -floats_at(contact + setup["contact_dist"])[0])
        whole["penetration"] = deepest


@overload(engine.step, jit_options=OPTIONS, strict=False)
def _step_for(world: Any, sliding: Any) -> Any:
    return _step if getattr(world, "instance_class", None) is Kernel else None


@overload(engine.read, jit_options=OPTIONS, strict=False)
def _read_for(world: Any, wanted: Any) -> Any:
    return _read if getattr(world, "instance_class", None) is Kernel else None


@compiled_part
def _read_parts(world: Any) -> None:
    for index in range(len(world.links)):
        link, body = world.links[index], _HEAD + index
        part = world.readings.parts[link["part"]]
        for k in range(3):
            along = across = 0.0
            for column in range(3):
                along += world.xmat[body, 3 * k + column] * link["directions"][0, column]
                across += world.xmat[body, 3 * k + column] * link["directions"][1, column]
            part["across"][k] = across
            part["centre"][k], part["axis"][k], part["spin"][k] = world.xipos[body, k], along, world.cvel[body, k]
            part["velocity"][k] = _velocity_at(world.cvel, world.subtree_com, body, world.xipos[body], k)


@compiled_part
def _velocity_at(motions: Floats, centres: Floats, body: int, point: Any, k: int) -> float:
    """Coordinate `k` of it. The engine gives each part's spin, then its velocity at the whole body's centre of mass."""
    i, j = (k + 1) % 3, (k + 2) % 3
    turning = motions[body, i] * (point[j] - centres[_HEAD, j]) - motions[body, j] * (point[i] - centres[_HEAD, i])
    return motions[body, 3 + k] + turning  # type: ignore[no-any-return]


@compiled_part
def _immerse(world: Any) -> None:
    _read_parts(world)
    immerse(world.water, world.readings.parts)
    # Moving the whole body leaves the first half of the step valid.
    for k in range(3):
        world.qpos[k] += world.water.course[0]["shift"][k]
        world.qvel[k] += world.water.course[0]["kick"][k]
    for index in range(len(world.links)):
        for k in range(6):
            world.xfrc_applied[_HEAD + index, k] = world.water.drags[world.links[index]["part"]]["wrench"][k]


@compiled_part
def _meter(world: Any) -> None:
    setup, whole = world.setup[0], world.readings.whole[0]
    torques, motor = floats_at(addresses_at(setup["efc_force"])[0]), 0
    for index in range(len(world.motors)):
        if world.motors[index]["powered"]:
            speed = (world.motors[index]["speed_before"] + world.qvel[ROOT_SPEEDS + index]) / 2
            work = torques[motor] * speed * setup["step_time"]
            whole["work"] += abs(work)
            whole["net_work"] += work
            motor += 1


@compiled_part
def _read_contacts(world: Any, sliding: bool) -> None:
    """While the forces of the step that has just ended are still there."""
    setup, whole, parts = world.setup[0], world.readings.whole[0], world.readings.parts
    forces, grounds = floats_at(addresses_at(setup["efc_force"])[0]), setup["ground_shapes"]
    if sliding:
        # The velocities of the parts are still those from before the step.
        call_step(setup["mj_comVel"], (setup["model"], setup["data"]))
    whole["load"] = whole["sliding"][0] = whole["sliding"][1] = whole["sliding"][2] = 0.0
    for index in range(ints_at(setup["ncon"])[0]):
        contact = addresses_at(setup["contact"])[0] + index * setup["contact_size"]
        shapes, row = ints_at(contact + setup["contact_geom"]), ints_at(contact + setup["contact_efc_address"])[0]
        if row < 0 or min(shapes[0], shapes[1]) >= grounds or forces[row] <= 0:
            continue
        link = max(shapes[0], shapes[1]) - grounds
        parts[world.links[link]["part"]]["touch"] = 1.0
        whole["load"] += forces[row]
        point = floats_at(contact + setup["contact_pos"])
        for k in range(3):
            whole["sliding"][k] += forces[row] * _velocity_at(world.cvel, world.subtree_com, _HEAD + link, point, k)
