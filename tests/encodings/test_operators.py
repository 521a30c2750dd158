from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from morphogen.creature.robot import Heredity
from morphogen.encodings.bound import BoundEncoding
from morphogen.encodings.developmental.copying import Copier
from morphogen.encodings.developmental.develop import develop, express
from morphogen.encodings.developmental.duplicate import draw_sources, duplicate, in_scope
from morphogen.encodings.developmental.encoding import DevelopmentalEncoding
from morphogen.encodings.developmental.genes import markings_of, role
from morphogen.encodings.developmental.perturb import perturb, refine
from morphogen.encodings.developmental.settings import FounderSettings, MutationSettings
from morphogen.encodings.developmental.traits import Range, free_traits, trait_ranges
from morphogen.encodings.settings import EncodingSettings
from morphogen.neat.alignment import crossover
from morphogen.neat.markings import Markings
from morphogen.neat.population import Population, initial_state
from morphogen.neat.settings import PopulationSettings
from tests.encodings.genomes import HEXAPOD, RESTLESS, SETTINGS, evolved, genomes, phenotype

RANGES = trait_ranges(SETTINGS)
EXACT = {"refine_step": 0.0, "refine_scatter": 0.0, "refine_diverge": 0.0}
SEEDS = st.integers(0, 2**32)
next_marking = BoundEncoding(SETTINGS, {"mutation": RESTLESS, "founders": FounderSettings()}).next_marking


def duplicated(genome, gene, scope="gene", seed=0, markings=None, **settings):
    expression = express(genome, SETTINGS)
    sources = in_scope(genome, gene, scope, expression)
    markings = markings or Markings(next_marking(genome))
    rates, rng = MutationSettings(**settings), np.random.default_rng(seed)
    return duplicate(genome, sources, expression, rates, Copier(genome, rates.copies, RANGES, markings, rng), rng)


@pytest.mark.parametrize("scope", ["gene", "cluster", "genome"])
@given(genome=genomes(), seed=SEEDS, divide=st.booleans(), asymmetry=st.booleans(), tied=st.booleans(), data=st.data())
def test_duplication_is_neutral_and_stays_so_through_crossover(scope, genome, seed, divide, asymmetry, tied, data):
    before = phenotype(develop(genome, SETTINGS))
    gene = data.draw(st.sampled_from(genome))
    child, mutation = duplicated(
        genome, gene, scope, seed, divide=divide, asymmetry=asymmetry, copies="tied" if tied else "free"
    )
    assert phenotype(develop(child, SETTINGS)) == before

    copies = child[len(genome) :]
    assert child[: len(genome)] == genome
    assert gene.marking in mutation.sources
    assert [(copy.marking, copy.source) for copy in copies] == list(zip(mutation.genes, mutation.sources, strict=True))

    blend = DevelopmentalEncoding(SETTINGS, RESTLESS, FounderSettings()).blend
    for combine in (lambda first, _: first, lambda first, second: blend(first, second, 1.3)):
        assert phenotype(develop(crossover(genome, child, combine), SETTINGS)) == before
    some = tuple(copy for copy in copies if data.draw(st.booleans()))
    assert phenotype(develop(genome + some, SETTINGS)) == before


def test_scopes_copy_one_gene_its_cluster_or_all():
    sources = [duplicated(HEXAPOD, HEXAPOD[1], scope)[1].sources for scope in ("gene", "cluster", "genome")]
    assert sources == [(2,), (2, 3, 4, 5), (1, 2, 3, 4, 5)]


@given(SEEDS)
def test_after_dividing_both_genes_are_expressed_and_can_diverge(seed):
    child, _ = duplicated(HEXAPOD, HEXAPOD[1], seed=seed)
    copy = replace(child[-1], effect=replace(child[-1].effect, length=-0.05))
    limbs = [part for part in develop((*HEXAPOD, copy), SETTINGS).body.parts if not part.trunk]
    assert {(part.gene, round(part.length, 6)) for part in limbs} == {(2, 0.15), (6, 0.1)}


