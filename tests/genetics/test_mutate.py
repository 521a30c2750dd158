from dataclasses import replace

import pytest

import morphogen as mg
from tests.support import tiny, with_controller

QUICK = {"trials": 1, "settings": {"task.duration": 2}, "workers": 0}


@pytest.mark.parametrize("scope", ["gene", "cluster", "genome"])
def test_a_duplicate_of_a_champion_scores_exactly_the_same(scope):
    parent = mg.load_robot("champion-flat")
    mutant, mutation = mg.mutate(parent, "duplicate", scope=scope, seed=2)
    assert len(mutant.genome.genes) == len(parent.genome.genes) + len(mutation.genes) > len(parent.genome.genes)
    assert mg.evaluate(mutant, **QUICK) == mg.evaluate(parent, **QUICK)


def test_perturbing_changes_the_named_gene_alone_and_repeats_with_its_seed():
    parent = mg.load_robot("champion-flat")
    marking = max(part.gene for part in parent.body.parts)
    first, again, other = (mg.mutate(parent, "perturb", gene=marking, seed=seed)[0] for seed in (1, 1, 2))
    assert first == again != other
    assert [gene["marking"] for gene in first.genome.genes if gene not in parent.genome.genes] == [marking]


def test_deleting_the_only_segment_or_limb_gene_is_reported(finished_run):
    robot = finished_run.robot(0)
    with pytest.raises(mg.MorphogenError, match="inviable: the body is one segment"):
        mg.mutate(robot, "delete", gene=2)
    with pytest.raises(mg.MorphogenError, match="inviable: no segment gene"):
        mg.mutate(robot, "delete", gene=1)


@pytest.mark.parametrize(
    ("robot", "options", "message"),
    [
        ("quadruped", {"operator": "duplicate"}, "has no genome"),
        ("champion-flat", {"operator": "duplicat"}, "did you mean 'duplicate'"),
        ("champion-flat", {"operator": "delete", "gene": 10**9}, "has no gene"),
        ("champion-flat", {"operator": "delete", "scope": "genome"}, "nothing to grow"),
        ("champion-flat", {"operator": "perturb", "scope": "tip"}, "does not go with"),
        ("champion-flat", {"operator": "duplicate", "scope": "tip", "gene": 3}, "no part of gene 3"),
    ],
)
def test_an_impossible_mutation_is_refused(robot, options, message):
    with pytest.raises(mg.InputError, match=message):
        mg.mutate(robot, **options)


@pytest.mark.parametrize("scope", ["segment", "trunk", "tip", "digit", "limb", "midline"])
def test_a_module_is_added_even_to_a_full_body_and_the_mutants_genome_grows_it(scope):
    ranges = {"segment_length": (0.3, 0.3), "limb_length": (0.2, 0.2), "max_links": 5}
    breeder = mg.Breeder(mg.Experiment(encoding=ranges, founders={"limb_parts": (2, 2)}))
    mutant, mutation = mg.mutate(breeder.develop(breeder.found()), "duplicate", scope=scope)
    assert mutation.operator.startswith("duplicate_")
    assert len(mutant.body.parts) > 5
    again = mg.Breeder(start_from=mg.export(mutant, "mutant.json")[0])
    assert again.develop(again.found()).body == mutant.body
    assert mg.evaluate(mutant, **QUICK)[0]["status"] == "ok"


@pytest.mark.parametrize("scope", ["segment", "limb"])
def test_a_module_is_deleted(scope):
    parent = mg.load_robot("champion-flat")
    assert len(mg.mutate(parent, "delete", scope=scope)[0].body.parts) < len(parent.body.parts)


def trained():
    """With other weights, one connection fewer and a neuron more than its genome grows."""
    controller = mg.load_robot("champion-jump").controller
    links = tuple(replace(link, weight=link.weight + 0.25) for link in controller.connections[1:])
    neurons = (*controller.neurons, mg.Neuron("added", 0.5))
    return with_controller("champion-jump", frequency=1.23, neurons=neurons, connections=links)


def test_a_duplicate_of_a_trained_robot_scores_as_that_robot_does():
    assert mg.evaluate(mg.mutate(trained(), "duplicate")[0], **QUICK) == mg.evaluate(trained(), **QUICK)


def test_a_mutation_and_an_edit_both_show_in_the_mutant():
    gene = trained().controller.connections[0].gene
    plain, edited = (mg.mutate(robot, "perturb", gene=gene)[0].controller for robot in ("champion-jump", trained()))
    assert plain != mg.load_robot("champion-jump").controller
    assert [link.weight for link in edited.connections] == pytest.approx(
        [c.weight + 0.25 for c in plain.connections[1:]]
    )
    assert [link.phase for link in edited.connections] == pytest.approx([c.phase for c in plain.connections[1:]])
    assert (edited.frequency, edited.neurons[-1].name) == (1.23, "added")


def test_an_edited_body_is_kept_or_the_mutation_is_refused():
    robot = mg.load_robot("champion-jump")
    heavy = replace(robot, body=replace(robot.body, density=700.0))
    assert mg.mutate(heavy, "duplicate")[0].body.density == 700
    with pytest.raises(mg.InputError, match="would lose those edits"):
        mg.mutate(heavy, "perturb", gene=robot.body.parts[-1].gene)


def test_evolution_does_not_drop_a_trained_controller_unasked():
    with pytest.raises(mg.InputError, match="takes only the genome"):
        mg.evolve(tiny(generations=1), "run", start_from=trained(), workers=0)
    assert mg.evolve(tiny(generations=1), "run", start_from=trained(), force=True, workers=0).summary()["finished"]
