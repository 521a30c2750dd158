import os
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import morphogen as mg
from tests.support import ROOT, blocks, cli, write_files_of

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize(
    ("page", "language", "code"),
    [
        pytest.param(page, language, code, id=f"{page.stem}-{index}")
        for page in PAGES
        for index, (language, mark, code) in enumerate(blocks(page))
        if mark == "test"
    ],
)
def test_an_example_runs(page, language, code):
    write_files_of(page)
    if language == "python":
        Path("example.py").write_text(code)
        result = subprocess.run([sys.executable, "example.py"], capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
    else:
        for line in code.splitlines():
            assert cli(*shlex.split(line, comments=True)[1:]).stdout


def test_the_settings_reference_is_up_to_date():
    script = runpy.run_path(os.fspath(ROOT / "scripts" / "write_settings_doc.py"))
    assert script["PAGE"].read_text() == script["page"](), "run scripts/write_settings_doc.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", page.read_text()):
        assert (page.parent / target).exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", (page.parent / target).read_text(), re.MULTILINE)
            assert anchor in [re.sub("[.,]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_api_reference_names_all_that_is_public():
    listed = re.findall(r"^\.\. auto\w+:: (?:\w+\.)*(\w+)$", (ROOT / "docs" / "api.rst").read_text(), re.MULTILINE)
    assert sorted(listed) == sorted(mg.__all__)
