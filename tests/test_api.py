"""What Python users do without thinking."""

import tomllib
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import morphogen as mg
from morphogen.files import parse_toml
from morphogen.fingerprint import fingerprint
from morphogen.schema import toml_value
from tests.support import cli, script, tiny

SHORT = {"settings": {"task.duration": 0.2}, "workers": 0}


@pytest.mark.parametrize("name", mg.__all__)
def test_every_public_name_exists(name):
    assert getattr(mg, name).__name__.rpartition(".")[2] == name


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_evaluate_works_inside_a_pool(method):
    program = f"""
import functools, multiprocessing, morphogen as mg
score = functools.partial(mg.evaluate, trials=1, settings={{"task.duration": 0.2}})
expected = [score("quadruped", workers=0)]
with multiprocessing.get_context("{method}").Pool(1) as pool:
    print(pool.map(score, ["quadruped"]) == pool.map(functools.partial(score, workers=1), ["quadruped"]) == expected)
"""
    assert script(program).stdout == "True\n"


def test_a_tilde_in_any_path_is_the_home_folder(monkeypatch):
    Path("home").mkdir()
    monkeypatch.setenv("HOME", str(Path("home").absolute()))
    Path("home/icy.toml").write_text("duration = 0.2")
    Path("home/mine.toml").write_text('task = "~/icy.toml"')
    Path("home/study.toml").write_text('problem = "xor"\nseeds = 1\nevaluations = 100\n[[conditions]]\nname = "a"')
    assert mg.Experiment.load("~/mine.toml").task == mg.load_task("~/icy.toml")
    mg.evolve(tiny(generations=1), "~/run", workers=0)
    mg.export(mg.resume("~/run", workers=0), "~/zoo/robot.json")
    rows = mg.evaluate(
        ["~/zoo", "~/zoo/robot.json", "~/run"], trials=1, csv="~/rows.csv", trajectories="~/paths", **SHORT
    )
    assert [row["status"] for row in rows] == ["ok"] * 3
    mg.render("~/run", "~/film.png", size=(32, 32), **SHORT)
    mg.report("~/run", "~/report.html", workers=0)
    mg.compare("~/study.toml", "~/study", workers=0)
    cli("init", "~/new.toml")
    cli("show", "~/run")
    assert [path.name for path in Path().iterdir()] == ["home"]


def test_numpys_numbers_serve_as_numbers(finished_run):
    assert mg.evaluate("quadruped", trials=np.int64(1), seed=np.int64(2), **SHORT) == mg.evaluate(
        "quadruped", trials=1, seed=2, **SHORT
    )
    assert finished_run.robot(np.int64(3)) == finished_run.robot(3)
    assert mg.Experiment(seed=np.int64(2)).seed == 2


