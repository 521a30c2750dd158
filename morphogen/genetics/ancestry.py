"""How a champion came about: its ancestors, and the origins of its genes."""

from collections.abc import Sequence
from dataclasses import dataclass

from morphogen.creature.robot import Robot
from morphogen.encodings.developmental.genes import Gene
from morphogen.runs.champion import robots_of
from morphogen.runs.provenance import record_at
from morphogen.runs.run import Run
from morphogen.runs.store import queries
from morphogen.runs.store.database import reading

MOST_ANCESTORS = 12
_ADDING_OPERATORS = ("duplicate", "add_random", "connect", "add_neuron", "add_part")
_ESTIMATES = {"screen": "screened at", "forecast": "forecast", "unknown": "about"}


@dataclass(frozen=True)
class Ancestor:
    generation: int
    robot: Robot
    fitness: float | None
    basis: str | None
    """How the fitness was obtained."""

    @property
    def caption(self) -> str:
        if self.fitness is None:
            return f"generation {self.generation}"
        return f"generation {self.generation}, {_ESTIMATES.get(self.basis or '', 'fitness')} {self.fitness:.2f}"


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
    with reading(run.folder) as database:
        showings = queries.last_showings(database)
        while identity is not None and (individual := queries.load_individual(database, identity)):
            (robot,) = robots_of(database, [identity], record_at(database, individual.born))
            shown = showings[identity]
            fitness, basis = (
                (shown["judged_fitness"], "judge") if shown["judged_trials"] else (shown["fitness"], shown["basis"])
            )
            line.append(Ancestor(individual.born, robot, fitness, basis))
            identity = individual.parents[0] if individual.parents else None
    line.reverse()
    plans = [[(part.name, part.gene) for part in each.robot.body.parts] for each in line]
    changes = [each for n, each in enumerate(line) if n in (0, len(line) - 1) or plans[n] != plans[n - 1]]
    count = min(len(changes), MOST_ANCESTORS)
    return [changes[round(n * (len(changes) - 1) / max(count - 1, 1))] for n in range(count)]


def gene_origins(run: Run, genes: Sequence[Gene]) -> dict[int, Origin]:
    """When each of these genes arose and from which, with the lost genes that link them."""
    arisen: dict[int, Origin] = {}
    with reading(run.folder) as database:
        for birth in queries.births(database):
            for mutation in birth.mutations:
                if mutation["operator"] in _ADDING_OPERATORS:
                    sources = mutation["sources"] or [None] * len(mutation["genes"])
                    for new, source in zip(mutation["genes"], sources, strict=True):
                        arisen.setdefault(new, Origin(birth.born, source))
    # Genes that no mutation made were there from the start.
    known = {gene.marking: Origin(0, gene.source) for gene in genes} | arisen
    origins: dict[int, Origin] = {}
    for gene in genes:
        marking: int | None = gene.marking
        while marking is not None and marking not in origins:
            origins[marking] = known.get(marking, Origin(0, None))
            marking = origins[marking].source
    return dict(sorted(origins.items()))
