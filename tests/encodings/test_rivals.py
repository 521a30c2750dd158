"""The L-system and the CPPN."""

import json
import math
from dataclasses import replace
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

import morphogen as mg
from morphogen.creature.overlap import overlap_in
from morphogen.creature.robot import robot_json
from morphogen.creature.symmetry import symmetry
from morphogen.encodings.lsystem import word_of
from morphogen.encodings.network import Link, Node
from morphogen.neat.breeding import Birth
from morphogen.neat.markings import Markings
from morphogen.seeds import Stream, random_stream
from tests.support import cli, tiny, write_json

KINDS = ["lsystem", "cppn"]


def founder(kind, **settings):
    encoding = mg.Experiment(encoding={"kind": kind, **settings}).bound_encoding()
    return encoding, encoding.found(Markings(), random_stream(1, Stream.BIRTH))


def phases(creature, suffix):
    links = creature.controller.connections
    return [c.phase for c in links if c.source == "rhythm" and c.target.startswith("left") and suffix in c.target]


@pytest.mark.parametrize("kind", KINDS)
@given(
    seed=st.integers(0, 10**6),
    methods=st.lists(st.sampled_from(["cross"] * 5 + ["blend", "refine", "explore"]), max_size=25),
)
def test_any_descendant_stays_within_the_envelope_and_survives_its_file(kind, seed, methods):
    encoding, markings = mg.Experiment(encoding={"kind": kind}).bound_encoding(), Markings()
    rng, limits = random_stream(seed, Stream.BIRTH), encoding.settings
    genomes = [encoding.found(markings, rng) for _ in range(2)]
    for method in methods:
        markings.start_generation()
        genomes = [encoding.conceive(Birth((), method), genomes, markings, rng).genome, genomes[0]]
    genome = genomes[0]
    assert encoding.from_data(encoding.to_data(genome), "test") == encoding.unpack(encoding.pack(genome)) == genome
    for rest in (genome, (*genome[: (lost := seed % len(genome))], *genome[lost + 1 :])):
        if isinstance(grown := encoding.develop(rest), mg.Creature):
            body = mg.load_robot(mg.Robot("grown", grown.body, grown.controller)).body
            assert (len(body.parts) <= limits.max_links, overlap_in(body), symmetry(body)) == (True, None, 1)
            assert body.strength <= limits.limb_strength * (1 + 1e-9)
            assert all(
                p.length <= (limits.segment_length if p.trunk else limits.limb_length)[1] + 1e-9 for p in body.parts
            )
            assert limits.frequency[0] <= grown.controller.frequency <= limits.frequency[1]


@pytest.mark.parametrize("kind", KINDS)
def test_a_walker_comes_to_steer_by_a_box_and_grows_alike_where_there_is_none(kind):
    plain, walker = founder(kind)
    pushing = mg.Experiment(task="push", encoding={"kind": kind}).bound_encoding(breeding=True)
    markings, rng, genome = Markings(plain.next_marking(walker)), random_stream(0, Stream.BIRTH), walker

    def steers(genome):
        links = plain.develop(genome).controller.connections
        return any(link.source == "object_left" and link.weight for link in links)

    assert not steers(walker)
    for _ in range(300):
        child = pushing.conceive(Birth((), "cross"), [walker], markings, rng).genome
        if isinstance(plain.develop(child), mg.Creature) and steers(child):
            genome = child
            break
    assert steers(genome)
    assert plain.develop(plain.unpack(pushing.pack(genome, foreign=True))) == pushing.develop(genome)
    for encoding, method in product((plain, pushing), ("blend", "refine")):
        for parents in ([genome, walker], [walker, genome]):
            child = encoding.conceive(Birth((), method), parents, markings, rng).genome
            assert encoding.unpack(encoding.pack(child, foreign=True)) == child


