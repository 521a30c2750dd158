"""Filming a robot to a file, with no display."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any, Literal

from morphogen.arguments import checked
from morphogen.creature.body import Body
from morphogen.creature.brain import CONTROL_HZ
from morphogen.creature.policy import Policy
from morphogen.errors import InputError, MorphogenError
from morphogen.evaluation.opening import Workers, evaluator_for
from morphogen.files import PathLike, as_path, check_suffix
from morphogen.genetics.ancestry import ancestors
from morphogen.outputs import PNG, Kind, writing
from morphogen.progress import tracked
from morphogen.runs.lookup import RobotLike, as_run, conditions_to_show, load_robot
from morphogen.schema import merge
from morphogen.tasks.task import TaskLike
from morphogen.views.films.encode import gif_bytes, mp4_bytes, png_bytes, sheet
from morphogen.views.films.footage import (
    SECONDS_FOR_AN_ANCESTOR,
    STILLS,
    episode_film,
    growth_film,
    lineage_film,
    record,
)
from morphogen.views.films.raytrace import draw
from morphogen.views.films.scene import portrait, span_of

Subject = Literal["episode", "growth", "lineage"]
_KINDS = {".mp4": Kind("film", rb".{4}ftyp"), ".gif": Kind("GIF", rb"GIF8"), ".png": PNG}
SIDES = (16, 4096)
# Pillow holds all frames of a GIF in memory.
_MOST_GIF_PIXELS = 500_000_000
_PORTRAIT_SIZE, _PORTRAITS_IN_A_ROW = (480, 340), 4


@checked
def render(
    robot: RobotLike,
    out: PathLike,
    task: TaskLike | None = None,
    *,
    film: Subject = "episode",
    size: tuple[int, int] = (640, 480),
    opponent: RobotLike | None = None,
    generation: int | None = None,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    policy: Policy | None = None,
    force: bool = False,
    workers: Workers = None,
) -> Path:
    """Write an `.mp4`, a `.gif`, or a `.png` strip whose frames each have that `size`.

    `film` is the first trial of the task, the body growing or, for a run, the champion's lineage.
    In a trial, `policy` takes the controller's place. In a contest it meets `opponent`, by default itself.
    By default no workers are used, as sending a frame takes as long as drawing it.
    """
    path, (width, height) = as_path(out), size
    suffix = check_suffix(path, list(_KINDS))
    if not all(SIDES[0] <= side <= SIDES[1] for side in size):
        raise InputError(f"size = {width}x{height}: each side should be between {SIDES[0]} and {SIDES[1]} pixels")
    if policy is not None and film != "episode":
        raise InputError(f"render(): a policy has no part in the film '{film}'; remove it, or film an episode")
    with writing(force) as outputs, evaluator_for(workers or 0) as evaluator:
        loaded = load_robot(robot, generation)
        if film == "lineage":
            settings = merge({"task": {"duration": SECONDS_FOR_AN_ANCESTOR}}, settings or {})
        conditions = conditions_to_show(loaded, task, settings, seed, opponent)
        outputs.claim(path, _KINDS[suffix])
        if film == "lineage":
            footage = lineage_film(ancestors(as_run(robot), generation), conditions)
        elif film == "growth":
            footage = growth_film(loaded.body)
        else:
            footage = episode_film(loaded.body, record(loaded, conditions, policy))
        scenes = [footage.scenes[still] for still in footage.stills] if suffix == ".png" else footage.scenes
        frames = tracked(evaluator.map(partial(draw, width=width, height=height), scenes), "frames", len(scenes))
        if suffix == ".png":
            outputs.write(path, png_bytes(sheet(list(frames), _PORTRAITS_IN_A_ROW if film == "lineage" else STILLS)))
        elif suffix == ".mp4":
            outputs.write(path, mp4_bytes(frames, (width, height), CONTROL_HZ))
        elif len(scenes) * width * height > _MOST_GIF_PIXELS:
            raise InputError(f"{path}: too long or too large for a GIF; write an .mp4, or choose a smaller size")
        else:
            outputs.write(path, gif_bytes(frames, CONTROL_HZ))
    return path


def portraits_png(bodies: Mapping[str, Body]) -> bytes:
    """A sheet of bodies at rest, all to one scale, under their captions."""
    if not bodies:
        raise MorphogenError("there is no body to draw")
    span = max(map(span_of, bodies.values()))
    pictures = [draw(portrait(body, caption, span), *_PORTRAIT_SIZE) for caption, body in bodies.items()]
    return png_bytes(sheet(pictures, _PORTRAITS_IN_A_ROW))
