"""Commands that work on robots: evaluate, verify, train, mutate, export and import."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

import morphogen as mg
from morphogen.cli.options import (
    AsJson,
    Assignments,
    Force,
    Plugins,
    RobotArgument,
    Scheduler,
    TaskOption,
    TasksOption,
    TrialSeed,
    Workers,
    load_plugins,
    parse_settings,
)
from morphogen.cli.output import cell_text, command, note, print_json, print_table, print_written
from morphogen.cli.show import print_robot, print_verdict


def evaluate(
    robots: Annotated[
        list[str], Argument(metavar="ROBOT...", help="Robot files, folders of them, bundled names or runs.")
    ],
    tasks: TasksOption = None,
    trials: Annotated[int, Option(metavar="N", help="Trials for each robot and task.")] = 5,
    seed: TrialSeed = 0,
    csv: Annotated[Path | None, Option(metavar="FILE", help="Also write the rows to this file.")] = None,
    trajectories: Annotated[Path | None, Option(metavar="DIR", help="Save every episode in this folder.")] = None,
    force: Force = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    assignments: Assignments = None,
    plugins: Plugins = None,
    as_json: AsJson = False,
) -> None:
    """Score robots with no window, by default each on its own task."""
    load_plugins(plugins)
    rows = mg.evaluate(
        robots,
        tasks,
        trials=trials,
        seed=seed,
        settings=parse_settings(assignments),
        csv=csv,
        trajectories=trajectories,
        force=force,
        workers=workers,
        scheduler=scheduler,
    )
    failures = [row for row in rows if row["status"] != "ok"]
    for message in dict.fromkeys(_failure_text(row) for row in failures):
        note(message)
    if as_json:
        print_json(rows)
    else:
        _print_scores(mg.summarise(rows))
    if len(failures) == len(rows):
        raise Exit(2 if all(row["status"] == "unreadable" for row in rows) else 1)


def _failure_text(row: dict[str, Any]) -> str:
    return row["reason"] if row["status"] == "unreadable" else "{robot}: {status}: {reason}".format(**row)


def _print_scores(summaries: list[dict[str, Any]]) -> None:
    def interval(summary: dict[str, Any], key: str) -> str:
        margin = summary[f"{key}_margin"]
        return cell_text(summary[key]) + ("" if margin is None else f" +/- {margin:.2f}")

    print_table(
        ("robot", "task", "scored", "fitness", "speed (m/s)"),
        (
            (s["robot"], s["task"], f"{s['scored']}/{s['trials']}", interval(s, "fitness"), interval(s, "speed"))
            for s in summaries
        ),
    )
    failed = any(summary["scored"] < summary["trials"] for summary in summaries)
    print("Means, with 95% confidence intervals" + "; a failed trial leaves no mean" * failed)


def verify(
    robot: RobotArgument,
    task: TaskOption = None,
    trials: Annotated[int, Option(metavar="N", help="Held-out trials; the other checks scale with it.")] = 16,
    seed: TrialSeed = 0,
    workers: Workers = None,
    scheduler: Scheduler = None,
    assignments: Assignments = None,
    plugins: Plugins = None,
    as_json: AsJson = False,
) -> None:
    """Test whether a robot's score is real. Exits with 1 if it is not."""
    load_plugins(plugins)
    verdict = mg.verify(
        robot,
        task,
        trials=trials,
        seed=seed,
        settings=parse_settings(assignments),
        workers=workers,
        scheduler=scheduler,
    )
    (print_json if as_json else print_verdict)(verdict.summary())
    if not verdict.passed:
        raise Exit(1)


def contest(
    first: Annotated[str, Argument(metavar="ROBOT", help="A robot file, a bundled name or a run.")],
    second: Annotated[str, Argument(metavar="ROBOT", help="Its opponent.")],
    task: Annotated[str, Option("--task", metavar="TASK", help="A contest: a bundled one, or a task file.")] = "cube",
    trials: Annotated[int, Option(metavar="N", help="Each is played from both sides.")] = 5,
    seed: TrialSeed = 0,
    workers: Workers = None,
    scheduler: Scheduler = None,
    assignments: Assignments = None,
    plugins: Plugins = None,
    as_json: AsJson = False,
) -> None:
    """Play two robots against each other."""
    load_plugins(plugins)
    settings = parse_settings(assignments)
    rows = mg.contest(
        first, second, task, trials=trials, seed=seed, settings=settings, workers=workers, scheduler=scheduler
    )
    played = [row["scores"] for row in rows if row["scores"]]
    if as_json:
        print_json(rows)
    else:
        print_table(
            ("trial", first, second, ""), ((r["trial"], *(r["scores"] or [None] * 2), r["reason"] or "") for r in rows)
        )
        wins, losses = sum(a > b for a, b in played), sum(a < b for a, b in played)
        print(f"{first} won {wins}, {second} won {losses}, and {len(played) - wins - losses} were drawn")
        same = ["--task", task, "--seed", str(seed), *(word for each in assignments or () for word in ("--set", each))]
        same += [word for each in plugins or () for word in ("--plugin", str(each))]
        print(f"To watch the first bout: {command('render', first, '--opponent', second, *same, '--out', 'match.mp4')}")
    if not played:
        raise Exit(1)


