"""Commands that work on robots: evaluate, mutate, export and replay."""

from contextlib import nullcontext
from itertools import groupby
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any

from typer import Argument, Exit, Option

import morphogen as mg
from morphogen.cli.options import AsJson, Assignments, RobotArgument, TaskOption, TrialSeed, Workers, parse_settings
from morphogen.cli.output import cell_text, note, print_json, print_table
from morphogen.cli.progress import batch_progress
from morphogen.cli.show import print_robot
from morphogen.files import replacing


def evaluate(
    robots: Annotated[
        list[str], Argument(metavar="ROBOT...", help="Robot files, folders of them, bundled names or runs.")
    ],
    tasks: Annotated[
        list[str] | None, Option("--task", metavar="TASK", help="By default each robot's own. Repeatable.")
    ] = None,
    trials: Annotated[int, Option(metavar="N", help="Trials for each robot and task.")] = 5,
    seed: TrialSeed = 0,
    csv: Annotated[Path | None, Option(metavar="FILE", help="Also write the rows to this file.")] = None,
    workers: Workers = None,
    assignments: Assignments = None,
    as_json: AsJson = False,
) -> None:
    """Score robots, with no window."""
    from morphogen.analysis.batch import write_csv

    settings = parse_settings(assignments)
    with replacing(csv) if csv else nullcontext() as scratch, batch_progress() as report:
        rows = mg.evaluate(
            robots, tasks, trials=trials, seed=seed, settings=settings, workers=workers, on_progress=report
        )
        if scratch:
            write_csv(rows, scratch)
    failures = [row for row in rows if row["status"] != "ok"]
    for message in dict.fromkeys(_failure_text(row) for row in failures):
        note(message)
    if as_json:
        print_json(rows)
    else:
        _print_scores(rows)
    if len(failures) == len(rows):
        raise Exit(2 if all(row["status"] == "unreadable" for row in rows) else 1)


def _failure_text(row: dict[str, Any]) -> str:
    return row["reason"] if row["status"] == "unreadable" else "{robot}: {status}: {reason}".format(**row)


def _print_scores(rows: list[dict[str, Any]]) -> None:
    lines = []
    for (robot, task), group in groupby(rows, lambda row: (row["robot"], row["task"])):
        trials = list(group)
        scored = [row for row in trials if row["status"] == "ok"]
        means = [fmean(row[key] for row in scored) if scored else None for key in ("fitness", "speed")]
        lines.append((robot, task, f"{len(scored)}/{len(trials)}", *means))
    print_table(("robot", "task", "trials ok", "fitness", "speed (m/s)"), lines)


def mutate(
    robot: RobotArgument,
    operator: Annotated[str, Option(metavar="duplicate|delete|perturb", help="What to do.")],
    out: Annotated[Path, Option(metavar="FILE", help="Where to write the mutant.")],
    scope: Annotated[str, Option(metavar="gene|cluster|genome", help="How many genes to do it to.")] = "gene",
    gene: Annotated[int | None, Option(metavar="MARKING", help="Which gene; `show` lists them.")] = None,
    seed: Annotated[int, Option(metavar="N", help="Decides the random choices.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Apply one operator to a robot's genome and grow the result."""
    mutant, mutation = mg.mutate(robot, operator.lower(), scope=scope.lower(), gene=gene, seed=seed)  # type: ignore[arg-type]
    mg.export(mutant, out)
    if as_json:
        record = {"operator": mutation.operator, "genes": mutation.genes, "sources": mutation.sources}
        print_json({"file": str(out), "mutation": record, **mutant.summary()})
        return
    origin = f", copied from {', '.join(map(str, mutation.sources))}" if mutation.sources else ""
    print(f"Wrote {out}. {mutation.operator}: gene {', '.join(map(str, mutation.genes))}{origin}")
    print_robot(mutant.summary())


def export(
    robot: RobotArgument,
    out: Annotated[Path, Option(metavar="FILE", help="A .json or .urdf file.")],
    as_json: AsJson = False,
) -> None:
    """Write a robot to a file."""
    mg.export(robot, out)
    if as_json:
        print_json({"file": str(out)})
    else:
        print(f"Wrote {out}")


def replay(
    robot: RobotArgument,
    task: TaskOption = None,
    seed: TrialSeed = 0,
    once: Annotated[bool, Option("--once", help="Exit after one episode.")] = False,
    assignments: Assignments = None,
    as_json: AsJson = False,
) -> None:
    """Play a robot in the PyBullet window."""

    def report(row: dict[str, Any]) -> None:
        scores = f"fitness {cell_text(row['fitness'])}, speed {cell_text(row['speed'])} m/s"
        (note if as_json else print)(f"trial {row['trial']}: {row['reason'] or scores}")

    rows = mg.replay(robot, task, seed=seed, once=once, settings=parse_settings(assignments), on_episode=report)
    if as_json:
        print_json(rows)
