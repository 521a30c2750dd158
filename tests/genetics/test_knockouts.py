from dataclasses import replace

import morphogen as mg
from tests.support import with_controller

SHORT = {"trials": 1, "settings": {"task.duration": 0.5}, "workers": 0}


def test_each_knockout_is_what_deleting_that_gene_gives():
    robot = mg.load_robot("champion-jump")
    intact, *mutants = mg.knockouts(robot, "flat", **SHORT)
    assert intact.fitness == mg.evaluate(robot, "flat", **SHORT)[0]["fitness"]
    assert [mutant.gene for mutant in mutants] == list(mg.Breeder(start_from=robot).found())
    assert {"body", "controller"} <= {mutant.effect for mutant in mutants}
    for mutant in mutants:
        if mutant.body is None:
            assert (mutant.fitness, mutant.effect.startswith("inviable")) == (None, True)
            continue
        deleted, _ = mg.mutate(robot, "delete", gene=mutant.gene.marking)
        assert (mutant.body, mutant.fitness) == (deleted.body, mg.evaluate(deleted, "flat", **SHORT)[0]["fitness"])


def test_a_neutral_duplicate_changes_nothing_when_it_is_knocked_out():
    breeder = mg.Breeder(mg.Experiment(founders={"segments": (3, 3)}))
    robot, mutation = mg.mutate(breeder.develop(breeder.found()), "duplicate", gene=2)
    assert mutation.genes[0] in {part.gene for part in robot.body.parts}
    intact, *_, without_the_copy = mg.knockouts(robot, **SHORT)
    assert (without_the_copy.effect, without_the_copy.fitness) == ("none", intact.fitness)


def test_knockouts_start_from_the_controller_that_the_robot_has():
    links = mg.load_robot("champion-jump").controller.connections
    trained = with_controller(
        "champion-jump", connections=tuple(replace(link, weight=link.weight / 2) for link in links)
    )
    scores = [mg.evaluate(robot, "flat", **SHORT)[0]["fitness"] for robot in (trained, "champion-jump")]
    assert mg.knockouts(trained, "flat", **SHORT)[0].fitness == scores[0] != scores[1]
