from dataclasses import replace

import pytest

import morphogen as mg
from morphogen.encodings.developmental.condition import Condition
from morphogen.encodings.developmental.genes import Gene, Limb, Segment
from morphogen.encodings.settings import EncodingSettings
from morphogen.genetics.mechanism import fate_of, regularity
from tests.support import cli, cli_json, query

SETTINGS = EncodingSettings()
TRUNK = Gene(1, Condition(trunk=(0, 0.25)), Segment(0.3, 0.04, 0))
LEGS = Gene(2, Condition(depth=(0, 0.4)), Limb(0.1, 0.02, 0, 0.5, 0, 0))


def with_copy(length, **where):
    return TRUNK, LEGS, Gene(3, replace(LEGS.condition, **where), replace(LEGS.effect, length=length), source=2)


@pytest.mark.parametrize(
    ("genome", "fate"),
    [
        (with_copy(0.2), "redundant"),
        (with_copy(0.1, trunk=(0, 0.125)), "redundant"),
        (with_copy(0.2, trunk=(0, 0.125)), "divided"),
        (with_copy(0.1, depth=(0.4, 0.6)), "new_role"),
    ],
)
def test_a_duplicates_fate_follows_from_what_it_does(genome, fate):
    assert fate_of(3, LEGS, genome, SETTINGS) == fate


@pytest.mark.parametrize(
    ("genome", "expected"),
    [
        ((TRUNK, LEGS), (3, 1, 0)),
        ((TRUNK, replace(LEGS, effect=Limb(0.1, 0.02, 0.3, 0.5, 0, 0))), (3, 1, 0)),
        (with_copy(0.2, trunk=(0, 0.125)), (2, 1, 1 / 3)),
        (with_copy(0.2, side=(0, 0.4)), (2, 2 / 3, 0)),
    ],
)
def test_regularity_tells_front_from_hind_and_left_from_right(genome, expected):
    assert list(regularity(genome, SETTINGS).values()) == pytest.approx(expected, rel=1e-9, abs=0)


def test_every_child_and_every_duplicate_of_a_run_is_counted_once(finished_run):
    measures = cli_json("mechanism", finished_run.folder)
    ((count,),) = query(finished_run.folder, "SELECT count(*) FROM individuals")
    everyone = [finished_run.individual(identity) for identity in range(count)]
    assert sum(row["born"] for row in measures["offspring"].values()) == sum(each.born > 0 for each in everyone)
    parents = {parent for each in everyone for parent in each.parents}
    assert sum(row["bred"] for row in measures["offspring"].values()) == sum(everyone[p].born > 0 for p in parents)
    assert 0 < sum(row["better"] for row in measures["offspring"].values()) < count - 10

    def copies(individuals):
        return {gene.marking for each in individuals for gene in each.genome if gene.source}

    living = [everyone[i] for (i,) in query(finished_run.folder, "SELECT individual FROM members WHERE generation = 5")]
    assert {row["gene"] for row in measures["duplicates"]} == copies(everyone)
    assert {row["gene"] for row in mg.duplicates(finished_run) if row["fate"] != "lost"} == copies(living)
    assert f"{len(copies(everyone) - copies(living))} lost" in cli("mechanism", finished_run.folder).stdout
