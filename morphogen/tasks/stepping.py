"""One control step after another: think, aim the motors, step the engine, sense, and keep the trace.

`play` is written once. It runs compiled with an engine that has a kernel, and as plain Python,
calling the same compiled functions, with any other.
"""

import math
from typing import Any

from morphogen.compiler import compiled, compiled_part
from morphogen.creature.brain import CONTROL_STEP, Circuit
from morphogen.creature.geometry import Floats
from morphogen.creature.network import think
from morphogen.creature.senses import SPEED_SENSE_RANGE
from morphogen.physics.engine import CLEARANCE, POSES, read, step
from morphogen.tasks.goals import approach, pursue
from morphogen.tasks.state import (
    FELL,
    FINISHED,
    HOPELESS,
    NOBODY,
    NOT_A_NUMBER,
    RACING_BODY,
    RACING_JOINT,
    RUNNING,
    SUNK,
    State,
)
from morphogen.tasks.stopping import forecast

# PyBullet holds joints at 100 rad/s, so a body that gets there has blown up.
DIVERGED_JOINT_SPEED = 99.0
DIVERGED_SPEED = 50.0
_LEAST_DISTANCE = 1e-9
_OVER, _SET_DOWN, _STEP, _STEP_AND_INSPECT = range(4)
_FORWARD, _LEFT, _UP = range(3)


def play(engine: Any, states: tuple[State, ...], circuits: tuple[Circuit, ...], steps: int) -> None:
    """A state and a circuit for each creature. With an empty circuit, the commands are those in the state."""
    for _ in range(steps):
        order = _STEP_AND_INSPECT
        for index in range(len(states)):
            order = min(order, _begin_step(states[index], circuits[index]))
        if order == _OVER:
            break
        if order != _SET_DOWN:
            step(engine, order == _STEP_AND_INSPECT)
        wanted = 0
        for state in states:
            wanted |= _readings_due(state)
        if wanted:
            read(engine, wanted)
        for state in states:
            _end_step(state)


play_compiled = compiled(play)


@compiled
def _begin_step(state: State, circuit: Circuit) -> int:
    course, joints = state.course[0], state.readings.joints
    if course["status"] != RUNNING:
        return _OVER
    course["step"] += 1
    if course["step"] <= 0:
        return _SET_DOWN if course["step"] == course["first_step"] else _STEP
    if len(circuit.signals):
        think(circuit, state.observation, state.commands)
    for index in range(len(joints)):
        command = min(max(state.commands[index], -1.0), 1.0)
        change = command * state.limits[index] - joints[index]["target"]
        joints[index]["target"] += min(max(change, -course["slew"]), course["slew"])
    return _STEP_AND_INSPECT if state.plan[course["step"]]["inspected"] else _STEP


@compiled
def _readings_due(state: State) -> int:
    """Also decides whether this step is the last."""
    course, readings = state.course[0], state.readings
    uprightness = readings.whole[0]["head"][_UP, 2]
    if math.isnan(uprightness):
        course["status"] = NOT_A_NUMBER
        return 0
    if course["step"] < 0:
        return 0
    course["fell"] |= uprightness < course["upright"]
    if course["fell"] and not course["plays_on"]:
        course["status"] = FELL
    elif course["step"] == course["length"]:
        course["status"] = FINISHED
    if not _sampling(course):
        return POSES if course["tracked"] else 0
    readings.whole[0]["clearance"] = touching = 0.0
    for index in range(len(readings.parts)):
        touching += readings.parts[index]["touch"]
    return POSES | CLEARANCE if course["reads_clearance"] and not touching else POSES


@compiled_part
def _sampling(course: Any) -> bool:
    return course["step"] % course["sample_every"] == 0 or course["status"] != RUNNING  # type: ignore[no-any-return]


@compiled
def _end_step(state: State) -> None:
    course, whole, joints = state.course[0], state.readings.whole[0], state.readings.joints
    now = course["step"]
    if now < 0 or course["status"] == NOT_A_NUMBER:
        return
    if now == 0:
        course["settling_work"] = whole["work"]
    elif state.plan[now]["inspected"]:
        course["load"] += whole["load"]
        course["sliding"] += _dot(whole["sliding"], state.pursuit[0]["direction"])
    if course["tracked"] or _sampling(course):
        _follow_centre(state)
    for index in range(len(joints)):
        state.angles[now, index] = joints[index]["angle"]
        if not abs(joints[index]["speed"]) < DIVERGED_JOINT_SPEED:
            course["status"] = RACING_JOINT
    _sense(state)
    if course["status"] == RUNNING and state.plan[now]["needed"] > 0:
        course["forecast"] = forecast(course, state.samples)
        if course["forecast"] < state.plan[now]["needed"]:
            course["status"] = HOPELESS


