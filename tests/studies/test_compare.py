import csv
import json
import signal
import subprocess
from pathlib import Path

import psutil
import pytest

import morphogen as mg
from morphogen.bundled import bundled
from morphogen.studies.body_match import BodyMatch, mismatch
from morphogen.studies.study import load_study
from tests.evaluation.test_evaluator import workers_of
from tests.support import COMMAND, TINY, cli, cli_json, commands_in, contents, query, wait_until

SMALL = "\n".join(f"{key} = {value}" for key, value in TINY.items())
STUDY = f"""description = "<b>Does</b> it pay?"
seeds = 2
evaluations = 60
[experiment]
physics.engine = "mujoco"
{SMALL}
[[conditions]]
name = "usual"
[[conditions]]
name = "big and plain"
population.size = 20
mutation.duplicate_gene = 0
"""


def write_study(text=STUDY, name="study.toml"):
    Path(name).write_text(text)
    return name


def untimed(document):
    if isinstance(document, dict):
        return {key: untimed(value) for key, value in document.items() if key != "cpu_seconds"}
    return list(map(untimed, document)) if isinstance(document, list) else document


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    return folder / "out", mg.compare(write_study(name=folder / "study.toml"), folder / "out", seed=5, workers=0)


def test_each_run_is_the_one_that_evolve_makes_at_the_same_cost(finished):
    folder, summary = finished
    assert [each["name"] for each in summary["conditions"]] == ["usual", "big and plain"]
    runs = [run for each in summary["conditions"] for run in each["runs"]]
    assert [(run["seed"], run["evaluations"], run["solved"]) for run in runs] == [(5, 60, None), (6, 60, None)] * 2
    settings = TINY | {"physics.engine": "mujoco", "population.size": 20, "mutation.duplicate_gene": 0}
    alone = mg.evolve(mg.Experiment(seed=6, generations=3).changed(settings), workers=0)
    assert contents(alone.folder) == contents(folder / "runs/big and plain/seed6")
    assert runs[-1]["score"] == alone.summary()["champion"]["fitness"]


def test_the_tables_and_the_page_hold_the_results(finished):
    folder, summary = finished
    rows = {path.stem: list(csv.DictReader(path.read_text().splitlines())) for path in folder.glob("*.csv")}
    assert [float(row["score"]) for row in rows["runs"]] == [
        r["score"] for c in summary["conditions"] for r in c["runs"]
    ]
    assert [int(row["evaluations"]) for row in rows["curves"]] == [10, 20, 30, 40, 50, 60] * 2 + [20, 40, 60] * 2
    assert float(rows["comparisons"][0]["p_holm"]) == summary["comparisons"][0]["p_holm"]
    page = (folder / "study.html").read_text()
    assert "&lt;b&gt;Does" in page
    assert (page.count("<iframe"), page.count("robot file")) == (2, 4)
    assert "population.size = 20" in page
    passed = sum(run["measures"]["verified"] for run in summary["conditions"][0]["runs"])
    assert f"<td>{passed:.0f} of 2</td>" in page
    assert summary["conditions"][0]["verified"] == int(rows["conditions"][0]["verified"]) == passed


def test_a_killed_study_goes_on_to_the_same_results(finished):
    words = ["compare", write_study(), "--out", "out", "--seed", "5", "--workers", "2"]
    with subprocess.Popen([*COMMAND, *words], stderr=subprocess.DEVNULL) as process:
        wait_until(lambda: list(Path("out").glob("runs/*/seed6/clock.json")))
        process.send_signal(signal.SIGKILL)
    done = {path: path.read_text() for path in Path("out").glob("runs/*/*/result.json")}
    assert 0 < len(done) < 4
    assert untimed(cli_json(*words)) == untimed(finished[1])
    assert all(path.read_text() == text for path, text in done.items())


def test_more_seeds_can_be_added_but_other_settings_are_refused():
    first = mg.compare("xor", "out", settings={"seeds": 2}, workers=0)
    more = mg.compare("XOR", "out", settings={"seeds": 3}, workers=0)
    assert more["conditions"][0]["runs"][:2] == first["conditions"][0]["runs"]
    with pytest.raises(mg.InputError, match=r"population\.survival = 0.2, not 0.5; choose another folder"):
        mg.compare("xor", "out", settings={"population.survival": 0.5}, workers=0)


