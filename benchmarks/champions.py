"""The bundled champions against the reference robots, at a finer step, in MuJoCo, and before `verify`."""

from dataclasses import replace
from statistics import fmean

import morphogen as mg
from benchmarks.evolution import verdict
from benchmarks.rivals import Bench, heading, row
from morphogen.bundled import bundled

REFERENCES = ("quadruped", "hexapod", "snake", "champion-flat")
TRIALS, SEED = 20, 9000


def champions(bench: Bench) -> None:
    heading("task", "links", "limbs", "champion", *REFERENCES, "kept at 480 Hz", "kept in MuJoCo", "verify")
    with mg.open_evaluator() as evaluator:

        def fitness(robot: mg.Robot | str, task: str, **physics: object) -> float:
            rows = mg.evaluate(robot, task, trials=TRIALS, seed=SEED, settings={"physics": physics}, workers=evaluator)
            return fmean(each["fitness"] for each in rows)

        for task in (name.removeprefix("champion-") for name in bundled("robots") if name.startswith("champion-")):
            champion = mg.load_robot(f"champion-{task}")
            own, rivals = fitness(champion, task), [fitness(name, task) for name in REFERENCES]
            kept = [
                f"{fitness(champion, task, **physics) / own:.0%}" for physics in ({"hz": 480}, {"engine": "mujoco"})
            ]
            sizes = len(champion.body.parts), champion.body.limbs
            row(task, *sizes, own, *rivals, *kept, verdict(bench.ours, champion.name))

        for name in REFERENCES:
            rows = mg.contest("champion-cube", name, trials=2 * TRIALS, seed=SEED, workers=evaluator)
            won = sum(own > theirs for own, theirs in (each["scores"] for each in rows))
            print(f"\nchampion-cube beats {name} in {won} of {len(rows)} trials")

        follower = mg.load_robot("champion-follow")
        links = tuple(link for link in follower.controller.connections if not link.source.startswith("goal_"))
        blind = replace(follower, controller=replace(follower.controller, connections=links))
        print(f"\nchampion-follow with its goal senses cut: {fitness(blind, 'follow'):.2f}")
