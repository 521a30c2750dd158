"""What to film: an episode, a body growing, or a line of descent."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from morphogen.creature.body import Body
from morphogen.creature.brain import CONTROL_HZ
from morphogen.creature.colours import NEW, colour_of
from morphogen.creature.geometry import Floats
from morphogen.creature.policy import Policy, brain_for
from morphogen.creature.robot import Robot
from morphogen.errors import MorphogenError
from morphogen.evaluation.evaluator import run_job
from morphogen.evaluation.outcome import Conditions, Job, refusal
from morphogen.genetics.ancestry import Ancestor
from morphogen.progress import tracked
from morphogen.runs.heredity import creature_of
from morphogen.views.films.scene import Scene, framing, portrait, scenes_of, span_of

STILLS = 6
_STEPS_BETWEEN_STILLS = 3
_TRIES_TO_STAY_UP = 4
_STEPS_TO_GROW = 24
SECONDS_FOR_AN_ANCESTOR = 3.0
_SMOOTHING_STEPS = CONTROL_HZ // 2 + 1


@dataclass(frozen=True)
class Film:
    scenes: Sequence[Scene]
    """One for each control step."""
    stills: Sequence[int]
    """The scenes that stand for it in a film strip."""


def record(robot: Robot, conditions: Conditions, policy: Policy | None = None) -> Mapping[str, Floats]:
    outcome = refusal(robot.body) or run_job(
        Job(creature_of(robot), conditions, recorded=True, brain=brain_for(policy))
    )
    if outcome.trajectory is None:
        raise MorphogenError(f"the robot '{robot.name}' cannot be shown: {outcome.reason}")
    return outcome.trajectory


def record_upright(robot: Robot, conditions: Conditions) -> tuple[int, Mapping[str, Floats]]:
    """The number and trajectory of the first of a few trials without a fall, or else of the longest."""
    tried = []
    for trial in range(_TRIES_TO_STAY_UP):
        trajectory = record(robot, conditions.in_trial(0, trial))
        tried.append((trial, trajectory))
        if trajectory["time"][-1] >= conditions.rules.task.duration - 1 / CONTROL_HZ:
            break
    return max(tried, key=lambda each: len(each[1]["time"]))


def episode_film(body: Body, trajectory: Mapping[str, Floats], caption: str = "", span: float | None = None) -> Film:
    # A camera that bobbed with the body would hide the gait.
    focus, spans = map(_smoothed, framing(trajectory, span or span_of(body)))
    scenes = scenes_of(body, trajectory, focus, spans, caption)
    if "other_sizes" in trajectory or "level" in trajectory:
        # What happens among objects or pits takes the whole episode, and not one stride.
        return Film(scenes, np.linspace(0, len(scenes) - 1, STILLS).astype(int).tolist())
    first = max(len(scenes) // 2 - STILLS * _STEPS_BETWEEN_STILLS // 2, 0)
    return Film(scenes, range(first, len(scenes), _STEPS_BETWEEN_STILLS)[:STILLS])


def _smoothed(rows: Floats) -> Floats:
    places = np.clip(
        np.arange(len(rows))[:, None] + np.arange(_SMOOTHING_STEPS) - _SMOOTHING_STEPS // 2, 0, len(rows) - 1
    )
    return np.asarray(rows[places].mean(axis=1))


def growth_film(body: Body) -> Film:
    """In the order of development: the trunk from head to tail, then all limbs a step at a time."""
    trunk = [part.name for part in body.parts if part.trunk or part.joint is None]
    # When each part starts and stops growing. The whole trunk takes as long as two parts of a limb.
    periods = {name: (2 * index / len(trunk), 2 * (index + 1) / len(trunk)) for index, name in enumerate(trunk)}
    for part in body.parts:
        if part.joint and part.name not in periods:
            begin = max(periods[part.joint.parent][1], 2.0)
            periods[part.name] = begin, begin + 1
    begins, finishes = np.array([periods[part.name] for part in body.parts]).T
    adult, steps = portrait(body), round(finishes.max() * _STEPS_TO_GROW)
    scenes = []
    for step in range(1, steps + 1):
        grown = np.clip((step / _STEPS_TO_GROW - begins) / (finishes - begins), 0, 1)
        ends = adult.starts + (adult.ends - adult.starts) * grown[:, None]
        radii, widths, born = adult.radii * np.sqrt(grown), adult.widths * np.sqrt(grown[:, None]), grown > 0
        starts, colours = adult.starts[born], adult.colours[born]
        scenes.append(Scene(starts, ends[born], radii[born], widths[born], colours, adult.focus, adult.span))
    stills = np.linspace(_STEPS_TO_GROW, steps, STILLS).astype(int) - 1
    return Film([*scenes, *[adult] * CONTROL_HZ], stills.tolist())


def lineage_clips(ancestors: Sequence[Ancestor], conditions: Conditions) -> list[list[Scene]]:
    """Each ancestor in motion, with the parts and genes that are new in it picked out."""
    widest, clips = max(span_of(ancestor.robot.body) for ancestor in ancestors), []
    for ancestor in tracked(ancestors, "ancestors", len(ancestors)):
        body = ancestor.robot.body
        # Halfway to one scale for all: growth shows, and yet a founder is no speck.
        span = math.sqrt(widest * span_of(body))
        scenes = episode_film(body, record_upright(ancestor.robot, conditions)[1], ancestor.caption, span).scenes
        colours, genes = ancestor_colours(ancestor), ancestor.gene_colours()
        colours = np.concatenate([colours, scenes[0].colours[len(colours) :]])
        clips.append([replace(scene, colours=colours, genes=genes) for scene in scenes])
    return clips


def ancestor_colours(ancestor: Ancestor) -> Floats:
    return np.array([NEW if part.name in ancestor.new_parts else colour_of(part) for part in ancestor.robot.body.parts])


def lineage_film(ancestors: Sequence[Ancestor], conditions: Conditions) -> Film:
    scenes: list[Scene] = []
    stills = []
    for clip in lineage_clips(ancestors, conditions):
        stills.append(len(scenes) + len(clip) // 2)
        scenes += clip
    return Film(scenes, stills)