@compiled_part
def _follow_centre(state: State) -> None:
    course, pursuit, parts = state.course[0], state.pursuit[0], state.readings.parts
    centre, time = course["centre"], course["step"] * CONTROL_STEP
    for k in range(3):
        centre[k] = 0.0
        for index in range(len(parts)):
            centre[k] += state.members[index]["share"] * parts[index]["centre"][k]
    x, y, before = pursuit["direction"][0], pursuit["direction"][1], pursuit["progress"]
    mover, forward = centre, state.readings.whole[0]["head"][_FORWARD]
    if pursuit["by_object"]:
        mover = state.all_parts[course["object"]]["centre"]
    if pursuit["to_object"]:
        approach(pursuit, time, centre, state.all_parts[course["object"]]["centre"])
    else:
        pursue(pursuit, state.bearings, time, mover, forward)
    if not _sampling(course):
        return
    # The ends of the parts are credited for just the moments for which the centre is. An object moves in fits.
    counts = time > 0 and (not pursuit["moves"] or pursuit["by_object"] or pursuit["progress"] > before)
    _follow_ends(state, x * counts, y * counts)
    _keep_sample(state, time)
    # A head that dives into a pit tilts as in a fall.
    if not course["plays_on"] and _in_a_pit(course, parts[0]["centre"] if course["fell"] else centre):
        course["status"], course["fell"] = SUNK, False
    racing = _is_racing(centre, state.samples[0]["centre"], time)
    if course["object"] != NOBODY:
        for index in range(course["object"], len(state.all_parts)):
            racing |= _is_racing(state.all_parts[index]["centre"], state.poses[0, index]["centre"], time)
    if racing:
        course["status"] = RACING_BODY


@compiled_part
def _in_a_pit(course: Any, point: Floats) -> bool:
    floor = course["floor"]
    return point[0] * floor[0] + point[2] * floor[1] < floor[2]  # type: ignore[no-any-return]


@compiled_part
def _is_racing(point: Floats, start: Floats, time: float) -> bool:
    squared_distance = 0.0
    for k in range(3):
        squared_distance += (point[k] - start[k]) * (point[k] - start[k])
    return not math.sqrt(squared_distance) <= DIVERGED_SPEED * time


@compiled_part
def _follow_ends(state: State, x: float, y: float) -> None:
    """Add how far each end of each part has moved along the direction (x, y) since the last sample."""
    for index in range(len(state.members)):
        member, part = state.members[index], state.readings.parts[index]
        for end in range(2):
            reach = (2 * end - 1) * member["half_length"]
            for k in range(2):
                place = part["centre"][k] + reach * part["axis"][k]
                member["advance"][end] += (place - member["ends"][end, k]) * (y if k else x)
                member["ends"][end, k] = place


@compiled_part
def _keep_sample(state: State, time: float) -> None:
    course, parts = state.course[0], state.all_parts
    row = course["samples"]
    course["samples"] += 1
    sample = state.samples[row]
    sample["time"], sample["progress"] = time, state.pursuit[0]["progress"]
    sample["clearance"] = state.readings.whole[0]["clearance"]
    for k in range(3):
        sample["centre"][k] = course["centre"][k]
    for index in range(len(parts) if len(state.poses) else 0):
        pose = state.poses[row, index]
        pose["touch"] = parts[index]["touch"] > 0
        for k in range(3):
            pose["centre"][k], pose["axis"][k] = parts[index]["centre"][k], parts[index]["axis"][k]
            pose["across"][k] = parts[index]["across"][k]


@compiled_part
def _sense(state: State) -> None:
    course, column, observation, readings = state.course[0], state.columns[0], state.observation, state.readings
    head, goal = readings.whole[0]["head"], state.pursuit[0]["direction"]
    phase = course["phase"] + 2 * math.pi * course["frequency"] * course["step"] * CONTROL_STEP
    observation[column["rhythm_sin"]] = math.sin(phase)
    observation[column["rhythm_cos"]] = math.cos(phase)
    observation[column["pitch"]] = head[_FORWARD, 2]
    observation[column["roll"]] = head[_LEFT, 2]
    observation[column["goal_ahead"]] = _dot(head[_FORWARD], goal)
    observation[column["goal_left"]] = _dot(head[_LEFT], goal)
    for index in range(len(readings.joints)):
        observation[column["angle"] + index] = readings.joints[index]["angle"] / state.limits[index]
        observation[column["speed"] + index] = readings.joints[index]["speed"] / SPEED_SENSE_RANGE
    for index in range(len(readings.parts)):
        observation[column["touch"] + index] = readings.parts[index]["touch"]
    if course["object"] != NOBODY:
        _sense_company(state, course["object"], column["object_ahead"])
    if course["opponent"] != NOBODY:
        _sense_company(state, course["opponent"], column["opponent_ahead"])


@compiled_part
def _sense_company(state: State, part: int, column: int) -> None:
    """From that column on: how far ahead and to the left the part's direction points, and how near it is."""
    head, here, there = state.readings.whole[0]["head"], state.course[0]["centre"], state.all_parts[part]["centre"]
    x, y = there[0] - here[0], there[1] - here[1]
    distance = max(math.sqrt(x * x + y * y), _LEAST_DISTANCE)
    for axis in (_FORWARD, _LEFT):
        state.observation[column + axis] = (head[axis, 0] * x + head[axis, 1] * y) / distance
    state.observation[column + 2] = 1 / (1 + distance)


@compiled_part
def _dot(a: Floats, b: Floats) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]  # type: ignore[no-any-return]
