"""Drawing a scene. Capsules are traced exactly, so they are smooth at any size, with no display."""

import numpy as np
from PIL import Image as Pillow
from PIL import ImageDraw

from morphogen.creature.brain import Floats
from morphogen.views.films.camera import Camera, Image
from morphogen.views.films.scene import Scene

_LIGHT = np.array([0.25, -0.35, 1.0]) / np.linalg.norm([0.25, -0.35, 1.0])
_AIR, _WATER = (0.97, 0.975, 0.985), (0.55, 0.78, 0.88)
_FLOOR, _BLOCK, _SEABED = (0.93, 0.93, 0.92), (0.9, 0.85, 0.75), (0.55, 0.76, 0.76)
_TARGET, _MOTE = (0.15, 0.7, 0.3), (0.92, 0.98, 1.0)
_FACE_TONES = (0.7, 0.82, 1.0)
_TILE = 0.5
_SHADOW_BLUR, _SHADOW_DEPTH = 0.014, 0.33
_SEABED_BELOW = 0.9
_SUPERSAMPLED_UP_TO = 2_100_000

_Capsule = tuple[Floats, Floats, float, Floats]


def draw(scene: Scene, width: int, height: int) -> Pillow.Image:
    scale = 1.5 if width * height <= _SUPERSAMPLED_UP_TO else 1
    camera = Camera(scene, round(width * scale), round(height * scale))
    starts, ends = scene.starts @ camera.to_floor.T, scene.ends @ camera.to_floor.T
    capsules: list[_Capsule] = list(zip(starts, ends, scene.radii.tolist(), scene.colours, strict=True))
    if scene.target is not None:
        spot = (camera.to_floor @ scene.target) * (1, 1, 0)
        ball = np.add(spot, (0, 0, 0.45))
        capsules += [(spot, ball, 0.015, np.array(_TARGET)), (ball, ball, 0.11, np.array(_TARGET))]
    colour, depth = _ground(scene, camera, capsules)
    for capsule in capsules + (_motes(scene.focus) if scene.water else []):
        _trace_capsule(capsule, camera, colour, depth)
    planes = [Pillow.fromarray(plane) for plane in (np.clip(colour, 0, 1, out=colour) * 255).astype(np.uint8)]
    picture = Pillow.merge("RGB", planes).resize((width, height), Pillow.Resampling.HAMMING)
    if scene.caption:
        size = max(min(height // 15, width // 21), 9)
        ImageDraw.Draw(picture).text((size * 0.6, size * 0.4), scene.caption, (40, 44, 52), font_size=size)
    return picture


def _ground(scene: Scene, camera: Camera, casters: list[_Capsule]) -> tuple[Image, Image]:
    """The colour and the distance of the ground or the haze in each pixel."""
    rays, eye = camera.rays, camera.eye.astype(np.float32)
    horizon = 3.2 * camera.distance
    floor = float(scene.focus[2]) - _SEABED_BELOW if scene.water else 0.0
    depth: Image = (floor - eye[2]) / np.minimum(rays[2], np.float32(-1e-6))
    base = np.array(_SEABED if scene.water else _FLOOR, dtype=np.float32)[:, None, None]
    if len(scene.blocks):
        base = _cover_with_blocks(scene.blocks, camera, horizon, depth)
    np.minimum(depth, horizon, out=depth)
    points = eye[:, None, None] + rays * depth
    # The tiles' edges blur with distance, or they would flicker.
    sharpness = np.float32(camera.focal * _TILE / 9) / depth
    waves = [np.clip(np.sin(points[axis] * np.float32(np.pi / _TILE)) * sharpness, -1, 1) for axis in (0, 1)]
    tone = 0.955 + np.float32(0.02 if len(scene.blocks) else 0.045) * waves[0] * waves[1]
    _cast_shadows(casters, points, tone, _SHADOW_BLUR * (5 if scene.water else 1))
    start = (0.6 if scene.water else 1.2) * camera.distance
    clear = np.square(np.clip((horizon - depth) * np.float32(1 / (horizon - start)), 0, 1))
    haze = np.array(_WATER if scene.water else _AIR, dtype=np.float32)[:, None, None]
    return base * (tone * clear) + haze * (1 - clear), depth


def _cover_with_blocks(blocks: Floats, camera: Camera, horizon: float, depth: Image) -> Image:
    """Paint the faces from far to near, put their distances in `depth`, and return the colours."""
    eye = camera.eye
    gaps = [np.maximum(blocks[:, 2 * n] - eye[n], eye[n] - blocks[:, 2 * n + 1]).clip(0) for n in (0, 1)]
    order = np.lexsort((-gaps[1], -gaps[0]))
    canvas = Pillow.new("I", (camera.width, camera.height))
    pen = ImageDraw.Draw(canvas)
    axes, offsets, colours = [2], [-eye[2]], [np.array(_FLOOR)]
    for x0, x1, y0, y1, top in blocks[order[np.hypot(*gaps)[order] < horizon]].tolist():
        y0, y1 = max(y0, eye[1] - horizon), min(y1, eye[1] + horizon)
        x, y = min(max(eye[0], x0), x1), min(max(eye[1], y0), y1)
        for axis, at, seen, corners in (
            (0, x, x != eye[0], [(x, y0, 0), (x, y1, 0), (x, y1, top), (x, y0, top)]),
            (1, y, y != eye[1], [(x0, y, 0), (x1, y, 0), (x1, y, top), (x0, y, top)]),
            (2, top, top < eye[2], [(x0, y0, top), (x1, y0, top), (x1, y1, top), (x0, y1, top)]),
        ):
            if seen and len(outline := camera.outline(camera.view(np.array(corners)).tolist())) > 2:
                pen.polygon(outline, fill=len(axes))
                axes.append(axis)
                offsets.append(at - eye[axis])
                colours.append(np.multiply(_BLOCK, _FACE_TONES[axis]))
    faces = np.asarray(canvas)
    along = np.choose(np.array(axes, dtype=np.int8)[faces], camera.rays)
    np.divide(np.array(offsets, dtype=np.float32)[faces], along, out=depth, where=(faces > 0) & (along != 0))
    np.abs(depth, out=depth)
    return np.array(colours, dtype=np.float32).T.take(faces, axis=1)


def _cast_shadows(casters: list[_Capsule], points: Image, tone: Image, blur: float) -> None:
    """Seen from the light, a capsule is a line with a width."""
    first = np.cross(_LIGHT, (0, 1, 0))
    plane = np.array([first, np.cross(_LIGHT, first)]) / np.linalg.norm(first)
    u, v = (points[0] * a + points[1] * b + points[2] * c for a, b, c in plane.tolist())
    lines = [((plane @ start).tolist(), (plane @ end).tolist(), radius) for start, end, radius, _ in casters]
    reach = max(radius for *_, radius in lines) + blur
    corners = np.array([end for line in lines for end in line[:2]])
    (left, low), (right, high) = (corners.min(0) - reach).tolist(), (corners.max(0) + reach).tolist()
    near = (u > left) & (u < right) & (v > low) & (v < high)
    u, v = u[near], v[near]
    gap = np.full_like(u, blur)
    for (u0, v0), (u1, v1), radius in lines:
        du, dv, pu, pv = u1 - u0, v1 - v0, u - u0, v - v0
        along = np.clip((pu * du + pv * dv) / (du * du + dv * dv + 1e-9), 0, 1)
        np.minimum(gap, np.sqrt(np.square(pu - along * du) + np.square(pv - along * dv)) - radius, out=gap)
    tone[near] *= 1 - _SHADOW_DEPTH * np.clip(0.5 - gap / (2 * blur), 0, 1)


def _motes(focus: Floats) -> list[_Capsule]:
    """Specks that hang still in the water, to show a swimmer's motion."""
    cells = np.round(focus * 2) + np.mgrid[-3:4, -1:4, -1:2].reshape(3, -1).T
    specks = (cells + np.sin(cells @ np.array([[13.0, 71, 37], [59, 17, 83], [29, 47, 11]])) / 2) / 2
    return [(speck, speck, 0.006, np.array(_MOTE)) for speck in specks]


def _trace_capsule(capsule: _Capsule, camera: Camera, colour: Image, depth: Image) -> None:
    start, end, radius, paint = capsule
    window = camera.window(start, end, radius)
    if window is None:
        return
    rays = np.moveaxis(camera.rays[:, *window], 0, -1).astype(np.float64)
    origin, length = camera.eye - start, float(np.linalg.norm(end - start))
    axis = (end - start) / length if length else np.array([1.0, 0, 0])
    # Where the ray enters the endless cylinder tells which point of the axis it can hit a ball around.
    ray_along, origin_along = rays @ axis, origin @ axis
    a = np.maximum(1 - ray_along**2, 1e-12)
    b = rays @ origin - ray_along * origin_along
    inside = b * b - a * (origin @ origin - origin_along**2 - radius**2)
    along = np.clip(origin_along + ray_along * (-b - np.sqrt(np.maximum(inside, 0))) / a, 0, length)
    b = rays @ origin - along * ray_along
    inside = b * b - (origin @ origin - 2 * along * origin_along + along**2 - radius**2)
    distance = -b - np.sqrt(np.maximum(inside, 0))
    hit = (inside > 0) & (distance < depth[window])
    depth[window][hit] = distance[hit]
    rays = rays[hit]
    normals = (origin + rays * distance[hit][:, None] - along[hit][:, None] * axis) / radius
    facing, lit = -(normals * rays).sum(1), normals @ _LIGHT
    shine = np.maximum(rays @ _LIGHT + 2 * facing * lit, 0) ** 24
    colour[:, *window][:, hit] = np.outer(paint, 0.45 + 0.22 * facing + 0.3 * lit + 0.12 * abs(lit)) + 0.28 * shine
