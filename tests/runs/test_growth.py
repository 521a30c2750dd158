"""Whole runs grow bodies, only where that pays, and tell how."""

import re
from itertools import pairwise

import pytest

import morphogen as mg
from morphogen.encodings.developmental.genes import SECOND_MOTOR_SLOT
from morphogen.evaluation import nursery
from morphogen.evaluation.outcome import Outcome
from morphogen.genetics.ancestry import ancestors, gene_origins
from tests.support import TINY_OPTIONS, cli, contents, tiny

QUICK = {"population.size": 30, "encoding.max_links": 25, "selection.verify_trials": 0, "selection.finalists": 1}


def paid_by(monkeypatch, pay, generations, folder="run"):
    """`pay` gives a body's score, in place of physics."""
    monkeypatch.setattr(nursery, "run_job", lambda job: Outcome("ok", pay(job.creature.body), 0.0))
    return mg.evolve(tiny(QUICK, generations=generations), folder, workers=0)


def test_where_size_pays_a_body_grows_by_duplications_and_its_lineage_says_so(monkeypatch):
    run = paid_by(monkeypatch, lambda body: len(body.parts), 25)
    summary = run.summary()
    founder, *steps = lineage = summary["lineage"]
    assert founder | {"individual": 0} == {
        "generation": 0,
        "links": 3,
        "limbs": 2,
        "genes": 6,
        "operator": "founder",
        "individual": 0,
    }
    assert sum(step["operator"].startswith("duplicate") for step in steps) >= 3
    assert all(one["links"] != two["links"] and one["generation"] < two["generation"] for one, two in pairwise(lineage))
    assert lineage[-1]["links"] == summary["champion"]["links"] >= 20
    for step in lineage:
        assert len(run.robot(step["individual"]).body.parts) == step["links"]
    grown = [each for each in ancestors(run) if each.operator.startswith("duplicate")]
    assert all(each.new_parts and "copied" in each.caption for each in grown)
    assert "duplicate_" in cli("show", run.folder).stdout


def test_where_it_does_not_the_body_stays_small(monkeypatch):
    run = paid_by(monkeypatch, lambda body: -len(body.parts), 25)
    assert run.summary()["champion"]["links"] <= 3
    assert max(row["links"] for row in run.table()) > 3


def test_a_run_that_is_stopped_while_species_come_and_go_repeats_exactly(monkeypatch):
    whole = paid_by(monkeypatch, lambda body: body.mass, 16, "whole")
    stopped = paid_by(monkeypatch, lambda body: body.mass, 7, "stopped")
    assert contents(mg.resume(stopped, 16, workers=0).folder) == contents(whole.folder)


@pytest.mark.parametrize(("first", "then"), [("plan", "genes"), ("genes", "plan")])
def test_a_run_can_change_how_it_tells_species_apart(first, then):
    run = mg.evolve(tiny({"population.species_by": first}, generations=2), workers=0)
    assert mg.resume(run, 5, settings={"population.species_by": then}, workers=0).summary()["finished"]


def test_progress_lines_end_with_the_leaders_line_of_descent():
    lines = cli("evolve", "--generations", 3, "--workers", 0, *TINY_OPTIONS).stderr
    assert len(re.findall(r"links 3(?:>\d+)* ", lines)) == 3


def test_the_genes_of_a_second_motor_are_as_old_as_the_joint(monkeypatch):
    monkeypatch.setattr(nursery, "run_job", lambda job: Outcome("ok", len(job.creature.body.hinges), 0.0))
    run = mg.evolve(tiny(QUICK | {"mutation.change_joint": 0.6}, generations=8), workers=0)
    genes = run.individual(run.champion_id()).genome
    origins = gene_origins(run, genes)
    second = [gene.marking for gene in genes if getattr(gene.effect, "slot", 0) == SECOND_MOTOR_SLOT]
    assert second
    assert all(origins[marking].generation > 0 for marking in second)
    assert all(origin.generation == 0 for marking, origin in origins.items() if marking <= 6)
