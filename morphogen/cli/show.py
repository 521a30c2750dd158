"""Commands that describe things: show and list."""

import os
from collections import Counter
from typing import Annotated, Any

from typer import Argument

import morphogen as mg
from morphogen.bundled import bundled
from morphogen.cli.options import AsJson, Plugins, load_plugins
from morphogen.cli.output import cell_text, command, print_json, print_table
from morphogen.files import as_path, read_toml

_HISTORY_ROWS, _ELITE_ROWS = 8, 20


def show(
    subject: Annotated[str, Argument(metavar="RUN|ROBOT", help="A run's folder, a robot file or a bundled name.")],
    plugins: Plugins = None,
    as_json: AsJson = False,
) -> None:
    """Summarise a run or a robot."""
    load_plugins(plugins)
    if os.path.isdir(as_path(subject)):
        run = mg.Run(subject)
        if as_json:
            print_json(run.summary())
        else:
            print_run(run, run.summary(), most_elites=None)
        return
    robot = mg.load_robot(subject)
    if as_json:
        print_json(mg.describe(robot))
    else:
        print_robot(mg.describe(robot))
        _print_genes(robot)


def list_bundled(as_json: AsJson = False) -> None:
    """List the bundled robots, tasks and studies."""
    robots = [mg.describe(path) | {"name": name} for name, path in bundled("robots").items()]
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
    from morphogen.runs.heredity import expressed_markings, genes_of

    genes = [gene for gene in genes_of(robot) if isinstance(gene, dict) and "marking" in gene]
    if not genes:
        return
    expressed = expressed_markings(robot)
    products = robot.body.parts, robot.controller.neurons, robot.controller.connections
    made = Counter(product.gene for group in products for product in group)
    rows = []
    for gene in genes:
        marking, effect = gene["marking"], gene.get("effect")
        kind = (effect if isinstance(effect, dict) else gene).get("kind")
        acts = None if expressed is None else "yes" if marking in expressed else "no"
        rows.append((marking, kind, gene.get("source"), "yes" if gene.get("tied") else None, acts, made.get(marking)))
    print()
    print_table(("gene", "kind", "copy of", "tied", "expressed", "makes"), rows)


def print_verdict(verdict: dict[str, Any]) -> None:
    from morphogen.evaluation.verification import Verdict

    checks = Verdict.of(verdict).checks
    rows = ((each.task, each.name, each.shown, each.rule, "ok" if each.passed else "FAILED") for each in checks)
    print_table(("task", "check", "value", "must be", ""), rows)
    failed = ", ".join(dict.fromkeys(check.name for check in checks if not check.passed))
    print(f"NOT verified; it fails on: {failed}" if failed else f"Verified: all {len(checks)} checks pass")


def print_run(run: "mg.Run", summary: dict[str, Any], most_elites: int | None = _ELITE_ROWS) -> None:
    print(
        "{folder}: {task}, seed {seed}; {generations} generations, {evaluations:,} evaluations, "
        "{simulated_seconds:,.0f} simulated seconds".format(
            folder=run.folder, task=" and ".join(summary["tasks"]), **summary
        )
    )
    if summary["history"]:
        _print_history(summary["history"])
    if screen := summary["screen"]:
        print(
            f"The screen ranked {screen['generations']} of the generations; "
            f"its rank correlation with the judge was {cell_text(screen['rank_correlation'])} at the last audit"
        )
    for change in run.changes():
        print("From generation {generation}: {key} = {new}, was {old}".format(**change))
    if summary["stopped_by"]:
        print(f"It has reached {summary['stopped_by']}")
    if summary["elites"]:
        _print_elites(run, summary["elites"], most_elites)
    if summary["champion"]:
        _print_lineage(summary["lineage"])
        _print_champion(summary["champion"])
    if not summary["finished"]:
        print(f"The run is unfinished. If it has stopped: {command('resume', run.folder)}")


def _print_history(history: list[dict[str, Any]]) -> None:
    from morphogen.runs.run import is_estimated

    last = len(history) - 1
    shown = sorted({round(last * row / (_HISTORY_ROWS - 1)) for row in range(_HISTORY_ROWS)})
    header = ("generation", "best", "mean, estimated" if is_estimated(history) else "mean", "species")
    print()
    print_table(header, ([history[index][key] for key in ("generation", "best", "mean", "species")] for index in shown))
    print()


def _print_elites(run: "mg.Run", elites: list[dict[str, Any]], most: int | None) -> None:
    names, trials = list(dict.fromkeys(n for each in elites for n in each["descriptors"])), elites[0]["held_out_trials"]
    print(
        f"\n{len(elites)} elites, "
        + (f"each over {trials} held-out trials:" if trials else "as the search rates them:")
    )
    rows = ((each["id"], each["fitness"], *map(each["descriptors"].get, names)) for each in elites[:most])
    print_table(("id", "fitness", *names), rows)
    if len(elites[:most]) < len(elites):
        print(f"For the rest: {command('show', run.folder)}")
    first = f"{run.folder}@{elites[0]['id']}"
    print(f"Any of them serves as a robot, as in: {command('replay', first)}")


def _print_lineage(lineage: list[dict[str, Any]]) -> None:
    columns = ("generation", "links", "limbs", "genes", "operator")
    print("\nHow the champion's body grew:")
    print_table(columns, ([step[column] for column in columns] for step in lineage))
    print()


def _print_champion(champion: dict[str, Any]) -> None:
    def figures(measured: dict[str, Any]) -> str:
        if measured["fitness"] is None:
            return "no fitness, as a trial failed"
        return f"fitness {cell_text(measured['fitness'])} and speed {cell_text(measured['speed'])} m/s"

    if trials := champion["held_out_trials"]:
        print(f"Champion: {figures(champion)}, over {trials} held-out trials")
    else:
        print(f"Best so far: fitness {cell_text(champion['fitness'])} during evolution, not yet held out")
    for task in champion["tasks"] if len(champion["tasks"]) > 1 else ():
        print(f"  on {task['name']}: {figures(task)}")
    print_robot(champion)
    if champion["verification"]:
        print()
        print_verdict(champion["verification"])
