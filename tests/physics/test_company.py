"""Scenes with more than one body, pits and another gravity, in both engines."""

import math

import numpy as np
import pytest

import morphogen as mg
from morphogen.physics.engines import ENGINES, engine_named
from morphogen.testbed.engine_contract import ALOFT, after
from tests.support import CHIMERA

pytestmark = pytest.mark.parametrize("name", ENGINES.bundled)
BOX = mg.Movable(size=(0.4, 0.3, 0.2), mass=2).body


def test_a_second_creature_moves_as_it_would_alone(name):
    engine, first = engine_named(name)(), mg.load_robot("quadruped").body
    targets = np.linspace(-0.4, 0.4, len(CHIMERA.hinges))
    alone = after(engine, mg.Scene(CHIMERA, mg.Ground(), heading=2.0, height=ALOFT, metered=True), 12, targets)
    scene = mg.Scene(first, mg.Ground(), metered=True, others=(mg.Placed("other", CHIMERA, 5, 1, 2.0, ALOFT),))
    _, second = after(engine, scene, 12, [0] * 8 + list(targets)).by_body(scene.bodies)
    assert second.parts["centre"] == pytest.approx(alone.parts["centre"] + (5 + scene.start_line, 1, 0), abs=2e-3)
    for records, field in (("parts", "velocity"), ("joints", "angle"), ("whole", "head"), ("whole", "work")):
        assert getattr(second, records)[field] == pytest.approx(getattr(alone, records)[field], abs=0.02)


def test_a_body_feels_another_but_bears_only_on_the_ground(name):
    scene = mg.Scene(BOX, mg.Ground(), others=(mg.Placed("upper", BOX, -0.4, height=0.21),))
    whole, parts, _ = after(engine_named(name)(), scene, 20)
    assert parts["centre"][:, 2] == pytest.approx([0.1, 0.3], abs=0.003)
    assert parts["touch"].tolist() == [1, 1]
    assert (whole["load"] > 0).tolist() == [True, False]
    assert whole["clearance"] == pytest.approx([0, 0.2], abs=0.005)


def test_a_ball_drops_into_a_pit_that_a_box_bridges(name):
    ball, ground = mg.Movable(shape="sphere", size=0.2).body, mg.Ground(pits=((1.0, 1.3), (2.0, 2.3)), depth=0.5)
    scene = mg.Scene(BOX, ground, others=(mg.Placed("ball", ball, 1.05), mg.Placed("bridge", BOX, 1.95)))
    assert after(engine_named(name)(), scene, 30).parts["centre"][:, 2] == pytest.approx([0.6, 0.1, 0.6], abs=0.005)


def test_gravity_is_a_setting_of_the_task(name):
    task = mg.Task(duration=1, settle=0, gravity=1.62, objects=[{"position": (3, 0), "height": 5}])
    mg.evaluate("quadruped", task, trials=1, settings={"physics.engine": name}, trajectories="paths", workers=0)
    heights = np.load("paths/row000000.npz")["other_centres"][:, 0, 2]
    assert math.isclose(heights[0] - heights[-1], 1.62 / 2, rel_tol=0.01)
