from typing import NamedTuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from morphogen.encodings.network import Link
from morphogen.neat.alignment import align, counterparts, crossover, crossover_by_position, separation
from morphogen.neat.markings import Application, Markings


class Letter(NamedTuple):
    marking: int
    trait: str


def letters(genome):
    return "".join(gene.trait for gene in genome)


@pytest.fixture
def lineages():
    """Figures 2 and 3 of the paper: ABCD duplicates AB in one lineage and ABC in another."""
    markings = Markings()
    original = [Letter(markings.issue(trait), trait) for trait in "ABCD"]

    def duplicated(cluster, diverged):
        copies = [Letter(markings.issue((cluster, old)), new) for old, new in zip(cluster, diverged, strict=True)]
        return original + copies

    return duplicated("AB", "EF"), duplicated("ABC", "GHI")


def test_figure_2_crossover_by_position_loses_genes_at_every_cut_and_ours_loses_none(lineages):
    left, right = lineages
    for cut in range(len(right) + 1):
        for child in (left[:cut] + right[cut:], right[:cut] + left[cut:]):
            assert set(letters(child)) < set("ABCDEFGHI")
    assert letters(crossover(left, right, min)) == "ABCDEFGHI"


def test_figure_3_duplicates_are_numbered_5_to_9_and_stay_unaligned(lineages):
    left, right = lineages
    assert [gene.marking for gene in left] == [1, 2, 3, 4, 5, 6]
    assert [gene.marking for gene in right] == [1, 2, 3, 4, 7, 8, 9]
    rows = ["".join(gene.trait if gene else "-" for gene in row) for row in zip(*align(left, right), strict=True)]
    assert rows == ["ABCDEF---", "ABCD--GHI"]


@given(st.sets(st.integers(1, 30)), st.sets(st.integers(1, 30)))
def test_a_child_has_each_marking_of_its_parents_once(mother, father):
    child = crossover([Letter(m, "m") for m in mother], [Letter(m, "f") for m in father], lambda _, gene: gene)
    assert child == tuple(Letter(m, "f" if m in father else "m") for m in sorted(mother | father))


def test_distance_weighs_unmatched_genes_and_the_mean_difference(lineages):
    left, right = lineages
    right[0] = Letter(1, "Z")
    for pair in ((left, right), (right, left)):
        assert separation(*pair, lambda a, b: a != b) == (5, 0.25)
    assert separation(left, left, lambda a, b: a != b) == (0, 0)


def test_one_innovation_has_one_marking_within_a_generation_only():
    markings = Markings()
    assert [markings.issue(innovation) for innovation in "aba"] == [1, 2, 1]
    markings.start_generation()
    assert markings.issue("a") == 3


def test_one_genome_making_an_innovation_twice_gets_two_markings():
    markings = Markings()
    assert [markings.issue("a", taken) for taken in ((), (1,), (1,))] == [1, 2, 2]


def test_without_markings_unrelated_genes_meet_and_one_of_them_is_lost():
    first, second = (
        [Link(marking, 0, 0, weight) for marking in markings] for markings, weight in (((1, 2, 5), 1), ((1, 5), 3))
    )
    child = crossover_by_position(first, second, lambda a, b: Link(a.marking, 0, 0, 2), lambda genes: genes[-1])
    assert [(gene.marking, gene.weight) for gene in child] == [(1, 2), (5, 1)]


def test_counterparts_are_found_anywhere_by_marking_and_otherwise_only_in_place():
    own = [Letter(1, "A"), Letter(3, "C")]
    relatives = [[Letter(1, "a"), Letter(2, "b"), Letter(3, "c")], [Letter(3, "x")]]
    for by_markings, expected in ((True, ["a", "cx"]), (False, ["a", ""])):
        assert [letters(others) for _, others in counterparts(own, relatives, by_markings)] == expected


@given(st.lists(st.lists(st.sampled_from("abc"), max_size=4), max_size=6))
def test_markings_that_are_applied_for_are_those_that_would_have_been_issued_on_the_spot(children):
    def breed(innovations, markings):
        own = []
        for innovation in innovations:
            # The second gene of each pair names the first, as a link names its new neuron.
            own.append(markings.issue(innovation, own))
            own.append(markings.issue(("link", own[-1]), own))
        return own

    on_the_spot, driver = Markings(), Markings()
    for child, innovations in enumerate(children):
        breed(innovations, application := Application(child))
        again = Application(child, driver.grant(application))
        assert breed(innovations, again) == breed(innovations, on_the_spot)
        assert not again.innovations
