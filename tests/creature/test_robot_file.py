import json
from pathlib import Path

import pytest

import morphogen as mg
from morphogen.bundled import bundled
from morphogen.files import MAX_JSON_CHARACTERS
from tests.support import robot_data, write_json


def test_an_evolved_robot_survives_its_file_exactly(finished_run):
    champion = finished_run.champion()
    assert mg.load_robot(mg.export(champion, "champion.json")[0]) == champion
    assert (champion.task["duration"], champion.physics["hz"]) == (0.6, 120)


@pytest.mark.parametrize("name", bundled("robots"))
def test_bundled_robots_load_in_any_letter_case(name):
    assert mg.load_robot(name.upper()).name == name


def test_a_file_as_windows_saves_it_reads_the_same():
    text = bundled("robots")["quadruped"].read_text().replace("\n", "\r\n\r\n").replace("500.0", "500")
    Path("robot.JSON").write_bytes(text.replace('"radius"', '"Radius"').encode("utf-8-sig"))
    assert mg.load_robot("robot.JSON") == mg.load_robot("quadruped")


def edited(path, value):
    data = target = robot_data()
    *steps, last = path
    for step in steps:
        target = target[step]
    target[last] = value
    return json.dumps(data)


PART = ("body", "parts", 1)
BROKEN = {
    "cut short": lambda: json.dumps(robot_data())[:300],
    "one JSON object": lambda: "[]",
    "given twice": lambda: '{"name": "a", "name": "b"}',
    "nested deeper": lambda: "[" * 100_000,
    "larger than the limit": lambda: " " * (MAX_JSON_CHARACTERS + 1),
    "'body' is missing": lambda: "{}",
    "format 99 is newer": lambda: json.dumps(robot_data(format=99, wings=2)),
    "no cycle": lambda: edited((*PART, "joint", "parent"), "front_left_shin"),
    "did you mean 'trunk'": lambda: edited((*PART, "joint", "parent"), "trnk"),
    r"parts\[1\].radius = nan: it should be a finite": lambda: edited((*PART, "radius"), float("nan")),
    r"parts\[1\].end\[2\] = inf": lambda: edited((*PART, "end", 2), float("inf")),
    r"did you mean 'body.parts\[1\].radius'": lambda: edited((*PART, "radus"), 1),
    "two parts are named": lambda: edited((*PART, "name"), "trunk"),
    "control characters": lambda: edited(("name",), "a\x00b"),
    "zero axis": lambda: edited((*PART, "joint", "axis"), [0, 0, 0]),
    "needs a joint": lambda: edited((*PART, "joint"), None),
    "at most 120": lambda: edited(("body", "parts"), robot_data()["body"]["parts"][:1] * 121),
    "did you mean 'goal_left'": lambda: edited(("controller", "connections", 0, "source"), "goal_lft"),
    "no joint to drive": lambda: edited(("controller", "neurons", 0, "name"), "trunk/motor"),
}


@pytest.mark.parametrize("cause", BROKEN)
def test_a_broken_file_is_refused_with_its_name_and_the_cause(cause):
    Path("bad.json").write_text(BROKEN[cause]())
    with pytest.raises(mg.InputError, match=rf"^bad\.json: .*{cause}"):
        mg.load_robot("bad.json")


@pytest.mark.parametrize(
    ("key", "value", "cause"), [("marking", 1, "should all differ"), ("source", 10**6, "older gene")]
)
def test_a_genome_with_an_impossible_history_is_refused(key, value, cause):
    data = robot_data("champion-flat")
    data["genome"]["genes"][1][key] = value
    with pytest.raises(mg.InputError, match=cause):
        mg.load_robot(write_json("bad.json", data))


def test_the_keys_of_a_bundled_encodings_genes_may_be_in_any_letter_case():
    text = bundled("robots")["champion-jump"].read_text()
    Path("robot.json").write_text(text.replace('"marking"', '"Marking"').replace('"genes"', '"GENES"'))
    assert mg.load_robot("robot.json") == mg.load_robot("champion-jump")


@pytest.mark.parametrize(("table", "key"), [("task", "duration"), ("physics", "hz"), ("genome.encoding", "max_links")])
def test_a_mistake_in_what_a_robot_remembers_is_named(table, key):
    with pytest.raises(mg.InputError, match=rf"^bad\.json: .*{key} = -1"):
        mg.load_robot(write_json("bad.json", robot_data("champion-jump", **{f"{table}.{key}": -1})))
