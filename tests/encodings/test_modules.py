from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from morphogen.creature.overlap import overlap_in
from morphogen.encodings.developmental.develop import develop, unfold
from morphogen.encodings.developmental.encoding import DevelopmentalEncoding, Draft
from morphogen.encodings.developmental.genes import markings_of, with_genes
from morphogen.encodings.developmental.modules import DUPLICATIONS
from morphogen.encodings.developmental.perturb import diverge, perturb
from morphogen.encodings.developmental.remodel import change_joint, change_shape, delete_module
from morphogen.encodings.developmental.settings import FounderSettings, MutationSettings
from morphogen.encodings.developmental.ties import without
from morphogen.encodings.developmental.traits import free_traits, trait_ranges
from morphogen.encodings.settings import EncodingSettings
from morphogen.neat.markings import Markings
from tests.encodings.genomes import HEXAPOD, SETTINGS, evolved, phenotype

SEEDS = st.integers(0, 2**32)
RANGES = trait_ranges(SETTINGS)


def at(genome, part, seed=1, settings=SETTINGS, **rates):
    """An encoding, and a draft whose operators work on that part."""
    expression, organs = unfold(genome, settings)
    chosen = [organ for organ in organs if part in (None, organ.part.name)]
    draft = Draft(genome, expression, organs, Markings(genome[-1].marking + 1), np.random.default_rng(seed), chosen)
    return DevelopmentalEncoding(settings, MutationSettings(**rates), FounderSettings()), draft


def grown(genome, module, part=None, **options):
    encoding, draft = at(genome, part, **options)
    return encoding.add_module(module, draft)


def parts(genome, settings=SETTINGS):
    return {part.name: part for part in develop(genome, settings).body.parts}


def changed(genome, marking, **traits):
    gene = next(each for each in genome if each.marking == marking)
    return with_genes(genome, replace(gene, effect=replace(gene.effect, **traits)))


def founder(seed=0):
    return at(HEXAPOD, None)[0].found(Markings(), np.random.default_rng(seed))


@given(SEEDS)
def test_a_default_founder_is_one_segment_with_one_pair_of_limbs(seed):
    assert list(parts(founder(seed))) == ["trunk0", "left0_a", "right0_a"]


@pytest.mark.parametrize(
    ("module", "part", "added", "limbs"),
    [
        ("segment", "trunk1", 5, 8),
        ("trunk", "trunk0", 15, 12),
        ("tip", "left0_a", 6, 6),
        ("digit", "left0_aa", 6, 6),
        ("limb", "trunk1", 12, 12),
        ("midline", "left0_a", 1, 7),
    ],
)
def test_a_duplication_adds_its_module_with_a_driven_motor_in_each_new_limb_part(module, part, added, limbs):
    child, record = grown(changed(HEXAPOD, 1, length=0.3), module, part)
    creature = develop(child, SETTINGS)
    assert (len(creature.body.parts), creature.body.limbs) == (15 + added, limbs)
    assert record.operator.startswith("duplicate_")
    assert set(record.genes) == markings_of(child) - markings_of(HEXAPOD)
    assert set(record.sources) <= markings_of(HEXAPOD)
    driven = {link.target for link in creature.controller.connections if link.source == "rhythm"}
    assert driven == {f"{each.name}/motor" for each in creature.body.parts if not each.trunk}


def test_a_copied_segment_follows_its_source_and_moves_the_rest_back():
    body = founder()
    for _ in range(2):
        body, record = grown(body, "segment", "trunk0")
        middle = next(gene.marking for gene in body if gene.marking in record.genes and gene.effect.kind == "limb")
        body = changed(body, middle, length=0.01 * len(body))
    first, second, third = (parts(changed(body, 2, length=0.09))[f"left{index}_a"].length for index in range(3))
    assert (first, second, third) == pytest.approx((0.09, 0.09 + 0.01 * len(body), 0.09 + 0.1))


def test_a_copied_tip_splits_its_bone_on_a_stiff_joint_and_so_leaves_the_foot_where_it_was():
    before = changed(founder(), 2, length=0.24)
    foot = parts(grown(before, "tip", "left0_a")[0])["left0_aa"]
    assert foot.end == pytest.approx(parts(before)["left0_a"].end)
    assert (foot.length, foot.joint.limit) == pytest.approx((0.12, 0.11))


@pytest.mark.parametrize(("copies", "follows"), [("tied", True), ("free", False), ("random", False)])
def test_one_mutation_of_its_source_moves_a_tied_copy_and_no_other(copies, follows):
    child, record = grown(founder(), "segment", "trunk0", copies=copies)
    assert (parts(changed(child, 2, length=0.27))["left1_a"].length == pytest.approx(0.27)) == follows
    assert record.operator == ("add_segment" if copies == "random" else "duplicate_segment")
    assert bool(record.sources) == (copies != "random")


