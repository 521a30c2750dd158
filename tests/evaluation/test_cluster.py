"""A real Dask scheduler and real worker processes, on loopback."""

import ctypes
import json
import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil
import pytest
from distributed import Client

import morphogen as mg
from morphogen.evaluation.opening import open_evaluator
from tests.evaluation.test_evaluator import sabotaged
from tests.support import ROOT, TINY, TINY_OPTIONS, cli, cli_json, contents, job, tiny, wait_until

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@contextmanager
def dask(*words, **variables):
    command = [sys.executable, "-m", "dask", *map(str, words), *LOOPBACK]
    process = psutil.Popen(command, stderr=subprocess.DEVNULL, env=os.environ | variables)
    try:
        yield process
    finally:
        kill(process)


def kill(process):
    with suppress(psutil.NoSuchProcess):
        for member in [process, *process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                member.kill()
    process.wait()


@contextmanager
def worker(address, *options, **variables):
    with Client(address, set_as_default=False) as client:
        before = set(client.nthreads())
        with dask("worker", address, "--nthreads", 1, *options, **variables) as process:
            wait_until(lambda: set(client.nthreads()) - before)
            yield process
        wait_until(lambda: set(client.nthreads()) <= before)


@contextmanager
def scheduler(folder, **variables):
    file = folder / "scheduler.json"
    with dask("scheduler", "--port", 0, "--scheduler-file", file, **variables) as process:
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        yield json.loads(file.read_text())["address"], process


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with scheduler(tmp_path_factory.mktemp("dask")) as (address, _), worker(address):
        yield address


def test_a_run_that_loses_a_worker_equals_the_local_one(cluster, finished_run):
    with worker(cluster, "--no-nanny") as doomed:

        def report(progress):
            if progress.generation == 1:
                # Stopped first, so that it dies holding jobs of the next generation.
                assert doomed.children()
                doomed.suspend()
                threading.Timer(1.0, doomed.kill).start()

        run = mg.evolve(tiny(generations=6), "run", scheduler=cluster, on_generation=report)
        assert doomed.poll() == -9
    assert contents(run.folder) == contents(finished_run.folder)


def test_commands_give_the_same_on_a_cluster(cluster):
    for words in (
        ("evaluate", "quadruped", "champion-swim", "--trials", 2, "--set", "task.duration=1"),
        ("evolve", "--generations", 1, *TINY_OPTIONS),
    ):
        assert cli_json(*words, "--scheduler", cluster) == cli_json(*words, "--workers", 0)


@pytest.mark.parametrize(
    ("search", "encoding"),
    [("map-elites", "lsystem"), ("novelty", "cppn"), ("pareto", "direct"), ("coevolution", "developmental")],
)
def test_the_other_methods_give_the_same_on_a_cluster(cluster, search, encoding):
    kinds = {"search.kind": search, "encoding.kind": encoding, "learning.evaluations": 2}
    kinds["task.name"] = "cube" if search == "coevolution" else "flat"
    experiment = tiny(kinds | {"population.size": 5, "selection.verify_trials": 0}, generations=2)
    far, near = mg.evolve(experiment, "far", scheduler=cluster), mg.evolve(experiment, "near", workers=0)
    assert contents(far.folder) == contents(near.folder)


def test_a_study_on_a_cluster_brings_home_the_same_runs(cluster):
    settings = "\n".join(f"{key} = {value}" for key, value in TINY.items())
    Path("study.toml").write_text(f'seeds = 2\nevaluations = 20\n[[conditions]]\nname = "a"\n{settings}')
    far, near = mg.compare("study.toml", "far", scheduler=cluster), mg.compare("study.toml", "near", workers=0)
    assert far["conditions"][0]["measures"] == near["conditions"][0]["measures"]
    assert all(contents(f"far/runs/a/seed{seed}") == contents(f"near/runs/a/seed{seed}") for seed in (0, 1))


def test_a_crash_in_native_code_costs_one_job(cluster):
    honest = job(duration=0.5)
    with open_evaluator(scheduler=cluster) as evaluator:
        outcomes = evaluator.run([honest, sabotaged(lambda: ctypes.string_at(0)), honest])
        assert [outcome.status for outcome in outcomes] == ["ok", "crashed", "ok"]


@pytest.mark.parametrize(("package", "joins_late"), [("morphogen", False), ("pybullet", True)])
def test_a_worker_with_another_version_is_refused(cluster, package, joins_late):
    record = Path(f"{package}-0.0.1.dist-info")
    record.mkdir()
    (record / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 0.0.1\n")
    elsewhere = Path("elsewhere").absolute()
    elsewhere.mkdir()
    record.rename(elsewhere / record)
    with ExitStack() as stack:
        early = stack.enter_context(open_evaluator(scheduler=cluster)) if joins_late else None
        stack.enter_context(worker(cluster, "--no-nanny", PYTHONPATH=str(elsewhere)))
        with pytest.raises(mg.InputError, match=f"has {package} 0.0.1.*pip install {package}=="):
            list((early or open_evaluator(scheduler=cluster)).run([job(duration=0.2)] * 20))


def test_a_run_that_loses_its_scheduler_stops_and_resumes(tmp_path, finished_run):
    with (
        scheduler(tmp_path) as (address, process),
        dask("worker", address, "--nthreads", 1, "--no-nanny"),
        pytest.raises(mg.MorphogenError, match=r"the cluster at .* failed"),
    ):
        mg.evolve(tiny(generations=6), "run", scheduler=address, on_generation=lambda _: process.kill())
    assert contents(mg.resume("run", workers=0).folder) == contents(finished_run.folder)


def test_a_wrong_address_is_bad_input(monkeypatch):
    monkeypatch.setattr("morphogen.evaluation.cluster._SECONDS_TO_CONNECT", 0.5)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for address in (f"tcp://127.0.0.1:{deaf.getsockname()[1]}", "pigeon://127.0.0.1:1", "", "127.0.0.1:port"):
            with pytest.raises(mg.InputError, match="cannot connect"):
                mg.evaluate("quadruped", scheduler=address)
    assert "not both" in cli("evolve", "--workers", 1, "--scheduler", "127.0.0.1:1", code=2).stderr


def test_work_outlasts_any_number_of_dying_workers(tmp_path):
    def fatal_at_first(folder):
        deaths = list(folder.glob("death*"))
        if len(deaths) < 2:
            (folder / f"death{len(deaths)}").touch()
            os.kill(os.getppid(), 9)
        return len(deaths)

    # Dask then gives up at the first death, and not at the fourth.
    with (
        scheduler(tmp_path, DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES="0") as (address, _),
        dask("worker", address, "--nthreads", 1),
        open_evaluator(scheduler=address) as evaluator,
    ):
        assert list(evaluator.map(fatal_at_first, [tmp_path])) == [2]


def test_a_study_saves_each_run_as_it_ends_while_an_earlier_one_still_runs(cluster):
    later = Path("out/runs/quick/seed0/result.json").absolute()

    @mg.objective("waiting")
    def waiting(trace, objective):
        deadline = time.monotonic() + 60
        while not later.exists() and time.monotonic() < deadline:
            time.sleep(0.05)
        return trace.speed if later.exists() else float("nan")

    settings = "\n".join(f"{key} = {value}" for key, value in TINY.items())
    conditions = '[[conditions]]\nname = "slow"\ntask.objective.kind = "waiting"\n[[conditions]]\nname = "quick"'
    Path("study.toml").write_text(f"seeds = 1\nevaluations = 10\n[experiment]\n{settings}\n{conditions}")
    with worker(cluster):
        assert len(mg.compare("study.toml", "out", scheduler=cluster)["conditions"]) == 2


def test_plugins_and_what_they_print_reach_a_cluster_and_come_back(cluster):
    Path("noisy.py").write_text("import morphogen as mg\nmg.objective('noisy')(lambda t, _: print('heard') or t.speed)")
    plugins = [ROOT / "examples/own_encoding.py", ROOT / "examples/own_search.py", "noisy.py"]
    kinds = ["encoding.kind=chain", "search.kind=hill-climb", "task.objective.kind=noisy"]
    words = ["evolve", "--generations", 2, *TINY_OPTIONS, "--json"]
    words += [word for pair in zip(plugins, kinds, strict=True) for word in ("--plugin", pair[0], "--set", pair[1])]
    far, near = cli(*words, "--scheduler", cluster), cli(*words, "--workers", 0)
    assert json.loads(far.stdout) == json.loads(near.stdout)
    assert far.stderr.count("heard") == near.stderr.count("heard") > 20