def test_the_page_gives_the_command_that_repeats_the_study():
    options = ["--seed", 3, "--set", "seeds=1", "--set", "evaluations=100", "--set", "target.variation=0.2"]
    summary = cli_json("compare", "body-match", "--out", "out", *options)
    (command,) = commands_in("out/study.html")
    assert untimed(cli_json(*command)) == untimed(summary)
    assert [each["name"] for each in summary["conditions"]] == ["duplication", "random-addition", "fixed-length"]


def test_an_objective_of_the_users_reaches_the_workers():
    Path("mine.py").write_text("import morphogen as mg\nmg.objective('seven')(lambda trace, objective: 7.0)")
    options = [
        "--plugin",
        "mine.py",
        "--set",
        "task.objective.kind=seven",
        "--set",
        "evaluations=20",
        "--set",
        "seeds=1",
    ]
    cli("compare", write_study(), "--out", "out", "--workers", 1, *options)
    assert query("out/runs/usual/seed0", "SELECT max(score) FROM members") == [(7.0,)]


def test_naming_a_task_keeps_the_changes_to_it_and_finds_its_file_where_it_was_named():
    Path("inner").mkdir()
    for folder, slope in (("inner", 0.1), (".", 0.2)):
        Path(folder, "hill.toml").write_text(f"terrain.slope = {slope}")
    path = write_study(STUDY + 'task = "hill.toml"', "inner/study.toml")
    tasks = [each.experiment.task for each in load_study(path, {"task": "hill.toml"}).conditions.values()]
    assert [(task.terrain.slope, task.duration) for task in tasks] == [(0.2, 0.6), (0.1, 0.6)]


def test_a_run_that_fails_is_named():
    with pytest.raises(mg.InputError, match=r"runs/duplication/seed0: target: no such body"):
        mg.compare("body-match", "out", settings={"encoding.max_links": 2}, workers=1)


@pytest.mark.parametrize("name", ["xor", "double-pole"])
def test_the_core_solves_a_published_problem(name):
    summary = mg.compare(name, "out", settings={"seeds": 2}, workers=2)
    for run in summary["conditions"][0]["runs"]:
        assert run["solved"]
        assert run["evaluations"] < summary["evaluations"]
        assert name != "xor" or run["measures"]["hidden_neurons"] >= 1


def test_a_run_that_spends_its_budget_is_not_solved():
    summary = mg.compare("double-pole-no-velocity", "out", settings={"seeds": 1, "evaluations": 200}, workers=0)
    assert [(run["solved"], run["evaluations"]) for run in summary["conditions"][0]["runs"]] == [(False, 200)]
    assert json.loads(Path("out/runs/neat/seed0/result.json").read_text())["solved"] is False


def test_a_target_varies_by_the_amount_asked_and_only_itself_matches_it():
    def spread(variation):
        parts = BodyMatch(target={"variation": variation}).draw_target(0)
        lengths = [part.length for part in parts if part.name.endswith("_a")]
        assert mismatch(parts, parts, 0.28) == 0
        assert mismatch(parts[:-2], parts, 0.28) == pytest.approx(2 / 20)
        return max(lengths) - min(lengths)

    assert spread(0) == pytest.approx(0)
    assert 0 < spread(0.05) < spread(0.2)


@pytest.mark.parametrize("name", bundled("studies"))
def test_a_bundled_study_can_run_and_its_conditions_differ(name):
    study = load_study(name)
    assert study.seeds >= 10
    assert all(problem.runner() for problem in study.conditions.values())
    assert len({problem.model_dump_json() for problem in study.conditions.values()}) == len(study.conditions)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("evaluations = 60", "evaluations = 50", "give a multiple of 10 and 20"),
        ("evaluations = 60", "", "'evaluations' is missing"),
        ("seeds = 2", "seed = 2", "did you mean 'seeds'"),
        ("seeds = 2", "format = 2", "upgrade morphogen"),
        ("seeds = 2", 'problem = "xor"', "unknown key"),
        ("big and plain", "Usual", "two conditions are named"),
        ("big and plain", "../up", "start with a letter"),
        ("population.size = 20", "population.sise = 20", "condition 'big and plain'.*did you mean 'population.size'"),
        ("population.size = 20", "generations = 20", "set the study's evaluations"),
        ("population.size = 20", "founders.random_genes = 100", "raise encoding.max_genes"),
    ],
)
def test_a_mistake_is_named_before_anything_runs(old, new, message):
    with pytest.raises(mg.InputError, match=message):
        mg.compare(write_study(STUDY.replace(old, new)), "out")
    assert not Path("out").exists()


