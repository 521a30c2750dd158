"""Draw every picture in the README and the docs.

The lineage and the gene tree come from a run: give that of `morphogen evolve --seed 301`.
"""

import argparse
from pathlib import Path

from PIL.Image import Image

import morphogen as mg
from morphogen.creature.brain import CONTROL_HZ
from morphogen.runs.lookup import conditions_for
from morphogen.views.films.encode import gif_bytes, sheet
from morphogen.views.films.footage import episode_film, record_upright
from morphogen.views.films.raytrace import draw

PICTURES = Path(__file__).parent.parent / "docs" / "pictures"
TASKS = ("flat", "rough", "slope", "stairs", "follow", "swim", "jump")
ON_THE_FRONT_PAGE = ("flat", "stairs", "swim", "slope", "jump", "rough")
FRONT_PAGE_COLUMNS = 3
FIRST_STEP, STEPS, STRIDE = 45, 60, 2
CLIP_SIZE, GROWTH_SIZE, LINEAGE_SIZE = (300, 210), (260, 180), (320, 220)
PLOT_DPI = 100


def clip_of(task: str) -> list[Image]:
    robot = mg.load_robot(f"champion-{task}")
    _, trajectory = record_upright(robot, conditions_for(robot, None, None))
    film = episode_film(robot.body, trajectory, task)
    steps = 2 * STEPS if task == "follow" else STEPS
    return [draw(scene, *CLIP_SIZE) for scene in film.scenes[FIRST_STEP : FIRST_STEP + steps : STRIDE]]


def draw_champions() -> None:
    clips = {task: clip_of(task) for task in TASKS}
    moments = zip(*(clips[task] for task in ON_THE_FRONT_PAGE), strict=True)
    clips["champions"] = [sheet(moment, FRONT_PAGE_COLUMNS) for moment in moments]
    for name, frames in clips.items():
        (PICTURES / f"{name}.gif").write_bytes(gif_bytes(frames, CONTROL_HZ // STRIDE))
    mg.render("champion-flat", PICTURES / "growth.png", film="growth", size=GROWTH_SIZE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    run = parser.parse_args().run
    draw_champions()
    mg.render(run, PICTURES / "lineage.png", film="lineage", size=LINEAGE_SIZE)
    mg.plots.gene_tree(run).savefig(PICTURES / "gene-tree.png", dpi=PLOT_DPI)


if __name__ == "__main__":
    main()
