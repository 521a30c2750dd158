import math
from dataclasses import replace

import pytest
from hypothesis import given

from morphogen.creature.overlap import overlap_in
from morphogen.creature.robot import Robot
from morphogen.encodings.developmental.condition import Condition
from morphogen.encodings.developmental.develop import Inviable, develop
from morphogen.encodings.developmental.genes import Cell, Gene, Synapse
from morphogen.encodings.settings import EncodingSettings
from morphogen.evaluation.rollout import rollout
from morphogen.schema import from_data, to_data
from tests.encodings.genomes import HEXAPOD, LEG, SETTINGS, genomes
from tests.support import job


def grow(*extra, settings=SETTINGS):
    return develop((*HEXAPOD, *extra), settings)


def parts(creature):
    return {part.name: part for part in creature.body.parts}


def test_one_limb_gene_grows_jointed_limbs_on_every_segment():
    body = grow().body
    assert (len(body.parts), body.limbs) == (15, 6)
    assert [part.gene for part in body.parts] == [1] * 3 + [2] * 12


def test_the_right_side_mirrors_the_left():
    grown = parts(grow(Gene(6, Condition(depth=(0.6, 0.8)), replace(LEG, digits=3, sweep=0.3))))
    for name in (name for name in grown if name.startswith("left")):
        left, right = grown[name], grown[name.replace("left", "right")]
        assert right.end == (left.end[0], -left.end[1], left.end[2])
        assert right.joint.axis == (-left.joint.axis[0], left.joint.axis[1], -left.joint.axis[2])


def test_a_condition_on_the_side_breaks_symmetry():
    grown = parts(grow(Gene(6, Condition(depth=(0.0, 0.6), side=(0.0, 0.5)), replace(LEG, length=0.1))))
    assert (grown["left0_a"].length, grown["right0_a"].length) == pytest.approx((0.1, 0.15))


def test_the_most_specific_gene_wins_so_limbs_vary_along_the_body():
    grown = parts(grow(Gene(6, Condition(trunk=(0.25, 0.4), depth=(0.0, 0.6)), replace(LEG, length=0.25))))
    assert [grown[f"left{segment}_a"].length for segment in range(3)] == pytest.approx([0.15, 0.15, 0.25])


def test_a_slight_change_of_a_condition_switches_a_gene_off_in_some_places_only():
    def limbs(end):
        leg = replace(HEXAPOD[1], condition=Condition(trunk=(0.0, end), depth=(0.0, 0.6)))
        return develop((HEXAPOD[0], leg), SETTINGS).body.limbs

    assert (limbs(0.313), limbs(0.312)) == (6, 4)


@pytest.mark.parametrize("digits", [2, 3])
def test_one_new_gene_adds_wired_digits_to_every_limb(digits):
    creature = grow(Gene(6, Condition(depth=(0.6, 0.8)), replace(LEG, length=0.08, digits=digits)))
    new = [part for part in creature.body.parts if part.gene == 6]
    assert len(new) == 6 * digits
    assert len({part.joint.parent for part in new}) == creature.body.limbs == 6
    assert {f"{part.name}/motor" for part in new} <= {link.target for link in creature.controller.connections}


def test_a_condition_on_the_digit_picks_one_sibling():
    toes = Gene(6, Condition(depth=(0.6, 0.8)), replace(LEG, length=0.08, digits=2))
    thumb = Gene(7, Condition(depth=(0.6, 0.8), digit=(0.6, 1.0)), replace(LEG, length=0.12))
    grown = parts(grow(toes, thumb))
    assert (grown["left1_aaa"].gene, grown["left1_aab"].gene) == (6, 7)


def test_nothing_grows_into_occupied_space():
    middle = Gene(7, Condition(trunk=(0.15, 0.2), depth=(0.2, 0.4)), replace(LEG, length=0.28, sweep=-1.2, droop=0))
    crowded = grow(
        Gene(6, Condition(trunk=(0.0, 0.1), depth=(0.2, 0.4)), replace(LEG, length=0.28, sweep=1.2, droop=0)), middle
    )
    assert ("left0_a" in parts(crowded), "left1_a" in parts(crowded)) == (True, False)
    assert overlap_in(crowded.body) is None


