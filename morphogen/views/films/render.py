"""Filming a robot to a file, with no display."""

import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any, Literal, get_args

from morphogen.creature.body import Body
from morphogen.errors import InputError, MorphogenError, suggest
from morphogen.evaluation.evaluator import LocalEvaluator
from morphogen.files import check_suffix, replacing
from morphogen.genetics.ancestry import ancestors
from morphogen.physics.settings import CONTROL_HZ
from morphogen.runs.lookup import RobotLike, as_run, check_seed, conditions_for, load_robot
from morphogen.schema import merge
from morphogen.tasks.task import TaskLike
from morphogen.views.films.encode import gif_bytes, mp4_bytes, png_bytes, sheet
from morphogen.views.films.footage import STILLS, episode_film, growth_film, lineage_film, record
from morphogen.views.films.raytrace import draw
from morphogen.views.films.scene import portrait, span_of

Subject = Literal["episode", "growth", "lineage"]
SIDES = (16, 4096)
_SECONDS_FOR_AN_ANCESTOR = 3.0
# Pillow holds all frames of a GIF in memory.
_MOST_GIF_PIXELS = 500_000_000
_PORTRAIT_SIZE, _PORTRAITS_IN_A_ROW = (480, 340), 4


def render(
    robot: RobotLike,
    out: str | os.PathLike[str],
    task: TaskLike | None = None,
    *,
    film: Subject = "episode",
    size: tuple[int, int] = (640, 480),
    generation: int | None = None,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    workers: int | None = None,
) -> Path:
    """Write an `.mp4`, a `.gif`, or a `.png` strip whose frames each have that `size`.

    `film` is the first trial of the task, the body growing or, for a run, the champion's lineage.
    """
    path = Path(out)
    suffix = check_suffix(path, (".mp4", ".gif", ".png"))
    if film not in get_args(Subject):
        raise InputError(f"there is no film '{film}'; {suggest(film, get_args(Subject))}")
    if not all(SIDES[0] <= side <= SIDES[1] for side in size):
        raise InputError(f"size = {size[0]}x{size[1]}: each side should be between {SIDES[0]} and {SIDES[1]} pixels")
    check_seed(seed)
    loaded = load_robot(robot, generation)
    if film == "lineage":
        settings = merge({"task": {"duration": _SECONDS_FOR_AN_ANCESTOR}}, settings or {})
    rules, physics = conditions_for(loaded, task, settings)
    with replacing(path) as scratch, LocalEvaluator(workers) as evaluator:
        if film == "lineage":
            footage = lineage_film(ancestors(as_run(robot), generation), rules, physics, seed)
        elif film == "growth":
            footage = growth_film(loaded.body)
        else:
            footage = episode_film(loaded.body, record(loaded, rules, physics, seed))
        scenes = [footage.scenes[still] for still in footage.stills] if suffix == ".png" else footage.scenes
        frames = evaluator.map(partial(draw, width=size[0], height=size[1]), scenes)
        if suffix == ".png":
            content = png_bytes(sheet(list(frames), STILLS))
        elif suffix == ".mp4":
            content = mp4_bytes(frames, size, CONTROL_HZ)
        elif len(scenes) * size[0] * size[1] > _MOST_GIF_PIXELS:
            raise InputError(f"{path}: too long or too large for a GIF; write an .mp4, or choose a smaller size")
        else:
            content = gif_bytes(frames, CONTROL_HZ)
        scratch.write_bytes(content)
    return path


def write_portraits(bodies: Mapping[str, Body], path: Path) -> None:
    """A PNG sheet of bodies at rest, all to one scale, under their captions."""
    if not bodies:
        raise MorphogenError(f"{path}: there is no body to draw")
    span = max(map(span_of, bodies.values()))
    pictures = [draw(portrait(body, caption, span), *_PORTRAIT_SIZE) for caption, body in bodies.items()]
    content = png_bytes(sheet(pictures, _PORTRAITS_IN_A_ROW))
    with replacing(path) as scratch:
        scratch.write_bytes(content)
