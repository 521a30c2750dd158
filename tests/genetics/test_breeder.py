import pytest

import morphogen as mg
from morphogen.runs.migration import FORMAT_1_MUTATION


@pytest.mark.parametrize("kind", ["developmental", "direct"])
def test_genomes_are_founded_mutated_crossed_and_grown_by_hand(kind):
    def family(seed):
        breeder = mg.Breeder(mg.Experiment(seed=seed, encoding={"kind": kind}))
        mother = father = breeder.found()
        for _ in range(30):
            father, mutations = breeder.mutate(father)
        assert mutations[-1].operator == "perturb"
        child = breeder.cross(mother, father)
        assert {gene.marking for gene in child} == {gene.marking for gene in (*mother, *father)}
        assert breeder.distance(mother, mother) == 0 < breeder.distance(mother, father)
        return breeder.develop(child)

    robot = family(1)
    assert robot == family(1) != family(2)
    assert mg.load_robot(mg.export(robot, "child.json")[0]) == robot


def test_a_genome_from_a_run_gets_markings_that_it_does_not_have_yet(finished_run):
    genome = finished_run.individual(finished_run.champion_id()).genome
    child, mutations = mg.Breeder(
        mg.Experiment(
            mutation=FORMAT_1_MUTATION | {"add_random": 1, "duplicate_gene": 0, "delete": 0, "shift_condition": 0}
        )
    ).mutate(genome)
    assert (mutations[0].operator, child[-1].marking > genome[-1].marking) == ("add_random", True)


def test_what_is_no_genome_is_refused():
    with pytest.raises(mg.InputError, match="is no genome of the encoding 'developmental'"):
        mg.Breeder().develop("champion-flat")
