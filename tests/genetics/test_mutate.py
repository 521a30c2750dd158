import pytest

import morphogen as mg

QUICK = {"trials": 1, "settings": {"task.duration": 2}, "workers": 0}


@pytest.mark.parametrize("scope", ["gene", "cluster", "genome"])
def test_a_duplicate_of_a_champion_scores_exactly_the_same(scope):
    parent = mg.load_robot("champion-flat")
    mutant, mutation = mg.mutate(parent, "duplicate", scope=scope, seed=2)
    assert len(mutant.genome.genes) == len(parent.genome.genes) + len(mutation.genes) > len(parent.genome.genes)
    assert mg.evaluate(mutant, **QUICK) == mg.evaluate(parent, **QUICK)


def test_perturbing_changes_the_named_gene_alone_and_repeats_with_its_seed():
    parent = mg.load_robot("champion-flat")
    marking = max(parent.expressed())
    first, again, other = (mg.mutate(parent, "perturb", gene=marking, seed=seed)[0] for seed in (1, 1, 2))
    assert first == again != other
    assert [gene.marking for gene in set(first.genome.genes) - set(parent.genome.genes)] == [marking]


def test_deleting_the_only_segment_gene_is_reported(finished_run):
    founder = finished_run.individual(0).genome
    champion = finished_run.champion()
    robot = mg.Robot(
        "founder", champion.body, champion.controller, type(champion.genome)(founder, champion.genome.encoding)
    )
    assert mg.mutate(robot, "delete", gene=2)[0].body.limbs == 0
    with pytest.raises(mg.MorphogenError, match="inviable: no segment gene"):
        mg.mutate(robot, "delete", gene=1)


@pytest.mark.parametrize(
    ("robot", "options", "message"),
    [
        ("quadruped", {"operator": "duplicate"}, "has no genome"),
        ("champion-flat", {"operator": "duplicat"}, "did you mean 'duplicate'"),
        ("champion-flat", {"operator": "delete", "gene": 10**9}, "has no gene"),
        ("champion-flat", {"operator": "delete", "scope": "genome"}, "nothing to grow"),
    ],
)
def test_an_impossible_mutation_is_refused(robot, options, message):
    with pytest.raises(mg.InputError, match=message):
        mg.mutate(robot, **options)
