"""Builders that tests in several folders share."""

import json
import os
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
from morphogen.physics.settings import Physics
from morphogen.schema import merge
from morphogen.tasks.rules import Rules
from morphogen.tasks.trial import draw_trial

ROOT = Path(__file__).parent.parent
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


def tiny(settings=None, **keywords):
    return mg.Experiment(**keywords).changed(TINY).changed(settings or {})


def job(robot="quadruped", task="flat", trial=0, hz=240, **task_changes):
    robot = mg.load_robot(robot)
    task = mg.Experiment(task=task).changed({"task": task_changes}).task
    return Job(robot.body, robot.controller, Rules.of(task), Physics(hz=hz), draw_trial(task, 0, trial))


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
    tables = ("generations", "alleles", "individuals", "species", "members")
    latest = "SELECT * FROM champions ORDER BY generations DESC LIMIT 1"
    return {table: query(folder, f"SELECT * FROM {table}") for table in tables} | {"champion": query(folder, latest)}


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
