import csv
import os
import pty
import shlex
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support import COMMAND, TINY_OPTIONS, cli, cli_json

EVOLVE = ("evolve", "--generations", 2, "--workers", 0, *TINY_OPTIONS)


def test_evolve_prints_what_show_prints():
    summary = cli_json(*EVOLVE, "--out", "run", "--seed", 1, "--task", "flat")
    assert summary == cli_json("show", "run")
    assert (summary["generations"], summary["evaluations"], summary["seed"]) == (2, 20, 1)
    assert 0 < summary["simulated_seconds"] <= 20 * 0.7 + 1e-9
    assert {"generation", "best", "mean", "species", "population"} <= summary["history"][1].keys()
    cli("export", "run", "--out", "champion.json")
    robot = cli_json("show", "champion.json")
    assert {"links", "limbs", "body_length", "genes", "expressed_genes", "expressed_duplicates"} <= robot.keys()
    assert robot.items() <= summary["champion"].items()


def test_evolve_reports_in_plain_lines_and_suggests_commands_that_work():
    result = cli(*EVOLVE, "--out", "my [bold]run")
    assert "\x1b" not in result.stderr + result.stdout
    assert all(word in result.stderr.splitlines()[1] for word in ("best", "species", "genes", "links", "left"))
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
    assert all(piece in shown.decode() for piece in ("━", "2/2  best", "Try next"))


def test_init_writes_a_file_that_evolve_reads_and_never_overwrites_it():
    cli("init")
    Path("experiment.toml").write_text(Path("experiment.toml").read_text().replace("seed = 0", "seed = 7"))
    cli("init", code=2)
    assert cli_json(*EVOLVE, "experiment.toml")["seed"] == 7


def test_list_names_the_bundled_robots_and_tasks():
    listed = cli_json("list")
    assert "quadruped" in [robot["name"] for robot in listed["robots"]]
    assert {task["name"] for task in listed["tasks"]} == {"flat", "rough", "slope", "stairs", "follow", "swim", "jump"}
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
        ("evolve --from quadruped", "has no genome"),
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
