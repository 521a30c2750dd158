"""How a run worked: which operators made good offspring, what became of duplicates, and how regular the champion is."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations
from sqlite3 import Connection
from statistics import fmean
from typing import Any

from morphogen.creature.geometry import Vector, add
from morphogen.creature.robot import Heredity
from morphogen.encodings.developmental.anatomy import grow_body
from morphogen.encodings.developmental.develop import Creature, develop, express
from morphogen.encodings.developmental.expression import Expression
from morphogen.encodings.developmental.genes import Gene, Genome
from morphogen.encodings.developmental.settings import EncodingSettings
from morphogen.encodings.developmental.structure import delete
from morphogen.runs.lookup import RobotLike, as_run, heredity_of
from morphogen.runs.store.database import transaction
from morphogen.runs.store.generations import load_individual, load_state

FATES = ("lost", "redundant", "divided", "new_role")
_NEWBORNS = """SELECT id, born, parents, mutations, members.fitness FROM individuals
               JOIN members ON individual = id AND generation = born WHERE born > 0 ORDER BY id"""


def mechanism(run: RobotLike) -> dict[str, Any]:
    """What `morphogen mechanism RUN --json` prints, without the list of duplicates; see docs/studies.md."""
    run = as_run(run)
    fates = Counter(duplicate["fate"] for duplicate in duplicates(run))
    with transaction(run.folder) as database:
        offspring = _offspring(database)
    return {
        "offspring": offspring,
        "fates": {fate: fates[fate] for fate in FATES},
        **regularity(heredity_of(run.champion())),
    }


def _offspring(database: Connection) -> dict[str, dict[str, float]]:
    """By operator: children born, those that could be scored, that beat their first parent, and that bred."""
    fitness = {(g, i): f for g, i, f in database.execute("SELECT generation, individual, fitness FROM members")}
    bred = {parent for (text,) in database.execute("SELECT parents FROM individuals") for parent in json.loads(text)}
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for identity, born, parents_text, mutations, own in database.execute(_NEWBORNS):
        parents = json.loads(parents_text)
        events = [each["operator"] for each in json.loads(mutations) if each["operator"] != "perturb"]
        before = fitness[born - 1, parents[0]]
        counts[events[-1] if events else "mating" if len(parents) > 1 else "perturb"].update(
            born=1,
            scored=int(own is not None),
            better=int(own is not None and (before is None or own > before)),
            bred=int(identity in bred),
        )
    return {operator: dict(counts[operator]) for operator in sorted(counts)}


def duplicates(run: RobotLike) -> list[dict[str, Any]]:
    """Every copy that was made, with its fate in the fittest of the last generation that still has it."""
    run = as_run(run)
    run.champion_id()
    encoding = run.experiment.encoding
    with transaction(run.folder) as database:
        state = load_state(database)
        living = [member for species in (state.species if state else ()) for member in species.members]
        carriers = {g.marking: each.genome for each in sorted(living, key=lambda m: m.standing) for g in each.genome}
        rows: dict[int, dict[str, Any]] = {}
        for identity, born, copy, source in _copies(database):
            if copy not in rows:
                fate = "lost"
                if copy in carriers:
                    original = next(g for g in load_individual(database, identity).genome if g.marking == source)
                    fate = fate_of(copy, original, carriers[copy], encoding)
                rows[copy] = {"gene": copy, "source": source, "born": born, "fate": fate}
    return list(rows.values())


def _copies(database: Connection) -> Iterator[tuple[int, int, int, int]]:
    for identity, born, text in database.execute("SELECT id, born, mutations FROM individuals ORDER BY id").fetchall():
        for mutation in json.loads(text):
            if mutation["operator"] == "duplicate":
                yield from (
                    (identity, born, *pair) for pair in zip(mutation["genes"], mutation["sources"], strict=True)
                )


def fate_of(copy: int, original: Gene, genome: Genome, encoding: EncodingSettings) -> str:
    """`original` is the copy's source as it was at the duplication."""
    without, _ = delete(genome, [gene for gene in genome if gene.marking == copy])
    intact, mutant = develop(genome, encoding), develop(without, encoding)
    if not isinstance(intact, Creature) or (isinstance(mutant, Creature) and mutant.phenotype == intact.phenotype):
        return "redundant"
    territory = express(genome, encoding).territories.get(copy, {})
    return "divided" if all(map(original.condition.holds, territory)) else "new_role"


def regularity(heredity: Heredity) -> dict[str, float]:
    """Parts for each gene that grows some, likeness of left and right, and difference between serial limb parts."""
    organs = grow_body(Expression(heredity.genes), heredity.encoding)
    # Each limb part's run from start to end, as if it were on the left.
    runs: dict[tuple[int, tuple[int, ...], float], Vector] = {}
    for organ in organs:
        if organ.path:
            x, y, z = add(organ.part.end, organ.part.start, -1)
            runs[organ.segment, organ.path, organ.site.side] = x, y if organ.site.side < 0.5 else -y, z
    mirrored = [_difference(run, runs.get((segment, path, 1 - side))) for (segment, path, side), run in runs.items()]
    serial = [_difference(runs[one], runs[other]) for one, other in combinations(runs, 2) if one[1:] == other[1:]]
    return {
        "parts_per_gene": len(organs) / len({organ.gene.marking for organ in organs}),
        "symmetry": 1 - fmean(mirrored or [0.0]),
        "limb_variation": fmean(serial or [0.0]),
    }


def _difference(first: Vector, second: Vector | None) -> float:
    """From 0 for two equal parts, to 1 for opposite ones or a missing one."""
    if second is None:
        return 1.0
    # Equal parts at different places differ in their last bits.
    return round(math.dist(first, second) / (math.hypot(*first) + math.hypot(*second)), 12)
