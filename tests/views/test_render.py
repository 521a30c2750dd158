import colorsys
from dataclasses import replace
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image

import morphogen as mg
from morphogen.creature.body import Body, Part
from morphogen.creature.colours import gene_colour
from morphogen.genetics.ancestry import ancestors
from morphogen.runs.lookup import conditions_for
from morphogen.views.films.camera import Camera
from morphogen.views.films.footage import episode_film, growth_film, record
from morphogen.views.films.raytrace import draw
from morphogen.views.films.scene import portrait
from tests.support import robot_data, write_json

SHORT = {"settings": {"task.duration": 0.5}, "workers": 0}


def pixels(scene):
    return np.asarray(draw(scene, 200, 150)).astype(int)


def first_scene(robot, task):
    robot = mg.load_robot(robot)
    return episode_film(robot.body, record(robot, *conditions_for(robot, task, SHORT["settings"]))).scenes[0]


@pytest.mark.parametrize("size", [(96, 64), (97, 63)])
def test_an_mp4_has_the_size_asked_for_and_runs_in_real_time(size):
    with av.open(str(mg.render("hexapod", "film.mp4", size=size, **SHORT))) as container:
        frames = [frame.to_image() for frame in container.decode(video=0)]
        assert (len(frames), frames[0].size, container.streams.video[0].average_rate) == (16, size, 30)
    assert frames[0] != frames[-1]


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
    Path("film.mp4").write_text("old")
    with pytest.raises(mg.MorphogenError, match="overlap"):
        mg.render(write_json("bad.json", data), "film.mp4")
    assert {path.name for path in Path().iterdir()} == {"bad.json", "film.mp4"}
    assert Path("film.mp4").read_text() == "old"
