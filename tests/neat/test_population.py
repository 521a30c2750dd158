import math
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from morphogen.encodings.network import Link, NetworkEncoding
from morphogen.neat.individual import Individual
from morphogen.neat.population import Population, initial_state
from morphogen.neat.settings import PopulationSettings
from morphogen.neat.sharing import offspring_quotas
from morphogen.neat.species import Species, speciate, without_stagnant


def population(seed=0, **settings):
    chosen = PopulationSettings(**{"size": 40} | settings)
    return Population(NetworkEncoding(2, 1), chosen, initial_state(chosen, seed))


def evolve(search, fitness, generations):
    for _ in range(generations):
        search.tell([fitness(individual) for individual in search.ask()])
    return [member for species in search.state.species for member in species.members]


def first_weight(individual):
    return next(gene.weight for gene in individual.genome if isinstance(gene, Link))


def test_adding_a_constant_to_every_fitness_changes_nothing():
    runs = [evolve(population(), lambda i, c=shift: round(64 * first_weight(i)) + c, 20) for shift in (0, -5000, 77)]
    genomes = [[(member.id, member.genome) for member in members] for members in runs]
    assert genomes[0] == genomes[1] == genomes[2]


def test_selection_prefers_the_better_among_negative_fitnesses():
    members = evolve(population(), lambda individual: first_weight(individual) - 100, 20)
    assert sum(map(first_weight, members)) / len(members) > 5


@pytest.mark.parametrize("score", [0.0, -3.0, None])
def test_the_search_goes_on_when_all_score_alike_and_every_species_stagnates(score):
    members = evolve(population(stagnation=2), lambda _: score, 12)
    assert len({member.id for member in members}) == 40
    assert max(member.born for member in members) == 11


def test_a_failure_ranks_below_every_score_and_never_survives():
    search = population(species=1, threshold=1e5)
    members = evolve(search, lambda individual: -1e9 if individual.id == 7 else None, 1)
    assert members[0].id == 7
    assert [each.id for each in search.ask() if each.born == 0] == [7]


@pytest.mark.parametrize("size", [2, 3, 40])
def test_the_best_is_never_lost(size):
    search = population(size=size, stagnation=1)
    best = [max(member.fitness for member in evolve(search, first_weight, 1)) for _ in range(25)]
    assert best == sorted(best)
    assert best[-1] > best[0]


def test_a_survivor_carries_the_mean_of_its_scores():
    search = population(species=1, threshold=1e5)
    for score in (10.0, 20.0, 60.0):
        members = evolve(search, lambda individual, s=score: s if individual.id == 0 else -1.0, 1)
    assert (members[0].id, members[0].trials, members[0].fitness) == (0, 3, 30.0)


@pytest.mark.parametrize("threshold", [0.05, 50.0])
def test_the_threshold_steers_toward_the_wanted_number_of_species(threshold):
    def species_in_the_end(**settings):
        search = population(size=100, species=6, threshold=threshold, **settings)
        counts = [evolve(search, lambda each: each.id % 7, 1) and len(search.state.species) for _ in range(100)]
        return sum(counts[-40:]) / 40

    assert 3 <= species_in_the_end() <= 12
    assert not 3 <= species_in_the_end(threshold_step=0) <= 12


def test_a_population_rebuilt_from_its_state_goes_on_identically():
    search = population()
    evolve(search, first_weight, 5)
    twin = Population(search.encoding, search.settings, search.state)
    assert evolve(twin, first_weight, 5) == evolve(search, first_weight, 5)


@pytest.mark.parametrize(("scores", "message"), [([1.0], "1 scores for the 40"), ([math.nan] * 40, "not finite")])
def test_tell_refuses_wrong_scores(scores, message):
    search = population()
    search.ask()
    with pytest.raises(ValueError, match=message):
        search.tell(scores)


def test_a_species_gains_nothing_by_being_large():
    assert offspring_quotas([[1.0] * 90, [1.0] * 10], 100, 2.0) == [50, 50]


@given(st.lists(st.lists(st.floats(-9, 9), min_size=1, max_size=9), min_size=1, max_size=9), st.integers(1, 99))
def test_quotas_add_up_and_leave_the_best_a_place(fitnesses, total):
    quotas = offspring_quotas(fitnesses, total, 3.0)
    assert sum(quotas) == total
    assert min(quotas) >= 0
    assert quotas[max(range(len(quotas)), key=lambda index: max(fitnesses[index]))] >= 1


def test_individuals_join_the_nearest_species_or_found_one():
    old = [Species(index, (Individual(index, 0, (place,)),), 0) for index, place in enumerate((0.0, 1.5))]
    new = [Individual(10 + index, 1, (place,), fitness=1.0) for index, place in enumerate((0.9, 0.1, 7.0))]
    species = speciate(new, old, lambda a, b: abs(a.genome[0] - b.genome[0]), 1.0, count(2), 1, 1)
    assert {each.id: [member.id for member in each.members] for each in species} == {0: [11], 1: [10], 2: [12]}


def test_stagnant_species_die_out_except_the_two_best():
    last_improved = {4.0: 0, 3.0: 0, 2.0: 0, 1.0: 19}
    species = [Species(int(f), (Individual(0, 0, (), fitness=f),), when) for f, when in last_improved.items()]
    assert [each.id for each in without_stagnant(species, 20, 15)] == [4, 3, 1]
