"""The contract of an engine: simple experiments whose results follow from mechanics."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from typing import Any

import numpy as np

from morphogen.arguments import checked
from morphogen.creature.body import Body
from morphogen.creature.brain import CONTROL_STEP
from morphogen.creature.part import Joint, Part
from morphogen.physics.engine import CLEARANCE, PENETRATION, POSES, VELOCITIES, Engine, Readings
from morphogen.physics.engines import engine_named
from morphogen.physics.ground import Block, Ground
from morphogen.physics.scene import Scene
from morphogen.physics.settings import GRAVITY, Physics
from morphogen.registry import blamed_on, broken
from morphogen.runs.lookup import load_robot

# What was measured, its value, the value expected, and by how much the two may differ.
Finding = tuple[str, Any, Any, float]

BOULDER = Part("boulder", (0, 0, 0), (0, 2, 0), 1.0)
ALOFT = 500.0
_ARM_LENGTH = 0.3


@checked
def check_engine(name: str) -> None:
    """Raises InputError, which says what was measured and what was expected, unless the engine keeps its contract."""
    experiments: Sequence[Callable[[Engine], Iterator[Finding]]] = (_motors, _falling, _ground, _order, _starting_again)
    with closing(engine_named(name.lower())()) as engine:
        for experiment in experiments:
            with blamed_on("engine", name, "build, step or read"):
                findings = list(experiment(engine))
            for what, value, expected, tolerance in findings:
                if not np.allclose(value, expected, rtol=0, atol=tolerance):
                    raise broken(
                        "engine", name, "step", f"gives {np.round(value, 4)} for {what}", str(np.round(expected, 4))
                    )


def with_arm(torque: float) -> Body:
    joint = Joint("boulder", (0, 0, 1), 1.0, torque)
    return Body((BOULDER, Part("arm", (1, 1, 0), (1 + _ARM_LENGTH, 1, 0), 0.03, joint)))


def after(engine: Engine, scene: Scene, steps: int, targets: Any = 0.0, hz: int = 240) -> Readings:
    """All readings, after that many steps toward the same targets."""
    readings = engine.build(scene, Physics(hz=hz))
    readings.joints["target"] = targets
    for _ in range(steps):
        engine.step(True)
    engine.read(POSES | VELOCITIES | CLEARANCE | PENETRATION)
    return readings


def _motors(engine: Engine) -> Iterator[Finding]:
    weak = with_arm(0.01)
    mass, _, across, _ = weak.parts[1].mass_and_inertia(weak.density)
    inertia = across + mass * (_ARM_LENGTH / 2) ** 2
    for hz in (120, 240, 480):
        whole, _, joints = after(engine, Scene(weak, Ground(), height=ALOFT, metered=True), 6, 1.0, hz)
        speed = 0.01 / inertia * 6 * CONTROL_STEP
        yield f"the speed that a motor's full torque gives at {hz} Hz", joints["speed"], speed, 0.01 * speed
        energy = inertia * speed**2 / 2
        yield "the work of that motor", [whole["work"], whole["net_work"]], energy, 0.03 * energy
        # Each step closes the same share of the gap.
        angle = 0.1 * (1 - (1 - 1 / hz / Physics().servo_time) ** (2 * hz * CONTROL_STEP))
        joints = after(engine, Scene(with_arm(100.0), Ground(), height=ALOFT), 2, 0.1, hz).joints
        yield f"the angle of a strong servo at {hz} Hz", joints["angle"], angle, 0.02 * angle
    joints = after(engine, Scene(with_arm(0.3), Ground(), height=ALOFT), 60, 3.0).joints
    yield "the angle at which a joint's limit stops it", joints["angle"], 1.0, 0.02


def _falling(engine: Engine) -> Iterator[Finding]:
    askew = Body((Part("head", (0, 0, 0), (0.1, 0.2, 0.3), 0.05),))
    whole, parts, _ = after(engine, Scene(askew, Ground(), heading=math.pi / 2, height=ALOFT), 90)
    yield "the velocity after falling for 3 s", parts["velocity"], (0, 0, -3 * GRAVITY), 0.01
    yield "the axes of a head that faces left", whole["head"], ((0, 1, 0), (-1, 0, 0), (0, 0, 1)), 1e-6


def _ground(engine: Engine) -> Iterator[Finding]:
    body, slope = load_robot("quadruped").body, 0.4
    touch = after(engine, Scene(body, Ground(), height=0.005), 15).parts["touch"]
    yield "the touch of a standing quadruped", touch, [float("shin" in part.name) for part in body.parts], 0
    for friction in (0.1, 0.3, 0.9):
        speed = max(math.sin(slope) - friction * math.cos(slope), 0) * GRAVITY
        whole, parts, _ = after(engine, Scene(body, Ground(slope=slope), friction), 30)
        yield f"the speed after sliding 1 s at a friction of {friction}", math.hypot(*parts["velocity"][0]), speed, 0.12
        if load := whole["load"][0]:
            yield (
                "the speed at which its feet slide",
                math.hypot(*whole["sliding"][0]) / load,
                speed,
                0.3 * speed + 0.02,
            )
    log, block = Body((Part("log", (0, -0.2, 0), (0, 0.2, 0), 0.05),)), Block((0, 9), (-9, 9), 0.1)
    above = Scene(log, Ground((block,), -slope), friction=0.0, height=1.0)
    yield "the clearance above a block", after(engine, above, 0).whole["clearance"], 0.9, 0.003
    whole, parts, _ = after(engine, above, 30)
    x, _, z = parts["centre"][0]
    yield "the height at which a block bears a log", z * math.cos(slope) + x * math.sin(slope), 0.15, 0.005
    yield "the log's penetration", whole["penetration"], 0.0, 0.005


def _order(engine: Engine) -> Iterator[Finding]:
    body = load_robot("champion-flat").body
    scene, targets = Scene(body, Ground(), height=ALOFT), np.linspace(-0.05, 0.05, len(body.hinges))
    parts = after(engine, scene, 0).parts
    middles = np.array([np.add(part.start, part.end) / 2 for part in body.parts])
    yield "the parts' centres, in the body's order", parts["centre"] - parts["centre"][0], middles - middles[0], 1e-4
    yield "the parts' axes", parts["axis"], [part.direction for part in body.parts], 1e-4
    yield "the joints' angles, in the body's order", after(engine, scene, 20, targets).joints["angle"], targets, 0.001


def _starting_again(engine: Engine) -> Iterator[Finding]:
    scene = Scene(load_robot("hexapod").body, Ground(), height=0.005)
    first = after(engine, scene, 20, 0.4).parts["centre"].copy()
    after(engine, Scene(with_arm(1.0), Ground(), friction=0.2), 5, hz=120)
    yield "an episode that is repeated after another", after(engine, scene, 20, 0.4).parts["centre"], first, 0
