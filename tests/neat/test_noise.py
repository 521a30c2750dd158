"""Selection under noise, on a function whose optimum is known: every weight at 1."""

from statistics import fmean

import numpy as np

from morphogen.encodings.network import Link, NetworkEncoding, NetworkSettings
from morphogen.neat import Population, PopulationSettings, initial_state

ENCODING = NetworkEncoding(4, 1, NetworkSettings(add_node=0, add_link=0, weight_step=0.2))


def true_fitness(individual):
    return -sum((gene.weight - 1) ** 2 for gene in individual.genome if isinstance(gene, Link))


def one_species(seed=0, **settings):
    chosen = PopulationSettings(size=30, species=1, threshold=1e5, threshold_step=0, **settings)
    return Population(ENCODING, chosen, initial_state(chosen, seed))


def play(search, score):
    asked = search.ask()
    search.tell([score(each) for each in asked])
    return asked


def test_one_lucky_trial_neither_displaces_a_proven_elite_nor_sets_a_record():
    search = one_species()
    for _ in range(3):
        play(search, lambda each: 1.0 if each.id == 0 else 0.0)
    lucky = search.ask()[-1].id
    play(search, lambda each: {0: 1.0, lucky: 1.9}.get(each.id, 0.0))
    assert (search.state.species[0].record, search.state.species[0].improved) == (1.0, 2)
    # It is given the chance to show that it was more than luck, and fails.
    assert {0, lucky} <= {each.id for each in play(search, lambda each: 1.0 if each.id == 0 else 0.0)}
    assert [each.id for each in search.ask() if each.trials] == [0]


def test_a_challenger_that_holds_up_becomes_the_elite():
    search = one_species()
    for _ in range(3):
        play(search, lambda each: 1.0 if each.id == 0 else 0.0)
    better = search.ask()[-1].id
    for _ in range(3):
        play(search, lambda each: {0: 1.0, better: 2.0}.get(each.id, 0.0))
    assert [each.id for each in search.ask() if each.trials] == [better]
    assert search.state.species[0].record == 2


def test_with_proof_the_elite_is_nearer_the_optimum_and_the_record_nearer_the_truth():
    def errors(seed, proof):
        search, rng = one_species(seed, proof=proof), np.random.default_rng(seed)
        for _ in range(40):
            play(search, lambda each: true_fitness(each) + rng.normal(0, 0.5))
        return -true_fitness(search.ask()[0]), search.state.species[0].record

    (distance, record), (unproven_distance, unproven_record) = (
        map(fmean, zip(*(errors(seed, proof) for seed in range(20)), strict=True)) for proof in (3, 1)
    )
    assert distance < 0.8 * unproven_distance
    assert record < 0.6 * unproven_record


class Refinable(NetworkEncoding):
    def refine(self, gene, counterparts, rng):
        return gene


def test_a_stride_climbs_faster_than_small_mutations_alone():
    def height(stride, seed):
        encoding = Refinable(4, 1, NetworkSettings(add_node=0, add_link=0, weight_step=0.02))
        settings = PopulationSettings(size=30, species=1, threshold=1e5, threshold_step=0, blend=0, stride=stride)
        search = Population(encoding, settings, initial_state(settings, seed))
        return max(map(true_fitness, [play(search, true_fitness) for _ in range(10)][-1]))

    assert fmean(height(1, seed) for seed in range(8)) > 0.5 * fmean(height(0, seed) for seed in range(8))
