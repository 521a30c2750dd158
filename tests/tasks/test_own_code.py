import threading
from pathlib import Path

import pytest

import morphogen as mg
from tests.support import cli, cli_json, tiny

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
