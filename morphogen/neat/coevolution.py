"""Two populations that are scored against each other: whom each meets, and how their progress is measured."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Generic

from pydantic import Field

from morphogen.neat.individual import Genome, Individual
from morphogen.neat.species import Species
from morphogen.schema import Settings
from morphogen.seeds import Rng


class CoevolutionSettings(Settings):
    """In a contest, two populations take turns to be scored against each other."""

    champions: int = Field(default=1, ge=1, le=100)
    """Opponents that are the best of the other population's best species."""
    hall_of_fame: int = Field(default=1, ge=0, le=100)
    """Further opponents, drawn from the other population's champions of all earlier generations."""
    dominance_trials: int = Field(default=3, ge=1, le=1000)
    """Trials, each played from both sides, in which a champion has to beat each earlier level of dominance."""


@dataclass
class Rivalry(Generic[Genome]):
    """A score says only how one did against the opponents of the day, so progress is counted in `levels`."""

    halls: Sequence[list[Individual[Genome]]] = field(default_factory=lambda: ([], []))
    """For each population, the champion of each of its generations."""
    levels: list[Individual[Genome]] = field(default_factory=list)
    """The dominance tournament: each has beaten all before it."""

    @property
    def turn(self) -> int:
        """The population that is scored next."""
        return sum(map(len, self.halls)) % 2

    def opponents(
        self, theirs: Sequence[Species[Genome]], settings: CoevolutionSettings, rng: Rng
    ) -> list[Individual[Genome]]:
        """`theirs` are the other population's species. The hall of fame keeps old tricks from coming back."""
        scored = [each.members[0] for each in theirs if each.members[0].fitness is not None]
        best = sorted(scored, key=lambda each: (-each.standing, each.id))[: settings.champions]
        present = {each.id for each in best}
        hall = list({each.id: each for each in self.halls[1 - self.turn] if each.id not in present}.values())
        drawn = rng.permutation(len(hall))[: settings.champions + settings.hall_of_fame - len(best)]
        return [*best, *(hall[index] for index in drawn.tolist())]

    def crown(self, champion: Individual[Genome]) -> None:
        """End a population's turn."""
        self.halls[self.turn].append(champion)

    def challenge(
        self, champion: Individual[Genome], beats: Callable[[Individual[Genome], Individual[Genome]], bool]
    ) -> None:
        if any(level.id == champion.id for level in self.levels):
            return
        # The highest level is the likeliest to stop it.
        if all(beats(champion, level) for level in reversed(self.levels)):
            self.levels.append(champion)