@pytest.mark.parametrize("limit", [2, 8, 25, 120])
def test_endless_growth_stops_at_the_link_limit_symmetrically(limit):
    endless = (replace(HEXAPOD[0], condition=Condition()), Gene(2, Condition(), replace(LEG, digits=3, droop=0)))
    first, second = (develop(endless, EncodingSettings(max_links=limit)) for _ in range(2))
    assert first == second
    assert limit - 1 <= len(first.body.parts) <= limit
    assert sum("left" in name for name in parts(first)) == sum("right" in name for name in parts(first))


@pytest.mark.parametrize(
    ("genome", "reason"),
    [(HEXAPOD[1:], "no segment gene"), ((replace(HEXAPOD[0], condition=Condition(trunk=(0, 0.1))),), "no joint")],
)
def test_an_inviable_genome_says_why(genome, reason):
    assert reason in develop(genome, SETTINGS).reason


@pytest.mark.parametrize(
    ("relation", "source"),
    [
        ("self", "left1_a"),
        ("parent", "trunk1"),
        ("child", "left1_aa"),
        ("mirror", "right1_a"),
        ("ahead", "left0_a"),
        ("behind", "left2_a"),
    ],
)
def test_a_connection_reaches_the_related_part(relation, source):
    links = grow(Gene(6, Condition(), Synapse(relation, "touch", 0, 0.5))).controller.connections
    assert [link.source for link in links if link.gene == 6 and link.target == "left1_a/motor"] == [f"{source}/touch"]


def test_a_neuron_gene_puts_a_recurrent_hidden_neuron_in_every_part():
    controller = grow(
        Gene(6, Condition(), Cell(6, 0.1, 0.1)), Gene(7, Condition(), Synapse("self", 6, 6, 0.5))
    ).controller
    assert sum(neuron.gene == 6 for neuron in controller.neurons) == 15
    assert sum(link.source == link.target for link in controller.connections) == 15


def test_the_rhythm_lags_along_the_trunk_along_limbs_and_between_the_sides():
    phases = {link.target: link.phase for link in grow().controller.connections}
    assert (phases["left0_a/motor"], phases["left2_aa/motor"], phases["right0_a/motor"]) == (-0.25, -2.5, -3.25)


def test_the_two_sides_read_a_lateral_sense_with_opposite_signs():
    links = grow(Gene(6, Condition(), Synapse("self", "goal_left", 0, 0.5))).controller.connections
    weights = {link.target: link.weight for link in links if link.gene == 6}
    assert (weights["left0_a/motor"], weights["right0_a/motor"]) == (0.5, -0.5)


@given(genomes())
def test_every_genome_grows_a_valid_robot_within_the_envelope_or_says_why_not(engine, genome):
    creature = develop(genome, SETTINGS)
    assert creature == develop(genome, SETTINGS)
    if isinstance(creature, Inviable):
        assert creature.reason
        return
    robot = Robot("grown", creature.body, creature.controller)
    assert from_data(Robot, to_data(robot), "test") == robot
    assert overlap_in(robot.body) is None
    assert robot.controller.frequency <= 2
    made = (*robot.body.parts, *robot.controller.neurons, *robot.controller.connections)
    assert {item.gene for item in made} <= {gene.marking for gene in genome}
    for part in robot.body.parts[1:]:
        longest, thickest = (0.3, 0.05) if part.trunk else (0.28, 0.03)
        heaviest = replace(part, start=(0, 0, 0), end=(longest, 0, 0), radius=thickest, shape="capsule", width=None)
        assert part.mass_and_inertia(1)[0] <= heaviest.mass_and_inertia(1)[0] * (1 + 1e-9)
        assert part.length < longest + 1e-9
        assert part.joint.limit <= 1.1
        strongest = (750 if part.trunk else 1500) * min(part.cross_section, math.pi * thickest**2)
        assert part.joint.torque <= strongest * (1 + 1e-9)
        assert part.shape != "capsule" or not part.joint.limit or part.joint.torque == pytest.approx(strongest)
    assert rollout(job(robot, hz=120, duration=0.1, settle=0), engine).status == "ok"
