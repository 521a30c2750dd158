"""Founding, mutating, crossing and growing genomes by hand, with any encoding."""

from typing import Any

from morphogen.arguments import checked
from morphogen.creature.robot import Robot
from morphogen.errors import InputError
from morphogen.neat.breeding import Birth
from morphogen.neat.encoding import Mutation
from morphogen.neat.markings import Markings
from morphogen.runs.founding import inheriting, starting_genome
from morphogen.runs.heredity import grown_robot
from morphogen.runs.lookup import RobotLike, load_robot
from morphogen.runs.settings import Experiment
from morphogen.seeds import Stream, random_stream


class Breeder:
    """It takes the encoding, its rates and the seed from an experiment, and issues the markings."""

    @checked
    def __init__(self, experiment: Experiment | None = None, *, start_from: RobotLike | None = None) -> None:
        """With `start_from`, `found` gives that robot's genome, which grows under the robot's own settings."""
        self.experiment = experiment or Experiment()
        ancestor = None if start_from is None else load_robot(start_from)
        if ancestor:
            self.experiment = inheriting(self.experiment, ancestor)
        self._encoding = self.experiment.bound_encoding(breeding=True)
        self._ancestor = ancestor and starting_genome(ancestor, self._encoding)
        self._markings = Markings()
        self._rng = random_stream(self.experiment.seed, Stream.MUTATE)

    def found(self) -> Any:
        """A new founder's genome, or that of the robot to start from."""
        return self._encoding.found(self._markings, self._rng) if self._ancestor is None else self._ancestor

    def mutate(self, genome: Any) -> tuple[Any, tuple[Mutation, ...]]:
        """The child, and what was done to it."""
        genome = self._own(genome)
        # The genome may come from elsewhere, with markings that were not issued here.
        self._markings.next_marking = max(self._markings.next_marking, self._encoding.next_marking(genome))
        return self._encoding.mutate(genome, self._markings, self._rng)

    def cross(self, first: Any, second: Any) -> Any:
        """A child with every marking of either parent."""
        return self._encoding.cross(Birth(), self._own(first), self._own(second), self._rng)

    def distance(self, first: Any, second: Any) -> float:
        """The compatibility distance, by which species are told apart."""
        return self.experiment.population.distance(*self._encoding.separation(self._own(first), self._own(second)))

    def develop(self, genome: Any) -> Robot:
        """Raises MorphogenError, with the reason, if the genome grows no creature."""
        return grown_robot(self._own(genome), self._encoding, self.experiment, "bred")

    def _own(self, genome: Any) -> Any:
        try:
            return self._encoding.from_data(self._encoding.to_data(genome), "Breeder")
        except (TypeError, ValueError) as error:
            raise InputError(f"{genome!r:.60} is no genome of the encoding '{self._encoding.name}': {error}") from None
