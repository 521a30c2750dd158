"""The searches that keep many kinds of creature, on made-up scores and in whole runs."""

import json
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import morphogen as mg
from morphogen.encodings.encoding import ENCODINGS
from morphogen.neat.encoding import Packed
from morphogen.searches.bound import SEARCHES
from morphogen.searches.nsga import best_first
from tests.support import TINY_OPTIONS, cli, cli_json, contents, query, tiny

KEEPERS = ("map-elites", "novelty", "pareto")
PLANE = {
    "map-elites": {"descriptors": ["length", "height"], "spans": dict.fromkeys(["length", "height"], (0, 1))},
    "pareto": {"maximise": ["fitness", "length"], "minimise": []},
}
PLANE["novelty"] = PLANE["map-elites"]


class Toy:
    """Genomes are points in a cube. The first two coordinates describe one, and the third is its quality."""

    def __init__(self, kind, noise=0.0, seed=0, fitness=lambda point: point[2], **settings):
        self.experiment = mg.Experiment(search={"kind": kind} | PLANE[kind] | settings)
        self.search = self.experiment.bound_search(self.experiment.bound_encoding())
        self.noise, self.fitness, self.rng, self.points = noise, fitness, np.random.default_rng(seed), []

    def run(self, generations, size=60):
        for _ in range(generations):
            self.search.tell([self.trial(entry) for entry in self.search.ask(size, self.rng)])
        return self.search.elites()

    def trial(self, entry):
        if isinstance(entry, mg.Birth):
            start = self.points[entry.parents[0].id] if entry.parents else np.full(3, 0.05)
            self.points.append((start + self.rng.normal(0, 0.1, 3)).clip(0, 1))
            entry = mg.Individual(len(self.points) - 1, 0, Packed(b"", ()))
        point = self.points[entry.id]
        score = self.fitness(point) + self.noise * self.rng.normal()
        descriptors = {"length": point[0], "height": point[1]}
        return mg.Result(entry.after_trial(score), score, "ok", "judge", {}, descriptors)

    def truth(self, elites):
        return np.array([self.fitness(self.points[each.individual.id]) for each in elites])


