"""Commands that describe things: show and list."""

import os
from collections import Counter
from typing import Annotated, Any

from typer import Argument

import morphogen as mg
from morphogen.bundled import bundled
from morphogen.cli.options import AsJson
from morphogen.cli.output import cell_text, command, print_json, print_table
from morphogen.files import read_toml

_HISTORY_ROWS = 8


def show(
    subject: Annotated[str, Argument(metavar="RUN|ROBOT", help="A run's folder, a robot file or a bundled name.")],
    as_json: AsJson = False,
) -> None:
    """Summarise a run or a robot."""
    if os.path.isdir(subject):
        run = mg.Run(subject)
        if as_json:
            print_json(run.summary())
        else:
            print_run(run, run.summary())
        return
    robot = mg.load_robot(subject)
    if as_json:
        print_json(robot.summary())
    else:
        print_robot(robot.summary())
        _print_genes(robot)


def list_bundled(as_json: AsJson = False) -> None:
    """List the bundled robots, tasks and studies."""
    robots = [mg.load_robot(path).summary() | {"name": name} for name, path in bundled("robots").items()]
    tasks = [{"name": name, "description": mg.load_task(name).description} for name in bundled("tasks")]
    studies = [
        {"name": name, "description": read_toml(path)["description"]} for name, path in bundled("studies").items()
    ]
    if as_json:
        print_json({"robots": robots, "tasks": tasks, "studies": studies})
        return
    columns = ("links", "limbs", "genes")
    print_table(("robot", *columns), ([robot[key] for key in ("name", *columns)] for robot in robots))
    print()
    print_table(("task", "description"), (list(task.values()) for task in tasks))
    print()
    print_table(("study", "description"), (list(study.values()) for study in studies))


def print_robot(summary: dict[str, Any]) -> None:
    print(
        "{name}: {links} links, {limbs} limbs, {body_length:.2f} m, {mass:.1f} kg; "
        "{neurons} neurons, {connections} connections".format(**summary)
    )
    if summary["genes"]:
        print(
            "{genes} genes: {expressed_genes} expressed, {expressed_duplicates} of those duplicates".format(**summary)
        )


def _print_genes(robot: "mg.Robot") -> None:
    if robot.genome is None:
        return
    expressed = robot.expressed()
    products = robot.body.parts, robot.controller.neurons, robot.controller.connections
    made = Counter(product.gene for group in products for product in group)
    print()
    print_table(
        ("gene", "kind", "copy of", "expressed", "makes"),
        (
            (g.marking, g.effect.kind, g.source, "yes" if g.marking in expressed else "no", made.get(g.marking))
            for g in robot.genome.genes
        ),
    )


def print_verdict(verdict: dict[str, Any]) -> None:
    checks = verdict["checks"]
    rows = ((c["task"], c["name"], c["value"], c["rule"], "ok" if c["passed"] else "FAILED") for c in checks)
    print_table(("task", "check", "value", "must be", ""), rows)
    failed = ", ".join(dict.fromkeys(check["name"] for check in checks if not check["passed"]))
    print(f"NOT verified; it fails on: {failed}" if failed else f"Verified: all {len(checks)} checks pass")
    if all(check["name"] != "other_engine" for check in checks):
        print('It was not tried in a second engine; for that, run: pip install "morphogen[mujoco]"')


def print_run(run: "mg.Run", summary: dict[str, Any]) -> None:
    print(
        "{folder}: {task}, seed {seed}; {generations} generations, {evaluations:,} evaluations, "
        "{simulated_seconds:,.0f} simulated seconds".format(
            folder=run.folder, task=" and ".join(summary["tasks"]), **summary
        )
    )
    if history := summary["history"]:
        last = len(history) - 1
        shown = sorted({round(last * row / (_HISTORY_ROWS - 1)) for row in range(_HISTORY_ROWS)})
        columns = ("generation", "best", "mean", "species")
        print()
        print_table(columns, ([history[index][key] for key in columns] for index in shown))
        print()
    for change in run.changes():
        print("From generation {generation}: {key} = {new}, was {old}".format(**change))
    if champion := summary["champion"]:
        fitness, speed, trials = (
            cell_text(champion["fitness"]),
            cell_text(champion["speed"]),
            champion["held_out_trials"],
        )
        if trials:
            print(f"Champion: fitness {fitness} and speed {speed} m/s, over {trials} held-out trials")
        else:
            print(f"Best so far: fitness {fitness} during evolution, not yet held out")
        print_robot(champion)
        if champion["verification"]:
            print()
            print_verdict(champion["verification"])
    if not summary["finished"]:
        print(f"The run is unfinished. If it has stopped: {command('resume', run.folder)}")
