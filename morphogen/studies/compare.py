"""Running a study, and writing its tables, its plot and its page."""

import json
import os
import shlex
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from morphogen.creature.robot import read_robot
from morphogen.evaluation.evaluator import open_evaluator
from morphogen.files import replacing, write_text
from morphogen.genetics.mechanism import FATES
from morphogen.runs.lookup import check_seed
from morphogen.runs.store.database import exclusive
from morphogen.schema import flatten, to_data
from morphogen.studies.plot import study_plot
from morphogen.studies.problem import CHAMPION_FILE, TARGET_FILE
from morphogen.studies.runs import check_settings, load_result, run_folder, run_missing
from morphogen.studies.study import Study, load_study
from morphogen.studies.summary import Results, summarise_study, tables
from morphogen.testbed.tables import write_csv
from morphogen.views.films.scene import span_of
from morphogen.views.pages.embedding import embedded, embedded_plot, embedded_portrait
from morphogen.views.pages.player import TEMPLATES, notebook_html

PAGE_FILE = "study.html"


def compare(
    study: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    on_progress: Callable[[int, int], None] | None = None,
) -> dict[str, Any]:
    """Run what is missing of a study in the folder `out`, from the seed `seed` on, and return its summary."""
    loaded, folder = load_study(study, settings), Path(out)
    seeds = range(seed, seed + loaded.seeds)
    check_seed(seeds[0])
    check_seed(seeds[-1])
    for problem in loaded.conditions.values():
        problem.runner()
    with open_evaluator(workers, scheduler) as evaluator, exclusive(folder):
        check_settings(loaded, folder)
        for done, _ in enumerate(run_missing(loaded, seeds, folder, evaluator, remote=scheduler is not None), 1):
            if on_progress:
                on_progress(done, len(seeds) * len(loaded.conditions))
        results = {name: [load_result(run_folder(folder, name, each)) for each in seeds] for name in loaded.conditions}
        summary = summarise_study(loaded, results)
        for name, rows in tables(summary, results).items():
            with replacing(folder / f"{name}.csv") as scratch:
                write_csv(rows, scratch)
        changes = [f"--set={key}={json.dumps(value)}" for key, value in (settings or {}).items()]
        named = Path(study).name
        command = shlex.join(["morphogen", "compare", named, "--out", "again", "--seed", str(seed), *changes])
        _write_page(loaded, summary, results, folder, command)
    return summary


def _write_page(study: Study, summary: dict[str, Any], results: Results, folder: Path, command: str) -> None:
    figure = study_plot(summary, results)
    with replacing(folder / "study.png") as scratch:
        figure.savefig(scratch, format="png", dpi=110)
    settings = {name: flatten(to_data(problem)) for name, problem in study.conditions.items()}
    first = next(iter(settings.values()))
    page = TEMPLATES.get_template("study.html").render(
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
        fates=FATES,
        command=command,
        versions=sorted({pair for runs in results.values() for run in runs for pair in (run.versions or {}).items()}),
    )
    write_text(folder / PAGE_FILE, page)


def _champions(condition: str, results: Results, folder: Path) -> list[dict[str, Any]]:
    """Those of the best, the middle and the worst run. The middle one moves, if it has a task."""
    runs = sorted(results[condition], key=lambda run: -run.score)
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
