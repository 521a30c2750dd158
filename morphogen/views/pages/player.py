"""A robot moving in 3D, as HTML that needs no network."""

import html
import math
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from morphogen.creature.robot import Robot
from morphogen.physics.settings import CONTROL_HZ
from morphogen.runs.lookup import conditions_for
from morphogen.views.films.footage import episode_film, record_upright

TEMPLATES = Environment(loader=PackageLoader("morphogen.views.pages"), autoescape=True, undefined=StrictUndefined)
_LONGEST_CLIP = 20.0


def motion(robot: Robot) -> dict[str, Any]:
    """What the player's script needs, to the millimetre."""
    duration = conditions_for(robot, None, None)[0].task.duration
    clip = conditions_for(robot, None, {"task.duration": min(duration, _LONGEST_CLIP)})
    trial, trajectory = record_upright(robot, *clip)
    scenes = episode_film(robot.body, trajectory).scenes
    first = scenes[0]

    def rounded(values: Any) -> Any:
        return np.round(values, 3).tolist()

    return {
        "trial": trial,
        "rate": CONTROL_HZ,
        "span": first.span,
        "tilt": [math.cos(first.slope), math.sin(first.slope)],
        "water": first.water,
        "blocks": rounded(first.blocks),
        "radii": rounded(first.radii),
        "colours": np.round(first.colours * 255).tolist(),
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