def train(
    robot: RobotArgument,
    out: Annotated[Path, Option(metavar="FILE.json", help="Where to write the trained robot.")],
    task: TaskOption = None,
    evaluations: Annotated[int, Option(metavar="N", help="Most trials to spend on it.")] = 3200,
    seed: Annotated[int, Option(metavar="N", help="The same seed gives the same robot.")] = 0,
    force: Force = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    assignments: Assignments = None,
    plugins: Plugins = None,
    as_json: AsJson = False,
) -> None:
    """Tune the controller of a fixed body."""
    load_plugins(plugins)
    summary = mg.train(
        robot,
        task,
        evaluations=evaluations,
        seed=seed,
        settings=parse_settings(assignments),
        out=out,
        force=force,
        workers=workers,
        scheduler=scheduler,
    ).summary()
    if as_json:
        print_json({"file": str(out), **summary})
        return
    before, after = cell_text(summary["fitness_before"]), cell_text(summary["fitness"])
    print(
        f"Wrote {out}. After {summary['evaluations']:,} trials on {summary['task']}, its fitness went from {before} "
        f"to {after}, over {summary['held_out_trials']} held-out trials"
    )
    if summary["verification"]:
        print()
        print_verdict(summary["verification"])


def mutate(
    robot: RobotArgument,
    operator: Annotated[str, Option(metavar="duplicate|delete|perturb", help="What to do.")],
    out: Annotated[Path, Option(metavar="FILE", help="Where to write the mutant.")],
    scope: Annotated[
        str,
        Option(
            metavar="NAME",
            help="A gene, cluster or genome; or a module of the body: segment, trunk, tip, digit, limb or midline.",
        ),
    ] = "gene",
    gene: Annotated[int | None, Option(metavar="MARKING", help="Which gene; `show` lists them.")] = None,
    seed: Annotated[int, Option(metavar="N", help="Decides the random choices.")] = 0,
    force: Force = False,
    plugins: Plugins = None,
    as_json: AsJson = False,
) -> None:
    """Apply one operator to a robot's genome and grow the result."""
    load_plugins(plugins)
    mutant, mutation = mg.mutate(robot, operator.lower(), scope=scope.lower(), gene=gene, seed=seed)  # type: ignore[arg-type]
    mg.export(mutant, out, force=force)
    if as_json:
        record = {"operator": mutation.operator, "genes": mutation.genes, "sources": mutation.sources}
        print_json({"file": str(out), "mutation": record, **mg.describe(mutant)})
        return
    origin = f", copied from {', '.join(map(str, mutation.sources))}" if mutation.sources else ""
    print(f"Wrote {out}. {mutation.operator}: gene {', '.join(map(str, mutation.genes))}{origin}")
    print_robot(mg.describe(mutant))


def export(
    robot: RobotArgument,
    out: Annotated[Path, Option(metavar="FILE", help="A .json, .urdf, .xml (MJCF), .glb or .stl file.")],
    force: Force = False,
    plugins: Plugins = None,
    as_json: AsJson = False,
) -> None:
    """Write a robot to a file."""
    from morphogen.creature.urdf import LOADING_ADVICE

    load_plugins(plugins)
    print_written(mg.export(robot, out, force=force), as_json)
    if out.suffix.lower() == ".urdf":
        print(LOADING_ADVICE)


def import_model(
    model: Annotated[Path, Argument(metavar="FILE.urdf|FILE.xml", help="A URDF or MJCF model.")],
    out: Annotated[Path, Option(metavar="FILE.json", help="Where to write the robot.")],
    forward: Annotated[str, Option(metavar="AXIS", help="The model's axis that points forward, as in -y.")] = "x",
    up: Annotated[str, Option(metavar="AXIS", help="The model's axis that points up.")] = "z",
    rest: Annotated[
        list[str] | None, Option(metavar="JOINT=RAD", help="A joint's angle at rest, as in '*_knee=-1.5'. Repeatable.")
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Make a robot file of a URDF or MJCF model."""
    angles = {}
    for assignment in rest or []:
        name, _, angle = assignment.rpartition("=")
        try:
            angles[name.strip()] = float(angle)
        except ValueError:
            raise mg.InputError(f"--rest {assignment}: write JOINT=RAD, as in --rest knee=-1.5") from None
    options: dict[str, Any] = {"forward": forward.lower().lstrip("+"), "up": up.lower().lstrip("+")}
    imported = mg.import_robot(model, out, rest=angles, force=force, **options)
    summary = mg.describe(imported.robot)
    if as_json:
        print_json({"file": str(out), "changes": imported.changes, **summary})
        return
    print(f"Wrote {out}")
    print_robot(summary)
    print("\nWhat had to change:" if imported.changes else "Nothing had to change")
    for each in imported.changes:
        print(f"- {each['change']}: {', '.join(each['where'])}")
    print("\nTry next:")
    for words in (("render", out, "--out", "robot.png"), ("train", out, "--out", "trained.json")):
        print(f"  {command(*words)}")
