"""An encoding or a search from a user's file reaches everything, and is held to its contract."""

import ast
import runpy
import signal
import subprocess
import sys
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path

import numpy as np
import pytest

import morphogen as mg
from morphogen.encodings.encoding import ENCODINGS
from morphogen.searches.bound import SEARCHES
from tests.support import COMMAND, ROOT, TINY, TINY_OPTIONS, cli, cli_json, contents, tiny

EXAMPLES = ROOT / "examples"
CHAIN = ["--plugin", EXAMPLES / "own_encoding.py"]
CLIMB = ["--plugin", EXAMPLES / "own_search.py"]
Chain = runpy.run_path(str(CHAIN[1]))["Chain"]
HillClimb = runpy.run_path(str(CLIMB[1]))["HillClimb"]


@pytest.mark.parametrize("name", [*ENCODINGS.bundled, "chain"])
def test_an_encoding_keeps_the_contract(name):
    mg.check_encoding(name)


@pytest.mark.parametrize("name", [*SEARCHES.bundled, "hill-climb"])
def test_a_search_keeps_the_contract(name):
    mg.check_search(name)


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.py")), ids=lambda path: path.name)
def test_an_example_is_short_uses_public_names_alone_and_runs(path, finished_run):
    nodes = list(ast.walk(ast.parse(text := path.read_text())))
    assert len(text.splitlines()) < 100
    assert not any(isinstance(node, ast.ImportFrom) and node.module.startswith("morphogen") for node in nodes)
    assert {node.attr for node in nodes if isinstance(node, ast.Attribute) and ast.unparse(node.value) == "mg"} <= set(
        mg.__all__
    )
    result = subprocess.run([sys.executable, path, finished_run.folder], capture_output=True, text=True)
    assert (result.returncode, bool(result.stdout)) == (0, True), result.stderr


@pytest.mark.parametrize(("plugin", "setting"), [(CHAIN, "encoding.kind=chain"), (CLIMB, "search.kind=hill-climb")])
def test_a_plugins_run_resumes_exactly_after_a_kill(plugin, setting):
    words = list(map(str, ["evolve", "--generations", 30, *TINY_OPTIONS, "--set", setting, *plugin]))
    with subprocess.Popen([*COMMAND, *words, "--out", "killed"], stderr=subprocess.PIPE, text=True) as process:
        assert any(line.startswith("generation 2 ") for line in process.stderr)
        process.send_signal(signal.SIGKILL)
    assert "--plugin" in cli("resume", "killed", code=2).stderr
    assert not cli_json("show", "killed", *plugin)["finished"]
    resumed = cli("resume", "killed", "--workers", 0, *plugin)
    assert "has changed" not in resumed.stderr
    cli(*words, "--out", "whole", "--workers", 0)
    assert contents("killed") == contents("whole")


def test_a_plugins_robots_need_no_plugin_and_its_runs_take_every_command():
    settings = ["--set", "encoding.kind=chain", "--set", "encoding.growth=0.5", "--workers", 0]
    summary = cli_json("evolve", "--out", "run", "--generations", 3, *TINY_OPTIONS, *settings, *CHAIN)
    assert cli_json("show", "run") == summary
    cli("export", "run", "--out", "chain.json")
    assert cli_json("show", "chain.json").items() <= summary["champion"].items()
    assert cli_json("evaluate", "chain.json", "--trials", 1, "--workers", 0)[0]["status"] == "ok"
    cli("render", "chain.json", "--out", "chain.png", "--size", "32x32")
    assert "--plugin" in cli("report", "run", "--out", "report.html", code=2).stderr
    assert len(cli_json("knockout", "chain.json", "--workers", 0, *CHAIN)) == summary["champion"]["genes"] + 1
    assert "duplicate" in cli("mechanism", "run", *CHAIN).stdout
    cli("evolve", "--out", "next", "--from", "chain.json", "--generations", 1, *TINY_OPTIONS, "--workers", 0, *CHAIN)
    assert mg.Run("next").robot(0).genome == mg.load_robot("chain.json").genome


