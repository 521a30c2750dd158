"""Builders that tests in several folders share."""

import html
import json
import os
import re
import shlex
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

import morphogen as mg
from morphogen.bundled import bundled
from morphogen.evaluation.outcome import Job
from morphogen.runs.lookup import conditions_for
from morphogen.schema import merge

ROOT = Path(__file__).parent.parent
FIRST_CHAMPIONS = ROOT / "tests" / "stored" / "0.3.1" / "champions"
CHAMPION_TASKS = [name.removeprefix("champion-") for name in bundled("robots") if name.startswith("champion-")]
TINY = {
    "population.size": 10,
    "task.duration": 0.6,
    "task.settle": 0.1,
    "encoding.max_links": 11,
    "physics.hz": 120,
    "mutation.duplicate_gene": 0.3,
    "selection.finalists": 2,
    "selection.final_trials": 2,
    "selection.held_out_trials": 3,
    "selection.verify_trials": 1,
}
TINY_OPTIONS = [word for key, value in TINY.items() for word in ("--set", f"{key}={value}")]
COMMAND = [sys.executable, "-m", "morphogen"]
# Every shape and kind of joint, with the parts in another order than the engines'.
CHIMERA = mg.Body(
    (
        mg.Part("shell", (0, 0, 0), (-0.3, 0, 0), 0.03, trunk=True, shape="box", width=(0, 0.16, 0.04)),
        mg.Part("leg", (-0.1, 0.08, 0), (-0.1, 0.25, -0.1), 0.02, mg.Joint("shell", (1, 0, 0), 1, 3, (0, 0, 1))),
        mg.Part(
            "fin",
            (-0.2, -0.08, 0),
            (-0.2, -0.3, 0),
            0.008,
            mg.Joint("shell", (1, 0, 0), 1, 1),
            shape="box",
            width=(0.1, 0, 0.03),
        ),
        mg.Part(
            "foot", (-0.1, 0.25, -0.1), (-0.1, 0.25, -0.18), 0.04, mg.Joint("leg", (1, 0, 0), 0, 0), shape="sphere"
        ),
        mg.Part("toe", (-0.06, 0.25, -0.16), (0.04, 0.25, -0.16), 0.015, mg.Joint("foot", (0, 1, 0), 1, 0.5)),
    )
)


def tiny(settings=None, **keywords):
    return mg.Experiment(**keywords).changed(TINY).changed(settings or {})


def job(robot="quadruped", task="flat", trial=0, hz=240, engine="pybullet", **task_changes):
    robot = mg.load_robot(robot)
    conditions = conditions_for(None, task, {"task": task_changes, "physics": {"hz": hz, "engine": engine}})
    return Job(mg.Creature(robot.body, robot.controller), conditions.in_trial(0, trial))


def with_controller(robot, **changes):
    robot = mg.load_robot(robot)
    return replace(robot, controller=replace(robot.controller, **changes))


def robot_data(name="quadruped", **changes):
    return merge(json.loads(bundled("robots")[name].read_text()), changes)


def write_json(name, data):
    Path(name).write_text(json.dumps(data))
    return name


def cli(*words, code=0, **options):
    result = subprocess.run([*COMMAND, *map(str, words)], capture_output=True, text=True, timeout=300, **options)
    assert result.returncode == code, result.stderr
    assert "Traceback" not in result.stderr
    return result


def cli_json(*words, **options):
    def refuse(constant):
        raise AssertionError(f"{constant} is not strict JSON")

    return json.loads(cli(*words, "--json", **options).stdout, parse_constant=refuse)


def query(folder, sql):
    with closing(sqlite3.connect(Path(folder, "run.sqlite"), timeout=60)) as database:
        return database.execute(sql).fetchall()


def contents(folder):
    """Everything in a run that must repeat exactly."""
    tables = ("generations", "genomes", "individuals", "species", "members", "hearings", "elites", "state")
    latest = "SELECT * FROM champions ORDER BY generations DESC LIMIT 1"
    return {table: query(folder, f"SELECT * FROM {table}") for table in tables} | {"champion": query(folder, latest)}


def commands_in(page):
    """Those that a page gives to repeat its work, as arguments for `cli`."""
    block = Path(page).read_text().split('id="commands">')[1].split("</pre>")[0]
    return [shlex.split(line)[1:] for line in html.unescape(block).splitlines()]


def blocks(page):
    """The language, the mark and the text of each block of code in a page of the manual."""
    return re.findall(r"^```(\w+) ?([^\n]*)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def write_files_of(page):
    for _, mark, text in blocks(page):
        if title := re.fullmatch(r'title="(.+)"', mark):
            Path(title[1]).write_text(text)


def files_here():
    return {path.as_posix(): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def script(text, *words, code=0, **options):
    """Run a Python program in a process of its own."""
    result = subprocess.run(
        [sys.executable, "-c", text, *words], capture_output=True, text=True, timeout=300, **options
    )
    assert result.returncode == code, result.stderr
    return result


def needs(program):
    """Skip a test on a machine that lacks the program, but never in CI."""
    if not shutil.which(program):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


def blinded(robot):
    links = mg.load_robot(robot).controller.connections
    return with_controller(robot, connections=tuple(link for link in links if not link.source.startswith("goal_")))
