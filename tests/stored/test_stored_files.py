"""What earlier releases stored must open, whole, in every later one. Never rewrite these files."""

import json
import shutil
from pathlib import Path

import pytest

import morphogen as mg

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
    return now == then


@pytest.mark.parametrize("name", RUNS)
def test_a_stored_run_shows_without_being_changed_and_goes_on(name):
    summary, robot = RUNS[name]
    run, then = mg.Run(shutil.copytree(STORED / name, "run")), read(summary)
    assert holds(run.summary(), then)
    assert run.champion() == mg.load_robot(STORED / robot)
    assert Path("run/run.sqlite").read_bytes() == (STORED / name / "run.sqlite").read_bytes()
    longer = mg.resume(run, then["generations"] + 1, workers=0).summary()
    assert longer["finished"]
    assert holds(longer["history"][:-1], then["history"])


def test_a_stored_run_gives_the_same_mechanism_and_a_report():
    run = shutil.copytree(STORED / "0.3.1/developmental", "run")
    assert mg.mechanism(run) | {"duplicates": mg.duplicates(run)} == read("0.3.1/mechanism.json")
    assert "Gene family tree" in mg.report(run, "report.html", workers=0).read_text()


@pytest.mark.parametrize("name", [robot for _, robot in RUNS.values()])
def test_a_stored_genome_grows_the_same_creature(name):
    robot = mg.load_robot(STORED / name)
    first = mg.evolve(mg.Experiment(generations=1).changed(BRIEF), "run", start_from=robot, workers=0)
    assert len(first.individual(0).genome) == len(read(name)["genome"]["genes"])


BRIEF = {"population.size": 2, "task.duration": 0.2, "selection": {"verify_trials": 1, "held_out_trials": 1}}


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


def test_a_stored_task_file_opens():
    assert mg.load_task(STORED / "0.1.0/task.toml").goal.bearing == (0.8, 1.3)