def drawn(genome, scope="gene", seed=0, **settings):
    expression, ranges = express(genome, SETTINGS), trait_ranges(SETTINGS)
    return draw_sources(genome, scope, expression, ranges, MutationSettings(**settings), np.random.default_rng(seed))


@pytest.mark.parametrize("scope", ["gene", "cluster", "genome"])
@given(genome=genomes(), seed=SEEDS, asymmetry=st.booleans())
def test_evolution_copies_only_genes_that_can_divide(scope, genome, seed, asymmetry):
    sources = drawn(genome, scope, seed, asymmetry=asymmetry)
    rng = np.random.default_rng(seed)
    options = (
        MutationSettings(asymmetry=asymmetry),
        Copier(genome, "tied", RANGES, Markings(next_marking(genome)), rng),
        rng,
    )
    child, mutation = duplicate(genome, sources, express(genome, SETTINGS), *options)
    assert {*mutation.genes, *mutation.sources} <= express(child, SETTINGS).territories.keys()


def test_genes_are_copied_by_their_places_and_traits_until_each_has_one_place():
    counts = Counter(drawn(HEXAPOD, seed=seed)[0].effect.kind for seed in range(400))
    # Five spare places with six traits each, against two with three.
    assert counts["limb"] / counts["segment"] == pytest.approx(5, rel=0.4)
    genome = HEXAPOD
    while sources := drawn(genome, "genome"):
        genome, _ = duplicated(genome, sources[0])
    assert sum(gene.effect.kind == "limb" for gene in genome) == 6


def test_refining_averages_near_values_the_short_way_round_and_ignores_far_ones():
    def limb(**traits):
        return replace(HEXAPOD[1], effect=replace(HEXAPOD[1].effect, **traits))

    others = [limb(length=0.16, hinge=-3.0), limb(length=0.17, hinge=0.0), limb(length=0.28, hinge=1.0)]
    mean = refine(limb(length=0.15, hinge=2.9), others, RANGES, MutationSettings(**EXACT), np.random.default_rng(0))
    assert (mean.effect.length, mean.effect.hinge) == pytest.approx((0.16, (2.9 - 3.0 + 2 * np.pi) / 2))
    assert (mean.marking, mean.condition) == (HEXAPOD[1].marking, HEXAPOD[1].condition)


@pytest.mark.parametrize(("relatives", "same"), [(0, True), (5, False)])
def test_a_refined_child_keeps_its_parents_genes_and_draws_on_relatives(relatives, same):
    settings = PopulationSettings(size=20, threshold=1e6, survival=1, refine=1, relatives=relatives, stride=0)
    encoding = DevelopmentalEncoding(SETTINGS, RESTLESS.model_copy(update=EXACT), FounderSettings())
    encoding.found = lambda markings, rng: tuple(
        encoding.refine(gene, [], rng) for gene in encoding.mutate(HEXAPOD, markings, rng)[0]
    )
    search = Population(encoding, settings, initial_state(settings, 0, next_marking(HEXAPOD)))
    genomes = {each.id: each.genome for each in search.ask()}
    search.tell(list(genomes))
    pairs = [(each.genome, genomes[each.parents[0]]) for each in search.ask() if each.parents]
    assert len(pairs) == 19
    assert all(markings_of(child) == markings_of(parent) for child, parent in pairs)
    assert all(child == parent for child, parent in pairs) == same


def test_an_exact_copy_is_hidden():
    child, _ = duplicated(HEXAPOD, HEXAPOD[1], divide=False)
    assert 6 not in express(child, SETTINGS).territories


def test_equal_duplications_share_a_marking_and_different_ones_do_not():
    markings = Markings(6)
    copies = {duplicated(HEXAPOD, HEXAPOD[1], seed=seed, markings=markings)[0][-1] for seed in range(60)}
    assert len(copies) == len({copy.marking for copy in copies}) == len({copy.condition for copy in copies}) == 6


