"""Draw every picture in the README and the docs.

The lineage and the gene tree come from a run: give that of `champion-flat`, which `evolve_champions.py` leaves.
The map comes from a run of `map-elites`.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL.Image import Image

import morphogen as mg
from morphogen.creature.brain import CONTROL_HZ
from morphogen.creature.colours import NEW, colour_of
from morphogen.encodings.developmental.genes import with_traits
from morphogen.genetics.ancestry import ancestors
from morphogen.runs.lookup import conditions_for, conditions_to_show
from morphogen.views.films.encode import gif_bytes, png_bytes, sheet
from morphogen.views.films.footage import episode_film, lineage_clips, record_upright
from morphogen.views.films.raytrace import draw
from morphogen.views.films.scene import portrait, span_of

PICTURES = Path(__file__).parent.parent / "docs" / "pictures"
TASKS = ("flat", "rough", "slope", "stairs", "follow", "swim", "jump", "gap", "push", "cube")
ON_THE_FRONT_PAGE = ("flat", "stairs", "swim", "slope", "jump", "rough")
FRONT_PAGE_COLUMNS = 3
FIRST_STEP, STEPS, STRIDE = 45, 60, 2
LONGER_CLIPS = {"follow": (45, 165), "gap": (15, 135), "push": (45, 135), "cube": (100, 220)}
CLIP_SIZE, GROWTH_SIZE, LINEAGE_SIZE = (300, 210), (260, 180), (320, 220)
PLOT_DPI = 100
STORY_SIZE, STORY_STEPS = (440, 270), 40
MODULES = ("segment", "tip", "digit", "midline", "limb")


def clip_of(task: str) -> list[Image]:
    robot = mg.load_robot(f"champion-{task}")
    _, trajectory = record_upright(robot, conditions_to_show(robot, None, None))
    film = episode_film(robot.body, trajectory, task)
    first, last = LONGER_CLIPS.get(task, (FIRST_STEP, FIRST_STEP + STEPS))
    return [draw(scene, *CLIP_SIZE) for scene in film.scenes[first:last:STRIDE]]


def draw_champions() -> None:
    clips = {task: clip_of(task) for task in TASKS}
    moments = zip(*(clips[task] for task in ON_THE_FRONT_PAGE), strict=True)
    clips["champions"] = [sheet(moment, FRONT_PAGE_COLUMNS) for moment in moments]
    for name, frames in clips.items():
        (PICTURES / f"{name}.gif").write_bytes(gif_bytes(frames, CONTROL_HZ // STRIDE))
    mg.render("champion-flat", PICTURES / "growth.png", film="growth", size=GROWTH_SIZE)


def draw_story(run: Path) -> None:
    """The film on the front page."""
    clips = lineage_clips(ancestors(mg.Run(run)), conditions_for(mg.load_robot(run), None, None))
    ends = [
        *(clip[FIRST_STEP : FIRST_STEP + STORY_STEPS] for clip in clips[:-1]),
        clips[-1][FIRST_STEP : FIRST_STEP + 2 * STORY_STEPS],
    ]
    frames = [draw(scene, *STORY_SIZE) for clip in ends for scene in clip[::STRIDE]]
    (PICTURES / "lineage.gif").write_bytes(gif_bytes(frames, CONTROL_HZ // STRIDE))


def draw_duplications() -> None:
    breeder = mg.Breeder()
    segment, limb, *rest = breeder.found()
    # Long parts leave room for every module.
    founder = with_traits(segment, {"length": 0.3}), with_traits(limb, {"length": 0.28}), *rest
    robots, new_genes = {"a founder": breeder.develop(founder)}, [()]
    for module in MODULES:
        robots[module], mutation = mg.mutate(list(robots.values())[-1], "duplicate", scope=module, seed=2)
        new_genes.append(mutation.genes)
    span, pictures = 0.85 * span_of(robots[MODULES[-1]].body), []
    for (caption, robot), new in zip(robots.items(), new_genes, strict=True):
        colours = np.array([NEW if part.gene in new else colour_of(part) for part in robot.body.parts])
        pictures.append(draw(replace(portrait(robot.body, caption, span), colours=colours), *LINEAGE_SIZE))
    (PICTURES / "duplications.png").write_bytes(png_bytes(sheet(pictures, FRONT_PAGE_COLUMNS)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("map_run", type=Path)
    options = parser.parse_args()
    run = options.run
    mg.plots.elites(options.map_run).savefig(PICTURES / "map.png", dpi=PLOT_DPI)
    draw_champions()
    draw_duplications()
    draw_story(run)
    mg.render(run, PICTURES / "lineage.png", film="lineage", size=LINEAGE_SIZE)
    mg.plots.gene_tree(run).savefig(PICTURES / "gene-tree.png", dpi=PLOT_DPI)


if __name__ == "__main__":
    main()
