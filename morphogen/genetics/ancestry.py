"""How a champion came about: its ancestors, and the origins of its genes."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, zip_longest

from morphogen.creature.colours import PLAIN, Colour, gene_colour
from morphogen.creature.robot import Robot
from morphogen.encodings.developmental.genes import Gene, Limb, Segment
from morphogen.genetics.mechanism import has_territories
from morphogen.runs.champion import robots_of
from morphogen.runs.heredity import open_genome
from morphogen.runs.provenance import record_at
from morphogen.runs.run import Run
from morphogen.runs.store import queries
from morphogen.runs.store.database import reading

MOST_ANCESTORS = 12
_ESTIMATES = {"screen": "screened at", "forecast": "forecast", "unknown": "about"}
_EVENTS = {
    "founder": "the founder",
    "duplicate_segment": "a segment is copied",
    "duplicate_trunk": "the whole trunk is copied",
    "duplicate_tip": "a limb's tip is copied",
    "duplicate_digit": "a digit is copied",
    "duplicate_limb": "a pair of limbs is copied",
    "duplicate_tail": "a limb is copied as a tail",
    "duplicate_neck": "a limb is copied as a neck",
    "delete_segment": "a segment is lost",
    "delete_limb": "a limb part is lost",
    "change_shape": "parts change their shape",
    "change_joint": "joints change their kind",
}


@dataclass(frozen=True)
class Ancestor:
    generation: int
    robot: Robot
    operator: str
    """What made its plan."""
    new_genes: frozenset[int]
    """Those that this operator made or changed."""
    fitness: float | None
    basis: str | None
    """How the fitness was obtained."""

    @property
    def new_parts(self) -> set[str]:
        return {part.name for part in self.robot.body.parts if part.gene in self.new_genes}

    @property
    def event(self) -> str:
        return f"generation {self.generation}: {_EVENTS.get(self.operator, self.operator.replace('_', ' '))}"

    @property
    def outcome(self) -> str:
        links = f"{len(self.robot.body.parts)} links"
        return (
            links
            if self.fitness is None
            else f"{links}, {_ESTIMATES.get(self.basis or '', 'fitness')} {self.fitness:.2f}"
        )

    @property
    def caption(self) -> str:
        return f"{self.event}\n{self.outcome}"

    def gene_colours(self) -> tuple[tuple[Colour, bool], ...]:
        """Each gene's colour, grey for the controller's, and whether it is new. Only bundled genes have any."""
        encoding, genome = open_genome(self.robot)
        genes = genome if has_territories(encoding) else ()
        colours = (
            gene_colour(g.effect.kind, g.marking) if isinstance(g.effect, Segment | Limb) else PLAIN for g in genes
        )
        return tuple(zip(colours, (gene.marking in self.new_genes for gene in genes), strict=True))


@dataclass(frozen=True)
class Origin:
    generation: int
    source: int | None


def ancestors(run: Run, generation: int | None = None) -> list[Ancestor]:
    """A step for each body plan from the founder's to the champion's, along first parents. A long line is thinned.

    A step tells of the birth at which its plan appeared. Its robot is the last ancestor with that
    plan, whose gait has had time to adapt.
    """
    champion, steps = run.champion_id(generation), []
    with reading(run.folder) as database:
        showings, line = queries.last_showings(database), queries.line_of(database, champion)
        robots = [robots_of(database, [e["individual"]], record_at(database, e["generation"]))[0] for e in line]
        for _, alike in groupby(zip(line, robots, strict=True), key=lambda pair: pair[1].body.plan):
            (first, _), (last, robot) = (era := list(alike))[0], era[-1]
            shown, born = showings[last["individual"]], queries.load_individual(database, first["individual"])
            assert born is not None
            fitness, basis = (
                (shown["judged_fitness"], "judge") if shown["judged_trials"] else (shown["fitness"], shown["basis"])
            )
            events = [
                each for each in born.mutations if each.operator == first["operator"] and each.operator in _EVENTS
            ]
            new = frozenset(gene for event in events if not event.operator.startswith("delete") for gene in event.genes)
            steps.append(Ancestor(first["generation"], robot, first["operator"], new, fitness, basis))
    count = min(len(steps), MOST_ANCESTORS)
    return [steps[round(n * (len(steps) - 1) / max(count - 1, 1))] for n in range(count)]


def gene_origins(run: Run, genes: Sequence[Gene]) -> dict[int, Origin]:
    """When each of these genes arose and from which, with the lost genes that link them."""
    known: dict[int, Origin] = {}
    encoding = run.experiment.bound_encoding()
    with reading(run.folder) as database:
        for birth in list(queries.births(database)):
            if birth.born == 0 and (founder := queries.load_individual(database, birth.id)):
                known |= {gene.marking: Origin(0, gene.source) for gene in encoding.unpack(founder.genome)}
            # A gene that no founder has is as old as the first record that names it.
            for mutation in birth.mutations:
                for marking, source in zip_longest(mutation["genes"], mutation["sources"]):
                    known.setdefault(marking, Origin(birth.born, source))
    origins: dict[int, Origin] = {}
    for gene in genes:
        link: int | None = gene.marking
        while link is not None and link not in origins:
            origins[link] = known.get(link, Origin(0, None))
            link = origins[link].source
    return dict(sorted(origins.items()))
