import ctypes
import os
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

import morphogen as mg
from morphogen.evaluation.opening import open_evaluator
from morphogen.evaluation.outcome import Outcome
from tests.support import contents, job, query, script, tiny, wait_until


def sabotaged(action):
    """A job that does `action` in the worker when the episode reads its trial."""

    class Trap:
        @property
        def seed(self):
            action()

    usual = job()
    return replace(usual, conditions=replace(usual.conditions, trial=Trap()))


def workers_of(process):
    return [child for child in process.children() if "LokyProcess" in " ".join(child.cmdline())]


def gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def outcomes(jobs, workers, timeout=None):
    with open_evaluator(workers) as evaluator:
        evaluator.timeout = timeout
        return list(evaluator.run(jobs))


def test_outcomes_keep_their_order_and_their_numbers_at_any_worker_count():
    jobs = [job(trial=n, duration=duration) for n, duration in enumerate((4, 0.2, 0.4, 2, 0.2, 0.6))]
    jobs.insert(2, Outcome("inviable"))
    expected = outcomes(jobs, 0)
    assert len({outcome.speed for outcome in expected}) == 7
    assert outcomes(jobs, 1) == outcomes(jobs, 3) == expected
    assert not workers_of(psutil.Process())


@pytest.mark.parametrize(
    ("action", "status"),
    # PyDLL keeps the interpreter locked, as a hang inside the engine would.
    [(lambda: ctypes.string_at(0), "crashed"), (lambda: ctypes.PyDLL(None).sleep(600), "timed_out")],
)
def test_a_crash_or_hang_in_native_code_costs_one_job(action, status):
    honest = job(duration=0.5)
    # In this process first, so that no worker has to compile within its time.
    (expected,) = outcomes([honest], 0)
    before, failed, after = outcomes([honest, sabotaged(action), honest], 1, timeout=6)
    assert (failed.status, failed.fitness, bool(failed.reason)) == (status, None, True)
    assert before == after == expected


def test_a_worker_killed_from_outside_changes_no_result():
    jobs = [job(duration=0.5)]
    with open_evaluator(1) as evaluator:
        before = list(evaluator.run(jobs))
        (worker,) = workers_of(psutil.Process())
        os.kill(worker.pid, signal.SIGKILL)
        assert list(evaluator.run(jobs)) == before


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can end a hung child with its parent")
def test_a_hung_worker_does_not_outlive_its_killed_parent():
    script = """
import ctypes, pathlib
from morphogen.evaluation.worker import Worker
Worker().call(lambda: (pathlib.Path("hanging").touch(), ctypes.PyDLL(None).sleep(600)))
"""
    parent = psutil.Popen([sys.executable, "-c", script], stderr=subprocess.DEVNULL)
    wait_until(Path("hanging").exists)
    (worker,) = workers_of(parent)
    parent.kill()
    parent.wait()
    wait_until(lambda: gone(worker), 20)


def test_a_lazy_batch_is_drawn_only_a_little_ahead():
    drawn = []
    usual = job(duration=0.2)
    jobs = (drawn.append(n) or usual for n in range(10_000))
    with open_evaluator(2) as evaluator:
        next(evaluator.run(jobs))
    assert len(drawn) < 100


def test_an_open_evaluator_serves_many_calls_with_the_same_workers():
    options = {"trials": 1, "settings": {"task.duration": 0.3}}
    with mg.open_evaluator(1) as evaluator:
        first = mg.evaluate("quadruped", workers=evaluator, **options)
        workers = workers_of(psutil.Process())
        assert mg.evaluate("quadruped", workers=evaluator, **options) == first
        assert workers_of(psutil.Process()) == workers != []
    assert not workers_of(psutil.Process())
    with pytest.raises(mg.InputError, match="is closed"):
        mg.evaluate("quadruped", workers=evaluator, **options)


def test_a_program_that_never_closes_its_evaluator_still_ends():
    script("import morphogen as mg\nkept = mg.open_evaluator(1)\nlist(kept.map(abs, [1]))")


def test_a_child_that_crashes_its_worker_is_marked_and_the_rest_of_its_chunk_is_scored():
    def run(victim, workers):
        @mg.objective("fragile")
        def fragile(trace, objective):
            return ctypes.string_at(0) if trace.body.mass == victim else trace.speed

        settings = {"task.objective.kind": "fragile", "selection.screen": False, "selection.verify_trials": 0}
        return mg.evolve(tiny(settings, generations=1), workers=workers)

    calm = run(None, 0)
    victim = min(calm.table(), key=lambda row: row["fitness"])["id"]
    stormy = run(calm.robot(victim).body.mass, 1)
    assert query(stormy.folder, "SELECT individual FROM members WHERE status = 'crashed'") == [(victim,)]
    assert contents(stormy.folder)["genomes"] == contents(calm.folder)["genomes"]
    assert [row for row in stormy.table() if row["id"] != victim and row["fitness"] is None] == []
