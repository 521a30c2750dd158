import ctypes
import os
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from morphogen.evaluation.evaluator import LocalEvaluator
from morphogen.evaluation.outcome import Outcome
from tests.support import job, wait_until


def sabotaged(action):
    """A job that does `action` in the worker when the episode reads its trial."""

    class Trap:
        @property
        def phase(self):
            action()

    return replace(job(), trial=Trap())


def workers_of(process):
    return [child for child in process.children() if "LokyProcess" in " ".join(child.cmdline())]


def gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def outcomes(jobs, workers, **options):
    with LocalEvaluator(workers, **options) as evaluator:
        return list(evaluator.run(jobs))


def test_outcomes_keep_their_order_and_their_numbers_at_any_worker_count():
    jobs = [job(trial=n, duration=duration) for n, duration in enumerate((4, 0.2, 0.4, 2, 0.2, 0.6))]
    jobs.insert(2, Outcome("inviable"))
    expected = outcomes(jobs, 0)
    assert len({outcome.fitness for outcome in expected}) == 7
    assert outcomes(jobs, 1) == outcomes(jobs, 3) == expected
    assert not workers_of(psutil.Process())


@pytest.mark.parametrize(
    ("action", "status"),
    # PyDLL keeps the interpreter locked, as a hang inside the engine would.
    [(lambda: ctypes.string_at(0), "crashed"), (lambda: ctypes.PyDLL(None).sleep(600), "timed_out")],
)
def test_a_crash_or_hang_in_native_code_costs_one_job(action, status):
    honest = job(duration=0.5)
    before, failed, after = outcomes([honest, sabotaged(action), honest], 1, timeout=6)
    assert (failed.status, failed.fitness, bool(failed.reason)) == (status, None, True)
    assert before == after == outcomes([honest], 0)[0]


def test_a_worker_killed_from_outside_changes_no_result():
    jobs = [job(duration=0.5)]
    with LocalEvaluator(1) as evaluator:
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
    jobs = (drawn.append(n) or Outcome("inviable") for n in range(10_000))
    with LocalEvaluator(2) as evaluator:
        next(evaluator.run(jobs))
    assert len(drawn) < 100
