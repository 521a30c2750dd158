import numpy as np
import pytest

from morphogen.robot.body import Body, Part
from morphogen.sim.drag import Drag


@pytest.mark.parametrize(("density", "hz"), [(1000, 240), (1000, 480), (30_000, 60)])
def test_drag_slows_a_part_across_far_more_than_along_and_never_reverses_it(density, hz):
    rod = Body((Part("rod", (0, 0, 0), (0.2, 0, 0), 0.02),))
    forces, _ = Drag(rod, density, 1 / hz).forces(np.array([[1.0, 0, 0]]), np.array([[0.1, 0.1, 0]]), np.zeros((1, 3)))
    along, across, _ = -forces.sum((0, 1))
    assert across / hz < rod.mass * 0.1
    assert across > 5 * along > 0
    if density == 1000:
        assert across == pytest.approx(1000 / 2 * (0.04 * 0.24) * 0.1**2, rel=0.02)
