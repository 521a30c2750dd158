"""Screen, then judge."""

from random import Random
from statistics import fmean, median

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

import morphogen as mg
from morphogen.evaluation import nursery
from morphogen.evaluation.evaluator import InProcess, run_job
from morphogen.evaluation.finals import measure, win_finals
from morphogen.evaluation.judge import rank_correlation
from morphogen.evaluation.outcome import Outcome
from morphogen.runs.heredity import creature_of
from tests.support import cli, contents, query, script, tiny

LONG_ENOUGH = {"task.duration": 2.4, "encoding.max_links": 15, "selection.verify_trials": 0}
WALKERS = {"founders.segments": [3, 3], "founders.limb_parts": [2, 2]}


def engines_in_a_run(monkeypatch, settings):
    seen = []
    monkeypatch.setattr(nursery, "run_job", lambda job: seen.append(job.conditions) or run_job(job))
    run = mg.evolve(tiny(LONG_ENOUGH | WALKERS | settings, generations=4), workers=0)
    return run, [(each.physics.engine, each.coarse) for each in seen]


def test_the_screen_ranks_and_the_judge_gives_every_best(monkeypatch):
    run, engines = engines_in_a_run(monkeypatch, {})
    summary = run.summary()
    assert set(engines) == {("mujoco", True), ("pybullet", False)}
    assert engines.count(("pybullet", False)) == summary["screen"]["shared_trials"] < 20
    assert (summary["screen"]["generations"], summary["screen"]["rank_correlation"] > 0.4) == (4, True)
    hearings = query(run.folder, "SELECT generation, individual, purpose, judged FROM hearings")
    for row in summary["history"]:
        so_far = [each for each in hearings if each[2] == "leader" and each[0] <= row["generation"]]
        assert row["best"] in [fmean(each[3] for each in so_far if each[1] == leader) for _, leader, *_ in so_far]


def test_without_the_screen_all_runs_in_the_judge(monkeypatch):
    run, engines = engines_in_a_run(monkeypatch, {"selection.screen": False})
    assert (set(engines), run.summary()["screen"]) == ({("pybullet", False)}, None)


@pytest.mark.parametrize("screen", [True, False])
def test_a_forecast_is_stored_as_one_and_counts_toward_no_result(screen):
    settings = LONG_ENOUGH | WALKERS | {"selection.screen": screen, "mutation.refine_step": 0.3}
    run = mg.evolve(tiny(settings, generations=4), workers=0)
    measured = "screen" if screen else "judge"
    kinds = query(run.folder, "SELECT DISTINCT status, basis, trials > 0 FROM members WHERE score IS NOT NULL")
    assert sorted(kinds) == [("ok", measured, 1), ("stopped", "forecast", 0)]
    summary, table = run.summary(), run.table()
    assert sum(row["forecasts"] for row in summary["history"]) >= sum(row["basis"] == "forecast" for row in table) > 0
    assert table[run.champion_id()]["trials"] > 0
    assert "mean, estimated" in cli("show", run.folder).stdout


def made_up_run(monkeypatch, judged, screened, generations, changes=None):
    """Each function gives a creature's score, in place of physics."""

    def scored(job):
        return Outcome("ok", (screened if job.conditions.coarse else judged)(job.creature), 0.0)

    monkeypatch.setattr(nursery, "run_job", scored)
    settings = {"population.size": 40, "selection.verify_trials": 0, "selection.finalists": 1}
    return mg.evolve(tiny(settings | (changes or {}), generations=generations), workers=0)


@pytest.mark.parametrize("bonus", [0.15, 0.5])
def test_a_line_that_only_the_screen_likes_loses_its_place(monkeypatch, bonus):
    def honest(creature):
        return creature.body.parts[-1].length

    def cheats(creature):
        return any(neuron.bias > 0.3 for neuron in creature.controller.neurons)

    def share_of_cheats():
        run = made_up_run(
            monkeypatch, lambda c: 0.0 if cheats(c) else honest(c), lambda c: honest(c) + bonus * cheats(c), 30
        )
        assert {row["fidelity"] for row in run.summary()["history"]} == {"screen"}
        return fmean(cheats(run.robot(row["id"])) for row in run.table() if row["born"] >= 27 and row["links"])

    monkeypatch.setattr("morphogen.evaluation.judge.Judge.audit", lambda *_: None)
    assert share_of_cheats() < 0.25
    monkeypatch.setattr("morphogen.evaluation.judge.Judge._penalise_line", lambda *_: None)
    assert share_of_cheats() > 0.5


def test_a_slight_flattery_is_discounted_by_degrees(monkeypatch):
    def honest(creature):
        return 1 + creature.body.parts[0].length

    luck = Random(0)
    run = made_up_run(
        monkeypatch, honest, lambda each: honest(each) + luck.gauss(0.3, 0.02), 40, {"population.species": 1}
    )
    last = [row for row in run.table() if row["born"] == 39 and row["fitness"] is not None]
    assert -0.02 < median(row["fitness"] - honest(run.robot(row["id"])) for row in last) < 0.2


