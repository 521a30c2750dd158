import os
import subprocess

import pytest
from hypothesis import HealthCheck, settings

import morphogen as mg
from morphogen.physics.engines import engine_named
from tests.support import needs, tiny

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _outside_the_checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def engine():
    return engine_named("pybullet")()


@pytest.fixture(scope="session")
def finished_run(tmp_path_factory):
    """Shared between tests: copy it before changing it."""
    return mg.evolve(tiny(generations=6), tmp_path_factory.mktemp("shared") / "run", workers=0)


@pytest.fixture(scope="session")
def display():
    needs("Xvfb")
    reading, writing = os.pipe()
    command = ["Xvfb", "-displayfd", str(writing), "-screen", "0", "1024x768x24", "-nolisten", "tcp", "-noreset"]
    server = subprocess.Popen(command, pass_fds=[writing], stderr=subprocess.DEVNULL)
    os.close(writing)
    with os.fdopen(reading) as pipe:
        yield f":{pipe.readline().strip()}"
    server.terminate()
    server.wait()
