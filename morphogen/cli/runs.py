"""Commands that make runs: evolve, resume and init."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import morphogen as mg
from morphogen.cli.options import (
    AsJson,
    Assignments,
    Force,
    Plugins,
    Scheduler,
    TasksOption,
    Workers,
    load_plugins,
    parse_settings,
)
from morphogen.cli.output import command, note, print_json
from morphogen.cli.progress import DISPLAY, generation_reporter
from morphogen.cli.show import print_run
from morphogen.files import as_path
from morphogen.outputs import Kind, writing

Generations = Annotated[int | None, Option(metavar="N", help="Generations in total.")]


def evolve(
    experiment_file: Annotated[
        Path | None, Argument(metavar="[EXPERIMENT.toml]", help="Settings; see `morphogen init`.")
    ] = None,
    out: Annotated[Path | None, Option(metavar="RUN", help="The run's folder; by default a new one in runs/.")] = None,
    tasks: TasksOption = None,
    seed: Annotated[int | None, Option(metavar="N", help="The same seed gives the same run.")] = None,
    generations: Generations = None,
    start_from: Annotated[str | None, Option("--from", metavar="ROBOT", help="Start from this robot's genome.")] = None,
    force: Annotated[bool, Option("--force", help="Do so even if the robot is not what its genome grows.")] = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    assignments: Assignments = None,
    plugins: Plugins = None,
    as_json: AsJson = False,
) -> None:
    """Evolve a creature."""
    from morphogen.runs.evolve import unused_folder

    load_plugins(plugins)
    experiment = mg.Experiment.load(experiment_file, tasks or ()) if experiment_file else mg.Experiment()
    options = {"task": None if experiment_file else tasks or None, "seed": seed, "generations": generations}
    experiment = experiment.changed({key: value for key, value in options.items() if value is not None}, "options")
    experiment = experiment.changed(parse_settings(assignments), "--set")
    folder = out or unused_folder(experiment)
    note(
        f"Evolving {experiment.population.size} creatures for {experiment.generations} generations "
        f"on {' and '.join(task.name for task in experiment.tasks)}, seed {experiment.seed}, in {folder}"
    )
    with _resumable(folder, plugins):
        run = mg.evolve(
            experiment,
            folder,
            start_from=start_from,
            force=force,
            workers=workers,
            scheduler=scheduler,
            on_generation=generation_reporter(),
        )
    _conclude(run, plugins, as_json)


def resume(
    folder: Annotated[Path, Argument(metavar="RUN", help="The run's folder.")],
    generations: Generations = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    assignments: Assignments = None,
    plugins: Plugins = None,
    as_json: AsJson = False,
) -> None:
    """Go on with a run, exactly as if it had never stopped."""
    load_plugins(plugins)
    settings = parse_settings(assignments)
    with _resumable(folder, plugins):
        run = mg.resume(
            folder,
            generations,
            settings=settings,
            workers=workers,
            scheduler=scheduler,
            on_generation=generation_reporter(),
        )
    _conclude(run, plugins, as_json)


def init(
    file: Annotated[Path, Argument(metavar="[FILE]", help="Where to write.")] = Path("experiment.toml"),
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Write a commented experiment file that holds the defaults."""
    from morphogen.runs.template import experiment_template

    with writing(force) as outputs:
        outputs.claim(as_path(file), Kind("experiment file"))
        outputs.write(as_path(file), experiment_template())
    if as_json:
        print_json({"file": str(file)})
    else:
        print(f"Wrote {file}. Edit it, then: {command('evolve', file)}")


@contextmanager
def _resumable(folder: Path, plugins: list[Path] | None) -> Iterator[None]:
    from morphogen.runs.store.database import is_run

    try:
        yield
    except KeyboardInterrupt:
        DISPLAY.clear()
        if is_run(folder):
            again = command("resume", folder, *_plugin_options(plugins))
            note(f"Stopped. Go on from the last saved generation with: {again}")
        raise


def _plugin_options(plugins: list[Path] | None) -> list[object]:
    return [word for path in plugins or [] for word in ("--plugin", path)]


def _conclude(run: "mg.Run", plugins: list[Path] | None, as_json: bool) -> None:
    summary = run.summary()
    if as_json:
        print_json(summary)
        return
    print_run(run, summary)
    print("\nTry next:")
    code = _plugin_options(plugins)
    for words in (
        ("replay", run.folder, *code),
        ("render", run.folder, "--out", "champion.mp4", *code),
        ("report", run.folder, "--out", "report.html", *code),
        ("evaluate", run.folder, "quadruped", "--task", "flat", "--task", "rough", *code),
        ("export", run.folder, "--out", "champion.urdf"),
        ("resume", run.folder, "--generations", 2 * summary["generations"], *code),
    ):
        print(f"  {command(*words)}")