def test_founders_that_can_hardly_move_do_not_cost_a_run_its_screen():
    assert rank_correlation([0.0, 0.002, 0.0, 0.001], [0.01, 0.0, 0.006, 0.0]) is None


def test_a_task_that_the_screen_cannot_rank_is_judged_in_full(monkeypatch):
    run = made_up_run(monkeypatch, lambda each: each.body.mass, lambda each: -each.body.mass, 4)
    history = run.summary()["history"]
    assert [(row["fidelity"], row["engine"], row["agreement"] < 0) for row in history] == [
        ("judge", "pybullet", True)
    ] * 4
    assert history[-1]["mean"] > history[0]["mean"]


def test_the_screen_is_taken_up_again_once_it_ranks_well_and_no_score_crosses_over(monkeypatch):
    calls = []

    def recovering(creature):
        calls.append(creature)
        return 100 + creature.body.mass * (1 if len(calls) > 100 else -1)

    run = made_up_run(monkeypatch, lambda each: 100 + each.body.mass, recovering, 5)
    assert [row["fidelity"] for row in run.summary()["history"]] == ["judge"] * 3 + ["screen"] * 2
    assert query(run.folder, "SELECT max(trials) FROM members WHERE generation = 3") == [(1,)]


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=2, max_size=20))
def test_the_rank_correlation_is_spearmans(pairs):
    judged, screened = zip(*pairs, strict=True)
    if len(set(judged)) == 1:
        assert rank_correlation(judged, screened) is None
    else:
        expected = spearmanr(judged, screened).statistic if len(set(screened)) > 1 else 0
        assert rank_correlation(judged, screened) == pytest.approx(expected)


class Counting(InProcess):
    jobs = 0

    def start(self, job):
        self.jobs += 1
        return super().start(job)


def test_a_race_finds_the_same_clear_winner_in_half_the_trials(finished_run):
    field = [creature_of(robot) for robot in (*map(finished_run.robot, range(7)), mg.load_robot("champion-flat"))]

    def finals(race):
        settings = {"selection.race_finals": race, "selection.final_trials": 8, "physics.engine": "mujoco"}
        return win_finals(field, tiny(settings).courses(), evaluator := Counting()), evaluator.jobs

    assert (finals(True), finals(False)) == ((7, 8 * 2 + 4 * 2 + 2 * 4), (7, 8 * 8))


def test_one_failed_trial_leaves_no_mean_wherever_a_mean_is_given(monkeypatch):
    calls = []

    def flaky(job):
        calls.append(job)
        return Outcome("diverged", reason="made up") if len(calls) == 2 else run_job(job)

    def after_a_failure(work):
        calls.clear()
        return work()

    monkeypatch.setattr("morphogen.evaluation.evaluator.run_job", flaky)
    robot, options = "champion-jump", {"trials": 2, "settings": {"task.duration": 0.2}, "workers": 0}
    assert after_a_failure(lambda: mg.summarise(mg.evaluate(robot, **options))[0]["fitness"]) is None
    assert after_a_failure(lambda: mg.knockouts(robot, **options)[0].fitness) is None
    assert after_a_failure(lambda: mg.verify(robot, **options).checks[0].value) is None
    creature = creature_of(mg.load_robot(robot))
    assert after_a_failure(lambda: measure(creature, tiny().courses(), InProcess()).fitness) is None


def test_the_judges_trials_can_take_turns_in_both_engines():
    experiment = tiny({"selection.both_engines": True, "selection.screen": False}, generations=3)
    assert [row["engine"] for row in mg.evolve(experiment, workers=0).summary()["history"]] == [
        "pybullet",
        "mujoco",
        "pybullet",
    ]


@pytest.mark.parametrize("settings", [{"physics.engine": "mujoco"}, {"selection.screen": False}])
def test_a_run_repeats_at_any_worker_count_and_across_a_stop(settings):
    experiment = tiny(settings | {"task.duration": 1.2}, generations=5)
    stopped = mg.evolve(experiment.changed({"generations": 2}), "stopped", workers=2)
    assert contents(mg.resume(stopped, 5, workers=0).folder) == contents(mg.evolve(experiment, workers=1).folder)


def test_the_driver_simulates_nothing_itself():
    program = """
import sys, morphogen as mg
small = {"population.size": 4, "task.duration": 0.2, "selection.verify_trials": 1}
mg.evolve(mg.Experiment(generations=2).changed(small), workers=1)
print({"numba", "mujoco", "pybullet"} & set(sys.modules))
"""
    assert script(program).stdout == "set()\n"
