"""The commands that a report gives really repeat its run."""

from pathlib import Path

import pytest

import morphogen as mg
from tests.support import ROOT, TINY_OPTIONS, cli, commands_in, contents

PLUGIN = "import morphogen as mg\nmg.objective('mine')(lambda trace, own: trace.speed * own.options['a.b=c'])"
OWN_TASK = 'terrain.slope = 0.1\n[objective]\nkind = "mine"\noptions = {"a.b=c" = 2}'
EXAMPLES = ["--plugin", ROOT / "examples/own_encoding.py", "--plugin", ROOT / "examples/own_search.py"]


@pytest.mark.parametrize(
    ("start", "plugins", "later"),
    [
        (["--from", "champion-jump", "--task", "rough"], [], ["--set", "physics.hz=150"]),
        (["--task", "swim", "--task", "flat", "--set", "task.settle=0.2", "--set", "task.objective.tilt=1.57"], [], []),
        (["--task", "flat", "--task", "tasks/own.toml"], ["--plugin", "mine.py"], ["--set", "task.duration=0.4"]),
        (["--set", "encoding.kind=chain", "--set", "search={kind='hill-climb', climbers=2}"], EXAMPLES, []),
    ],
)
def test_the_commands_in_a_report_repeat_the_run(start, plugins, later):
    Path("tasks").mkdir()
    Path("tasks/own.toml").write_text(OWN_TASK)
    Path("mine.py").write_text(PLUGIN)
    mg.export("champion-jump", "ancestor.json")
    common = [*plugins, "--workers", 0]
    cli("evolve", "--out", "run", "--seed", 3, "--generations", 1, *TINY_OPTIONS, *start, *common)
    cli("resume", "run", "--generations", 2, *later, *common)
    cli("report", "run", "--out", "report.html", *common)
    commands = commands_in("report.html")
    assert len(commands) == 1 + bool(later)
    for command in commands:
        cli(*command, "--workers", 0)
    assert contents("again") == contents("run")
