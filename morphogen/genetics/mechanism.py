"""How a run worked: which operators made good offspring, what became of duplicates, and how regular the champion is."""

from collections import Counter, defaultdict
from itertools import combinations
from sqlite3 import Connection
from statistics import fmean
from typing import Any

from morphogen.arguments import checked
from morphogen.creature.body import Body
from morphogen.creature.geometry import Vector, add
from morphogen.creature.robot import Creature
from morphogen.creature.symmetry import symmetry, unlikeness
from morphogen.encodings.bound import BoundEncoding
from morphogen.encodings.developmental.anatomy import grow_body
from morphogen.encodings.developmental.condition import MIDLINE
from morphogen.encodings.developmental.develop import develop, express
from morphogen.encodings.developmental.encoding import DevelopmentalEncoding
from morphogen.encodings.developmental.expression import Expression
from morphogen.encodings.developmental.genes import Gene, Genome
from morphogen.encodings.developmental.structure import delete
from morphogen.encodings.settings import EncodingSettings
from morphogen.runs.heredity import open_genome
from morphogen.runs.lookup import RobotLike, as_run
from morphogen.runs.store import queries
from morphogen.runs.store.database import reading

FATES = ("lost", "redundant", "divided", "new_role")


def has_territories(encoding: BoundEncoding) -> bool:
    """Whether its genes are the bundled ones, which act where their conditions hold."""
    return isinstance(encoding.encoding, DevelopmentalEncoding)


@checked
def mechanism(run: RobotLike) -> dict[str, Any]:
    """What `morphogen mechanism RUN --json` prints, without the list of duplicates; see docs/studies.md."""
    run = as_run(run)
    encoding, genome = open_genome(run.champion())
    with reading(run.folder) as database:
        offspring = _offspring(database)
    if not has_territories(encoding):
        return {"offspring": offspring}
    fates = Counter(duplicate["fate"] for duplicate in duplicates(run))
    return {
        "offspring": offspring,
        "fates": {fate: fates[fate] for fate in FATES},
        **regularity(genome, encoding.settings),
    }


def _offspring(database: Connection) -> dict[str, dict[str, float]]:
    """By operator: children born, those that could be scored, that beat their first parent, and that bred."""
    children = [birth for birth in queries.births(database) if birth.parents]
    bred = {parent for child in children for parent in child.parents}
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for child in children:
        own, before = child.fitness, child.parent_fitness
        counts[child.operator].update(
            born=1,
            scored=int(own is not None),
            better=int(own is not None and (before is None or own > before)),
            bred=int(child.id in bred),
        )
    return {operator: dict(counts[operator]) for operator in sorted(counts)}


@checked
def duplicates(run: RobotLike) -> list[dict[str, Any]]:
    """Every copy that was made, with its fate in the fittest of the last generation that still has it."""
    run = as_run(run)
    run.champion_id()
    encoding = run.experiment.bound_encoding()
    if not has_territories(encoding):
        return []
    rows: dict[int, dict[str, Any]] = {}
    with reading(run.folder) as database:

        def genome_of(identity: int) -> Any:
            individual = queries.load_individual(database, identity)
            return individual and encoding.unpack(individual.genome)

        carriers = {gene.marking: genome for genome in map(genome_of, queries.living(database)) for gene in genome}
        for birth in list(queries.births(database)):
            for mutation in (each for each in birth.mutations if each["operator"].startswith("duplicate")):
                for copy, source in zip(mutation["genes"], mutation["sources"], strict=True):
                    if copy in rows:
                        continue
                    rows[copy] = {"gene": copy, "source": source, "born": birth.born, "fate": "lost"}
                    if copy in carriers:
                        original = next(gene for gene in genome_of(birth.id) if gene.marking == source)
                        rows[copy]["fate"] = fate_of(copy, original, carriers[copy], encoding.settings)
    return list(rows.values())


def fate_of(copy: int, original: Gene, genome: Genome, encoding: EncodingSettings) -> str:
    """`original` is the copy's source as it was at the duplication."""
    without, _ = delete(genome, [gene for gene in genome if gene.marking == copy])
    intact, mutant = develop(genome, encoding), develop(without, encoding)
    if not isinstance(intact, Creature) or (
        isinstance(mutant, Creature) and mutant.unlabelled() == intact.unlabelled()
    ):
        return "redundant"
    territory = express(genome, encoding).territories.get(copy, {})
    return "divided" if all(map(original.condition.holds, territory)) else "new_role"


def regularity(genome: Genome, encoding: EncodingSettings) -> dict[str, float]:
    """Parts for each gene that grows some, likeness of left and right, and difference between serial limb parts."""
    organs = grow_body(Expression(genome), encoding)
    # Each limb part's run from start to end, as if it were on the left.
    runs: dict[tuple[int, tuple[int, ...], float], Vector] = {}
    for organ in organs:
        if organ.path and not organ.on_midline:
            x, y, z = add(organ.part.end, organ.part.start, -1)
            runs[organ.segment, organ.path, organ.site.side] = x, y if organ.site.side < MIDLINE else -y, z
    serial = [unlikeness(runs[one], runs[other]) for one, other in combinations(runs, 2) if one[1:] == other[1:]]
    return {
        "parts_per_gene": len(organs) / len({organ.gene.marking for organ in organs}),
        "symmetry": symmetry(Body(tuple(organ.part for organ in organs))),
        "limb_variation": fmean(serial or [0.0]),
    }
