import csv
import os
import pty
import shlex
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support import COMMAND, TINY_OPTIONS, cli, cli_json, script

EVOLVE = ("evolve", "--generations", 2, "--workers", 0, *TINY_OPTIONS)


def test_evolve_prints_what_show_prints():
    summary = cli_json(*EVOLVE, "--out", "run", "--seed", 1, "--task", "flat")
    assert summary == cli_json("show", "run")
    assert (summary["generations"], summary["evaluations"], summary["seed"]) == (2, 20, 1)
    assert 0 < summary["simulated_seconds"] <= 3 * 20 * 0.7
    assert {"generation", "best", "mean", "species", "population"} <= summary["history"][1].keys()
    cli("export", "run", "--out", "champion.json")
    robot = cli_json("show", "champion.json")
    assert {"links", "limbs", "body_length", "genes", "expressed_genes", "expressed_duplicates"} <= robot.keys()
    assert robot.items() <= summary["champion"].items()


def test_evolve_reports_in_plain_lines_and_suggests_commands_that_work():
    result = cli(*EVOLVE, "--out", "my [bold]run")
    assert "\x1b" not in result.stderr + result.stdout
    first, last = (line for line in result.stderr.splitlines() if line.startswith("generation"))
    assert all(word in first for word in ("best", "species", "genes", "links", "left"))
    # Generations are counted as in the history below.
    assert (first.split()[1], last.split()[1]) == ("0", "1")
    suggestions = [shlex.split(line)[1:] for line in result.stdout.partition("Try next:\n")[2].splitlines()]
    assert ["replay", "my [bold]run"] in suggestions
    for words in suggestions:
        if words[0] != "replay":
            cli(*words)


def test_evolve_draws_a_live_bar_in_a_terminal():
    screen, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "100"}
    process = subprocess.Popen([*COMMAND, *map(str, EVOLVE)], stderr=terminal, stdout=terminal, env=environment)
    os.close(terminal)
    shown = b""
    with suppress(OSError):
        while chunk := os.read(screen, 4096):
            shown += chunk
    os.close(screen)
    assert process.wait() == 0
    assert all(piece in shown.decode() for piece in ("━", "generation 1  best", "Try next"))


def test_init_writes_a_file_that_evolve_reads_and_never_overwrites_it():
    cli("init")
    Path("experiment.toml").write_text(Path("experiment.toml").read_text().replace("seed = 0", "seed = 7"))
    cli("init", code=2)
    assert cli_json(*EVOLVE, "experiment.toml")["seed"] == 7


def test_list_names_the_bundled_robots_and_tasks():
    listed = cli_json("list")
    assert "quadruped" in [robot["name"] for robot in listed["robots"]]
    tasks = {"flat", "rough", "slope", "stairs", "follow", "swim", "jump", "gap", "push", "cube"}
    assert {task["name"] for task in listed["tasks"]} == tasks
    assert "champion-flat" in cli("list").stdout


def test_evaluate_writes_the_same_rows_as_json_and_csv():
    words = ("quadruped", "nobody", "--trials", 2, "--set", "task.duration=1", "--set", "physics.engine=pybullet")
    rows = cli_json("evaluate", *words, "--csv", "rows.csv")
    assert [row["status"] for row in rows] == ["ok", "ok", "unreadable", "unreadable"]
    written = csv.DictReader(Path("rows.csv").read_text().splitlines())
    assert [float(row["speed"]) if row["speed"] else None for row in written] == [row["speed"] for row in rows]


