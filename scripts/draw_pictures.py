"""Draw every picture in the README and the docs.

The lineage and the gene tree come from a run: give that of `morphogen evolve --seed 3`.
"""

import argparse
from functools import partial
from pathlib import Path

import morphogen as mg
from morphogen.evaluation.evaluator import LocalEvaluator
from morphogen.physics.settings import CONTROL_HZ
from morphogen.runs.lookup import conditions_for
from morphogen.views.films.encode import sheet, write_gif
from morphogen.views.films.footage import episode_film, record_upright
from morphogen.views.films.raytrace import draw

PICTURES = Path(__file__).parent.parent / "docs" / "pictures"
TASKS = ("flat", "rough", "slope", "stairs", "follow", "swim", "jump")
ON_THE_FRONT_PAGE = ("flat", "stairs", "swim", "slope", "jump", "rough")
FIRST_STEP, STEPS, STRIDE = 45, 60, 2


def draw_champions() -> None:
    clips = {}
    with LocalEvaluator() as evaluator:
        for task in TASKS:
            robot = mg.load_robot(f"champion-{task}")
            _, trajectory = record_upright(robot, *conditions_for(robot, None, None))
            film = episode_film(robot.body, trajectory, task)
            steps = 2 * STEPS if task == "follow" else STEPS
            scenes = film.scenes[FIRST_STEP : FIRST_STEP + steps : STRIDE]
            clips[task] = list(evaluator.map(partial(draw, width=300, height=210), scenes))
            write_gif(clips[task], len(scenes), CONTROL_HZ // STRIDE, PICTURES / f"{task}.gif")
    frames = [sheet(moment, 3) for moment in zip(*(clips[task] for task in ON_THE_FRONT_PAGE), strict=True)]
    write_gif(frames, len(frames), CONTROL_HZ // STRIDE, PICTURES / "champions.gif")
    mg.render("champion-flat", PICTURES / "growth.png", film="growth", size=(260, 180))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    run = parser.parse_args().run
    draw_champions()
    mg.render(run, PICTURES / "lineage.png", film="lineage", size=(320, 220))
    mg.plots.gene_tree(run).savefig(PICTURES / "gene-tree.png", dpi=100)


if __name__ == "__main__":
    main()
