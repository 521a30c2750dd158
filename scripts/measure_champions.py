"""Score each bundled champion against the reference robots, at a finer step, in MuJoCo, and with `verify`.

Prints a Markdown table, and exits with 1 if a champion falls short.
"""

import argparse
import sys
from dataclasses import replace
from statistics import fmean

import morphogen as mg
from morphogen.bundled import bundled

REFERENCES = ("quadruped", "hexapod", "snake")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", default=list(bundled("tasks")))
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--seed", type=int, default=9000)
    options = parser.parse_args()

    def rows(robot: mg.Robot | str, task: str, **physics: object) -> list[dict]:
        return mg.evaluate(robot, task, trials=options.trials, seed=options.seed, settings={"physics": physics})

    def mean(scored: list[dict], key: str) -> float:
        return fmean(row[key] or 0 for row in scored)

    def fitness(scored: list[dict]) -> float:
        return mean(scored, "fitness")

    columns = ["task", "links", "limbs", "champion", *REFERENCES, "kept at 480 Hz", "speed kept in MuJoCo", "verify"]
    print("| " + " | ".join(columns) + " |\n" + "| --- " * len(columns) + "|")
    good, remarks = True, []
    for task in options.tasks:
        champion = mg.load_robot(f"champion-{task}")
        scored, key = rows(champion, task), "fitness" if task == "jump" else "speed"
        own, rivals = fitness(scored), [fitness(rows(name, task)) for name in REFERENCES]
        kept = fitness(rows(champion, task, hz=480)) / own
        elsewhere = mean(rows(champion, task, engine="mujoco"), key) / mean(scored, key)
        failed = [check.name for check in mg.verify(champion).checks if not check.passed]
        good &= own > max(rivals) and kept >= 0.85 and elsewhere >= 0.7 and not failed
        cells = [task, len(champion.body.parts), champion.body.limbs, *(f"{score:.2f}" for score in (own, *rivals))]
        cells += [f"{kept:.0%}", f"{elsewhere:.0%}", ", ".join(failed) or "passes"]
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)
        if task == "follow":
            links = tuple(link for link in champion.controller.connections if not link.source.startswith("goal_"))
            blind = fitness(rows(replace(champion, controller=replace(champion.controller, connections=links)), task))
            left, right = (fmean(row["measures"][f"targets_{side}"] for row in scored) for side in ("left", "right"))
            remarks.append(
                f"follow: {left:.1f} targets a trial on the left, {right:.1f} on the right; blind {blind:.2f}"
            )
            good &= blind <= own / 2 and min(left, right) > 0
    print("", *remarks, sep="\n")
    sys.exit(not good)


if __name__ == "__main__":
    main()
