"""A short run whose numbers are pinned, so that no change to them goes unnoticed.

After a change that is meant to move them, delete golden.json and run this test, which writes it anew.
"""

import json
from pathlib import Path

import pytest

import morphogen as mg
from tests.support import tiny

GOLDEN = Path(__file__).with_name("golden.json")


def figures(settings):
    summary = mg.evolve(tiny(settings | {"task.duration": 1.5}, seed=7, generations=4), workers=0).summary()
    champion = summary["champion"]
    history = [row[key] for row in summary["history"] for key in ("best", "mean", "species")]
    return [*history, *(champion[key] for key in ("individual", "fitness", "links", "genes"))]


def test_a_seed_gives_the_pinned_run():
    variants = {"default": {}, "direct": {"encoding.kind": "direct"}, "mujoco": {"physics.engine": "mujoco"}}
    now = {name: figures(settings) for name, settings in variants.items()}
    if not GOLDEN.exists():
        GOLDEN.write_text("{\n" + ",\n".join(f'  "{name}": {json.dumps(row)}' for name, row in now.items()) + "\n}\n")
        pytest.fail("golden.json was written anew; commit it if the change was meant")
    # Another processor rounds differently, and contacts amplify that.
    assert now == {name: pytest.approx(row, abs=1e-4) for name, row in json.loads(GOLDEN.read_text()).items()}
