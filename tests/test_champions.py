from functools import cache
from statistics import fmean

import pytest

import morphogen as mg
from tests.support import CHAMPION_TASKS, blinded


def fitness(robot, task):
    return fmean(row["fitness"] for row in mg.evaluate(robot, task, trials=3, workers=0))


@cache
def own_fitness(task):
    return fitness(f"champion-{task}", task)


@pytest.mark.parametrize("task", CHAMPION_TASKS)
def test_a_champion_grows_from_its_genome_and_beats_the_reference_robots(task):
    champion = mg.load_robot(f"champion-{task}")
    assert mg.Task(**champion.task) == mg.load_task(task)
    breeder = mg.Breeder(start_from=champion)
    grown = breeder.develop(breeder.found())
    assert [(part.name, pytest.approx(part.end)) for part in grown.body.parts] == [
        (part.name, part.end) for part in champion.body.parts
    ]
    for name in ("quadruped", "hexapod", "snake"):
        if task == "cube":
            # Only the hexapod puts up a fight, and a fight is chaotic.
            trials, quick = 12 if name == "hexapod" else 1, {"physics.engine": "mujoco"}
            rows = mg.contest(champion, name, trials=trials, settings=quick, workers=0)
            assert fmean(row["scores"][0] - row["scores"][1] for row in rows) > 0
        else:
            assert own_fitness(task) > fitness(name, task)


def test_the_follow_champion_steers_by_its_goal_sense():
    rows = mg.evaluate("champion-follow", trials=3, workers=0)
    assert all(sum(row["measures"][f"targets_{side}"] for row in rows) >= 2 for side in ("left", "right"))
    assert fitness(blinded("champion-follow"), "follow") < 0.5 * fmean(row["fitness"] for row in rows)
