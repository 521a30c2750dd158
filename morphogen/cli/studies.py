"""Commands that answer questions about the method: compare and mechanism."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import morphogen as mg
from morphogen.cli.options import AsJson, Assignments, Force, Plugins, Scheduler, Workers, load_plugins, parse_settings
from morphogen.cli.output import note, print_json, print_table


def compare(
    study: Annotated[str, Argument(metavar="STUDY.toml|NAME", help="A study file, or a bundled study's name.")],
    out: Annotated[Path, Option(metavar="DIR", help="The study's folder. Runs that it holds are not repeated.")],
    seed: Annotated[int, Option(metavar="FIRST", help="The first of the seeds.")] = 0,
    reuse: Annotated[Path | None, Option(metavar="DIR", help="Another study's folder, to copy like runs from.")] = None,
    force: Force = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    assignments: Assignments = None,
    plugins: Plugins = None,
    as_json: AsJson = False,
) -> None:
    """Run several conditions on many seeds, and test their differences."""
    from morphogen.studies.compare import PAGE_FILE

    load_plugins(plugins)
    note(f"Running the study {study} in {out}")
    try:
        summary = mg.compare(
            study,
            out,
            seed=seed,
            reuse=reuse,
            settings=parse_settings(assignments),
            workers=workers,
            scheduler=scheduler,
            force=force,
        )
    except KeyboardInterrupt:
        note("Stopped. The same command goes on from here.")
        raise
    if as_json:
        print_json(summary)
    else:
        _print_study(summary)
        print(f"\nWrote {out / PAGE_FILE}, with a plot and CSV files beside it")


def _print_study(summary: dict[str, Any]) -> None:
    conditions = summary["conditions"]
    print_table(
        ("condition", "median score", "95% interval", "solved", "verified", "mean evaluations", "CPU seconds a run"),
        (
            (
                each["name"],
                _score(each["median"]),
                f"{_score(each['low'])} to {_score(each['high'])}",
                _runs_that(each, "solved"),
                _runs_that(each, "verified"),
                f"{each['mean_evaluations']:,.0f}",
                f"{each['cpu_seconds'] / len(each['runs']):.1f}",
            )
            for each in conditions
        ),
    )
    if summary["comparisons"]:
        print()
        print_table(
            (f"{conditions[0]['name']} against", "measure", "gain in the median", "A12", "corrected p"),
            (
                (
                    test["against"],
                    test["measure"],
                    None if test["median_gain"] is None else f"{test['median_gain']:+.0%}",
                    test["a12"],
                    f"{test['p_holm']:.2g}",
                )
                for test in summary["comparisons"]
            ),
        )


def _score(value: float | None) -> str:
    return "failed" if value is None else f"{value:.3f}"


def _runs_that(condition: dict[str, Any], did: str) -> str | None:
    return None if condition[did] is None else f"{condition[did]} of {len(condition['runs'])}"


def mechanism(
    run: Annotated[Path, Argument(metavar="RUN", help="The run's folder.")],
    plugins: Plugins = None,
    as_json: AsJson = False,
) -> None:
    """Show how offspring fared by operator, what became of duplicates, and how regular the champion is."""
    load_plugins(plugins)
    measures = mg.mechanism(run)
    if as_json:
        print_json(measures | {"duplicates": mg.duplicates(run)})
        return
    print_table(
        ("operator", "born", "could be scored", "beat their parent", "bred"),
        (
            (operator, counts["born"], *(f"{counts[key] / counts['born']:.1%}" for key in ("scored", "better", "bred")))
            for operator, counts in measures["offspring"].items()
        ),
    )
    if "fates" not in measures:
        return
    print("\nDuplicates:", ", ".join(f"{count} {fate.replace('_', ' ')}" for fate, count in measures["fates"].items()))
    print(
        "Champion: {parts_per_gene:.1f} parts for each body gene, symmetry {symmetry:.2f}, "
        "limb variation {limb_variation:.2f}".format(**measures)
    )
