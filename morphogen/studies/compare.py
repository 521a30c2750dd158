"""Running a study, and writing its tables, its plot and its page."""

import io
import json
import math
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from morphogen.arguments import checked
from morphogen.creature.robot import read_robot
from morphogen.errors import InputError
from morphogen.evaluation.evaluator import Evaluator
from morphogen.evaluation.opening import Workers, evaluator_for
from morphogen.files import PathLike, as_path
from morphogen.genetics.mechanism import FATES
from morphogen.outputs import PAGE, PNG, table_of, writing
from morphogen.runs.lookup import check_seed
from morphogen.runs.provenance import describe_plugins
from morphogen.runs.repeat import plugin_options, set_options
from morphogen.runs.store.database import exclusive, is_run
from morphogen.schema import flatten, to_data
from morphogen.studies.duel_page import duel_section
from morphogen.studies.folder import borrow_runs, load_result, run_folder, settle_conditions
from morphogen.studies.plot import study_plot
from morphogen.studies.problem import CHAMPION_FILE, TARGET_FILE, FinishedRun, Result
from morphogen.studies.runs import run_missing
from morphogen.studies.study import Study, load_study
from morphogen.studies.summary import Results, summarise_study, tables
from morphogen.testbed.tables import csv_text
from morphogen.views.films.scene import span_of
from morphogen.views.pages.embedding import embedded, embedded_plot, embedded_portrait
from morphogen.views.pages.player import TEMPLATES, notebook_html

PAGE_FILE = "study.html"
_PLOT_FILE, _PLOT_DPI = "study.png", 110
_KINDS = {
    PAGE_FILE: PAGE,
    _PLOT_FILE: PNG,
    "runs.csv": table_of("condition", "seed", "score"),
    "conditions.csv": table_of("name", "median", "low"),
    "comparisons.csv": table_of("condition", "measure", "against"),
    "curves.csv": table_of("condition", "seed", "evaluations"),
}


@checked
def compare(
    study: PathLike,
    out: PathLike,
    *,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    reuse: PathLike | None = None,
    force: bool = False,
    workers: Workers = None,
    scheduler: str | None = None,
) -> dict[str, Any]:
    """Run what is missing of a study in the folder `out`, from the seed `seed` on, and return its summary.

    `reuse` is the folder of another study. Its runs with the same settings and seed are copied, and not run again.
    """
    folder = as_path(out)
    with writing(force) as outputs:
        loaded = load_study(study, settings)
        seeds = range(seed, seed + loaded.seeds)
        check_seed(seeds[0])
        check_seed(seeds[-1])
        for problem in loaded.conditions.values():
            problem.runner()
        if is_run(folder):
            raise InputError(f"{folder}: holds a run; give the study a folder of its own")
        if reuse is not None and not (as_path(reuse) / "runs").is_dir():
            raise InputError(f"--reuse {reuse}: holds no study; give a folder that `compare` made")
        for name, kind in _KINDS.items():
            outputs.claim(folder / name, kind)
        with evaluator_for(workers, scheduler) as evaluator, exclusive(folder):
            loaded = settle_conditions(loaded, folder)
            if reuse is not None:
                borrow_runs(loaded, seeds, folder, as_path(reuse))
            run_missing(loaded, seeds, folder, evaluator)
            results = _results(loaded, seeds, folder, evaluator)
        summary = summarise_study(loaded, results)
        for name, rows in tables(summary, results).items():
            outputs.write(folder / f"{name}.csv", csv_text(rows))
        figure, picture = study_plot(summary, results), io.BytesIO()
        figure.savefig(picture, format="png", dpi=_PLOT_DPI)
        outputs.write(folder / _PLOT_FILE, picture.getvalue())
        command = _command(study, loaded, seed, settings or {})
        outputs.write(folder / PAGE_FILE, _page(loaded, summary, results, folder, figure, command))
    return summary


def _results(study: Study, seeds: range, folder: Path, evaluator: Evaluator) -> Results:
    places = [(name, run_folder(folder, name, seed)) for seed in seeds for name in study.conditions]
    results = study.first.play_across(
        [FinishedRun(name, place, load_result(place)) for name, place in places], evaluator
    )
    return {name: results[number :: len(study.conditions)] for number, name in enumerate(study.conditions)}


def _ranked(runs: Sequence[Result]) -> list[Result]:
    return sorted(runs, key=lambda run: math.inf if run.score is None else -run.score)


def _command(name: PathLike, study: Study, seed: int, settings: Mapping[str, Any]) -> str:
    plugins = describe_plugins([plugin for problem in study.conditions.values() for plugin in problem.plugins()])
    options = [*set_options(to_data(dict(settings))), *plugin_options(plugins.values())]
    return shlex.join(["morphogen", "compare", str(as_path(name)), "--out", "again", "--seed", str(seed), *options])


def _page(study: Study, summary: dict[str, Any], results: Results, folder: Path, figure: Figure, command: str) -> str:
    settings = {name: flatten(to_data(problem)) for name, problem in study.conditions.items()}
    first = next(iter(settings.values()))
    places = {name: [run_folder(folder, name, run.seed) for run in _ranked(runs)] for name, runs in results.items()}
    return TEMPLATES.get_template("study.html").render(
        title=study.name,
        summary=summary,
        plot=embedded_plot(figure),
        differences={
            name: {
                key.removeprefix("experiment."): json.dumps(value)
                for key, value in own.items()
                if first.get(key) != value
            }
            for name, own in settings.items()
        },
        champions={name: _champions(name, results, folder) for name in results},
        duel=study.problem == "duel" and duel_section(places),
        across=study.first.is_contest,
        fates=FATES,
        command=command,
        versions=sorted({pair for runs in results.values() for run in runs for pair in (run.versions or {}).items()}),
    )


def _champions(condition: str, results: Results, folder: Path) -> list[dict[str, Any]]:
    """Those of the best, the middle and the worst run. The middle one moves, if it has a task."""
    runs = _ranked(results[condition])
    ranks = {len(runs) - 1: "worst", 0: "best", len(runs) // 2: "middle"}
    shown = []
    for rank, label in sorted(ranks.items()):
        place = run_folder(folder, condition, runs[rank].seed)
        if not (place / CHAMPION_FILE).exists():
            continue
        robot = read_robot(place / CHAMPION_FILE)
        target = read_robot(place / TARGET_FILE) if (place / TARGET_FILE).exists() else None
        span = span_of((target or robot).body)
        shown.append(
            {
                "label": label,
                "run": runs[rank],
                "picture": embedded_portrait(robot.body, span),
                "target": target and embedded_portrait(target.body, span),
                "player": notebook_html(robot) if robot.task and label == "middle" else None,
                "file": embedded("application/json", (place / CHAMPION_FILE).read_bytes()),
            }
        )
    return shown
