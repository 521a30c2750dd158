import os

import pytest

from tests.support import cli, cli_json

SHORT = ("quadruped", "--seed", 3, "--set", "task.duration=1.5")


def test_the_window_scores_exactly_what_headless_scores(display):
    watched = cli_json("replay", *SHORT, "--once", env=os.environ | {"DISPLAY": display})
    assert watched == cli_json("evaluate", *SHORT, "--trials", 1)
    assert watched[0]["fitness"] > 0.1


@pytest.mark.skipif(os.uname().sysname != "Linux", reason="other systems always have a display")
def test_with_no_display_it_says_so():
    result = cli("replay", *SHORT, code=1, env={k: v for k, v in os.environ.items() if k != "DISPLAY"})
    assert "no display" in result.stderr
    assert result.stdout == ""
