"""Species by body plan, on a made-up problem: a genome is its plan and its score."""

from itertools import count

import numpy as np
import pytest

from morphogen.neat.breeding import Birth, Matchmaker
from morphogen.neat.encoding import Mutation
from morphogen.neat.individual import Individual
from morphogen.neat.plans import speciate_by_plan
from morphogen.neat.settings import PopulationSettings


class World:
    def __init__(self, **settings):
        self.settings = PopulationSettings(size=40, leaps=0, **settings)
        self.ids, self.species_ids, self.species, self.generation = count(), count(), [], 0
        self.tries = {}
        self.tell([self.child(None, "small", 1.0) for _ in range(40)])

    def child(self, parent, plan, score, operator="perturb"):
        parents = () if parent is None else (parent.id,)
        return Individual(next(self.ids), self.generation, plan, parents, (Mutation(operator),), 1, score)

    def tell(self, members):
        plans = {each.id: hash(each.genome) for each in members}
        self.species = speciate_by_plan(
            members, plans, self.species, self.species_ids, self.generation, self.settings, self.tries
        )
        self.generation += 1

    def ask(self):
        matchmaker = Matchmaker(self.settings, lambda _: (), True, np.random.default_rng(self.generation))
        return list(matchmaker.next_generation(self.species, self.generation))

    def step(self, scores, *mutants):
        """Each plan's children get its score. `mutants` are a plan, a score and an operator, from the first species."""
        members = [
            self.child(e.parents[0], e.parents[0].genome, scores[e.parents[0].genome], e.method)
            if isinstance(e, Birth)
            else e
            for e in self.ask()
        ]
        self.tell([*members, *(self.child(self.species[0].members[0], *mutant) for mutant in mutants)])

    @property
    def plans(self):
        return [each.members[0].genome for each in self.species if not each.doomed]


def test_a_changed_body_founds_a_species_however_badly_it_does_and_gets_a_wide_first_brood():
    world = World()
    world.step({"small": 1.0}, ("large", 0.01, "duplicate_segment"))
    assert world.plans == ["small", "large"]
    brood = [each for each in world.ask() if isinstance(each, Birth) and each.parents[0].genome == "large"]
    assert {birth.method for birth in brood} == {"explore"}
    assert len(brood) >= 0.4 * 40


@pytest.mark.parametrize(("gain", "lives"), [(0.0, False), (0.02, False), (0.08, True)])
def test_it_is_sheltered_for_a_spell_and_after_that_only_while_it_catches_up(gain, lives):
    world = World(protection=4)
    world.step({"small": 1.0}, ("large", 0.2, "duplicate_segment"))
    for age in range(5):
        assert "large" in world.plans
        world.step({"small": 1.0, "large": 0.2 + gain * age})
    assert ("large" in world.plans) == lives


def test_the_plan_that_it_overtakes_dies_out():
    world = World()
    world.step({"small": 1.0}, ("large", 0.2, "duplicate_segment"))
    for _ in range(9):
        world.step({"small": 1.0, "large": 2.0})
    assert world.plans == ["large"]


def test_with_no_room_a_changed_body_does_not_breed_unless_it_beats_everybody():
    world = World(species=1)
    world.step({"small": 1.0}, ("stray", 0.99, "duplicate_tip"))
    assert world.plans == ["small"]
    assert {
        each.genome for entry in world.ask() for each in getattr(entry, "parents", ()) if not isinstance(each, int)
    } == {"small"}
    world.step({"small": 1.0}, ("winner", 1.5, "duplicate_tip"))
    assert world.plans == ["small", "winner"]


def test_vacancies_go_by_birth_so_that_neither_size_nor_a_first_score_is_favoured():
    world = World(species=2)
    world.step({"small": 1.0}, ("first", 0.1, "delete_limb"), ("second", 0.9, "duplicate_segment"))
    assert world.plans == ["small", "first"]


def test_a_leap_founds_a_species_of_the_same_plan_and_an_accident_of_refining_none():
    world = World()
    world.step({"small": 1.0})
    world.step({"small": 1.0}, ("lame", 0.9, "refine"), ("small", 0.1, "explore"))
    assert world.plans == ["small", "small"]


def test_every_generation_has_its_size_and_everyone_a_species():
    world, rng = World(), np.random.default_rng(0)
    for generation in range(60):
        assert len(world.ask()) == 40
        scores = {plan: rng.normal() for plan in ("small", *range(generation))}
        world.step(scores, (generation, rng.normal(), "duplicate_segment"))
        assert len({member.id for each in world.species for member in each.members}) == 41
        assert len(world.plans) <= 5


def test_a_plan_that_has_often_been_tried_makes_way_for_a_new_one():
    world = World(species=2)
    world.tries = {hash("old"): 1000}
    world.step({"small": 1.0}, ("old", 0.9, "duplicate_segment"), ("new", 0.1, "change_shape"))
    assert world.plans == ["small", "new"]
