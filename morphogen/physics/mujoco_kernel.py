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

# Beyond this, the engine's factorisations can fail, and it would then end the process.
_RUNAWAY_SPEED = 1e5
# The engine counts the world as its first body.
_FIRST_LINK = 1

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
        ("part", "i8"),  # its index in the readings
        ("owner", "i8"),  # the index of its body
        ("head", "i8"),  # the link that is that body's head
        ("directions", "f8", (2, 3)),  # of its length and its width, at rest
    ],
    align=True,
)
MOTOR = np.dtype(
    [
        ("hinge", "i8"),  # its index in the readings
        ("owner", "i8"),
        ("position", "i8"),  # its index in qpos
        ("speed", "i8"),  # in qvel
        ("powered", "?"),  # a joint with no torque has no constraint
        ("speed_before", "f8"),
    ],
    align=True,
)


class Kernel(NamedTuple):
    setup: Records
    links: Records
    """In the engine's order, in which each body starts with its head."""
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
            motors[index]["speed_before"] = world.qvel[motors[index]["speed"]]
            if motors[index]["powered"]:
                error = joints[motors[index]["hinge"]]["target"] - world.qpos[motors[index]["position"]]
                wanted[motor] += error * setup["gain"]
                motor, fastest = motor + 1, fastest + abs(error)
        call_step(setup["mj_step2"], (setup["model"], setup["data"]))
        for index in range(len(world.qvel)):
            fastest += abs(world.qvel[index])
        if not fastest < _RUNAWAY_SPEED:
            for owner in range(len(world.readings.whole)):
                world.readings.whole[owner]["head"][2, 2] = math.nan
            return
        if setup["metered"]:
            _meter(world)
        if substep >= setup["substeps"] - setup["touch_steps"]:
            _read_contacts(world, sliding and substep == setup["substeps"] - 1)
        call_step(setup["mj_step1"], (setup["model"], setup["data"]))
    for index in range(len(motors)):
        joint = joints[motors[index]["hinge"]]
        joint["angle"], joint["speed"] = world.qpos[motors[index]["position"]], world.qvel[motors[index]["speed"]]
    for index in range(len(world.links)):
        if world.links[index]["head"] == index:
            head = world.readings.whole[world.links[index]["owner"]]["head"]
            for axis in range(3):
                for k in range(3):
                    head[axis, k] = world.xmat[_FIRST_LINK + index, 3 * k + axis]


def _read(world: Any, wanted: int) -> None:
    if wanted & (POSES | VELOCITIES):
        _read_parts(world)
    if wanted & CLEARANCE:
        _read_clearance(world)
    if wanted & PENETRATION:
        _read_penetration(world)


@overload(engine.step, jit_options=OPTIONS, strict=False)
def _step_for(world: Any, sliding: Any) -> Any:
    return _step if getattr(world, "instance_class", None) is Kernel else None


@overload(engine.read, jit_options=OPTIONS, strict=False)
def _read_for(world: Any, wanted: Any) -> Any:
    return _read if getattr(world, "instance_class", None) is Kernel else None


@compiled_part
def _read_parts(world: Any) -> None:
    for index in range(len(world.links)):
        link, body = world.links[index], _FIRST_LINK + index
        part = world.readings.parts[link["part"]]
        for k in range(3):
            along = across = 0.0
            for column in range(3):
                along += world.xmat[body, 3 * k + column] * link["directions"][0, column]
                across += world.xmat[body, 3 * k + column] * link["directions"][1, column]
            part["across"][k] = across
            part["centre"][k], part["axis"][k], part["spin"][k] = world.xipos[body, k], along, world.cvel[body, k]
            part["velocity"][k] = _velocity_at(world, index, world.xipos[body], k)


