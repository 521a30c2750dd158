"""How a champion came about: its ancestors, and the origins of its genes."""

import json
from dataclasses import dataclass

from morphogen.creature.robot import Robot
from morphogen.runs.champion import as_robot
from morphogen.runs.run import Run, experiment_at
from morphogen.runs.store.database import transaction
from morphogen.runs.store.generations import load_individual

MOST_ANCESTORS = 12
_LAST_FITNESS = "SELECT individual, fitness, max(generation) FROM members GROUP BY individual"
_ADDING_OPERATORS = ("duplicate", "add_random", "connect", "add_neuron", "add_part")


@dataclass(frozen=True)
class Ancestor:
    generation: int
    robot: Robot
    fitness: float | None

    @property
    def caption(self) -> str:
        fitness = "" if self.fitness is None else f", fitness {self.fitness:.2f}"
        return f"generation {self.generation}{fitness}"


@dataclass(frozen=True)
class Origin:
    generation: int
    source: int | None


def ancestors(run: Run, generation: int | None = None) -> list[Ancestor]:
    """The founder, each ancestor whose body plan was new, and the champion, along first parents.

    A body plan is which parts there are and which gene grows each. A long line is thinned evenly.
    """
    identity: int | None = run.champion_id(generation)
    line = []
    with transaction(run.folder) as database:
        fitnesses = {row[0]: row[1] for row in database.execute(_LAST_FITNESS)}
        while identity is not None:
            individual = load_individual(database, identity)
            robot = as_robot(individual, experiment_at(database, individual.born))
            line.append(Ancestor(individual.born, robot, fitnesses[identity]))
            identity = individual.parents[0] if individual.parents else None
    line.reverse()
    plans = [[(part.name, part.gene) for part in each.robot.body.parts] for each in line]
    changes = [each for n, each in enumerate(line) if n in (0, len(line) - 1) or plans[n] != plans[n - 1]]
    count = min(len(changes), MOST_ANCESTORS)
    return [changes[round(n * (len(changes) - 1) / max(count - 1, 1))] for n in range(count)]


def gene_origins(run: Run, robot: Robot) -> dict[int, Origin]:
    """When each of the robot's genes arose and from which, with the lost genes that link them."""
    genes = robot.genome.genes if robot.genome else ()
    # Genes that no mutation made were there from the start.
    known = {gene.marking: Origin(0, gene.source) for gene in genes}
    with transaction(run.folder) as database:
        for born, text in database.execute("SELECT born, mutations FROM individuals ORDER BY id DESC"):
            for mutation in json.loads(text):
                if mutation["operator"] in _ADDING_OPERATORS:
                    sources = mutation["sources"] or [None] * len(mutation["genes"])
                    known |= {m: Origin(born, source) for m, source in zip(mutation["genes"], sources, strict=True)}
    origins: dict[int, Origin] = {}
    for gene in genes:
        marking: int | None = gene.marking
        while marking is not None and marking not in origins:
            origins[marking] = known.get(marking, Origin(0, None))
            marking = origins[marking].source
    return dict(sorted(origins.items()))
