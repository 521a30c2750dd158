"""A robot moving in 3D, as HTML that needs no network."""

import html
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from morphogen.creature.brain import CONTROL_HZ
from morphogen.creature.robot import Robot
from morphogen.runs.lookup import conditions_for, conditions_to_show
from morphogen.views.films import camera, scenery
from morphogen.views.films.footage import episode_film, record_upright
from morphogen.views.films.scene import Scene

TEMPLATES = Environment(loader=PackageLoader("morphogen.views.pages"), autoescape=True, undefined=StrictUndefined)
_LONGEST_CLIP = 20.0


def motion(robot: Robot) -> dict[str, Any]:
    """What the player's script needs to show one robot."""
    duration = conditions_for(robot, None, None).rules.task.duration
    clip = conditions_to_show(robot, None, {"task.duration": min(duration, _LONGEST_CLIP)})
    trial, trajectory = record_upright(robot, clip)
    return {"trial": trial} | motion_of([episode_film(robot.body, trajectory).scenes])


def motion_of(clips: Sequence[Sequence[Scene]]) -> dict[str, Any]:
    """Clips to be played one after another, to the millimetre. They have one kind of ground."""
    first = clips[0][0]

    def rounded(values: Any) -> Any:
        return np.round(values, 3).tolist()

    def in_bytes(colours: Any) -> Any:
        return np.round(np.multiply(colours, 255)).tolist()

    return {
        "rate": CONTROL_HZ,
        "span": first.span,
        "tilt": [math.cos(first.slope), math.sin(first.slope)],
        "water": first.water,
        "camera": {
            "azimuth": camera.azimuth_for(first),
            "elevation": camera.ELEVATION,
            "distance": camera.distance_for(first),
            "focalLength": camera.FOCAL_LENGTH,
            "aspect": camera.ASPECT,
            "near": camera.NEAR,
        },
        "scenery": {
            "haze": in_bytes(scenery.haze_colour(first)),
            "tile": scenery.TILE,
            "seabedBelowFocus": scenery.SEABED_BELOW_FOCUS,
            "blockColours": in_bytes(scenery.BLOCK_COLOURS),
            "targetColour": in_bytes(scenery.TARGET_COLOUR),
            "targetCapsules": scenery.TARGET_CAPSULES,
        },
        "clips": [
            {
                "caption": clip[0].caption,
                "level": clip[0].level,
                "blocks": rounded(clip[0].blocks),
                "radii": rounded(clip[0].radii),
                "colours": in_bytes(clip[0].colours),
            }
            for clip in clips
        ],
        "frames": [
            {
                "clip": number,
                "zoom": rounded(scene.span / first.span),
                "parts": rounded(np.stack([scene.starts, scene.ends], axis=1)),
                "widths": {box: rounded(scene.widths[box]) for box in np.flatnonzero(scene.widths.any(1)).tolist()},
                "focus": rounded(scene.focus),
                "target": None if scene.target is None else rounded(scene.target),
            }
            for number, clip in enumerate(clips)
            for scene in clip
        ],
    }


def notebook_html(robot: Robot) -> str:
    page = TEMPLATES.get_template("player.html").render(motion=motion(robot), player="player")
    return (
        f'<iframe sandbox="allow-scripts" title="{html.escape(robot.name)}" srcdoc="{html.escape(page)}" '
        'style="width: 660px; max-width: 100%; height: 420px; border: 0"></iframe>'
    )
