"""Starting and resuming a run."""

import logging
import os
from collections.abc import Mapping
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from morphogen.arguments import checked
from morphogen.errors import InputError
from morphogen.evaluation.opening import Workers, evaluator_for
from morphogen.files import PathLike, as_path
from morphogen.runs.contracts import check_plugins
from morphogen.runs.founding import as_ancestor, check_room, inheriting
from morphogen.runs.lookup import RobotLike, as_run, load_robot
from morphogen.runs.loop import OnGeneration, advance
from morphogen.runs.provenance import edited_plugins, experiment_of, record_of
from morphogen.runs.run import Run, limits_reached
from morphogen.runs.settings import Experiment
from morphogen.runs.store.database import exclusive, is_run, new_database, reading
from morphogen.runs.store.queries import count_generations
from morphogen.runs.store.records import SettingsRecord, load_settings, save_ancestor, save_settings
from morphogen.runs.store.schema import RUN_FILE
from morphogen.runs.store.writing import Scribe
from morphogen.schema import differences, to_data

_LONGEST_FOLDER_NAME = 40


@checked
def evolve(
    experiment: Experiment | None = None,
    out: PathLike | None = None,
    *,
    start_from: RobotLike | None = None,
    force: bool = False,
    workers: Workers = None,
    scheduler: str | None = None,
    on_generation: OnGeneration | None = None,
) -> Run:
    """Run an experiment to its end in the folder `out`, by default a new one under `runs/`.

    With `start_from`, the first generation descends from that robot's genome, which develops under the robot's
    own encoding settings except where the experiment sets others. If the robot is not what its genome grows,
    that takes `force`. `on_generation` is called after each generation.
    """
    experiment = experiment or Experiment()
    ancestor = None if start_from is None else as_ancestor(load_robot(start_from), experiment, force)
    if ancestor:
        experiment = inheriting(experiment, ancestor)
        check_room(ancestor, experiment.bound_encoding())
    experiment.check_runnable()
    check_plugins(experiment)
    folder = unused_folder(experiment) if out is None else as_path(out)
    _check_vacant(folder)
    with evaluator_for(workers, scheduler) as evaluator, exclusive(folder):
        _check_vacant(folder)
        with new_database(folder) as database:
            save_settings(database, record_of(experiment, 0))
            if ancestor:
                save_ancestor(database, ancestor)
        advance(folder, experiment, evaluator, on_generation)
    return Run(folder)


@checked
def resume(
    run: Run | PathLike,
    generations: int | None = None,
    *,
    settings: Mapping[str, Any] | None = None,
    workers: Workers = None,
    scheduler: str | None = None,
    on_generation: OnGeneration | None = None,
) -> Run:
    """Go on to `generations` in all, or to the run's own end. Changed `settings` and edited plug-ins are recorded."""
    run = as_run(run)
    with evaluator_for(workers, scheduler) as evaluator, exclusive(run.folder):
        with reading(run.folder) as database:
            before, done = load_settings(database)[-1], count_generations(database)
            experiment = experiment_of(before)
            if generations is not None:
                # Whoever asks for more generations is not to be held back by a limit that has ended the run once.
                lifted = limits_reached(database, experiment.stop) if generations > done else []
                experiment = experiment.changed({"generations": generations, "stop": dict.fromkeys(lifted)})
            experiment = experiment.changed(settings or {})
            at_the_end = done >= experiment.generations or bool(limits_reached(database, experiment.stop))
        experiment.check_runnable()
        after = record_of(experiment, done)
        _check_change(run.folder, before, after, at_the_end)
        check_plugins(experiment)
        for name in edited_plugins(before.plugins, after.plugins):
            effect = "" if name.startswith("search ") else ", so earlier scores no longer count"
            logging.getLogger("morphogen").warning("The code of the %s has changed%s. This is recorded", name, effect)
        if not (at_the_end and run.summary()["finished"]) and _differs(before, after):
            scribe = Scribe(run.folder)
            scribe.save(partial(save_settings, record=after))
            scribe.catch_up()
        advance(run.folder, experiment, evaluator, on_generation)
    return run


def unused_folder(experiment: Experiment) -> Path:
    task = "".join(letter if letter.isalnum() else "-" for letter in experiment.task.name[:_LONGEST_FOLDER_NAME])
    names = (f"{task}-seed{experiment.seed}" + (f"-{number}" if number > 1 else "") for number in count(1))
    return next(path for name in names if not (path := Path("runs", name)).exists())


def _check_vacant(folder: Path) -> None:
    if is_run(folder):
        raise InputError(f"{folder}: already holds a run; choose another folder, or resume that run")
    if os.path.lexists(folder / RUN_FILE) or os.path.lexists(folder / f"{RUN_FILE}-journal"):
        raise InputError(f"{folder}: holds what is left of a run; choose another folder")
    if os.path.exists(folder / "run.lock") and any(folder.glob("runs/*/settings.json")):
        raise InputError(f"{folder}: holds a study; choose another folder")


def _differs(before: SettingsRecord, after: SettingsRecord) -> bool:
    return (to_data(experiment_of(before)), before.versions, before.plugins) != (
        after.experiment,
        after.versions,
        after.plugins,
    )


def _check_change(folder: Path, before: SettingsRecord, after: SettingsRecord, at_the_end: bool) -> None:
    changed, done = differences(to_data(experiment_of(before)), after.experiment), after.generation
    for key in ("seed", "encoding.kind", "search.kind", "search.descriptors", "search.maximise", "search.minimise"):
        if key in changed:
            raise InputError(f"{folder}: the {key} of a run cannot change; start another run, with --from if you like")
    if experiment_of(before).task.is_contest != experiment_of(after).task.is_contest:
        raise InputError(f"{folder}: a run cannot become a contest or cease to be one; start another, with --from")
    if after.experiment["generations"] < done:
        raise InputError(f"{folder}: already has {done} generations; ask for {done} or more")
    if at_the_end and any(key != "generations" and not key.startswith("stop.") for key in changed):
        raise InputError(f"{folder}: no generation is left for the new settings; ask for more than {done}")
    if at_the_end and (edited := edited_plugins(before.plugins, after.plugins)):
        raise InputError(
            f"{folder}: the code of the {edited[0]} has changed, and no generation is left for it; "
            f"ask for more than {done}"
        )
