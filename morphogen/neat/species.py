"""Species: groups of compatible genomes, in which an innovation competes only with its kin."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Generic

from morphogen.neat.individual import Individual
from morphogen.neat.markings import G
from morphogen.neat.settings import PopulationSettings

PROTECTED_SPECIES = 2
_THRESHOLD_RANGE = (1e-6, 1e9)


@dataclass(frozen=True)
class Species(Generic[G]):
    id: int
    members: tuple[Individual[G], ...]
    """Best first. The best represents the species when the next generation is sorted."""
    improved: int
    """The generation in which `record` was set."""
    record: float | None = None


def speciate(
    individuals: Sequence[Individual[G]],
    previous: Sequence[Species[G]],
    distance: Callable[[tuple[G, ...], tuple[G, ...]], float],
    threshold: float,
    new_ids: Iterator[int],
    generation: int,
) -> list[Species[G]]:
    """Put each individual in the nearest species within `threshold`, or let it found one."""
    known = list(previous)
    members: list[list[Individual[G]]] = [[] for _ in known]
    for individual in sorted(individuals, key=lambda each: (-each.standing, each.id)):
        distances = [distance(individual.genome, species.members[0].genome) for species in known]
        if distances and min(distances) < threshold:
            members[distances.index(min(distances))].append(individual)
        else:
            known.append(Species(next(new_ids), (individual,), generation))
            members.append([individual])
    return [_with_members(s, tuple(group), generation) for s, group in zip(known, members, strict=True) if group]


def _with_members(species: Species[G], members: tuple[Individual[G], ...], generation: int) -> Species[G]:
    best = members[0].fitness
    if best is not None and (species.record is None or best > species.record):
        return replace(species, members=members, record=best, improved=generation)
    return replace(species, members=members)


def adjust_threshold(threshold: float, species_count: int, settings: PopulationSettings) -> float:
    """Raise the threshold when there are too many species, and lower it when there are too few."""
    # Species of one or two would be all elites, and the search would stand still.
    target = max(1, min(settings.species, settings.size // 5))
    direction = (species_count > target) - (species_count < target)
    low, high = _THRESHOLD_RANGE
    return min(max(threshold * (1 + settings.threshold_step) ** direction, low), high)


def without_stagnant(species: Sequence[Species[G]], generation: int, patience: int) -> list[Species[G]]:
    """Drop the species that have stopped improving. The best ones stay, so some always do."""
    ranked = sorted(species, key=lambda each: -each.members[0].standing)
    protected = {each.id for each in ranked[:PROTECTED_SPECIES]}
    return [each for each in species if each.id in protected or generation - each.improved < patience]
