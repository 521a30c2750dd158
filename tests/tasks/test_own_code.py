import json
import threading
from pathlib import Path

import numpy as np
import pytest

import morphogen as mg
from tests.support import cli, cli_json, query, tiny

SHORT = {"task.duration": 0.5}


def test_an_objective_defined_on_the_spot_runs_on_workers():
    @mg.objective("Tall")
    def tall(trace, objective):
        return objective.options["scale"] * trace.centre[:, 2].mean()

    settings = SHORT | {"task.objective": {"kind": "tall", "skate": 1, "options": {"scale": 10}}}
    (row,) = mg.evaluate("quadruped", trials=1, settings=settings, workers=1)
    assert 1 < row["terms"]["tall"] < 2


@pytest.mark.parametrize(
    ("fault", "message"), [(lambda: 1 / 0, "ZeroDivisionError"), (lambda: float("nan"), "must be finite")]
)
def test_a_failing_objective_is_named_and_the_run_is_kept(fault, message):
    mg.objective("mine")(lambda trace, _: trace.speed)
    run = mg.evolve(tiny({"task.objective.kind": "mine"}, generations=2), "run", workers=0)
    mg.objective("mine")(lambda *_: {"broken": fault()})
    with pytest.raises(mg.MorphogenError, match=f"the objective 'mine' failed .*{message}"):
        mg.resume(run, 3, workers=1)
    assert run.summary()["generations"] == 2
    mg.objective("mine")(lambda trace, _: trace.speed)
    assert mg.resume(run, workers=0).summary()["generations"] == 3


@pytest.mark.parametrize("build", [lambda: None, lambda: mg.Ground((mg.Block((-1, 1), (-1, 1), 0.1),))])
def test_a_failing_terrain_is_named(build):
    mg.terrain("mine")(lambda *_: build())
    with pytest.raises(mg.MorphogenError, match="the terrain 'mine' failed"):
        mg.evaluate("quadruped", settings={"task.terrain.kind": "mine"}, workers=0)


def test_a_function_that_cannot_travel_to_a_worker_is_explained():
    lock = threading.Lock()
    mg.objective("locked")(lambda *_: lock.locked())
    with pytest.raises(mg.MorphogenError, match="cannot be sent to a worker"):
        mg.evaluate("quadruped", settings=SHORT | {"task.objective.kind": "locked"}, workers=1)


def test_a_bundled_name_cannot_be_taken():
    with pytest.raises(mg.InputError, match="no bundled one has"):
        mg.objective("travel")


def test_a_task_file_cannot_run_code_but_a_plugin_can():
    Path("mine.py").write_text("import morphogen\nopen('ran', 'w')\nmorphogen.objective('mine')(lambda *_: -2)")
    Path("mine.toml").write_text("duration = 0.2\nobjective.kind = 'mine'")
    assert "--plugin" in cli("evaluate", "quadruped", "--task", "mine.toml", code=2).stderr
    assert not Path("ran").exists()
    assert cli_json("evaluate", "quadruped", "--task", "mine.toml", "--plugin", "mine.py")[0]["fitness"] == -2


def test_a_trace_gives_touch_and_the_position_of_every_part():
    traces = []
    mg.objective("spy")(lambda trace, _: traces.append(trace) or 0)
    (row,) = mg.evaluate(
        "quadruped", trials=1, settings=SHORT | {"task.objective.kind": "spy"}, trajectories=".", workers=0
    )
    with np.load(row["trajectory"]) as saved:
        assert np.array_equal(traces[0].positions, saved["part_centres"])
        assert np.array_equal(traces[0].touch, saved["touch"])
    assert 0 < traces[0].touch.mean() < 4 / 9


def test_an_objective_that_has_no_value_for_a_statue_still_works():
    mg.objective("thrift")(lambda trace, _: trace.speed / trace.work)
    settings = {"task.duration": 2, "task.objective.kind": "thrift", "task.objective.buzz": 1}
    (row,) = mg.evaluate("quadruped", trials=1, settings=settings, workers=0)
    assert 0 <= row["fitness"] < row["terms"]["thrift"]


def evolved_for(objective, **settings):
    settings |= {"task.objective.kind": objective, "task.duration": 2.4, "selection.verify_trials": 0}
    return mg.evolve(tiny(settings, generations=3), start_from="champion-slope", workers=0)


def test_an_objective_that_declares_no_forecast_is_never_stopped_early():
    mg.objective("distance")(lambda trace, _: trace.progress[-1])
    usual, patient = (evolved_for("distance", selection={"stop_early": stop}) for stop in (True, False))
    assert usual.summary()["history"] == patient.summary()["history"]


def test_an_objective_that_declares_its_forecast_is_stopped_by_it_and_the_score_says_so():
    def whole_way(trace, objective, duration):
        return trace.speed * duration

    mg.objective("distance", forecast=whole_way)(lambda trace, _: trace.progress[-1])
    mg.check_objective("distance")
    run = evolved_for("distance", mutation={"step": [0.5, 0.5]})
    assert query(run.folder, "SELECT DISTINCT basis, trials FROM members WHERE status = 'stopped'") == [("forecast", 0)]


@pytest.mark.parametrize(
    ("options", "function", "message"),
    [
        ({"forecast": "progress"}, lambda trace, _: 20 * trace.progress[-1], "forecast gave"),
        ({"needs": []}, lambda trace, _: trace.work, "needs is"),
        ({}, lambda trace, _: np.random.default_rng().random(), "terms does not repeat"),
    ],
)
def test_an_objective_that_breaks_its_contract_is_told_how(options, function, message):
    mg.objective("mine", **options)(function)
    with pytest.raises(mg.InputError, match=f"'mine' breaks its contract: {message}"):
        mg.check_objective("mine")


def test_what_an_objective_prints_on_a_worker_is_seen(capsys):
    mg.objective("noisy")(lambda *_: print("heard") or 1)  # noqa: T201
    mg.evaluate("quadruped", trials=2, settings={"task.duration": 2, "task.objective.kind": "noisy"}, workers=1)
    assert capsys.readouterr().out == "heard\nheard\n"


@pytest.mark.parametrize("workers", [0, 1])
def test_what_a_plugin_prints_stays_out_of_json(workers):
    Path("mine.py").write_text(
        "import morphogen\nprint('loaded')\nmorphogen.objective('mine')(lambda *_: print('heard') or 1)"
    )
    options = (
        "--plugin",
        "mine.py",
        "--set",
        "task.objective.kind=mine",
        "--trials",
        1,
        "--workers",
        workers,
        "--json",
    )
    result = cli("evaluate", "quadruped", *options)
    # Whether progress is shown in between depends on the machine's speed.
    printed = [line for line in result.stderr.splitlines() if not line.startswith("trials: ")]
    assert (json.loads(result.stdout)[0]["fitness"], printed[:2]) == (1, ["loaded", "heard"])
