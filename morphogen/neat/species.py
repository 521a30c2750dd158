"""Species: groups of compatible genomes, in which an innovation competes only with its kin."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Generic

from morphogen.neat.individual import Genome, Individual
from morphogen.neat.settings import PopulationSettings

PROTECTED_SPECIES = 2
_SMALLEST_SPECIES = 5
# Of a species' places, at most one in this many goes to a challenger.
_PLACES_FOR_A_CHALLENGER = 6
_THRESHOLD_RANGE = (1e-6, 1e9)


@dataclass(frozen=True)
class Species(Generic[Genome]):
    id: int
    members: tuple[Individual[Genome], ...]
    """Best first. The best represents the species when the next generation is sorted."""
    improved: int
    """The generation in which `record` was set."""
    record: float | None = None
    """The highest fitness that a proven member has had."""
    plan: int | None = None
    """The body plan that makes it a species. The fields below go with it."""
    founded: int = 0
    gap: float | None = None
    """How far it was behind the leader at its last review."""
    doomed: bool = False
    """Whether it has just failed a review."""
    strays: int = 0
    """How many members, at the end, have another plan and do not breed."""

    @property
    def kin(self) -> tuple[Individual[Genome], ...]:
        return self.members[: len(self.members) - self.strays]


def speciate(
    individuals: Sequence[Individual[Genome]],
    previous: Sequence[Species[Genome]],
    distance: Callable[[Individual[Genome], Individual[Genome]], float],
    threshold: float,
    new_ids: Iterator[int],
    generation: int,
    proof: int,
) -> list[Species[Genome]]:
    """Put each individual in the nearest species within `threshold`, or let it found one."""
    known = list(previous)
    members: list[list[Individual[Genome]]] = [[] for _ in known]
    for individual in sorted(individuals, key=lambda each: (-each.standing, each.id)):
        distances = [distance(individual, species.members[0]) for species in known]
        if distances and min(distances) < threshold:
            members[distances.index(min(distances))].append(individual)
        else:
            known.append(Species(next(new_ids), (individual,), generation))
            members.append([individual])
    groups = zip(known, members, strict=True)
    return [with_members(species, tuple(group), generation, proof) for species, group in groups if group]


def with_members(
    species: Species[Genome], members: tuple[Individual[Genome], ...], generation: int, proof: int
) -> Species[Genome]:
    best = next((member.fitness for member in members if member.trials >= proof), None)
    if best is not None and (species.record is None or best > species.record):
        return replace(species, members=members, record=best, improved=generation)
    return replace(species, members=members)


def survivors(
    members: Sequence[Individual[Genome]], settings: PopulationSettings, places: int, most: int
) -> list[Individual[Genome]]:
    """The elites, and the challengers: those who lead them, but may owe that to luck.

    A challenger lives on for more trials, until it is proven or falls behind. So repeats are spent
    only where they decide who is the best. Beside elites, challengers may take up to `most` places in all.
    """
    scored = [member for member in members if member.fitness is not None]
    elites = [member for member in scored if member.trials >= settings.proof][: settings.elites]
    vacant = settings.elites - len(elites)
    ahead = scored if vacant else scored[: scored.index(elites[-1])] if elites else []
    room = vacant + (min(max(places // _PLACES_FOR_A_CHALLENGER, 1), settings.proof) if elites else 0)
    unproven = [member for member in ahead if member.trials < settings.proof]
    # Whoever has started to prove itself goes first, or a new lucky child would replace it each time.
    challengers = sorted(unproven, key=lambda member: -member.trials)[:room]
    newest = [member for member in unproven[:1] if member not in challengers]
    return [*elites[:places], *challengers, *newest][: most if elites else places]


def most_species(settings: PopulationSettings) -> int:
    # Species of one or two would be all elites, and the search would stand still.
    return max(1, min(settings.species, settings.size // _SMALLEST_SPECIES))


def adjust_threshold(threshold: float, species_count: int, settings: PopulationSettings) -> float:
    """Raise the threshold when there are too many species, and lower it when there are too few."""
    target = most_species(settings)
    direction = (species_count > target) - (species_count < target)
    low, high = _THRESHOLD_RANGE
    return min(max(threshold * (1 + settings.threshold_step) ** direction, low), high)


def without_stagnant(species: Sequence[Species[Genome]], generation: int, patience: int) -> list[Species[Genome]]:
    """Drop the species that have stopped improving. The best ones stay, so some always do."""
    ranked = sorted(species, key=lambda each: -each.members[0].standing)
    protected = {each.id for each in ranked[:PROTECTED_SPECIES]}
    return [each for each in species if each.id in protected or generation - each.improved < patience]
