"""Laying a scene out in view space, as the tables that the compiled ray tracer reads."""

import math
from typing import NamedTuple

import numpy as np

from morphogen.creature.geometry import Floats
from morphogen.views.films import scenery
from morphogen.views.films.camera import Camera
from morphogen.views.films.ground import FACE, SHADOW, Setting
from morphogen.views.films.rays import Table, Vector
from morphogen.views.films.scene import Scene
from morphogen.views.films.solids import SOLID

_LIGHT = np.array([0.25, -0.35, 1.0])
_LIGHT /= np.linalg.norm(_LIGHT)
_ACROSS_LIGHT = np.cross(_LIGHT, (0, 1, 0))
_ACROSS_LIGHT /= np.linalg.norm(_ACROSS_LIGHT)
_LIGHT_AXES = np.array([_ACROSS_LIGHT, np.cross(_LIGHT, _ACROSS_LIGHT), _LIGHT])

# In distances from the eye to the focus.
_HAZE_START, _HAZE_START_IN_WATER, _HORIZON = 1.2, 0.6, 3.2
_SHADOW_BLUR, _SHADOW_BLUR_IN_WATER = 0.014, 0.07
_TILE_CONTRAST, _TILE_CONTRAST_AMONG_BLOCKS = 0.045, 0.02

_MOST_LOGS = 32

_MOTE_COLOUR, _MOTE_RADIUS, _MOTE_SPACING = (0.92, 0.98, 1.0), 0.006, 0.5
_CELLS_WITH_MOTES = np.mgrid[-3:4, -1:4, -1:2].reshape(3, -1).T
# Unrelated primes, which scatter the motes within their cells.
_MOTE_SCATTER = np.array([[13.0, 71, 37], [59, 17, 83], [29, 47, 11]])

# For the face of a block across x, y and z: whether each corner is at the high end of each axis.
_FACE_CORNERS = np.array([np.roll([(0, 0, 0), (0, 1, 0), (0, 1, 1), (0, 0, 1)], axis, axis=1) for axis in range(3)])


class Stage(NamedTuple):
    faces: Table
    shadows: Table
    solids: Table
    setting: Setting


def stage_for(scene: Scene, camera: Camera) -> Stage:
    setting = _setting(scene, camera)
    level = scene.focus[2] - scenery.SEABED_BELOW_FOCUS if scene.water else 0.0
    floor = np.zeros(1, FACE)
    floor["plane"] = camera.axes[:, 2] / (level - camera.eye[2])
    floor["colour"] = scenery.floor_colour(scene)
    faces = _joined(floor, _block_faces(scene, camera, setting.horizon)) if len(scene.blocks) else floor

    ends = np.stack([scene.starts, scene.ends], axis=1) @ camera.to_floor.T
    widths = scene.widths @ camera.to_floor.T
    solids = _solids(ends, scene.radii, scene.colours, camera, widths)
    ground_heights = level, scene.blocks[:, -1].max(initial=level)
    shadows = _shadows(*_as_capsules(ends, scene.radii, widths), ground_heights, setting.shadow_blur, camera)
    if scene.target is not None:
        ends, radii = _target(camera.to_floor @ scene.target)
        solids = _joined(solids, _solids(ends, radii, scenery.TARGET_COLOUR, camera))
        shadows = _joined(shadows, _shadows(ends, radii, ground_heights, setting.shadow_blur, camera))
    if scene.water:
        solids = _joined(solids, _solids(*_motes(scene.focus), _MOTE_COLOUR, camera))
    return Stage(faces, shadows, solids, setting)


def _joined(first: Table, second: Table) -> Table:
    return np.concatenate([first, second], dtype=first.dtype)


def _setting(scene: Scene, camera: Camera) -> Setting:
    u_axis, v_axis, w_axis = map(tuple, (_LIGHT_AXES @ camera.axes.T).tolist())
    x_axis, y_axis, _ = map(tuple, camera.axes.T.tolist())
    eye_x, eye_y, _ = camera.eye.tolist()
    return Setting(
        focal=camera.focal,
        light_axes=(u_axis, v_axis, w_axis),
        floor_axes=(x_axis, y_axis),
        eye_on_floor=(eye_x, eye_y),
        tile=scenery.TILE,
        tile_contrast=_TILE_CONTRAST_AMONG_BLOCKS if len(scene.blocks) else _TILE_CONTRAST,
        shadow_blur=_SHADOW_BLUR_IN_WATER if scene.water else _SHADOW_BLUR,
        haze=scenery.haze_colour(scene),
        haze_start=(_HAZE_START_IN_WATER if scene.water else _HAZE_START) * camera.distance,
        horizon=_HORIZON * camera.distance,
    )


def _target(place: Floats) -> tuple[Floats, Floats]:
    """The ends and radii of the marker that stands on the floor there."""
    x, y, _ = place
    ends = [[(x, y, bottom), (x, y, top)] for bottom, top, _ in scenery.TARGET_CAPSULES]
    return np.array(ends), np.array([radius for *_, radius in scenery.TARGET_CAPSULES])


def _motes(focus: Floats) -> tuple[Floats, Floats]:
    """The ends and radii of specks that hang still in the water, to show a swimmer's motion."""
    cells = np.round(focus / _MOTE_SPACING) + _CELLS_WITH_MOTES
    centres = (cells + np.sin(cells @ _MOTE_SCATTER) / 2) * _MOTE_SPACING
    return np.stack([centres, centres], axis=1), np.full(len(centres), _MOTE_RADIUS)


