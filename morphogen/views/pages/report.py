"""A run as one HTML page that opens offline."""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from matplotlib.colors import to_hex

from morphogen.creature.colours import gene_colour
from morphogen.creature.robot import robot_json
from morphogen.evaluation.verification import Verdict
from morphogen.files import check_suffix, replacing
from morphogen.genetics.ancestry import MOST_ANCESTORS, ancestors
from morphogen.genetics.knockouts import DEFAULT_TRIALS, Knockout, knockouts
from morphogen.runs.lookup import RobotLike, as_run
from morphogen.runs.repeat import ANCESTOR_FILE, repeat_commands
from morphogen.runs.run import Run
from morphogen.runs.store.database import copy_database, transaction
from morphogen.runs.store.records import load_ancestor, load_settings
from morphogen.testbed.verify import verify
from morphogen.views import plots
from morphogen.views.films.scene import span_of
from morphogen.views.pages.embedding import embedded, embedded_plot, embedded_portrait
from morphogen.views.pages.player import TEMPLATES, motion
from morphogen.views.plots.genealogy import describe


def report(run: RobotLike, out: str | os.PathLike[str], *, workers: int | None = None) -> Path:
    """Write the report of a finished or a live run to the file `out`."""
    path, live = Path(out), as_run(run)
    check_suffix(path, (".html", ".htm"))
    live.champion_id()
    with replacing(path) as scratch, tempfile.TemporaryDirectory(prefix="morphogen-") as folder:
        # A live run moves on, and every section must show the same champion.
        copy_database(live.folder, Path(folder))
        page = TEMPLATES.get_template("report.html").render(_contents(Run(folder), workers))
        scratch.write_text(page, encoding="utf-8")
    return path


def _contents(run: Run, workers: int | None) -> dict[str, Any]:
    summary, champion, line = run.summary(), run.champion(), ancestors(run)
    with transaction(run.folder) as database:
        versions, origin = load_settings(database)[-1].versions, load_ancestor(database)
    verdict = summary["champion"]["verification"]
    if verdict is None:
        checks = (check for task in run.experiment.tasks for check in verify(champion, task, workers=workers).checks)
        verdict = Verdict(tuple(checks)).summary()
    intact, *mutants = knockouts(champion, workers=workers)
    span = max(span_of(ancestor.robot.body) for ancestor in line)
    robots = {"champion.json": champion} | ({ANCESTOR_FILE: origin} if origin else {})
    figures = {
        "fitness": plots.fitness(run),
        "species": plots.species(run),
        "complexity": plots.complexity(run),
        "body_genes": plots.gene_tree(run, plots.BODY_KINDS),
        "brain_genes": plots.gene_tree(run, plots.BRAIN_KINDS),
        "gait": plots.gait(champion),
        "controller": plots.controller(champion),
    }
    return {
        "title": f"{' and '.join(summary['tasks'])}, seed {summary['seed']}",
        "summary": summary,
        "verdict": verdict,
        "motion": motion(champion),
        "plots": {name: embedded_plot(figure) for name, figure in figures.items()},
        "most_ancestors": MOST_ANCESTORS,
        "ancestors": [
            {"caption": each.caption, "picture": embedded_portrait(each.robot.body, span), **each.robot.summary()}
            for each in line
        ],
        "intact": intact.fitness,
        "knockout_trials": DEFAULT_TRIALS,
        "knockouts": _knockout_rows(mutants, span_of(champion.body)),
        "commands": repeat_commands(run),
        "versions": versions,
        "downloads": {name: embedded("application/json", robot_json(robot).encode()) for name, robot in robots.items()},
    }


def _knockout_rows(mutants: Sequence[Knockout], span: float) -> list[dict[str, Any]]:
    longest = max([1e-9, *(mutant.fitness or 0.0 for mutant in mutants)])
    return [
        mutant.summary()
        | {
            "name": describe(mutant.gene),
            "colour": to_hex(gene_colour(mutant.gene.effect.kind, mutant.gene.marking)),
            "bar": round(100 * max(mutant.fitness or 0.0, 0.0) / longest),
            "picture": embedded_portrait(mutant.body, span) if mutant.body and mutant.effect == "body" else None,
        }
        for mutant in sorted(mutants, key=lambda each: (each.fitness is not None, each.fitness))
        if mutant.gene
    ]
