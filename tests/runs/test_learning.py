import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import morphogen as mg
from morphogen.creature.knobs import knobs_of, turned
from morphogen.evaluation import learning
from morphogen.evaluation.learning import LearningSettings, School, as_learnt
from morphogen.runs.heredity import creature_of
from morphogen.seeds import Stream
from tests.support import TINY, contents, query, tiny

LEARNERS = {"learning.evaluations": 6, "population.size": 6, "selection.verify_trials": 0}


def learnt(run):
    return {
        identity: json.loads(text or "{}")
        for identity, text in query(run.folder, "SELECT individual, learnt FROM genomes")
    }


@given(robot=st.sampled_from(["quadruped", "champion-flat"]), size=st.floats(0, 1e9), seed=st.integers(0, 99))
def test_any_turn_of_the_knobs_gives_a_valid_controller_within_the_envelope(robot, size, seed):
    robot, rng = mg.load_robot(robot), np.random.default_rng(seed)
    controller = turned(
        robot.controller, {name: size * rng.normal() for name in knobs_of(creature_of(robot))}, (0.5, 2)
    )
    assert 0.5 <= mg.load_robot(mg.Robot("turned", robot.body, controller)).controller.frequency <= 2
    assert turned(robot.controller, {}, (0.5, 2)) == robot.controller


def test_what_one_gene_made_turns_together_and_stays_mirrored():
    controller = mg.load_robot("champion-flat").controller
    knobs = knobs_of(creature_of(mg.load_robot("champion-flat")))
    assert len(knobs) < len(controller.vector()) / 2
    steering = [
        link.weight
        for link in turned(controller, dict.fromkeys(knobs, 0.3), (0.5, 2)).connections
        if link.source == "goal_left"
    ]
    assert any(steering)
    assert sum(steering) == pytest.approx(0)


def test_an_l_systems_drive_and_steering_have_a_knob_each():
    breeder = mg.Breeder(mg.Experiment(encoding={"kind": "lsystem"}))
    assert {"gene 3 > weight", "gene 3 x weight"} <= knobs_of(creature_of(breeder.develop(breeder.found()))).keys()


def test_learning_speeds_a_walker_up_on_trials_that_it_has_not_seen():
    courses, walker = mg.Experiment().courses(), creature_of(mg.load_robot("quadruped"))
    school = School(LearningSettings(evaluations=80, step=0.2), courses.screened(Stream.PRACTICE, 0), (0.5, 2), True)
    lesson = school.teach(walker, "", np.random.default_rng(0))
    taught = mg.Robot("taught", walker.body, as_learnt(walker, lesson.learnt, (0.5, 2)).controller)
    before, after = mg.summarise(mg.evaluate(["quadruped", taught], trials=3, workers=0))
    assert lesson.trials == 80
    assert after["fitness"] > 1.15 * before["fitness"]


def test_every_learning_trial_is_counted(monkeypatch):
    outcomes, run_job = [], learning.run_job
    monkeypatch.setattr(learning, "run_job", lambda job: outcomes.append(run_job(job)) or outcomes[-1])
    summary = mg.evolve(tiny(LEARNERS, generations=1), workers=0).summary()
    plain = mg.evolve(tiny(LEARNERS | {"learning.evaluations": 0}, generations=1), workers=0).summary()
    assert (summary["evaluations"], plain["evaluations"], len(outcomes)) == (42, 6, 36)
    seconds = sum(outcome.simulated_seconds for outcome in outcomes)
    assert summary["simulated_seconds"] == pytest.approx(plain["simulated_seconds"] + seconds, rel=0.1)


@pytest.mark.parametrize(("inherit", "kind"), [(False, "developmental"), (True, "cppn")])
def test_a_learning_run_resumes_exactly_and_its_robots_have_what_they_learnt(inherit, kind):
    settings = LEARNERS | {"learning.inherit": inherit, "encoding.kind": kind}
    run = mg.evolve(tiny(settings, generations=3), "whole", workers=0)
    mg.resume(mg.evolve(tiny(settings, generations=2), "halted", workers=1), 3, workers=0)
    assert contents("halted") == contents("whole")
    identity, turns = next(pair for pair in learnt(run).items() if pair[1])
    grown = mg.Breeder(run.experiment).develop(run.individual(identity).genome)
    assert run.robot(identity).controller == turned(grown.controller, turns, (0.5, 2)) != grown.controller


@pytest.mark.parametrize("inherit", [False, True])
def test_children_have_their_parents_lessons_only_if_they_inherit(inherit):
    run = mg.evolve(tiny(LEARNERS, generations=1), workers=0)
    mg.resume(run, 2, settings={"learning": {"evaluations": 1, "inherit": inherit}}, workers=0)
    lessons, children = learnt(run), [row for row in run.table() if row["born"] == 1 and row["status"] != "inviable"]
    assert any(lessons[child["parent"]] for child in children)
    for child in children:
        assert lessons[child["id"]].items() <= lessons[child["parent"]].items()
        assert bool(lessons[child["id"]]) == (inherit and bool(lessons[child["parent"]]))


@pytest.mark.parametrize("settings", [{}, {"change.task": "swim"}])
def test_a_study_gives_learners_as_many_trials_as_the_others(settings):
    base = "\n".join(f"{key} = {value}" for key, value in TINY.items())
    conditions = '[[conditions]]\nname = "plain"\n[[conditions]]\nname = "taught"\nlearning.evaluations = 2'
    Path("study.toml").write_text(f"seeds = 1\nevaluations = 60\n[experiment]\n{base}\n{conditions}")
    conditions = mg.compare("study.toml", "out", settings=settings, workers=0)["conditions"]
    run = mg.Run("out/runs/taught/seed0")
    *earlier, last = (row["evaluations"] for row in run.summary()["history"])
    assert [each["runs"][0]["evaluations"] for each in conditions] == [60, sum(earlier) + last]
    assert sum(earlier) < 60 <= sum(earlier) + last
    assert run.summary()["stopped_by"] == "stop.evaluations"
    assert run.champion().task["name"] == settings.get("change.task", "flat")
