import json
import os
import subprocess
import time
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import ImageGrab

import morphogen as mg
from tests.support import COMMAND, cli, cli_json, needs, wait_until

SHORT = ("quadruped", "--seed", 3, "--set", "task.duration=1.5")


def test_the_window_scores_exactly_what_headless_scores(display):
    watched = cli_json("replay", *SHORT, "--once", env=os.environ | {"DISPLAY": display})
    assert watched == cli_json("evaluate", *SHORT, "--trials", 1)
    assert watched[0]["fitness"] > 0.1


def test_the_window_plays_the_first_bout_of_a_contest(display, monkeypatch):
    monkeypatch.setenv("DISPLAY", display)
    settings = {"task.duration": 0.5}
    (row,) = mg.replay("quadruped", opponent="hexapod", once=True, settings=settings)
    (match,) = mg.contest("quadruped", "hexapod", trials=1, settings=settings, workers=0)
    assert [row["fitness"], row["measures"]["opponent"]] == match["bouts"][0]


def test_a_policy_plays_in_the_window(display, monkeypatch):
    monkeypatch.setenv("DISPLAY", display)
    options = {"policy": lambda observation: [observation[0]] * 8, "settings": {"task.duration": 0.5}}
    watched = mg.replay("quadruped", once=True, **options)
    assert watched == mg.evaluate("quadruped", trials=1, workers=0, **options)
    assert watched != mg.evaluate("quadruped", trials=1, workers=0, settings=options["settings"])


@pytest.mark.skipif(os.uname().sysname != "Linux", reason="other systems always have a display")
def test_with_no_display_it_says_so():
    result = cli("replay", *SHORT, code=1, env={k: v for k, v in os.environ.items() if k != "DISPLAY"})
    assert "no display" in result.stderr
    assert "morphogen render" in result.stderr
    assert result.stdout == ""


def test_it_plays_a_generations_best_or_each_species_in_turn(display, finished_run):
    options = ("replay", finished_run.folder, "--generation", 2, "--species", "--once")
    rows = cli_json(*options, env=os.environ | {"DISPLAY": display})
    leaders = list(finished_run.species_best(2).values())
    assert [row["fitness"] for row in rows] == [row["fitness"] for row in mg.evaluate(leaders, trials=1, workers=0)]
    assert leaders[0] == finished_run.champion(2)


class Viewer:
    def __init__(self, display):
        self.display, self.environment = display, os.environ | {"DISPLAY": display}

    def xdotool(self, *words):
        return subprocess.run(["xdotool", *words], env=self.environment, capture_output=True, text=True).stdout

    def press(self, key):
        self.xdotool("mousemove", "500", "400", "key", key)

    def look(self):
        """The window below its lines of text."""
        return np.asarray(ImageGrab.grab((0, 100, 1024, 768), xdisplay=self.display).reduce(4)).astype(int)

    def sees_the_robot(self):
        picture = self.look()
        return (picture[..., 0] > 1.5 * picture[..., 2] + 20).sum() > 30

    def still(self):
        """The picture, once it has stopped changing."""
        seen = [self.look()]

        def settled():
            time.sleep(1)
            seen.append(self.look())
            return len(seen) > 2 and np.array_equal(seen[-3], seen[-1])

        wait_until(settled)
        return seen[-1]


@contextmanager
def watching(display, *words):
    needs("xdotool")
    viewer = Viewer(display)
    command = [*COMMAND, "replay", *map(str, words), "--json"]
    with subprocess.Popen(command, env=viewer.environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            wait_until(viewer.sees_the_robot)
            yield viewer, process
        finally:
            process.kill()


def test_keys_pause_step_slow_and_restart_without_changing_the_score(display):
    words = ("quadruped", "--set", "task.duration=4")
    with watching(display, *words, "--once") as (viewer, process):
        viewer.press("space")
        paused = viewer.still()
        viewer.press("Right")
        wait_until(lambda: not np.array_equal(viewer.look(), paused))
        stepped = viewer.still()
        viewer.press("r")
        wait_until(lambda: not np.array_equal(viewer.look(), stepped))
        viewer.still()
        title = ImageGrab.grab((0, 0, 1024, 40), xdisplay=display)
        viewer.press("m")
        wait_until(lambda: ImageGrab.grab((0, 0, 1024, 40), xdisplay=display) != title)
        viewer.press("m")
        viewer.press("space")
        assert json.loads(process.communicate(timeout=200)[0]) == cli_json("evaluate", *words, "--trials", 1)


@pytest.mark.parametrize("key", ["q", "n", "Escape"])
def test_quitting_skipping_or_closing_the_window_ends_cleanly(display, key):
    with watching(display, "quadruped", "--once", "--set", "task.duration=600") as (viewer, process):
        viewer.press(key)
        assert (json.loads(process.communicate(timeout=60)[0]), process.returncode) == ([], 0)