@given(SEEDS)
def test_growth_leaves_the_search_small_until_copies_diverge_one_trait_at_a_time(seed):
    def dimensions(genome):
        return sum(len(free_traits(gene, RANGES)) for gene in genome)

    rng, (child, record) = np.random.default_rng(seed), grown(HEXAPOD, "trunk", "trunk0")
    assert dimensions(child) == dimensions(HEXAPOD)
    assert not set(perturb(child, child, RANGES, MutationSettings(), rng)[1].genes) & set(record.genes)
    assert dimensions(diverge(child, child[len(HEXAPOD) :], RANGES, rng)[0]) <= dimensions(child) + 1


def test_a_diverged_copy_keeps_its_values_when_its_source_is_deleted():
    child, record = grown(founder(), "segment", "trunk0")
    child = changed(
        changed(child, 2, length=0.1),
        next(g for g, s in zip(record.genes, record.sources, strict=True) if s == 2),
        length=0.05,
    )
    assert "left0_a" not in parts(without(child, [2]))
    assert parts(without(child, [2]))["left1_a"].length == pytest.approx(0.15)


@pytest.mark.parametrize("segments", [2, 4, 8])
def test_deleting_a_segment_removes_just_one_however_long_the_trunk(segments):
    genome = founder()
    while len(parts(genome)) < 3 * segments:
        genome, _ = grown(genome, "trunk", "trunk0")
    for index in range(segments):
        encoding, draft = at(genome, f"trunk{index}")
        assert len(parts(delete_module(*encoding.embryo(draft))[0])) == 3 * segments - 3


def test_a_limb_part_is_deleted_with_all_that_it_bears():
    encoding, draft = at(HEXAPOD, "left1_aa")
    assert len(parts(delete_module(*encoding.embryo(draft))[0])) == 9


def test_longer_limbs_cost_a_full_body_its_hindmost_segments_and_other_modules_are_refused():
    tight, genome = EncodingSettings(max_links=25), changed(founder(), 2, length=0.2, sweep=0.0)
    for _ in range(3):
        genome, _ = grown(genome, "trunk", "trunk0")
    assert grown(genome, "limb", "trunk0", settings=tight) is None
    body = develop(grown(genome, "tip", "left0_a", settings=tight)[0], tight).body
    assert (len(body.parts), body.limbs) == (25, 10)


def test_pruning_removes_what_makes_nothing_but_keeps_the_sources_of_what_does():
    child, _ = grown(grown(founder(), "segment", "trunk0")[0], "segment", "trunk1")
    for part in ("trunk2", "trunk0"):
        encoding, draft = at(child, part)
        child, _ = delete_module(*encoding.embryo(draft))
    hidden = at(child, None)[1].hidden
    pruned = without(child, markings_of(hidden))
    assert len(pruned) < len(child)
    assert {1, 2} <= markings_of(pruned)
    assert phenotype(develop(pruned, SETTINGS)) == phenotype(develop(child, SETTINGS))


@given(SEEDS)
def test_no_shape_outweighs_its_capsule_or_is_stronger_for_its_cross_section(seed):
    encoding, draft = at(HEXAPOD, None, seed)
    before, after = (
        develop(each, SETTINGS).body for each in (HEXAPOD, change_shape(*encoding.embryo(draft), RANGES)[0])
    )
    assert {part.shape for part in after.parts} != {"capsule"}
    assert after.mass <= before.mass * (1 + 1e-9)
    assert after.strength <= SETTINGS.limb_strength * (1 + 1e-12)


@given(SEEDS)
def test_a_second_axis_comes_with_its_own_motor(seed):
    encoding, draft = at(HEXAPOD, "left0_a", seed)
    creature = develop(change_joint(*encoding.embryo(draft), RANGES, draft.markings)[0], SETTINGS)
    second = {f"{hinge.part.name}/motor2" for hinge in creature.body.hinges if hinge.mark}
    assert len(creature.body.hinges) in (2, 26)
    assert {link.target for link in creature.controller.connections if link.target.endswith("2")} == second


@given(evolved(), st.sampled_from(sorted(DUPLICATIONS)), SEEDS)
def test_any_duplication_of_any_genome_expresses_a_copy_within_the_envelope(genome, module, seed):
    if unfold(genome, SETTINGS)[1] and (event := grown(genome, module, seed=seed)):
        _, organs = unfold(event[0], SETTINGS)
        assert {organ.gene.marking for organ in organs} & set(event[1].genes)
        if body := getattr(develop(event[0], SETTINGS), "body", None):
            assert overlap_in(body) is None
            assert body.strength <= SETTINGS.limb_strength * (1 + 1e-12)
            assert all(joint.limit <= SETTINGS.joint_limit for joint in body.joints)


def test_another_segment_costs_a_full_body_the_tips_of_long_limbs_only():
    tight, genome = EncodingSettings(max_links=25), changed(HEXAPOD, 2, droop=0.1)
    genome, _ = grown(genome, "tip", "left0_a")
    assert len(parts(genome)) == 21
    for links in (20, 25):
        genome, _ = grown(genome, "segment", "trunk0", settings=tight)
        assert len(parts(genome)) == links
    assert grown(genome, "segment", "trunk0", settings=tight) is None
