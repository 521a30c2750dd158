"""What earlier releases stored must open, whole, in every later one. Never rewrite these files."""

import json
import shutil
from pathlib import Path

import pytest

import morphogen as mg
from morphogen.runs.edits import is_edited
from morphogen.runs.heredity import creature_of

STORED = Path(__file__).parent
RUNS = {
    "0.1.0/run": ("0.1.0/summary.json", "0.1.0/robot.json"),
    "0.3.1/developmental": ("0.3.1/developmental.json", "0.3.1/developmental-robot.json"),
    "0.3.1/direct": ("0.3.1/direct.json", "0.3.1/direct-robot.json"),
}


def read(name):
    return json.loads((STORED / name).read_text())


def holds(now, then):
    """Whether a document has all that an older one had. It may have gained keys."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    # From Python 3.12 on, `sum` rounds differently, and a body's mass is summed anew.
    return now == (pytest.approx(then, rel=1e-14, abs=0) if isinstance(then, float) else then)


@pytest.mark.parametrize("name", RUNS)
def test_a_stored_run_shows_without_being_changed_and_goes_on(name):
    summary, robot = RUNS[name]
    run, then = mg.Run(shutil.copytree(STORED / name, "run")), read(summary)
    assert holds(run.summary(), then)
    assert mg.load_robot(run) == mg.load_robot(STORED / robot)
    assert Path("run/run.sqlite").read_bytes() == (STORED / name / "run.sqlite").read_bytes()
    longer = mg.resume(run, then["generations"] + 1, workers=0).summary()
    assert longer["finished"]
    assert holds(longer["history"][:-1], then["history"])
    assert not run.experiment.selection.screen
    assert {row["basis"] for row in run.table() if 0 < row["born"] == row["last_generation"] < then["generations"]} <= {
        "unknown",
        None,
    }


def test_a_run_of_format_2_shows_the_same_and_goes_on():
    run, then = mg.Run(shutil.copytree(STORED / "format-2/run", "run")), read("format-2/summary.json")
    assert holds(run.summary(), then)
    longer = mg.resume(run, 3, workers=0).summary()
    assert holds(longer["history"][:-1], then["history"])
    assert (longer["finished"], longer["evaluations"]) == (True, 12)


def test_a_stored_run_gives_the_same_mechanism_and_a_report():
    run = shutil.copytree(STORED / "0.3.1/developmental", "run")
    assert mg.mechanism(run) | {"duplicates": mg.duplicates(run)} == read("0.3.1/mechanism.json")
    assert "Gene family tree" in mg.report(run, "report.html", workers=0).read_text()


@pytest.mark.parametrize(
    "name",
    [*(robot for _, robot in RUNS.values()), *sorted(STORED.glob("*/champions/*.json"))],
    ids=lambda name: Path(name).stem,
)
def test_a_stored_genome_grows_the_same_creature(name):
    robot = mg.load_robot(STORED / name)
    breeder = mg.Breeder(start_from=robot)
    grown = breeder.develop(breeder.found())
    assert grown.genome == robot.genome
    assert not is_edited(creature_of(robot), creature_of(grown))


@pytest.mark.parametrize(
    ("name", "study", "settings"), [("study", STORED / "0.3.1/study.toml", {}), ("xor", "xor", {"seeds": 2})]
)
def test_a_finished_study_prints_the_same_results(name, study, settings):
    folder = shutil.copytree(STORED / "0.3.1" / name, "out")
    assert holds(mg.compare(study, folder, settings=settings, workers=0), read(f"0.3.1/{name}.json"))


@pytest.mark.parametrize("release", ["0.1.0", "0.3.1"])
def test_a_stored_experiment_file_opens_with_its_own_values(release):
    experiment = mg.Experiment.load(STORED / release / "experiment.toml")
    assert (experiment.population.size, experiment.generations) == (100, 70)


def test_a_stored_study_takes_more_seeds_by_its_own_method_and_still_refuses_other_settings():
    folder, study = shutil.copytree(STORED / "0.3.1/study", "out"), STORED / "0.3.1/study.toml"
    with pytest.raises(mg.InputError, match=r"selection\.screen = False, not True"):
        mg.compare(study, folder, settings={"selection.screen": True}, workers=0)
    mg.compare(study, folder, settings={"seeds": 3}, workers=0)
    assert not mg.Run("out/runs/usual/seed2").experiment.selection.screen


def test_a_stored_task_file_opens():
    assert mg.load_task(STORED / "0.1.0/task.toml").goal.bearing == (0.8, 1.3)