@compiled_part
def _velocity_at(world: Any, link: int, point: Any, k: int) -> float:
    """Coordinate `k` of it. The engine gives each part's spin, then its velocity at the whole body's centre of mass."""
    i, j = (k + 1) % 3, (k + 2) % 3
    motions, centres = world.cvel, world.subtree_com
    body, head = _FIRST_LINK + link, _FIRST_LINK + world.links[link]["head"]
    turning = motions[body, i] * (point[j] - centres[head, j]) - motions[body, j] * (point[i] - centres[head, i])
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
            world.xfrc_applied[_FIRST_LINK + index, k] = world.water.drags[world.links[index]["part"]]["wrench"][k]


@compiled_part
def _meter(world: Any) -> None:
    setup, motors = world.setup[0], world.motors
    torques, motor = floats_at(addresses_at(setup["efc_force"])[0]), 0
    for index in range(len(motors)):
        if motors[index]["powered"]:
            speed = (motors[index]["speed_before"] + world.qvel[motors[index]["speed"]]) / 2
            work = torques[motor] * speed * setup["step_time"]
            whole = world.readings.whole[motors[index]["owner"]]
            whole["work"] += abs(work)
            whole["net_work"] += work
            motor += 1


@compiled_part
def _read_clearance(world: Any) -> None:
    setup, wholes = world.setup[0], world.readings.whole
    grounds = setup["ground_shapes"]
    for owner in range(len(wholes)):
        wholes[owner]["clearance"] = FARTHEST_CLEARANCE if grounds else 0.0
    for ground in range(grounds):
        for link in range(len(world.links)):
            whole = wholes[world.links[link]["owner"]]
            gap = whole["clearance"]
            pair = (setup["model"], setup["data"], np.int32(ground), np.int32(grounds + link), gap, 0)
            whole["clearance"] = max(min(gap, call_distance(setup["mj_geomDistance"], pair)), 0.0)


@compiled_part
def _read_penetration(world: Any) -> None:
    setup, wholes = world.setup[0], world.readings.whole
    for owner in range(len(wholes)):
        wholes[owner]["penetration"] = 0.0
    for index in range(ints_at(setup["ncon"])[0]):
        contact = addresses_at(setup["contact"])[0] + index * setup["contact_size"]
        for side in range(2):
            link = ints_at(contact + setup["contact_geom"])[side] - setup["ground_shapes"]
            if link >= 0:
                whole = wholes[world.links[link]["owner"]]
                whole["penetration"] = max(whole["penetration"], -floats_at(contact + setup["contact_dist"])[0])


@compiled_part
def _read_contacts(world: Any, sliding: bool) -> None:
    """While the forces of the step that has just ended are still there."""
    setup, links, wholes, parts = world.setup[0], world.links, world.readings.whole, world.readings.parts
    forces, grounds = floats_at(addresses_at(setup["efc_force"])[0]), setup["ground_shapes"]
    if sliding:
        # The velocities of the parts are still those from before the step.
        call_step(setup["mj_comVel"], (setup["model"], setup["data"]))
    for owner in range(len(wholes)):
        whole = wholes[owner]
        whole["load"] = whole["sliding"][0] = whole["sliding"][1] = whole["sliding"][2] = 0.0
    for index in range(ints_at(setup["ncon"])[0]):
        contact = addresses_at(setup["contact"])[0] + index * setup["contact_size"]
        shapes, row = ints_at(contact + setup["contact_geom"]), ints_at(contact + setup["contact_efc_address"])[0]
        if row < 0 or forces[row] <= 0:
            continue
        link, other = max(shapes[0], shapes[1]) - grounds, min(shapes[0], shapes[1]) - grounds
        if other >= 0:
            if links[link]["owner"] != links[other]["owner"]:
                parts[links[link]["part"]]["touch"] = parts[links[other]["part"]]["touch"] = 1.0
            continue
        parts[links[link]["part"]]["touch"] = 1.0
        whole, point = wholes[links[link]["owner"]], floats_at(contact + setup["contact_pos"])
        whole["load"] += forces[row]
        for k in range(3):
            whole["sliding"][k] += forces[row] * _velocity_at(world, link, point, k)