BONUS = """import morphogen as mg

WEIGHTS = {"speed": 1.0}

def scaled(speed):
    return WEIGHTS["speed"] * speed

@mg.objective("bonus")
def bonus(trace, objective):
    return scaled(trace.speed) + objective.options.get("bonus", 0.0)
"""
ONE_RUN = f"""seeds = 1
evaluations = 10
[experiment]
task.objective.kind = "bonus"
{SMALL}
[[conditions]]
name = "only"
"""


def test_a_study_never_prints_results_of_other_options_or_other_code():
    Path("studies").mkdir()
    Path("mine.py").write_text(BONUS.replace("scaled(trace.speed)", "1 / 0"))
    words = (
        "compare",
        write_study(ONE_RUN, "studies/bonus.toml"),
        "--out",
        "out",
        "--plugin",
        "mine.py",
        "--workers",
        0,
    )
    assert "ZeroDivisionError" in cli(*words, code=1).stderr
    Path("mine.py").write_text(BONUS)
    first = cli_json(*words)
    assert "options.bonus = None, not 100" in cli(*words, "--set", "task.objective.options.bonus=100", code=2).stderr
    Path("mine.py").write_text(BONUS.replace("1.0", "2.0"))
    assert "objective bonus was edited" in cli(*words, code=2).stderr
    Path("mine.py").write_text(f"# Only a comment is new.\n{BONUS}")
    assert cli_json(*words) == first
    (command,) = commands_in("out/study.html")
    assert untimed(cli_json(*command, "--workers", 0)) == untimed(first)


def test_an_option_that_was_set_cannot_be_left_out_later():
    mg.objective("bonus")(lambda trace, objective: trace.speed + objective.options.get("bonus", 0.0))
    mg.compare(write_study(ONE_RUN), "out", settings={"task.objective.options.bonus": 1}, workers=0)
    with pytest.raises(mg.InputError, match=r"options\.bonus = 1, not None"):
        mg.compare("study.toml", "out", workers=0)


def test_a_study_outlasts_a_dead_worker(finished):
    words = ["compare", write_study(), "--out", "out", "--seed", "5", "--workers", "2", "--json"]
    with psutil.Popen([*COMMAND, *words], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        wait_until(lambda: list(Path("out").glob("runs/*/*/clock.json")))
        workers_of(process)[0].kill()
        assert untimed(json.loads(process.communicate()[0])) == untimed(finished[1])


def test_runs_that_stop_at_a_fitness_count_as_solved():
    mg.objective("bonus")(lambda *_: 7.0)
    summary = mg.compare(write_study(ONE_RUN), "out", settings={"evaluations": 50, "stop.fitness": 7}, workers=0)
    assert [(run["solved"], run["evaluations"]) for run in summary["conditions"][0]["runs"]] == [(True, 10)]


def test_runs_with_the_same_settings_are_copied_from_another_study_and_others_are_run(finished):
    folder, summary = finished
    other = STUDY.replace('"usual"', '"renamed"').replace("mutation.duplicate_gene = 0\n", "mutation.connect = 0\n")
    again = mg.compare(write_study(other), "out", seed=5, reuse=folder, workers=0)
    (shared, own), (first, second) = again["conditions"], summary["conditions"]
    assert shared["runs"] == first["runs"]
    assert own["cpu_seconds"] != second["cpu_seconds"]
    with pytest.raises(mg.InputError, match="holds no study"):
        mg.compare("study.toml", "out", reuse="nowhere")


def test_a_task_can_change_in_mid_run_and_the_score_is_on_the_new_one():
    settings = {"seeds": 1, "change.task": "swim", "change.after": 0.34}
    summary = mg.compare(write_study(), "out", settings=settings, workers=0)
    run = mg.Run("out/runs/usual/seed0")
    assert {"generation": 2, "key": "task.name", "old": "flat", "new": "swim"} in run.changes()
    champion = run.summary()["champion"]
    assert (run.generations(), champion["held_out_trials"], run.champion().task["name"]) == (6, 3, "swim")
    assert summary["conditions"][0]["runs"][0]["score"] == champion["fitness"]
    assert mg.compare("study.toml", "out", settings=settings, workers=0) == summary