@pytest.mark.parametrize(("kind", "settings"), [("map-elites", {}), ("map-elites", {"climbers": 0}), ("novelty", {})])
def test_a_map_fills_from_one_corner_and_each_cell_nears_its_optimum(kind, settings):
    toy = Toy(kind, proof=1, **settings)
    elites = toy.run(150)
    assert len({tuple(np.minimum(toy.points[each.individual.id][:2] // 0.1, 9)) for each in elites}) == len(elites) > 95
    assert toy.truth(elites).mean() > 0.9


def test_the_front_spreads_along_the_known_one():
    toy = Toy("pareto", proof=1, fitness=lambda point: point[2] - point[0] ** 2)
    points = np.array([toy.points[each.individual.id] for each in toy.run(80)])
    assert len(points) >= 25
    assert points[:, 2].mean() > 0.97
    assert np.diff(np.sort([0, *points[:, 0], 1])).max() < 0.2


@pytest.mark.parametrize("kind", KEEPERS)
def test_proof_keeps_luck_out_of_the_elites(kind):
    flattery = {}
    for proof in (1, 6):
        toy = Toy(kind, noise=0.3, proof=proof)
        elites = [each for each in toy.run(120) if each.individual.trials >= proof]
        flattery[proof] = np.mean([each.individual.fitness for each in elites] - toy.truth(elites))
    assert flattery[6] < 0.45 * flattery[1]


@pytest.mark.parametrize("kind", KEEPERS)
def test_one_lucky_trial_displaces_no_elite(kind):
    toy = Toy(kind)
    toy.run(30)
    honest, lucky = toy.fitness, len(toy.points)
    toy.fitness = lambda point: 100 if point is toy.points[-1] and len(toy.points) == lucky + 1 else honest(point)
    toy.run(1)
    toy.fitness = lambda point: -100 if point is toy.points[lucky] else honest(point)
    for _ in range(8):
        assert all(each.individual.fitness < 2 for each in toy.search.elites() if each.individual.trials >= 3)
        assert toy.search.contenders()[0].id != lucky
        toy.run(1)


@pytest.mark.parametrize("kind", KEEPERS)
def test_after_a_change_of_task_the_elites_are_scored_anew_and_not_lost(kind):
    toy = Toy(kind)
    before = toy.run(40)
    asked = toy.search.ask(60, toy.rng)
    toy.fitness = lambda point: point[2] - 5
    toy.search.forget()
    toy.search.tell([toy.trial(e if isinstance(e, mg.Birth) else e.rated(None, 0)) for e in asked])
    after = toy.run(20)
    assert all(each.individual.fitness <= -4 for each in after)
    assert len(after) >= 0.9 * len(before)


@given(st.lists(st.tuples(*[st.integers(0, 4)] * 3), min_size=1, max_size=25))
def test_nsga_never_puts_a_row_before_one_that_beats_it(rows):
    criteria = np.array(rows, float)
    order = best_first(criteria)
    assert sorted(order) == list(range(len(rows)))
    for place, row in enumerate(order):
        later = criteria[order[place + 1 :]]
        assert not ((later >= criteria[row]).all(1) & (later > criteria[row]).any(1)).any()


def test_within_a_front_the_ends_come_first_and_the_crowded_last():
    order = best_first(np.array([[x, -x] for x in (0, 1, 1.1, 1.2, 6, 10)]))
    assert (set(order[:2]), order[2], order[-1]) == ({0, 5}, 4, 2)


@pytest.mark.parametrize(("search", "encoding"), list(product(SEARCHES.bundled, ENCODINGS.bundled)))
def test_every_search_with_every_encoding_resumes_exactly(search, encoding):
    brief = {"task.duration": 0.3, "selection.verify_trials": 0, "selection.held_out_trials": 1}
    settings = brief | {"search.kind": search, "encoding.kind": encoding, "selection.elite_trials": 1}
    if search == "coevolution":
        settings |= {"task.name": "cube", "coevolution.dominance_trials": 1, "population.size": 6}
    whole = mg.evolve(tiny(settings, generations=7), "whole", workers=0)
    mg.resume(mg.evolve(tiny(settings, generations=4), "halted", workers=0), 7, workers=0)
    assert contents("halted") == contents("whole")
    assert bool(whole.summary()["elites"]) == (search != "neat")


@pytest.fixture(scope="module")
def mapped(tmp_path_factory):
    settings = {"search.kind": "map-elites", "search.descriptors": ["links", "duty_factor"]}
    return mg.evolve(tiny(settings, generations=6), tmp_path_factory.mktemp("mapped") / "run", workers=0)


def test_workers_and_a_halt_make_no_difference_to_a_map(mapped):
    run = mg.evolve(mapped.experiment.changed({"generations": 2}), "run", workers=2)
    assert contents(mg.resume(run, 6, workers=1).folder) == contents(mapped.folder)


def test_elites_are_listed_with_held_out_figures_and_serve_as_robots(mapped):
    elites = cli_json("show", mapped.folder)["elites"]
    assert [each["fitness"] for each in elites] == sorted((each["fitness"] for each in elites), reverse=True)
    assert len(elites) > 2
    assert all(each["held_out_trials"] == 3 and 0 <= each["descriptors"]["duty_factor"] <= 1 for each in elites)
    assert any(each["fitness"] != each["estimated"]["fitness"] for each in elites)
    last = elites[-1]
    name = f"{mapped.folder}@{last['id']}"
    assert f"\n{last['id']} " in cli("show", mapped.folder).stdout
    cli("export", name, "--out", "elite.json")
    assert mg.load_robot("elite.json") == mapped.robot(last["id"])
    assert mg.describe(name)["links"] == last["descriptors"]["links"]
    further = mg.evolve(tiny(generations=1), start_from=name, workers=0)
    assert further.robot(0).genome == mapped.robot(last["id"]).genome
    assert "has no individual 99999" in cli("show", f"{mapped.folder}@99999", code=2).stderr
    with pytest.raises(mg.InputError, match="is one robot, and has no generations"):
        mg.render(name, "film.png", film="lineage")
    assert all("descriptors.duty_factor" in row for row in mapped.table())


OWN = """
import morphogen as mg

@mg.descriptor("heft", span=(0, 4), cells=40, needs=())
def heft(trace):
    return trace.body.mass

@mg.objective("tall")
def tall(trace, settings):
    return {"up": trace.centre[-1, 2], "constant": 10}
"""


@pytest.mark.parametrize(
    "settings",
    [
        ["search.kind=novelty", "search.descriptors=Heft"],
        ["search.kind=pareto", 'search.maximise=["tall", "swim"]', "search.minimise=heft", 'task=["flat", "swim"]'],
    ],
)
def test_descriptors_and_objectives_of_ones_own_reach_the_workers(settings):
    Path("own.py").write_text(OWN)
    options = [word for setting in settings for word in ("--set", setting)]
    words = ("evolve", "--out", "run", "--generations", 2, "--workers", 1, *options, *TINY_OPTIONS)
    assert "--plugin" in cli(*words, code=2).stderr
    for elite in cli_json(*words, "--plugin", "own.py")["elites"]:
        assert elite["descriptors"]["heft"] == pytest.approx(mg.describe(f"run@{elite['id']}")["mass"])
        if "pareto" in settings[0]:
            assert 9 < elite["descriptors"]["tall"] < 20
            assert elite["fitness"] == pytest.approx((elite["descriptors"]["flat"] + elite["descriptors"]["swim"]) / 2)
    assert "descriptor heft" in json.loads(query("run", "SELECT plugins FROM settings")[0][0])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"search.descriptors": ["links"]}, "does not fit the search 'neat'.* map-elites or novelty"),
        ({"search": {"kind": "pareto", "climbers": 1}}, "which takes search.kind, .*search.maximise"),
        ({"search.kind": "novelty", "population.species": 9}, "population.species does not fit .*search.neighbours"),
        ({"search": {"kind": "map-elites", "descriptors": ["lnks"]}}, "'lnks' is unknown; choose from links, limbs"),
        ({"search": {"kind": "map-elites", "descriptors": ["fitness"]}}, "'fitness' is unknown"),
        ({"search": {"kind": "map-elites", "descriptors": []}}, "search.descriptors"),
        ({"search": {"kind": "map-elites", "cells": {"height": 4}}}, "'height' has a span or cells"),
        ({"search": {"kind": "map-elites", "spans": {"links": [3, 3]}}}, "has no width"),
        ({"search": {"kind": "pareto", "minimise": ["flat"]}}, "search.minimise = 'flat' is unknown; choose from"),
        ({"search": {"kind": "pareto", "minimise": []}}, "two objectives or more"),
        ({"search": {"kind": "pareto", "minimise": ["fitness"]}}, "each once"),
        ({"encoding.steps": [1, 2]}, "does not fit the encoding 'developmental'.* lsystem"),
    ],
)
def test_a_setting_that_does_not_fit_is_refused_before_any_work(settings, message):
    with pytest.raises(mg.InputError, match=message):
        mg.evolve(mg.Experiment().changed(settings), "run", workers=0)
    assert not Path("run").exists()


