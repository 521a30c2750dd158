import numpy as np
import pytest

from morphogen.creature.body import Body
from morphogen.creature.part import Part
from morphogen.physics.drag import immerse, water_around
from morphogen.physics.engine import Readings


def drag_on(rod, density, hz, velocity=(0.0, 0.0, 0.0), spin=(0.0, 0.0, 0.0)):
    parts = Readings.of(rod).parts
    parts["axis"], parts["velocity"], parts["spin"] = (1, 0, 0), velocity, spin
    water = water_around(rod, parts, density, 1 / hz)
    water.course["velocity"] = velocity
    immerse(water, parts)
    return water.drags[0]


def test_a_wrench_sums_up_the_forces_and_resists_turning():
    rod = Body((Part("rod", (0, 0, 0), (0.2, 0, 0), 0.02),))
    drag = drag_on(rod, 1000, 240, velocity=(0.1, 0.2, -0.1), spin=(1.0, 2.0, -3.0))
    assert drag["wrench"][:3] == pytest.approx(drag["forces"].sum(0))
    assert drag["wrench"][3:] == pytest.approx(np.cross(drag["offsets"], drag["forces"]).sum(0))
    assert drag["wrench"][4] < 0 < drag["wrench"][5]


@pytest.mark.parametrize(("density", "hz"), [(1000, 240), (1000, 480), (30_000, 60)])
def test_drag_slows_a_part_across_far_more_than_along_and_never_reverses_it(density, hz):
    rod = Body((Part("rod", (0, 0, 0), (0.2, 0, 0), 0.02),))
    along, across, _ = -drag_on(rod, density, hz, velocity=(0.1, 0.1, 0.0))["forces"].sum(0)
    assert across / hz < rod.mass * 0.1
    assert across > 5 * along > 0
    if density == 1000:
        assert across == pytest.approx(1000 / 2 * (0.04 * 0.24) * 0.1**2, rel=0.02)