def test_a_marking_means_one_role_in_a_whole_search():
    settings = PopulationSettings(size=30)
    search = Population(
        DevelopmentalEncoding(EncodingSettings(max_genes=24), RESTLESS, FounderSettings()),
        settings,
        initial_state(settings, 0),
    )
    meanings, operators = defaultdict(set), set()
    for _ in range(25):
        for individual in search.ask():
            assert len(Heredity(individual.genome, SETTINGS).genes) <= 24
            operators |= {mutation.operator for mutation in individual.mutations}
            for gene in individual.genome:
                meanings[gene.marking].add(role(gene.effect))
        search.tell([individual.id % 5 for individual in search.ask()])
    assert {len(meaning) for meaning in meanings.values()} == {1}
    assert operators >= {
        *("duplicate_segment", "duplicate_tip", "diverge", "prune", "change_joint", "change_shape"),
        *("duplicate", "add_random", "delete", "connect", "add_neuron"),
        *("shift_condition", "change_digits", "perturb", "refine"),
    }


@given(evolved(), SEEDS)
def test_perturbation_changes_only_the_genes_that_it_names_and_keeps_them_in_range(genome, seed):
    ranges = trait_ranges(SETTINGS)
    child, mutation = perturb(genome, genome, ranges, MutationSettings(), np.random.default_rng(seed))
    assert {new.marking for old, new in zip(genome, child, strict=True) if old != new} <= set(mutation.genes)
    for gene in child:
        for name, span in free_traits(gene, ranges).items():
            before = getattr(next(old for old in genome if old.marking == gene.marking).effect, name)
            assert getattr(gene.effect, name) == before or span.low <= getattr(gene.effect, name) <= span.high


def test_large_founders_have_the_same_six_genes_and_differ_in_size():
    encoding, markings, rng = (
        DevelopmentalEncoding(SETTINGS, MutationSettings(), FounderSettings(segments=(2, 6), limb_parts=(1, 3))),
        Markings(),
        np.random.default_rng(0),
    )
    founders = [encoding.found(markings, rng) for _ in range(50)]
    assert {tuple(gene.marking for gene in genome) for genome in founders} == {(1, 2, 3, 4, 5, 6)}
    assert len({len(develop(genome, SETTINGS).body.parts) for genome in founders}) >= 8


def test_angles_blend_the_short_way_round():
    circle = Range(0, 360, circular=True)
    assert (circle.between(350, 30, 0.5), circle.separation(350, 26)) == pytest.approx((10, 0.1))


def test_founders_can_be_limbless_with_a_driven_trunk():
    eels = FounderSettings(segments=(8, 8), limb_parts=(0, 0), trunk_drive=1)
    genome = DevelopmentalEncoding(SETTINGS, MutationSettings(), eels).found(Markings(), np.random.default_rng(0))
    eel = develop(genome, SETTINGS)
    assert (len(eel.body.parts), eel.body.limbs, len(eel.controller.connections)) == (8, 0, 7)


@given(st.integers(0, 2**32), st.integers(0, 30))
def test_founders_of_a_fixed_length_line_up_gene_for_gene(seed, extra):
    encoding = DevelopmentalEncoding(EncodingSettings(), MutationSettings(), FounderSettings(random_genes=extra))
    markings, rng = Markings(), np.random.default_rng(seed)
    first, second = ([(gene.marking, gene.effect.kind) for gene in encoding.found(markings, rng)] for _ in range(2))
    assert first == second
    assert len(dict(first)) == 6 + extra


def test_founders_with_a_gene_for_each_part_grow_the_same_creature():
    def found(**options):
        founders = FounderSettings(segments=(4, 4), limb_parts=(2, 2), **options)
        return DevelopmentalEncoding(SETTINGS, MutationSettings(), founders).found(Markings(), np.random.default_rng(3))

    shared, own = found(), found(gene_for_each_part=True)
    assert phenotype(develop(own, SETTINGS)) == phenotype(develop(shared, SETTINGS))
    assert len({part.gene for part in develop(own, SETTINGS).body.parts}) == 12