@pytest.mark.parametrize("further", [1, 4])
def test_after_a_change_of_task_no_elite_is_lost_and_each_is_the_robot_that_was_measured(further):
    fine = {"descriptors": ["length", "height"], "cells": {"length": 200, "height": 200}}
    run = mg.evolve(
        tiny({"search": {"kind": "map-elites"} | fine, "selection.elite_trials": 1}, generations=6), workers=0
    )
    before = {each["id"] for each in run.summary()["elites"]}
    settings = {"task.name": "rough", "encoding.limb_strength": 300}
    after = mg.resume(run, 6 + further, settings=settings, workers=0).summary()["elites"]
    assert len(before) > 2 * run.experiment.population.size
    assert len(before & {each["id"] for each in after}) > 0.8 * len(before)
    for elite in after:
        robot = run.robot(elite["id"])
        assert (robot.task["name"], robot.genome.encoding["limb_strength"], elite["held_out_trials"]) == (
            "rough",
            300,
            1,
        )


def test_a_run_keeps_its_descriptors_but_may_change_its_cells():
    run = mg.evolve(tiny({"search.kind": "map-elites"}, generations=4), workers=0)
    with pytest.raises(mg.InputError, match=r"search\.descriptors of a run cannot change"):
        mg.resume(run, 5, settings={"search.descriptors": ["height"]}, workers=0)
    assert len(run.summary()["elites"]) > 1
    assert (
        len(mg.resume(run, 5, settings={"search.cells": {"links": 1, "limbs": 1}}, workers=0).summary()["elites"]) == 1
    )
