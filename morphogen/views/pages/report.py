"""A run as one HTML page that opens offline."""

import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from morphogen.arguments import checked
from morphogen.creature.colours import PLAIN, gene_colour
from morphogen.creature.robot import Robot, robot_json
from morphogen.encodings.bound import is_marked
from morphogen.encodings.developmental.genes import Gene
from morphogen.evaluation.course import screening
from morphogen.evaluation.evaluator import Evaluator
from morphogen.evaluation.opening import Workers, evaluator_for
from morphogen.evaluation.verification import Verdict
from morphogen.files import PathLike, as_path, check_suffix
from morphogen.genetics.ancestry import MOST_ANCESTORS, ancestors
from morphogen.genetics.knockouts import DEFAULT_TRIALS, Knockout, kind_of, knock_out
from morphogen.genetics.mechanism import has_territories
from morphogen.outputs import PAGE, writing
from morphogen.progress import announce, tracked
from morphogen.runs.heredity import genes_of, open_genome
from morphogen.runs.lookup import RobotLike, as_run, conditions_for
from morphogen.runs.repeat import ANCESTOR_FILE, repeat_commands
from morphogen.runs.run import Run
from morphogen.runs.store.database import copy_database, reading
from morphogen.runs.store.records import load_ancestor, load_settings
from morphogen.testbed.verify import verify
from morphogen.views import plots
from morphogen.views.films.footage import SECONDS_FOR_AN_ANCESTOR, ancestor_colours, lineage_clips
from morphogen.views.films.scene import span_of
from morphogen.views.pages.elites import elite_section
from morphogen.views.pages.embedding import embedded, embedded_plot, embedded_portrait
from morphogen.views.pages.player import TEMPLATES, motion, motion_of
from morphogen.views.plots.genealogy import gene_label


@checked
def report(run: RobotLike, out: PathLike, *, force: bool = False, workers: Workers = None) -> Path:
    """Write the report of a finished or a live run to the file `out`."""
    path, live = as_path(out), as_run(run)
    check_suffix(path, (".html", ".htm"))
    with writing(force) as outputs, tempfile.TemporaryDirectory(prefix="morphogen-") as folder:
        outputs.claim(path, PAGE)
        live.champion_id()
        # A live run moves on, and every section must show the same champion.
        copy_database(live.folder, Path(folder))
        outputs.write(path, TEMPLATES.get_template("report.html").render(_contents(Run(folder), workers)))
    return path


def _contents(run: Run, workers: Workers) -> dict[str, Any]:
    announce("plots", 0, 1)
    summary, champion, line = run.summary(), run.champion(), ancestors(run)
    with reading(run.folder) as database:
        versions, origin = load_settings(database)[-1].versions, load_ancestor(database)
    encoding, genome = open_genome(champion)
    # A run that gave the screen up has shown that it cannot rank this task.
    screened = summary["history"][-1]["fidelity"] == "screen" or not run.experiment.selection.screen
    stored = summary["champion"]["verification"]
    # Screening the knock-outs takes less time than starting workers would.
    with evaluator_for(0 if workers is None and screened and stored else workers) as evaluator:
        verdict = Verdict.of(stored) if stored else _verdict(run, champion, evaluator)
        mutants = _knockouts(run, champion, screened, evaluator) if is_marked(genome) else []
    figures: dict[str, Callable[[], Figure]] = {
        "fitness": partial(plots.fitness, run),
        "complexity": partial(plots.complexity, run),
        "gait": partial(plots.gait, champion),
        "controller": partial(plots.controller, champion),
    }
    if not summary["elites"]:
        figures["species"] = partial(plots.species, run)
    if has_territories(encoding):
        figures["body_genes"] = partial(plots.gene_tree, run, plots.BODY_KINDS)
        figures["brain_genes"] = partial(plots.gene_tree, run, plots.BRAIN_KINDS)
    span = max(span_of(ancestor.robot.body) for ancestor in line)
    briefly = conditions_for(champion, None, {"task.duration": SECONDS_FOR_AN_ANCESTOR})
    robots = {"champion.json": champion} | ({ANCESTOR_FILE: origin} if origin else {})
    return {
        "title": f"{' and '.join(summary['tasks'])}, seed {summary['seed']}",
        "summary": summary,
        "verdict": verdict,
        "motion": motion(champion),
        "lineage": motion_of(lineage_clips(line, briefly)),
        "elites": summary["elites"] and elite_section(run, summary["elites"], briefly),
        "contest": run.experiment.task.is_contest,
        "most_ancestors": MOST_ANCESTORS,
        "ancestors": [
            {"event": each.event, "outcome": each.outcome, "genes": len(genes_of(each.robot))}
            | {"picture": embedded_portrait(each.robot.body, span, ancestor_colours(each))}
            for each in line
        ],
        "intact": mutants[0].fitness if mutants else None,
        "knockout_trials": DEFAULT_TRIALS,
        "knockouts_screened": screened,
        "knockouts": _knockout_rows(mutants[1:], span_of(champion.body)),
        "plots": {name: embedded_plot(draw()) for name, draw in tracked(figures.items(), "plots", len(figures))},
        "commands": repeat_commands(run),
        "versions": versions,
        "downloads": {name: embedded("application/json", robot_json(robot).encode()) for name, robot in robots.items()},
    }


def _verdict(run: Run, champion: Robot, evaluator: Evaluator) -> Verdict:
    verdicts = [verify(champion, task, workers=evaluator) for task in run.experiment.tasks]
    return Verdict(tuple(check for verdict in verdicts for check in verdict.checks))


def _knockouts(run: Run, champion: Robot, screened: bool, evaluator: Evaluator) -> list[Knockout]:
    conditions = conditions_for(champion, None, None)
    if screened:
        conditions = screening(conditions, run.experiment.selection)
    return knock_out(champion, [conditions.in_trial(0, number) for number in range(DEFAULT_TRIALS)], evaluator)


def _knockout_rows(mutants: Sequence[Knockout], span: float) -> list[dict[str, Any]]:
    """A bar runs from zero, or from the lowest fitness if that is less."""
    scores = [mutant.fitness for mutant in mutants if mutant.fitness is not None]
    lowest = min([0.0, *scores])
    longest = max(scores, default=0.0) - lowest
    rows = []
    for mutant in sorted(mutants, key=lambda each: (each.fitness is not None, each.fitness or 0.0)):
        gene, bundled = mutant.gene, isinstance(mutant.gene, Gene)
        looks = {
            "name": gene_label(gene) if bundled else kind_of(gene),
            "colour": to_hex(gene_colour(gene.effect.kind, gene.marking) if bundled else PLAIN),
            "bar": round(100 * (mutant.fitness - lowest) / longest) if longest and mutant.fitness is not None else 0,
            "picture": embedded_portrait(mutant.body, span) if mutant.body and mutant.effect == "body" else None,
        }
        rows.append(mutant.summary() | looks)
    return rows