HEAD = ("head", (0, 0, 0), (0.2, 0, 0), 0.05)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: mg.Experiment(seed=-1), "seed = -1"),
        (lambda: mg.Experiment(populaton={"size": 5}), "did you mean 'population.size'"),
        (lambda: mg.Experiment(task="flta"), "did you mean 'flat'"),
        (lambda: mg.Experiment(task={"duration": "long"}), "task.duration = 'long'"),
        (lambda: setattr(mg.Experiment(), "seed", 3), "cannot be assigned to"),
        (lambda: mg.Experiment().changed("seed=3"), "it should be a dict"),
        (lambda: mg.Experiment().changed({"a." * 5000: 1}), "nested deeper"),
        (lambda: mg.Experiment.load(None), "path = None"),
        (lambda: mg.Task(duration=-1), "duration = -1"),
        (lambda: mg.evolve({"seed": 1}), "it should be a morphogen Experiment"),
        (lambda: mg.evolve(generations=3), "unexpected keyword argument 'generations'"),
        (lambda: mg.evaluate(), "missing a required argument"),
        (lambda: mg.evaluate(None), "robots = None"),
        (lambda: mg.evaluate([3]), "a robot = 3"),
        (lambda: mg.evaluate("quadruped", [3]), "task = 3"),
        (lambda: mg.evaluate("quadruped", trails=3), "did you mean 'trials'"),
        (lambda: mg.evaluate("quadruped", trials="3"), "trials = '3': it should be a whole number"),
        (lambda: mg.evaluate("quadruped", seed=1.5), "seed = 1.5"),
        (lambda: mg.evaluate("quadruped", workers="all"), "workers = 'all'"),
        (lambda: mg.evaluate("quadruped", settings={"physics": 3}), "should be a table"),
        (lambda: mg.verify(["quadruped"]), "robot = "),
        (lambda: mg.export("quadruped", None), "out = None"),
        (lambda: mg.render("quadruped", "film.gif", size="640x480"), "size = '640x480'"),
        (lambda: mg.mutate("champion-flat", "delete", gene="1"), "gene = '1'"),
        (lambda: mg.resume(None), "run = None"),
        (lambda: mg.Run(3), "folder = 3"),
        (lambda: mg.summarise([{}]), "is no row"),
        (lambda: mg.plots.fitness(None), "run = None"),
        (lambda: mg.LocomotionEnv(robot=3), "robot = 3"),
        (lambda: mg.Block((0, 1), (0, 1), -1), "positive height"),
        (lambda: mg.Block(0, 1, 1), "pairs of numbers"),
        (lambda: mg.Ground(slope="steep"), "Ground: "),
        (lambda: mg.Body([]), "at least one"),
        (lambda: mg.Body([HEAD]), "sequence of Part"),
        (lambda: mg.Body([mg.Part("head", (0, 0), (0.2, 0, 0), 0.05)]), "three numbers"),
        (lambda: mg.Robot("mine", "quadruped"), "body = 'quadruped'"),
        (lambda: mg.export(mg.Robot("mine", mg.Body([mg.Part(*HEAD[:3], -1)])), "mine.json"), "radius = -1"),
        (lambda: mg.load_robot("quadruped").controller.with_vector([1, 2]), "finite numbers"),
    ],
)
def test_bad_input_raises_input_error(call, message):
    with pytest.raises(mg.InputError, match=message):
        call()
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    "text",
    [
        "a" + ".a" * 5000 + " = 1",
        "[a" + ' . "a"' * 5000 + "]",
        "x = {a" + ".'a'" * 5000 + " = 1}",
        "a = '#'\na" + ".a" * 5000 + "=1",
    ],
    ids=range(4),
)
def test_a_file_that_would_take_much_memory_to_parse_is_refused_unparsed(text):
    Path("task.toml").write_text(text)
    mg.load_task("flat")
    tracemalloc.start()
    with pytest.raises(mg.InputError, match="nested deeper"):
        mg.load_task("task.toml")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2e6


TEXT = st.text(".ab #'\"\\\n", max_size=60)
VALUES = st.recursive(
    st.booleans() | st.integers(-9, 9) | st.floats(-9, 9) | TEXT,
    lambda inner: st.lists(inner, max_size=20) | st.dictionaries(TEXT, inner, max_size=3),
)


@given(VALUES, TEXT)
def test_dots_in_text_comments_and_numbers_are_not_taken_for_nesting(value, comment):
    text = f"key = {toml_value(value)} # {comment!r}{'.' * 30}\nlong = '''\n{'.' * 30}'''"
    assert parse_toml(text) == tomllib.loads(text) == {"key": value, "long": "." * 30}


PROGRAM = """
import math
import numpy as np
LIMITS, TABLE, LOG, UNUSED = {"speed": 1.0}, np.arange(3), [], 1

class Scale:
    factor = 2
    def of(self, speed):
        return self.factor * speed

def helper(speed, power=1):
    return min(speed, LIMITS["speed"]) ** power if speed in {0.5, 0.25} else math.sin(TABLE[1])

def objective(trace, settings):
    LOG.append(trace)
    return Scale().of(helper(trace))
"""


@pytest.mark.parametrize(
    ("old", "new", "matters"),
    [
        ("1.0", "2.0", True),
        ("arange(3)", "arange(4)", True),
        ("factor = 2", "factor = 3", True),
        ("power=1", "power=2", True),
        ("min(", "max(", True),
        ("math.sin", "math.cos", True),
        ("0.25", "0.75", True),
        ("[], 1", "[], 2", False),
        ("class Scale:", "# A comment\n\nclass Scale:", False),
    ],
)
def test_a_fingerprint_follows_all_that_a_function_uses_and_nothing_else(old, new, matters):
    def of(program):
        exec(program, namespace := {"__name__": "__main__"})
        before = fingerprint(namespace["objective"])
        namespace["objective"](1, None)
        assert fingerprint(namespace["objective"]) == before
        return before

    assert (of(PROGRAM) != of(PROGRAM.replace(old, new))) == matters