def test_a_study_compares_plugins_with_the_bundled_methods_on_workers():
    base = "\n".join(f"{key} = {value}" for key, value in TINY.items())
    conditions = {
        "ours": "",
        "chain": 'encoding = {kind = "chain", growth = 0.2}',
        "climb": 'search.kind = "hill-climb"',
    }
    tables = "\n".join(f'[[conditions]]\nname = "{name}"\n{keys}' for name, keys in conditions.items())
    Path("study.toml").write_text(f"seeds = 1\nevaluations = 20\n[experiment]\n{base}\n{tables}")
    Path("chain.py").write_text("from __future__ import annotations\n" + CHAIN[1].read_text())
    words = ("compare", "study.toml", "--out", "out", "--plugin", "chain.py", *CLIMB)
    summary = cli_json(*words, "--workers", 1)
    assert len({str(contents(f"out/runs/{name}/seed0")) for name in conditions}) == 3
    assert cli_json(*words) == summary
    assert "has changed" not in cli("resume", "out/runs/chain/seed0", "--workers", 0, "--plugin", "chain.py").stderr


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"encoding": {"kind": "chain", "grwoth": 1}}, "did you mean 'encoding.growth'"),
        ({"encoding": {"kind": "chain", "growth": "fast"}}, "encoding.growth = 'fast'"),
        ({"encoding": {"growth": 1}}, "encoding.growth does not fit the encoding 'developmental'.* to chain"),
        ({"search": {"kind": "hill-climb", "climbers": 0}}, "search.climbers = 0"),
    ],
)
def test_a_plugins_settings_are_validated_like_ours(settings, message):
    with pytest.raises(mg.InputError, match=message):
        mg.Experiment().changed(settings)


@dataclass(frozen=True)
class Gait:
    Numbers: list[float]
    note: str | None


def test_a_genome_with_no_markings_evolves_and_survives_its_file():
    quadruped = mg.load_robot("quadruped")

    @mg.encoding("gait")
    class GaitEncoding:
        genome_type = Gait

        def __init__(self, settings):
            pass

        def found(self, markings, rng):
            return self.mutate(Gait(quadruped.controller.vector().tolist(), None), markings, rng)[0]

        def mutate(self, genome, markings, rng):
            return Gait((genome.Numbers + rng.normal(0, 0.01, len(genome.Numbers))).tolist(), None), []

        def develop(self, genome):
            return mg.Creature(quadruped.body, quadruped.controller.with_vector(genome.Numbers))

    run = mg.evolve(tiny({"encoding.kind": "gait"}, generations=3), workers=0)
    assert mg.load_robot(mg.export(run, "gait.json")[0]) == run.champion()
    assert "How it grew" in mg.report(run, "report.html", workers=0).read_text()


@dataclass(frozen=True)
class Node:
    frequency: float
    children: list["Node"]


def test_a_genome_that_is_a_deep_tree_survives_its_file_and_takes_mutate():
    quadruped = mg.load_robot("quadruped")

    @mg.encoding("tree")
    class Tree:
        genome_type = Node

        def __init__(self, settings):
            pass

        def found(self, markings, rng):
            return reduce(lambda child, _: Node(1.0, [child]), range(60), Node(1.0, []))

        def mutate(self, genome, markings, rng):
            return Node(rng.uniform(1, 2), genome.children), []

        def develop(self, genome):
            return mg.Creature(quadruped.body, replace(quadruped.controller, frequency=genome.frequency))

    run = mg.evolve(tiny({"encoding.kind": "tree"}, generations=1), workers=0)
    assert mg.load_robot(mg.export(run, "tree.json")[0]) == run.champion()
    assert mg.mutate("tree.json", "perturb")[0].controller.frequency > 1


def test_a_plugin_imports_files_beside_it_and_its_false_forecast_is_refused():
    Path("mine").mkdir()
    Path("mine/helper.py").write_text("def distance(trace, settings): return trace.progress[-1]")
    lines = 'mg.objective("total")(helper.distance)', 'mg.objective("rate", forecast="progress")(helper.distance)'
    Path("mine/plugin.py").write_text("\n".join(("import helper, morphogen as mg", *lines)))
    options = ("--plugin", "mine/plugin.py", "--workers", 1, "--set")
    (row,) = cli_json("evaluate", "quadruped", "--trials", 1, *options, "task.objective.kind=total")
    assert row["fitness"] == pytest.approx(6 * row["speed"])
    refusal = cli("evolve", "--out", "run", *options, "task.objective.kind=rate", code=2).stderr
    assert "'rate' breaks its contract: forecast gave" in refusal
    assert not Path("run").exists()


