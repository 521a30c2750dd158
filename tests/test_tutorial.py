"""The tutorial and its notebook, from start to end, with shorter runs."""

import json
import shlex
from pathlib import Path

from tests.support import ROOT, TINY, TINY_OPTIONS, blocks, cli, script, write_files_of

SMALL_STUDY = {"seeds": 2, "evaluations": 10}
SHORTER = {
    "evolve": ["--generations", 1, "--workers", 0, *TINY_OPTIONS],
    "evaluate": ["--trials", 1, "--workers", 0],
    "compare": ["--set", "seeds=2", "--set", "evaluations=10", "--workers", 0, *TINY_OPTIONS],
    "render": ["--size", "64x48"],
}


def assert_it_drew(*names):
    for name in ("size.pdf", "gait.pdf", "first.html", "studies/size/study.html", *names):
        assert Path(name).stat().st_size > 1000


def test_the_tutorial_runs():
    page = ROOT / "docs" / "tutorial.md"
    write_files_of(page)
    for line in (line for language, _, code in blocks(page) if language == "sh" for line in code.splitlines()):
        program, *words = shlex.split(line)
        if program == "python":
            script(Path(*words).read_text())
        else:
            cli(*words, *SHORTER.get(words[0], ()))
    assert_it_drew("first.mp4", "lineage.png")


def test_the_notebook_runs():
    cells = json.loads((ROOT / "examples" / "tutorial.ipynb").read_text())["cells"]
    parameters, *code = (cell for cell in cells if cell["cell_type"] == "code")
    assert parameters["metadata"]["tags"] == ["parameters"]
    shorter = f"generations, adapting_generations, study_size, settings = 1, 1, {SMALL_STUDY}, {TINY}"
    script("\n".join([shorter, *("".join(cell["source"]) for cell in code)]))
    assert_it_drew()
