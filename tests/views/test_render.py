import colorsys
import io
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image
from scipy.spatial import ConvexHull

import morphogen as mg
from morphogen.creature.body import Body
from morphogen.creature.colours import gene_colour
from morphogen.creature.meshes import part_meshes
from morphogen.creature.part import Part
from morphogen.genetics.ancestry import ancestors
from morphogen.runs.lookup import conditions_for
from morphogen.views.films.camera import Camera
from morphogen.views.films.encode import gif_bytes, mp4_bytes
from morphogen.views.films.footage import episode_film, growth_film, record
from morphogen.views.films.raytrace import draw
from morphogen.views.films.scanlines import trace
from morphogen.views.films.scene import Scene, portrait
from morphogen.views.films.stage import stage_for
from tests.support import robot_data, write_json

SHORT = {"settings": {"task.duration": 0.5}, "workers": 0}


def pixels(scene):
    return np.asarray(draw(scene, 200, 150)).astype(int)


def first_scene(robot, task):
    robot = mg.load_robot(robot)
    return episode_film(robot.body, record(robot, conditions_for(robot, task, SHORT["settings"]))).scenes[0]


@pytest.mark.parametrize("size", [(96, 64), (97, 63)])
def test_an_mp4_has_the_size_asked_for_and_runs_in_real_time(size):
    with av.open(str(mg.render("hexapod", "film.mp4", size=size, **SHORT))) as container:
        frames = [frame.to_image() for frame in container.decode(video=0)]
        assert (len(frames), frames[0].size, container.streams.video[0].average_rate) == (16, size, 30)
    assert frames[0] != frames[-1]


@pytest.mark.parametrize("size", [(96, 64), (97, 63)])
@pytest.mark.parametrize("colour", [(255, 0, 0), (0, 255, 0), (20, 40, 230)])
def test_an_mp4_names_its_colour_space_and_keeps_to_it(size, colour):
    with av.open(io.BytesIO(mp4_bytes([Image.new("RGB", size, colour)] * 3, size, 30))) as container:
        codec = container.streams.video[0].codec_context
        bt709, srgb, limited = 1, 13, 1
        assert (codec.colorspace, codec.color_primaries) == (bt709, bt709)
        assert (codec.color_trc, codec.color_range) == (srgb, limited)
        y, cb, cr = (bytes(plane)[0] for plane in next(container.decode(video=0)).planes)
    # The equations of BT.709, so that the check does not rest on the converter that it checks.
    luma = (y - 16) / 219
    red, blue = luma + 1.5748 * (cr - 128) / 224, luma + 1.8556 * (cb - 128) / 224
    green = (luma - 0.2126 * red - 0.0722 * blue) / 0.7152
    assert 255 * np.array([red, green, blue]) == pytest.approx(colour, abs=3)


def test_an_mp4_has_its_index_first_and_is_encoded_with_nothing_on_disk(monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(Path.cwd()))

    def frames():
        for _ in range(3):
            assert not list(Path().iterdir())
            yield Image.new("RGB", (32, 32))

    film = mp4_bytes(frames(), (32, 32), 30)
    assert film.index(b"moov") < film.index(b"mdat")
    assert not list(Path().iterdir())


def test_a_gif_keeps_its_colours_from_one_palette_to_the_next(monkeypatch):
    monkeypatch.setattr("morphogen.views.films.palette._PIXELS_FOR_A_PALETTE", 200 * 150)
    frames = [draw(first_scene("hexapod", task), 200, 150) for task in ("flat", "stairs", "swim")]
    with Image.open(io.BytesIO(gif_bytes(frames, 30))) as film:
        assert film.n_frames == len(frames)
        for index, frame in enumerate(frames):
            film.seek(index)
            assert np.abs(np.asarray(film.convert("RGB"), dtype=int) - frame).mean() < 1


def test_a_gif_runs_in_real_time_and_is_the_same_from_workers():
    with Image.open(mg.render("hexapod", "film.gif", size=(96, 64), **SHORT)) as film:
        assert sum(film.seek(n) or film.info["duration"] for n in range(film.n_frames)) == 530
    mg.render("hexapod", "again.gif", size=(96, 64), **SHORT | {"workers": 2})
    assert Path("again.gif").read_bytes() == Path("film.gif").read_bytes()


def test_a_strip_has_six_frames_and_a_lineage_one_for_each_ancestor(finished_run):
    with Image.open(mg.render("hexapod", "strip.png", size=(96, 64), workers=0)) as strip:
        assert strip.size == (6 * 100 - 4, 64)
    count = len(ancestors(finished_run))
    with Image.open(mg.render(finished_run, "line.png", film="lineage", size=(96, 64), **SHORT)) as strip:
        assert strip.size == (count * 100 - 4, 64)


