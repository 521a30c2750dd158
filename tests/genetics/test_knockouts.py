import morphogen as mg

SHORT = {"trials": 1, "settings": {"task.duration": 0.5}, "workers": 0}


def test_each_knockout_is_what_deleting_that_gene_gives():
    robot = mg.load_robot("champion-jump")
    intact, *mutants = mg.knockouts(robot, "flat", **SHORT)
    assert intact.fitness == mg.evaluate(robot, "flat", **SHORT)[0]["fitness"]
    assert [mutant.gene for mutant in mutants] == list(robot.genome.genes)
    assert {"body", "controller"} <= {mutant.effect for mutant in mutants}
    for mutant in mutants:
        if mutant.body is None:
            assert (mutant.fitness, mutant.effect.startswith("inviable")) == (None, True)
            continue
        deleted, _ = mg.mutate(robot, "delete", gene=mutant.gene.marking)
        assert (mutant.body, mutant.fitness) == (deleted.body, mg.evaluate(deleted, "flat", **SHORT)[0]["fitness"])
