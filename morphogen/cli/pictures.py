"""Commands that show creatures: replay, render, knockout and report."""

import re
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import morphogen as mg
from morphogen.cli.options import (
    AsJson,
    Assignments,
    Force,
    Plugins,
    RobotArgument,
    TaskOption,
    TrialSeed,
    Workers,
    load_plugins,
    parse_settings,
)
from morphogen.cli.output import cell_text, note, print_json, print_table, print_written
from morphogen.files import as_path, check_suffix
from morphogen.outputs import PNG, writing

Generation = Annotated[int | None, Option(metavar="N", help="Of a run: the best of this generation.")]
Opponent = Annotated[str | None, Option(metavar="ROBOT", help="Whom it meets in a contest; by default itself.")]


def replay(
    robot: RobotArgument,
    task: TaskOption = None,
    opponent: Opponent = None,
    generation: Generation = None,
    species: Annotated[bool, Option("--species", help="Of a run: the best of each species in turn.")] = False,
    seed: TrialSeed = 0,
    once: Annotated[bool, Option("--once", help="Exit after one episode of each robot.")] = False,
    assignments: Assignments = None,
    plugins: Plugins = None,
    as_json: AsJson = False,
) -> None:
    """Play a robot in the PyBullet window."""

    def announce(row: dict[str, Any]) -> None:
        scores = f"fitness {cell_text(row['fitness'])}, speed {cell_text(row['speed'])} m/s"
        if "opponent" in row["measures"]:
            scores += f"; its opponent scored {cell_text(row['measures']['opponent'])}"
        (note if as_json else print)(f"{row['robot']}, trial {row['trial']}: {row['reason'] or scores}")

    load_plugins(plugins)
    settings = parse_settings(assignments)
    rows = mg.replay(
        robot,
        task,
        opponent=opponent,
        generation=generation,
        species=species,
        seed=seed,
        once=once,
        settings=settings,
        on_episode=announce,
    )
    if as_json:
        print_json(rows)


def render(
    robot: RobotArgument,
    out: Annotated[Path, Option(metavar="FILE", help="An .mp4, a .gif, or a .png film strip.")],
    task: TaskOption = None,
    opponent: Opponent = None,
    film: Annotated[
        str, Option(metavar="episode|growth|lineage", help="What to film; a lineage needs a run.")
    ] = "episode",
    size: Annotated[str, Option(metavar="WxH", help="Of each frame, in pixels.")] = "640x480",
    generation: Generation = None,
    seed: TrialSeed = 0,
    force: Force = False,
    workers: Annotated[int | None, Option(metavar="N", help="Processes that draw; they help with huge frames.")] = None,
    assignments: Assignments = None,
    plugins: Plugins = None,
    as_json: AsJson = False,
) -> None:
    """Film a robot to a file, with no display."""
    sides = re.fullmatch(r"(\d{1,9})x(\d{1,9})", size.lower())
    if not sides:
        raise mg.InputError(f"--size {size}: write WIDTHxHEIGHT, as in 640x480")
    load_plugins(plugins)
    options: dict[str, Any] = {"film": film.lower(), "generation": generation, "seed": seed, "workers": workers}
    mg.render(
        robot,
        out,
        task,
        opponent=opponent,
        force=force,
        size=(int(sides[1]), int(sides[2])),
        settings=parse_settings(assignments),
        **options,
    )
    print_written([out], as_json)


def knockout(
    robot: RobotArgument,
    task: TaskOption = None,
    trials: Annotated[int, Option(metavar="N", help="Trials for each gene.")] = 3,
    out: Annotated[Path | None, Option(metavar="FILE.png", help="Also draw the bodies that change.")] = None,
    seed: TrialSeed = 0,
    force: Force = False,
    workers: Workers = None,
    assignments: Assignments = None,
    plugins: Plugins = None,
    as_json: AsJson = False,
) -> None:
    """Grow and score a robot without each of its genes in turn."""
    load_plugins(plugins)
    settings = parse_settings(assignments)
    with writing(force) as outputs:
        if out:
            check_suffix(out, (".png",))
            outputs.claim(as_path(out), PNG)
        mutants = mg.knockouts(robot, task, trials=trials, seed=seed, settings=settings, workers=workers)
        if out:
            from morphogen.views.films.render import portraits_png

            bodies = {}
            for mutant in mutants:
                if mutant.body and mutant.effect in ("intact", "body"):
                    label = f"without gene {mutant.gene.marking}" if mutant.gene else "intact"
                    bodies[f"{label}: {cell_text(mutant.fitness)}"] = mutant.body
            outputs.write(as_path(out), portraits_png(bodies))
    rows = [mutant.summary() for mutant in mutants]
    if as_json:
        print_json(rows)
    else:
        print_table(
            ("without gene", "kind", "links", "limbs", "fitness", "what changes"), (list(r.values()) for r in rows)
        )


def report(
    run: Annotated[Path, Argument(metavar="RUN", help="The run's folder; it may be live.")],
    out: Annotated[Path, Option(metavar="FILE.html", help="Where to write the page.")],
    force: Force = False,
    workers: Workers = None,
    plugins: Plugins = None,
    as_json: AsJson = False,
) -> None:
    """Write one page, which opens offline, on how a run's champion evolved."""
    load_plugins(plugins)
    print_written([mg.report(run, out, force=force, workers=workers)], as_json)
