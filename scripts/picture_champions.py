"""Draw a film strip of each robot on its own task. Needs Pillow."""

import argparse
from pathlib import Path

from PIL import Image, ImageDraw

import morphogen as mg
from morphogen.bundled import bundled

WIDTH, HEIGHT = 300, 200
MOMENTS = range(78, 93, 3)
SUPERSAMPLING = 2


def frames(robot: str) -> list[Image.Image]:
    size = {"width": WIDTH * SUPERSAMPLING, "height": HEIGHT * SUPERSAMPLING}
    with mg.LocomotionEnv(robot=robot, render_mode="rgb_array", **size) as env:
        observation, _ = env.reset(seed=0)
        policy, strip = env.own_controller(), []
        for step in range(1, MOMENTS[-1] + 1):
            observation, _, fell, _, _ = env.step(policy(observation))
            if step in MOMENTS or fell:
                strip.append(Image.fromarray(env.render()).reduce(SUPERSAMPLING))
            if fell:
                break
    return strip


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("robots", nargs="*", default=[name for name in bundled("robots") if "champion" in name])
    parser.add_argument("--out", type=Path, default=Path(__file__).parent.parent / "docs" / "champions.jpg")
    options = parser.parse_args()
    sheet = Image.new("RGB", (WIDTH * len(MOMENTS), HEIGHT * len(options.robots)), "white")
    for row, robot in enumerate(options.robots):
        for column, frame in enumerate(frames(robot)):
            sheet.paste(frame, (column * WIDTH, row * HEIGHT))
        label = {"fill": "black", "font_size": 18, "stroke_width": 3, "stroke_fill": "white"}
        ImageDraw.Draw(sheet).text((8, row * HEIGHT + 6), robot, **label)
    sheet.save(options.out, quality=85)


if __name__ == "__main__":
    main()
