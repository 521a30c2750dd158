"""Species by body plan. A changed body founds a species, which is sheltered while its controller adapts."""

import math
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import fmean

from morphogen.neat.individual import Genome, Individual
from morphogen.neat.settings import PopulationSettings
from morphogen.neat.species import Species, most_species, with_members

# A species' level is the mean of this many of its best, as the very best is partly luck.
_BEST_IN_LEVEL = 3
# To pass a review, a species must have narrowed its gap to the leader to this share.
_GAP_LEFT = 0.7
# A first brood gets this many times the shelter of an older species.
_FIRST_BROOD = 2.5
# Each time that a plan has led for this many generations, it meets one rival fewer, down to one.
_REIGN = 14
# Of the other species' mutants, one in this many may found a species: a poor plan can lead on to a good one.
_STEPPING_STONES = 3


def speciate_by_plan(
    individuals: Sequence[Individual[Genome]],
    plans: Mapping[int, int],
    previous: Sequence[Species[Genome]],
    new_ids: Iterator[int],
    generation: int,
    settings: PopulationSettings,
    tries: Mapping[int, int],
) -> list[Species[Genome]]:
    """`plans` are by individual. A child stays in its parent's species, unless its plan differs or it is a leap.

    It then founds a species if there is room. If not, it is a stray: it stands last, and does not breed.
    `tries` says how many species each plan has had.
    """
    ranked = sorted(individuals, key=lambda each: (-each.standing, each.id))
    homes = {member.id: each for each in previous for member in each.members}
    survivors = set(homes)
    homes |= {each.id: homes[each.parents[0]] for each in ranked if each.id not in homes and each.parents}
    kin: dict[int, list[Individual[Genome]]] = {}
    others = []
    for individual in ranked:
        home = homes.get(individual.id)
        stays = individual.id in survivors or not (home and _is_leap(individual, home, generation))
        if home and home.plan == plans[individual.id] and stays:
            kin.setdefault(home.id, []).append(individual)
        else:
            others.append(individual)
    species = [
        with_members(replace(each, strays=0), tuple(kin[each.id]), generation, settings.proof)
        for each in previous
        if each.id in kin
    ]
    best_level = max(map(level, species), default=0.0)
    species = [_reviewed(each, best_level, generation, settings.protection) for each in species]

    # A plan that has long beaten all comers is worth more of the effort.
    reign = generation - max(species, key=level).founded if species else 0
    room = max(most_species(settings) - reign // _REIGN, min(most_species(settings), 2))
    vacancies = room - sum(not each.doomed for each in species)
    for founders in _admitted(others, plans, species, homes, vacancies, tries):
        new = Species[Genome](next(new_ids), (), generation, plan=plans[founders[0].id], founded=generation)
        species.append(with_members(new, tuple(founders), generation, settings.proof))
    placed = {member.id for each in species for member in each.members}
    strays: dict[int, list[Individual[Genome]]] = {each.id: [] for each in species}
    for stray in (each for each in others if each.id not in placed):
        home = homes.get(stray.id)
        strays[home.id if home and home.id in strays else species[0].id].append(stray)
    return [replace(each, members=(*each.members, *strays[each.id]), strays=len(strays[each.id])) for each in species]


def has_first_brood(species: Species[Genome], generation: int) -> bool:
    """Whether it is a changed body that breeds for the first time. The founders of a run are varied already."""
    return species.plan is not None and 0 < species.founded == generation - 1


def shelter(species: Sequence[Species[Genome]], generation: int, settings: PopulationSettings) -> list[float]:
    """The share of all places that each gets, whatever its fitness."""
    claims = [_FIRST_BROOD if has_first_brood(each, generation) else 1.0 for each in species]
    return [settings.shelter * claim / sum(claims) for claim in claims]


def level(species: Species[Genome]) -> float:
    best = [each.fitness for each in species.kin[:_BEST_IN_LEVEL] if each.fitness is not None]
    return fmean(best) if best else -math.inf


def _made_by(individual: Individual[Genome], operator: str) -> bool:
    return any(mutation.operator == operator for mutation in individual.mutations)


def _is_leap(newborn: Individual[Genome], home: Species[Genome], generation: int) -> bool:
    return generation > home.founded + 1 and _made_by(newborn, "explore")


def _reviewed(species: Species[Genome], best_level: float, generation: int, protection: int) -> Species[Genome]:
    """Spells of shelter count from the first brood. After each, a species must lead, or have narrowed the gap."""
    age, gap = generation - species.founded, best_level - level(species)
    if (age - 1) % protection:
        return species
    # One bad trial must not end a long reign.
    reprieved = species.gap is None or (species.gap == 0 and age > _REIGN)
    doomed = gap > 0 and not reprieved and not gap < _GAP_LEFT * (species.gap or 0.0)
    return replace(species, gap=gap if math.isfinite(gap) else sys.float_info.max, doomed=doomed)


def _admitted(
    newcomers: Sequence[Individual[Genome]],
    plans: Mapping[int, int],
    species: Sequence[Species[Genome]],
    homes: Mapping[int, Species[Genome]],
    vacancies: int,
    tries: Mapping[int, int],
) -> list[list[Individual[Genome]]]:
    """The founders of each new species. `newcomers` stand best first."""
    if not species:
        by_plan: dict[int, list[Individual[Genome]]] = {}
        for each in newcomers:
            by_plan.setdefault(plans[each.id], []).append(each)
        first, *others = by_plan.values()
        return [first, *(group for group in others if group[0].fitness is not None)][:vacancies]
    leader, record = max(species, key=level), max(each.members[0].standing for each in species)
    winners = [each for each in newcomers[:1] if each.trials and each.standing > record]

    def may_found(newcomer: Individual[Genome]) -> bool:
        if newcomer.fitness is None or newcomer.id not in homes or _made_by(newcomer, "refine"):
            return False
        of_the_leader = homes[newcomer.id].id == leader.id
        if _made_by(newcomer, "explore") and not (of_the_leader and plans[newcomer.id] == leader.plan):
            return False
        # A plan that has had its chances makes way for rarer mutants. Ids serve as lots.
        odds = (1 + tries.get(plans[newcomer.id], 0)) * (1 if of_the_leader else _STEPPING_STONES)
        return newcomer.id % odds == 0

    # A first score says little about a changed body, so vacancies go by order of birth.
    mutants = sorted(filter(may_found, newcomers[len(winners) :]), key=lambda each: each.id)
    # One that beats everybody gets in even if all places are taken.
    return [[each] for each in [*winners, *mutants][: max(vacancies, len(winners) if vacancies == 0 else 0)]]
