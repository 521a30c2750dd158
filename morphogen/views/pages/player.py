"""A robot moving in 3D, as HTML that needs no network."""

import html
import math
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from morphogen.creature.brain import CONTROL_HZ
from morphogen.creature.robot import Robot
from morphogen.runs.lookup import conditions_for
from morphogen.views.films import camera, scenery
from morphogen.views.films.footage import episode_film, record_upright

TEMPLATES = Environment(loader=PackageLoader("morphogen.views.pages"), autoescape=True, undefined=StrictUndefined)
_LONGEST_CLIP = 20.0


def motion(robot: Robot) -> dict[str, Any]:
    """What the player's script needs, to the millimetre."""
    duration = conditions_for(robot, None, None).rules.task.duration
    clip = conditions_for(robot, None, {"task.duration": min(duration, _LONGEST_CLIP)})
    trial, trajectory = record_upright(robot, clip)
    scenes = episode_film(robot.body, trajectory).scenes
    first = scenes[0]

    def rounded(values: Any) -> Any:
        return np.round(values, 3).tolist()

    def in_bytes(colours: Any) -> Any:
        return np.round(np.multiply(colours, 255)).tolist()

    return {
        "trial": trial,
        "rate": CONTROL_HZ,
        "span": first.span,
        "tilt": [math.cos(first.slope), math.sin(first.slope)],
        "water": first.water,
        "blocks": rounded(first.blocks),
        "radii": rounded(first.radii),
        "colours": in_bytes(first.colours),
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
        "frames": [
            {
                "parts": rounded(np.stack([scene.starts, scene.ends], axis=1)),
                "focus": rounded(scene.focus),
                "target": None if scene.target is None else rounded(scene.target),
            }
            for scene in scenes
        ],
    }


def notebook_html(robot: Robot) -> str:
    page = TEMPLATES.get_template("player.html").render(motion=motion(robot))
    return (
        f'<iframe sandbox="allow-scripts" title="{html.escape(robot.name)}" srcdoc="{html.escape(page)}" '
        'style="width: 660px; max-width: 100%; height: 420px; border: 0"></iframe>'
    )