def test_rules_rewrite_all_symbols_at_once():
    _, (start, first, second) = founder("lsystem", steps=(1, 1), limb_parts=(1, 1))
    # Lindenmayer's algae: A -> AB, B -> A.
    rules = replace(first, successor=(2, 3)), replace(second, successor=(2,))
    words = [word_of((replace(start, successor=(2,), steps=steps), *rules)) for steps in range(1, 7)]
    assert [len(word) for word in words] == [1, 2, 3, 5, 8, 13]
    assert [rule.marking for rule in words[3]] == [2, 3, 2, 2, 3]


def test_each_rewriting_adds_a_segment_whose_rhythm_follows_the_last():
    encoding, (start, segment, limb) = founder("lsystem", limb_parts=(1, 1))
    segment, limb = (
        replace(segment, traits=segment.traits | {"phase": 0.5}),
        replace(limb, traits=limb.traits | {"phase": 0.1, "sweep": 0.0}),
    )
    grown = [encoding.develop((replace(start, steps=steps), segment, limb)) for steps in (1, 2, 4)]
    assert [len(each.body.parts) for each in grown] == [3, 6, 12]
    assert phases(grown[-1], "_a/") == pytest.approx([0.6, 1.1, 1.6, 2.1])
    assert {part.gene for part in grown[-1].body.parts} == {segment.marking, limb.marking}


def test_a_word_that_doubles_without_end_is_cut_short():
    encoding, (start, segment, limb) = founder("lsystem", limb_parts=(1, 1))
    genome = replace(start, steps=12), replace(segment, successor=(2, 3) * 4), limb
    assert len(encoding.develop(genome).body.parts) <= 25


def test_a_cppn_paints_its_hidden_neurons_pattern_along_the_body():
    encoding, genome = founder("cppn")
    named = {gene.name: gene.marking for gene in genome if isinstance(gene, Node)}
    weights = {("bias", "segment present"): 0.5, ("bias", "limb present"): 0.1, ("bias", "limb sweep"): 0.0}
    weights |= {("bias", "limb length"): 0.0, ("trunk", "limb phase"): 0.5, ("bias", "limb phase"): 0.0}
    weights = {(named[source], named[target]): weight for (source, target), weight in weights.items()}
    genome = [
        replace(g, weight=weights.get((g.source, g.target), g.weight)) if isinstance(g, Link) else g for g in genome
    ]
    wave = Node(100, 0.5, "sine"), Link(101, named["trunk"], 100, math.pi), Link(102, 100, named["limb length"], 0.5)
    grown = encoding.develop((*genome, *wave))
    legs = [part.length for part in grown.body.parts if part.name.startswith("left")]
    assert legs == pytest.approx([0.18, 0.23, 0.18, 0.13, 0.18])
    assert phases(grown, "_a/")[:4] == pytest.approx([0, math.pi / 4, math.pi / 2, 3 * math.pi / 4])


@pytest.mark.parametrize("kind", KINDS)
def test_their_runs_take_every_command(kind):
    run = mg.evolve(tiny({"encoding.kind": kind}, generations=3), "run", workers=0)
    assert "genes" in cli("show", mg.export(run, "robot.json")[0]).stdout
    assert mg.mutate("robot.json", "perturb")[0].genome != run.champion().genome
    assert "Knock-outs" in mg.report(run, "report.html", workers=0).read_text()
    assert mg.mechanism(run)["offspring"]
    assert mg.evolve(tiny(generations=1), start_from="robot.json", workers=0).robot(0).body == run.champion().body


def test_a_rule_that_lacks_a_trait_is_named():
    breeder = mg.Breeder(mg.Experiment(encoding={"kind": "lsystem"}))
    data = json.loads(robot_json(breeder.develop(breeder.found())))
    del data["genome"]["genes"][1]["traits"]["hinge"]
    with pytest.raises(mg.InputError, match=r"robot\.json.* the traits of rule 2 should be length"):
        mg.load_robot(write_json("robot.json", data))
