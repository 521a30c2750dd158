import math
from dataclasses import replace
from typing import get_args
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import morphogen as mg
from morphogen.creature.body import Body
from morphogen.creature.controller import Connection, Controller, Neuron
from morphogen.creature.geometry import segment_distance
from morphogen.creature.network import Network
from morphogen.creature.part import Joint, Part
from morphogen.creature.senses import SENSES, observation_names
from morphogen.creature.urdf import to_urdf
from morphogen.encodings.developmental.genes import Sense

ARM = Body(
    (
        Part("head", (0, 0, 0), (-0.2, 0, 0), 0.05),
        Part("arm", (-0.2, 0, 0), (-0.4, 0, 0), 0.02, Joint("head", (0, 1, 0), 1.0, 3.0)),
    )
)
POINTS = st.tuples(*[st.integers(-4, 4).map(float)] * 3)
SEGMENTS = st.tuples(POINTS, POINTS).filter(lambda ends: ends[0] != ends[1])


@given(SEGMENTS, SEGMENTS)
def test_segment_distance_agrees_with_dense_sampling(first, second):
    a, b = (np.linspace(*ends, 200) for ends in (first, second))
    sampled = np.linalg.norm(a[:, None] - b[None], axis=2).min()
    assert sampled - 0.07 <= segment_distance(*first, *second) <= sampled + 1e-9


def test_capsule_mass_and_inertia_agree_with_integration():
    x, y, z = np.meshgrid(*(np.linspace(-half, half, 121) for half in (0.15, 0.05, 0.05)), sparse=True)
    inside = np.maximum(abs(x) - 0.1, 0) ** 2 + y**2 + z**2 <= 0.05**2
    cells = inside * 500 * (0.3 * 0.1 * 0.1 / 120**3)
    integrated = cells.sum(), (cells * (y**2 + z**2)).sum(), (cells * (x**2 + y**2)).sum()
    assert ARM.parts[0].mass_and_inertia(500)[:3] == pytest.approx(integrated, rel=0.01)


def test_limbs_and_length_of_the_quadruped():
    body = mg.load_robot("quadruped").body
    assert (body.limbs, body.length) == (4, pytest.approx(0.61))


def outputs(neurons, connections, steps=1, rhythm=(0.0, 1.0), **senses):
    network = Network(ARM, Controller(1.0, tuple(neurons), tuple(connections)))
    observation = np.array([*rhythm, *(senses.get(name.replace("/", "_"), 0.0) for name in observation_names(ARM)[2:])])
    return [network.step(observation)[0] for _ in range(steps)]


INSTANT = Neuron("arm/motor", time_constant=0.001)


def test_a_neuron_relaxes_toward_its_drive():
    expected = [math.tanh(0.5) * (1 - math.exp(-time / 0.2)) for time in (1 / 30, 2 / 30)]
    assert outputs([Neuron("arm/motor", 0.5, 0.2)], [], steps=2) == pytest.approx(expected)


def test_the_rhythm_arrives_with_the_phase_of_its_connection():
    link = Connection("rhythm", "arm/motor", 0.5, phase=0.7)
    rhythm = math.sin(0.2), math.cos(0.2)
    assert outputs([INSTANT], [link], rhythm=rhythm) == pytest.approx([math.tanh(0.5 * math.sin(0.9))])


def test_a_modulating_connection_scales_the_other_inputs():
    links = [Connection("arm/touch", "arm/motor", 0.4), Connection("goal_left", "arm/motor", 2.0, modulates=True)]
    assert outputs([INSTANT], links, arm_touch=1, goal_left=0.25) == pytest.approx([math.tanh(0.4 * 1.5)])


def test_a_recurrent_circuit_oscillates_with_no_rhythm():
    links = [Connection("arm/motor", "hidden", 3.0), Connection("hidden", "arm/motor", -3.0)]
    trace = outputs([INSTANT, Neuron("hidden", 0.1, 0.001)], links, steps=40)
    assert min(trace[-4:]) < -0.9
    assert max(trace[-4:]) > 0.9


def test_a_joint_with_no_neuron_holds_still():
    assert outputs([], []) == [0.0]


def test_names_stay_text_in_urdf_and_its_shapes_are_standard():
    nasty = '=<a href="x">&\''
    body = Body((ARM.parts[0], replace(ARM.parts[1], name=nasty)))
    root = ElementTree.fromstring(to_urdf(body, nasty))
    assert root.get("name") == root.findall("link")[1].get("name") == root.find("joint/child").get("link") == nasty
    assert {shape.tag for shape in root.iterfind(".//geometry/*")} == {"cylinder", "sphere"}


def test_genes_can_name_every_sense():
    assert set(get_args(Sense)) == {sense.removesuffix("_sin").removesuffix("_cos") for sense in SENSES}


def test_a_robot_built_by_hand_is_scored_and_saved_like_any_other():
    parts = [Part("head", [0, 0, 0], np.array([-0.2, 0, 0]), 0.05), ARM.parts[1]]
    robot = mg.Robot("mine", mg.Body(parts), mg.Controller(1, [INSTANT], [Connection("rhythm", "arm/motor", 1)]))
    options = {"trials": 1, "settings": {"task.duration": 0.5}, "workers": 0}
    assert (
        mg.evaluate(mg.export(robot, "mine.json")[0], **options)[0]["fitness"]
        == mg.evaluate(robot, **options)[0]["fitness"]
    )


@given(st.lists(st.floats(-1e9, 1e9), min_size=5, max_size=5))
def test_any_vector_gives_a_valid_controller_that_gives_it_back_within_range(vector):
    controller = Controller(1.0, (INSTANT,), (Connection("rhythm", "arm/motor", 0.5),)).with_vector(vector)
    assert mg.load_robot(mg.Robot("arm", ARM, controller)).controller == controller
    assert controller.with_vector(controller.vector()) == controller
    assert controller.neurons[0].bias == min(max(vector[1], -1e6), 1e6)


@pytest.mark.parametrize("robot", ["quadruped", "champion-follow"])
def test_the_network_keeps_the_contract_of_a_brain(robot):
    mg.check_brain(mg.Network, robot)


@pytest.mark.parametrize("company", [False, True])
def test_a_brain_is_checked_with_the_senses_that_it_is_made_for(company):
    sizes = set()

    class Counting(mg.Network):
        def step(self, observation):
            sizes.add(len(observation))
            return super().step(observation)

    mg.check_brain(Counting, company=company)
    assert sizes == {len(mg.observation_names(mg.load_robot("quadruped").body)) + 6 * company}


def test_a_brain_that_forgets_to_start_afresh_breaks_the_contract():
    class Lazy(mg.Network):
        def with_vector(self, vector):
            return self

    with pytest.raises(mg.InputError, match="'Lazy' breaks its contract: with_vector"):
        mg.check_brain(Lazy)