def _solids(
    ends: Floats, radii: Floats, colours: Floats | Vector, camera: Camera, widths: Floats | None = None
) -> Table:
    ends = camera.view(ends)
    widths = np.zeros((len(radii), 3)) if widths is None else widths @ camera.axes.T
    half_widths = np.linalg.norm(widths, axis=1)
    girths = np.hypot(radii, half_widths)
    reaches = ends[:, 1] - ends[:, 0]
    lengths = np.linalg.norm(reaches, axis=1, keepdims=True)
    solids = np.zeros(len(radii), SOLID)
    solids["window"] = camera.windows(ends, girths)
    solids["start"] = ends[:, 0]
    # A ball keeps an axis of zeros.
    np.divide(reaches, lengths, out=solids["axis"], where=lengths > 0)
    solids["edges"] = _outlines(ends[:, 0], solids["axis"], girths)
    solids["length"] = lengths[:, 0]
    solids["radius"] = radii
    solids["half_width"] = half_widths
    if half_widths.any():
        np.divide(widths, half_widths[:, None], out=solids["sides"][:, 0], where=half_widths[:, None] > 0)
        solids["sides"][:, 1] = np.cross(solids["axis"], solids["sides"][:, 0])
    solids["colour"] = colours
    return solids


def _as_capsules(ends: Floats, radii: Floats, widths: Floats) -> tuple[Floats, Floats]:
    """Ends and radii that cast nearly the same shadows: a box becomes a raft of logs."""
    all_ends, all_radii = [ends[~widths.any(axis=1)]], [radii[~widths.any(axis=1)]]
    for box in np.flatnonzero(widths.any(axis=1)):
        run, half_width = ends[box, 1] - ends[box, 0], np.linalg.norm(widths[box])
        along, radius = run / np.linalg.norm(run), min(radii[box], half_width)
        wider = widths[box] if half_width > radii[box] else np.cross(along, widths[box]) / half_width * radii[box]
        flatness = np.linalg.norm(wider) / radius
        offsets = np.linspace(-1, 1, min(2 * math.ceil(flatness), _MOST_LOGS))[:, None] * wider * (1 - 1 / flatness)
        all_ends.append(ends[box] + np.outer((radius, -radius), along) + offsets[:, None])
        all_radii.append(np.full(len(offsets), radius))
    return np.concatenate(all_ends), np.concatenate(all_radii)


def _outlines(starts: Floats, axes: Floats, radii: Floats) -> Floats:
    """The inward normals of the two planes through the eye that graze each capsule's cylinder."""
    to_axes = starts - axes * np.sum(starts * axes, axis=1, keepdims=True)
    radii = radii[:, None]
    tangent_squares = np.sum(to_axes**2, axis=1, keepdims=True) - radii**2
    # From within the cylinder there are no such planes, and normals of zero exclude nothing.
    inward = to_axes * radii * (tangent_squares > 0)
    sideways = np.cross(axes, to_axes) * np.sqrt(tangent_squares.clip(0))
    return np.stack([inward + sideways, inward - sideways], axis=1)


def _shadows(ends: Floats, radii: Floats, ground_heights: tuple[float, float], blur: float, camera: Camera) -> Table:
    # A shadow lies between where it would fall on the lowest ground, and on the highest below its capsule.
    lowest, highest = ground_heights
    heights = ends[..., 2:]
    drops = np.concatenate([heights - lowest, (heights - highest).clip(0)], axis=1)
    hulls = camera.view(np.tile(ends, (1, 2, 1)) - drops * _LIGHT / _LIGHT[2])
    from_light = (ends - camera.eye) @ _LIGHT_AXES.T
    shadows = np.zeros(len(radii), SHADOW)
    shadows["window"] = camera.windows(hulls, (radii + blur) / _LIGHT[2])
    shadows["start"] = from_light[:, 0]
    shadows["reach"] = from_light[:, 1] - from_light[:, 0]
    shadows["radius"] = radii
    return shadows


def _block_faces(scene: Scene, camera: Camera, horizon: float) -> Table:
    """The faces that are turned to the eye, from far to near."""
    x0, x1, y0, y1, heights = scene.blocks.T
    on_top = heights > scene.level
    lows = np.column_stack([x0, y0, scene.level * on_top])
    highs = np.column_stack([x1, y1, heights])
    to_blocks = camera.eye.clip(lows, highs) - camera.eye
    x_gaps, y_gaps, _ = np.abs(to_blocks).T
    # Blocks stand in rows across x, so this order paints each over those that it hides.
    order = np.lexsort((-y_gaps, -x_gaps, on_top))
    order = order[np.hypot(x_gaps, y_gaps)[order] < horizon]

    # A block shows a face across each axis on which the eye is beyond its ends.
    ranks, axes = np.nonzero(to_blocks[order])
    owners = order[ranks]
    offsets = to_blocks[owners, axes]
    corners = np.where(_FACE_CORNERS[axes], highs[owners, None], lows[owners, None])
    corners[np.arange(len(axes)), :, axes] = (camera.eye[axes] + offsets)[:, None]
    corners = camera.view(corners)

    faces = np.zeros(len(axes), FACE)
    faces["window"] = camera.windows(corners, np.zeros(len(axes)))
    faces["plane"] = camera.axes.T[axes] / offsets[:, None]
    # Each edge lies in a plane through the eye, which bounds the face even where it reaches behind the eye.
    faces["edges"] = np.cross(corners, np.roll(corners, -1, axis=1)) * np.sign(offsets)[:, None, None]
    faces["colour"] = np.array(scenery.BLOCK_COLOURS)[axes]
    left, top, right, bottom = faces["window"].T
    in_view: Table = faces[(left < right) & (top < bottom)]
    return in_view