def test_mutate_writes_a_robot_with_one_more_gene():
    before = cli_json("show", "champion-flat")
    cli("mutate", "champion-flat", "--operator", "duplicate", "--out", "mutant.json")
    after = cli_json("show", "mutant.json")
    assert (after["genes"], after["links"]) == (before["genes"] + 1, before["links"])
    assert "copy of" in cli("show", "mutant.json").stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("evolve --set population.sise=5", "did you mean 'population.size'"),
        ("evolve --set population.size", "KEY=VALUE"),
        ("evolve --generations 0", "generations = 0"),
        ("evolve --task flta", "did you mean 'flat'"),
        ("mutate quadruped --operator perturb --out mutant.json", "has no genome"),
        ("evolve --workers -1", "workers = -1"),
        ("evolve --out /dev/null/run", "cannot keep a run there"),
        ("evolve missing.toml", "missing.toml: cannot read it"),
        ("evolve --colour red", "No such option"),
        ("evolve --set task.objective.kind=trvel", "did you mean 'travel'"),
        ("evolve --plugin missing.py", "missing.py"),
        ("verify quadruped --trials 0", "trials = 0"),
        ("render quadruped --out film.avi", "unknown suffix '.avi'"),
        ("render quadruped --out /dev/null/film.mp4", "cannot write there"),
        ("render quadruped --out film.gif --size big", "WIDTHxHEIGHT"),
        ("render quadruped --out film.gif --size 5x5", "between 16 and"),
        ("render quadruped --out film.gif --size 4000x4000", "too large for a GIF"),
        ("render quadruped --out film.gif --film lineage", "not a run"),
        ("knockout quadruped --out genes.png", "has no genome"),
        ("resume nowhere", "not a run"),
        ("show quadruper", "did you mean 'quadruped'"),
        ("evaluate nobody", "no robot file"),
        ("evaluate quadruped --trials 0 --csv rows.csv", "trials = 0"),
        ("evaluate quadruped --seed -1", "seed = -1"),
        ("evaluate quadruped --csv /dev/null/rows.csv", "cannot write there"),
        ("evolve --set physics.engine=ode", "choose from pybullet, mujoco"),
        ("evolve --set encoding.kind=drect", "did you mean 'direct'"),
        ("evolve --set search.kind=anneal", "did you mean 'neat'"),
        ("evolve --from champion-flat --set encoding.max_genes=6", "raise encoding.max_genes"),
        ("export quadruped --out robot.obj", "unknown suffix '.obj'"),
    ],
)
def test_bad_input_exits_2_before_any_work_and_leaves_nothing(words, message):
    result = cli(*words.split(), code=2)
    assert message in result.stderr
    assert not list(Path().iterdir())


def test_verify_exits_1_for_a_score_that_is_not_real():
    verdict = cli_json("verify", "quadruped", "--task", "jump", "--trials", 1, "--set", "task.duration=1", code=1)
    assert verdict["passed"] is False
    assert {"name": "held_out", "value": 0.0, "passed": False}.items() <= verdict["checks"][0].items()
    assert "Verified" in cli("verify", "quadruped", "--trials", 2, "--set", "task.duration=3").stdout


def test_ctrl_c_during_the_first_imports_prints_no_traceback():
    program = """
import os, runpy, signal, sys

library, sys.argv[1:] = sys.argv[1], ["show", "quadruped"]

class Interrupter:
    def find_spec(self, name, *_):
        if name == library:
            os.kill(os.getpid(), signal.SIGINT)

sys.meta_path.insert(0, Interrupter())
runpy.run_module("morphogen", run_name="__main__")
"""
    for library in ("numpy", "typer", "pydantic"):
        assert script(program, library, code=130).stderr == ""


@pytest.mark.parametrize("words", ["--help", "list", "show champion-flat", "export champion-flat --out robot.urdf"])
def test_commands_that_simulate_nothing_load_no_engine_and_no_compiler(words):
    loaded = cli(*words.split(), env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr.split()
    assert "typer" in loaded
    assert not {"numba", "mujoco", "pybullet", "gymnasium"} & set(loaded)


@pytest.mark.parametrize(
    ("words", "sign"),
    [
        ("evaluate quadruped", "trials: 0 of 5"),
        ("verify quadruped", "verifying: 0 of"),
        ("knockout champion-jump", "knock-outs"),
    ],
)
def test_a_long_job_shows_progress_in_a_pipe(words, sign):
    Path("slow.py").write_text("import morphogen, time\nmorphogen.objective('slow')(lambda *_: time.sleep(20) or 0)")
    options = ["--plugin", "slow.py", "--set", "task.objective.kind=slow", "--workers", "0"]
    with subprocess.Popen([*COMMAND, *words.split(), *options], stderr=subprocess.PIPE, text=True) as process:
        first_line = process.stderr.readline()
        process.send_signal(signal.SIGINT)
    assert (first_line.startswith(sign), process.returncode) == (True, 130)