def test_a_ball_is_round_of_the_right_size_and_casts_a_shadow():
    scene = portrait(Body((Part("ball", (0, 0, 0), (0.001, 0, 0), 0.1),)))
    picture, camera = pixels(scene), Camera(scene, 200, 150)
    ball = picture[..., 2] > picture[..., 0] + 25
    radius = camera.focal * 0.1 / np.sqrt(camera.distance**2 - 0.1**2)
    assert ball.sum() == pytest.approx(np.pi * radius**2, rel=0.04)
    assert (picture[~ball].max(axis=1) < 170).sum() > 200


def test_the_target_the_water_and_the_stairs_are_visible():
    red, green, blue = np.moveaxis(pixels(first_scene("hexapod", "follow")), 2, 0)
    assert ((green > red + 50) & (green > blue + 30)).sum() > 20
    red, _, blue = np.moveaxis(pixels(first_scene("hexapod", "swim")), 2, 0)
    assert (blue > red + 25).mean() > 0.9
    stairs = first_scene("hexapod", "stairs")
    assert (np.abs(pixels(stairs) - pixels(replace(stairs, blocks=stairs.blocks + 1000))).max(2) > 15).mean() > 0.1


def test_a_block_hides_a_ball_within_it_and_takes_no_shadow_from_below():
    centre, blue = np.array([[0.0, 0, 0.1]]), np.array([[0.0, 0, 1]])
    ball = Scene(
        centre,
        centre,
        np.array([0.1]),
        np.zeros((1, 3)),
        blue,
        centre[0],
        2.0,
        blocks=np.array([[-0.3, 0.3, -0.3, 0.3, 0.4]]),
    )
    elsewhere = replace(ball, starts=centre + 100, ends=centre + 100)
    assert np.array_equal(pixels(ball), pixels(elsewhere))


def test_a_block_that_reaches_behind_the_camera_is_drawn():
    scene = portrait(mg.load_robot("hexapod").body)
    red, _, blue = pixels(replace(scene, blocks=np.array([[-50, 50, -50, 50, 0.01]])))[-1].T
    assert (red > blue + 15).all()


@pytest.mark.parametrize("task", ["rough", "stairs", "slope", "swim", "follow"])
def test_the_bounds_that_save_work_cut_nothing_off(task):
    scene = first_scene("hexapod", task)
    stage = stage_for(scene, Camera(scene, 200, 150))
    bounded = trace(*stage, 200, 150)
    for table in (stage.faces, stage.shadows, stage.solids):
        table["window"] = (0, 0, 200, 150)
    stage.solids["edges"] = 0
    assert np.array_equal(trace(*stage, 200, 150), bounded)


def test_numba_is_not_imported_until_something_is_drawn():
    modules = "morphogen.views.films.raytrace, morphogen.views.films.encode, morphogen.views.films.scenery"
    subprocess.run([sys.executable, "-c", f"import sys, {modules}; assert 'numba' not in sys.modules"], check=True)


def test_a_body_grows_trunk_first_and_ends_whole():
    body = mg.load_robot("hexapod").body
    scenes = growth_film(body).scenes
    assert list(dict.fromkeys(len(scene.radii) for scene in scenes)) == [1, 7, 13]
    assert np.array_equal(pixels(scenes[-1]), pixels(portrait(body)))


def test_genes_of_one_family_have_near_hues_but_colours_of_their_own():
    limbs, segments = ([gene_colour(kind, marking) for marking in range(1, 200)] for kind in ("limb", "segment"))
    assert len(set(limbs)) == 199
    assert all(abs((colorsys.rgb_to_hsv(*colour)[0] + 0.45) % 1 - 0.5) < 0.101 for colour in limbs)
    assert all(0.45 < colorsys.rgb_to_hsv(*colour)[0] < 0.72 for colour in segments)


def test_a_failed_film_leaves_the_old_file_alone():
    data = robot_data()
    data["body"]["parts"][2]["end"] = [0, -0.2, 0]
    old = mg.render("hexapod", "film.mp4", size=(32, 32), **SHORT).read_bytes()
    with pytest.raises(mg.MorphogenError, match="overlap"):
        mg.render(write_json("bad.json", data), "film.mp4")
    assert {path.name for path in Path().iterdir()} == {"bad.json", "film.mp4"}
    assert Path("film.mp4").read_bytes() == old


@pytest.mark.parametrize("shape", ["box", "sphere"])
def test_a_shape_covers_the_pixels_of_its_outline(shape):
    width = (0.0, 0.2, 0.1) if shape == "box" else None
    part = Part("only", (0, 0, 0), (0.3, 0, 0), 0.06, shape=shape, width=width)
    scene = replace(portrait(Body((part,))), colours=np.array([[1.0, 0.0, 0.0]]))
    red, green, _ = np.moveaxis(pixels(scene), -1, 0)
    camera = Camera(scene, 200, 150)
    (mesh,) = part_meshes(Body((part,)))
    seen = camera.view(mesh.vertices - (0, 0, mesh.bounds[0, 2]))
    outline = ConvexHull(camera.focal * seen[:, :2] / seen[:, 2:])
    assert (red - green > 60).sum() == pytest.approx(outline.volume, rel=0.06)