def test_a_search_can_make_genomes_itself():
    @mg.search("copier")
    class Copier(HillClimb):
        def __init__(self, settings, genomes):
            super().__init__(settings, genomes)
            self.genomes = genomes

        def ask(self, size, rng):
            return [
                mg.Birth(self.best[:1], genome=self.genomes.unpack(self.best[0].genome)) if self.best else mg.Birth()
            ] * size

    run = mg.evolve(tiny({"search.kind": "copier"}, generations=2), workers=0)
    child = run.individual(15)
    assert child.genome == run.individual(child.parents[0]).genome


def without_a_joint(self, genome):
    return mg.Creature(
        mg.Body([mg.Part("head", (0, 0, 0), (1, 0, 0), 0.05)]), mg.Controller(1, [mg.Neuron("leg/motor")])
    )


def misnamed(self, genome):
    return mg.Creature(Chain.develop(self, genome).body, mg.Controller(1, [mg.Neuron("left0_motor")]))


def with_genomes(self, settings, genomes):
    self.settings, self.genomes, self.best = settings, genomes, []


def clones(self, size, rng):
    return [mg.Birth(genome=self.genomes.unpack(self.best[0].genome) if self.best else None)] * size


def in_place(self, genome, markings, rng):
    object.__setattr__(genome[0], "leg", rng.uniform(0.1, 0.2))
    return genome, []


@pytest.mark.parametrize(
    ("base", "changes", "message"),
    [
        (Chain, {"develop": None}, r"develop is missing; expected a method develop\(self, genome\)"),
        (Chain, {"found": lambda self, rng: ()}, r"found takes \(self, rng\)"),
        (Chain, {"Settings": dict}, "Settings is .* subclass of mg.EncodingSettings"),
        (Chain, {"genome_type": np.ndarray}, "genome_type cannot go to and from JSON"),
        (Chain, {"genome_type": list[str]}, "genome_type does not fit"),
        (Chain, {"mutate": lambda self, genome, *_: genome}, "mutate returned .* expected a pair"),
        (Chain, {"mutate": lambda self, genome, *_: (genome[::-1], [])}, "sorted by marking"),
        (Chain, {"mutate": in_place}, "mutate changed the genome that it was given"),
        (
            Chain,
            {"found": lambda self, markings, _: Chain.found(self, markings, np.random.default_rng())},
            "found does not repeat",
        ),
        (Chain, {"develop": lambda self, genome: None}, "develop returned None"),
        (Chain, {"develop": without_a_joint}, "develop is at fault: .*'leg/motor' has no joint"),
        (Chain, {"develop": lambda self, genome: 1 / 0}, r"in develop with ZeroDivisionError.*test_plugins\.py, line"),
        (Chain, {"develop": misnamed}, "develop drives no joint, with neurons such as 'left0_motor'"),
        (HillClimb, {"ask": lambda self, size, rng: [mg.Birth(genome=(1.0,))] * size}, "ask gave the genome"),
        (HillClimb, {"ask": clones, "restore": lambda self, state: None, "__init__": with_genomes}, "restore does not"),
        (HillClimb, {"tell": None}, "tell is missing"),
        (HillClimb, {"ask": lambda self, size, rng: [mg.Birth()]}, "ask gave 1 entries"),
        (HillClimb, {"ask": lambda self, size, rng: [()] * size}, r"ask gave \(\)"),
        (HillClimb, {"contenders": lambda self: None}, "contenders returned None"),
        (HillClimb, {"state": lambda self: {"best": {1}}}, "state holds"),
        (HillClimb, {"restore": lambda self, state: None}, "restore does not go on"),
    ],
)
def test_a_plugin_that_breaks_its_contract_is_named_before_the_run_starts(base, changes, message):
    seam = "encoding" if base is Chain else "search"

    def register_and_evolve():
        getattr(mg, seam)("faulty")(type("Faulty", (base,), changes))
        mg.evolve(tiny({f"{seam}.kind": "faulty"}), "run", workers=0)

    with pytest.raises(mg.InputError, match=f"the {seam} 'faulty' .*{message}"):
        register_and_evolve()
    assert not Path("run").exists()


def test_on_the_command_line_that_is_exit_2():
    Path("mine.py").write_text(CHAIN[1].read_text().replace("def develop", "def grow"))
    message = cli("evolve", "--plugin", "mine.py", "--set", "encoding.kind=chain", code=2).stderr
    assert "mine.py: the encoding 'chain' breaks its contract: develop is missing" in message
