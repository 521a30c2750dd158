import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import morphogen as mg
from morphogen.encodings.developmental.develop import Creature, develop
from morphogen.encodings.developmental.encoding import DevelopmentalEncoding
from morphogen.encodings.developmental.settings import DirectSettings, FounderSettings, MutationSettings
from morphogen.encodings.direct import DirectEncoding, spell_out
from morphogen.encodings.settings import EncodingSettings
from morphogen.neat.markings import Markings
from tests.support import cli, contents, tiny

SHARED, DIRECT = EncodingSettings(), EncodingSettings(kind="direct")
BUSY = DirectSettings(add_part=0.4, remove_part=0.3, connect=0.2, add_neuron=0.1)


def lineage(encoding, seed, length):
    rng, markings = np.random.default_rng(seed), Markings()
    genome = encoding.found(markings, rng)
    for _ in range(length):
        markings.start_generation()
        child, mutations = encoding.mutate(genome, markings, rng)
        if isinstance(develop(child, encoding.settings), Creature):
            yield genome, child, mutations
            genome = child


def numbers(creature):
    parts = [
        (part.name, *part.start, *part.end, part.radius, *(part.joint.axis if part.joint else ()))
        for part in creature.body.parts
    ]
    links = [
        (c.source, c.target, c.modulates, c.weight, math.cos(c.phase), math.sin(c.phase))
        for c in creature.controller.connections
    ]
    neurons = [(neuron.name, neuron.bias, neuron.time_constant) for neuron in creature.controller.neurons]
    return [creature.controller.frequency, *(value for row in (*parts, *links, *neurons) for value in row)]


@given(st.integers(0, 2**32))
def test_a_genome_spelt_out_grows_the_same_creature(seed):
    rates = MutationSettings(
        duplicate_digit=0, duplicate_limb=0, duplicate_midline=0, connect=0.3, add_neuron=0.1, asymmetry=False
    )
    *_, (_, genome, _) = lineage(DevelopmentalEncoding(SHARED, rates, FounderSettings()), seed, 8)
    direct = spell_out(genome, SHARED, Markings())
    assert numbers(develop(direct, DIRECT)) == pytest.approx(numbers(develop(genome, SHARED)))


@pytest.mark.parametrize("seed", range(4))
def test_no_gene_is_reused_and_every_change_is_recorded(seed):
    operators = Counter()
    for parent, child, mutations in lineage(DirectEncoding(DIRECT, BUSY, FounderSettings()), seed, 40):
        creature = develop(child, DIRECT)
        made = [each.gene for each in (*creature.body.parts, *creature.controller.neurons)]
        assert len(set(made)) == len(made)
        assert len({(link.gene, link.target) for link in creature.controller.connections}) == len(
            {link.gene for link in creature.controller.connections}
        )
        assert {gene.marking for gene in set(parent) ^ set(child)} <= {m for each in mutations for m in each.genes}
        growth = len(creature.body.parts) - len(develop(parent, DIRECT).body.parts)
        operators.update((each.operator, growth) for each in mutations)
    assert operators["add_part", 1]
    assert operators["delete", -1]


def test_founders_share_the_markings_of_the_parts_that_they_share():
    encoding, markings, rng = DirectEncoding(DIRECT, BUSY, FounderSettings()), Markings(), np.random.default_rng(0)
    bodies = [develop(encoding.found(markings, rng), DIRECT).body for _ in range(10)]
    named = {(part.name, part.gene) for body in bodies for part in body.parts}
    assert len(named) == len(dict(named)) == len({gene for _, gene in named})


def test_a_direct_run_resumes_exactly_and_opens_in_the_other_commands():
    experiment = tiny({"encoding.kind": "direct", "encoding.max_links": 6, "direct.add_part": 0.3}, generations=4)
    whole = mg.evolve(experiment, "whole", workers=0)
    stopped = mg.evolve(experiment.changed({"generations": 2}), "stopped", workers=0)
    assert contents(mg.resume(stopped, 4, workers=0).folder) == contents("whole")
    assert mg.mechanism(whole)["parts_per_gene"] == 1
    assert mg.mutate(whole, "duplicate")[0].body == whole.champion().body
    cli("report", "whole", "--out", "report.html", "--workers", 0)
    with pytest.raises(mg.InputError, match=r"encoding\.kind of a run cannot change"):
        mg.resume(whole, 5, settings={"encoding.kind": "developmental"})


def test_a_direct_run_can_start_from_a_developmental_robot_whose_limbs_do_not_branch(finished_run):
    run = mg.evolve(tiny({"encoding.kind": "direct"}, generations=1), "run", start_from=finished_run, workers=0)
    first = develop(run.individual(0).genome, run.experiment.encoding)
    assert numbers(first) == pytest.approx(numbers(finished_run.champion()))
    assert len({part.gene for part in first.body.parts}) == len(first.body.parts)


def test_limbs_that_branch_cannot_be_spelt_out():
    encoding = DevelopmentalEncoding(
        SHARED, MutationSettings(change_digits=1), FounderSettings(limb_parts=(2, 2), segments=(2, 2))
    )
    genome = next(child for _, child, _ in lineage(encoding, 0, 20) if "ab" in str(develop(child, SHARED).body))
    with pytest.raises(mg.InputError, match="branch"):
        spell_out(genome, SHARED, Markings())
