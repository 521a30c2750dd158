import numpy as np
import pytest

import morphogen as mg
from morphogen.neat.coevolution import CoevolutionSettings, Rivalry
from morphogen.neat.species import Species
from tests.support import contents, query, tiny

BRIEF = {"population.size": 6, "coevolution.dominance_trials": 1, "selection.elite_trials": 1}


def player(identity, fitness=0.0):
    return mg.Individual(identity, 0, None, trials=1, fitness=fitness)


def test_opponents_are_the_other_sides_best_species_and_its_hall_of_fame():
    rivalry = Rivalry()
    for identity in range(12):
        rivalry.crown(player(identity))
    theirs = [
        Species(n, (player(n, score), player(99)), 0) for n, score in ((11, 3.0), (21, 1.0), (23, 2.0), (25, None))
    ]
    settings, met = CoevolutionSettings(champions=2, hall_of_fame=2), set()
    for seed in range(20):
        ids = [each.id for each in rivalry.opponents(theirs, settings, np.random.default_rng(seed))]
        assert (ids[:2], len(set(ids))) == ([11, 23], 4)
        met.update(ids[2:])
    assert met == {1, 3, 5, 7, 9}


def test_a_cycle_of_winners_does_not_pass_for_progress():
    rivalry = Rivalry()
    for identity in range(9):
        # Rock, paper and scissors, in turn.
        rivalry.challenge(player(identity), lambda one, other: (one.id - other.id) % 3 == 1)
    assert [level.id for level in rivalry.levels] == [0, 1]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return mg.evolve(tiny(BRIEF, task="cube", generations=6), tmp_path_factory.mktemp("cube") / "run", workers=0)


def test_two_populations_take_turns_never_mix_and_meet_opponents(run):
    rows = run.table()
    assert all(row["parent"] is None or rows[row["parent"]]["born"] % 2 == row["born"] % 2 for row in rows)
    assert query(run.folder, "SELECT DISTINCT generation % 2 = species % 2 FROM members") == [(1,)]
    assert query(run.folder, "SELECT MAX(trials) FROM members") == [(1,)]
    # Alone, hardly anybody could score so far from 1 in so short a time.
    assert query(run.folder, "SELECT MAX(ABS(score - 1)) FROM members WHERE generation > 0")[0][0] > 0.01
    levels = [elite["descriptors"]["dominance"] for elite in run.summary()["elites"]]
    assert levels == list(range(len(levels), 0, -1))


def test_workers_and_a_halt_make_no_difference(run):
    halted = mg.evolve(run.experiment.changed({"generations": 3}), "halted", workers=2)
    assert contents(mg.resume(halted, 6, workers=0).folder) == contents(run.folder)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"task": ["cube", "flat"]}, "cannot be mixed"),
        ({"task": "cube", "search.kind": "novelty"}, "does not fit the contest"),
        ({"search.kind": "coevolution"}, "needs a contest"),
    ],
)
def test_a_search_and_a_task_that_do_not_fit_are_refused(changes, message):
    with pytest.raises(mg.InputError, match=message):
        mg.evolve(mg.Experiment().changed(changes), "run", workers=0)


def test_a_run_stays_a_contest(run):
    with pytest.raises(mg.InputError, match="cease to be one"):
        mg.resume(run, 8, settings={"task": "flat"}, workers=0)
