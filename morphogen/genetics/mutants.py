"""Growing a robot again from a changed genome, without losing what was done to it by hand or by training."""

from dataclasses import replace
from typing import Any

from morphogen.creature.robot import Creature, Inviable, Robot
from morphogen.encodings.settings import MAX_GENES
from morphogen.errors import InputError
from morphogen.runs.edits import is_edited, with_edits
from morphogen.runs.heredity import open_genome
from morphogen.runs.settings import Experiment


class Stock:
    """A robot from which mutants are made."""

    def __init__(self, robot: Robot) -> None:
        self.robot = robot
        self.encoding, self.genome = open_genome(robot)
        self._grown = self.encoding.develop(self.genome)

    def make_room(self, links: int, genes: int) -> None:
        """Raise the encoding's limits to at least these."""
        own = self.encoding.settings
        limits = {"max_links": max(own.max_links, links), "max_genes": min(max(own.max_genes, genes), MAX_GENES)}
        self.encoding = Experiment(encoding=own.model_copy(update=limits)).bound_encoding()

    def mutant(self, genome: Any) -> Creature | Inviable:
        grown, mutant, robot = self._grown, self.encoding.develop(genome), self.robot
        if isinstance(mutant, Inviable):
            return mutant
        if isinstance(grown, Inviable) or is_edited(robot.body, grown.body):
            if isinstance(grown, Inviable) or is_edited(mutant.body, grown.body):
                raise InputError(
                    f"the body of '{robot.name}' is not the one that its genome grows, and growing a mutant's would "
                    "lose those edits; use the robot as it evolved"
                )
            mutant = replace(mutant, body=robot.body)
        return with_edits(mutant, robot.controller, grown.controller)
