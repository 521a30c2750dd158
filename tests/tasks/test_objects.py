"""Objects and pits in tasks: what creatures sense, what earns pay, and what is refused."""

import re
import shlex
from dataclasses import replace
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import morphogen as mg
from morphogen.creature.overlap import collide
from morphogen.evaluation.rollout import rollout
from morphogen.physics.bullet import BulletEngine
from morphogen.runs.repeat import repeat_commands
from morphogen.tasks.trace import Track
from tests.support import CHIMERA, cli, job, tiny, with_controller

QUICK = {"physics.engine": "mujoco"}
LIGHT_BOX = [{"size": (0.4, 0.4, 0.3), "mass": 1, "position": (0.25, 0)}]
POINTS = st.tuples(*[st.floats(-0.6, 0.6)] * 3)


def row_of(robot, task, **changes):
    return mg.evaluate(robot, task, trials=1, settings=QUICK | {"task": changes}, workers=0)[0]


@given(POINTS)
def test_the_distance_to_a_body_is_the_radius_of_the_ball_that_just_touches_it(point):
    along, across, _ = np.array([part.frame for part in CHIMERA.parts]).swapaxes(0, 1)
    centres = np.array([part.centre for part in CHIMERA.parts])
    (distance,) = Track(CHIMERA, centres[None], along[None], across[None], None).distance_to(np.array([point]))

    def touches(radius):
        ball = mg.Part("ball", np.subtract(point, (0.01, 0, 0)), np.add(point, (0.01, 0, 0)), radius, shape="sphere")
        return any(collide(part, ball) for part in CHIMERA.parts)

    assert touches(distance + 1e-4)
    assert distance < 1e-3 or not touches(distance - 1e-4)


def test_only_a_task_with_company_adds_its_senses_and_they_point_at_it():
    plain = gymnasium.make("morphogen/Flat-v0").unwrapped.observation_names
    settings = QUICK | {"task.start.heading": 0, "task.start.posture": 0, "task.objects": [{"position": (2, 1.5)}]}
    with gymnasium.make("morphogen/Cube-v0", opponent="hexapod", settings=settings) as environment:
        names = environment.unwrapped.observation_names
        sensed = dict(zip(names, environment.reset(seed=0)[0], strict=True))
    assert (names[: len(plain)], len(names)) == (plain, len(plain) + 6)
    distance = 1 / sensed["object_near"] - 1
    assert sensed["object_left"] * distance == pytest.approx(1.5, abs=0.02)
    assert (sensed["goal_ahead"], sensed["goal_left"]) == pytest.approx((sensed["object_ahead"], sensed["object_left"]))
    assert (sensed["opponent_ahead"], sensed["opponent_left"]) == pytest.approx((1, 0), abs=0.03)
    assert 6 < 1 / sensed["opponent_near"] - 1 < 8


def test_a_controller_reads_an_object_where_there_is_one_and_zero_elsewhere():
    links = mg.load_robot("quadruped").controller.connections
    curious = with_controller("quadruped", connections=(*links, mg.Connection("object_near", links[0].target, 2.0)))
    for objects, differs in (([], False), ([{"position": (0, 2)}], True)):
        rows = [row_of(robot, "flat", duration=1, objects=objects) for robot in (curious, "quadruped")]
        assert (rows[0]["fitness"] != rows[1]["fitness"]) == differs


@pytest.mark.parametrize("kind", ["developmental", "direct", "lsystem", "cppn"])
def test_founders_steer_by_what_their_task_holds(kind):
    def sources(task):
        breeder = mg.Breeder(mg.Experiment(task=task, encoding={"kind": kind}))
        return {link.source for link in breeder.develop(breeder.found()).controller.connections} - sources_anywhere

    sources_anywhere = {"rhythm", "goal_left"}
    assert list(map(sources, ("flat", "push", "cube"))) == [set(), {"object_left"}, {"object_left", "opponent_left"}]


def test_push_pays_for_the_way_of_the_box_and_not_for_running_past_it():
    straight = {"goal": {"bearing": (0, 0)}, "start": {"heading": 0}, "duration": 3}
    assert row_of("hexapod", "push", **straight, objects=LIGHT_BOX)["fitness"] > 0.3
    assert row_of("hexapod", "push", **straight, objects=[{"position": (1, 2)}])["fitness"] == pytest.approx(
        0, abs=1e-3
    )


def test_an_honest_pusher_keeps_its_pay_although_the_box_moves_in_fits():
    settings = QUICK | {"task.duration": 1.5, "task.objects": LIGHT_BOX}
    rows = mg.evaluate("hexapod", "push", trials=8, settings=settings, workers=0)
    progress, cut = (sum(row["terms"][term] for row in rows) for term in ("progress", "in_place"))
    assert -cut < 0.05 * progress


def test_a_box_that_goes_on_by_itself_earns_nothing_and_fails_verify():
    rolling = {"terrain.slope": -0.2, "goal.kind": "ahead", "duration": 2, "objects": [{"shape": "sphere"}]}
    statue = with_controller("hexapod", connections=())
    row = row_of(statue, "push", **rolling)
    assert row["speed"] > 1 > 20 * row["fitness"]
    verdict = mg.verify(statue, "push", trials=1, settings=QUICK | {"task": rolling}, workers=0)
    assert {"object_launch", "object_flung"} <= {check.name for check in verdict.checks if not check.passed}


def test_pits_widen_and_an_episode_ends_in_one_with_the_way_so_far():
    pits = job(task="gap").conditions.rules.ground(np.random.default_rng(0)).pits
    assert np.diff(pits).ravel()[:3] == pytest.approx([0.15, 0.3, 0.45])
    outcome = rollout(job("champion-flat", "gap", engine="mujoco", terrain={"widening": 3}))
    assert outcome.simulated_seconds < 4
    assert 0.8 < outcome.fitness < 3
    assert (outcome.measures["fell"], outcome.measures["pits_crossed"]) == (0, 0)
    assert row_of("champion-flat", "gap", terrain={"widening": 0.01}, duration=3)["measures"]["pits_crossed"] >= 3


def test_verify_wants_a_pit_crossed():
    verdict = mg.verify("quadruped", "gap", trials=1, settings=QUICK | {"task.duration": 0.5}, workers=0)
    assert [check.passed for check in verdict.checks if check.name == "pits_crossed"] == [False]


def test_a_terrain_can_bring_objects_and_an_objective_sees_them():
    @mg.terrain("skittle")
    def skittle(terrain, length, rng):
        block = mg.Block((2, 3), (-1, 1), 0.25)
        return mg.Ground((block,), pits=((1, 1.5),), objects=(mg.Movable(name="Pin", position=(2.5, 0)),))

    @mg.objective("pin-height")
    def pin_height(trace, objective):
        return trace.objects["Pin"].centre[-1, 2]

    row = row_of("quadruped", "flat", duration=0.3, terrain={"kind": "skittle"}, objective={"kind": "pin-height"})
    assert row["fitness"] == pytest.approx(1 + 0.25 + 0.15, abs=0.005)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[[objects]]\nname = "crate"\nheight = -0.1', "the object 'crate' is inside the ground"),
        ('[terrain]\nkind = "stairs"\n[[objects]]\nposition = [2, 0]\nheight = 0', "'box' is inside the ground"),
        ('[[objects]]\nname = "a"\n[[objects]]\nname = "b"', "the objects 'a' and 'b' overlap"),
        ("[[objects]]\n[[objects]]\nposition = [3, 0]", "two objects are named 'box'"),
        ('[[objects]]\nshape = "sphere"\nsize = [1, 2, 1]', "a sphere has one size"),
        ('[goal]\nmover = "object"', "its goal needs an object"),
        ('[goal]\nmover = "object"\nkind = "object"', "cannot be brought to itself"),
        ('[objective]\nkind = "possession"', "its objective needs an object"),
        ("[objects]\nmass = 2", "write [[objects]] in a file"),
        ('[terrain]\nkind = "widening-pits"\n[start]\nopponent = 3', "pits would favour one side"),
        ('[terrain]\nkind = "water"\n[[objects]]', "water can hold no object"),
    ],
)
def test_a_scene_that_cannot_be_set_is_refused_before_any_work(text, message):
    Path("task.toml").write_text(text)
    with pytest.raises(mg.InputError, match=re.escape(message)):
        mg.evaluate("quadruped", "task.toml", trials=1, workers=0)
    with pytest.raises(mg.InputError, match=re.escape(message)):
        mg.evolve(tiny(task="task.toml"), "run", workers=0)
    assert not Path("run").exists()


def test_an_objective_with_a_forecast_is_checked_among_its_objects():
    @mg.objective("roll", forecast="distance")
    def roll(trace, objective):
        return np.ptp(trace.objects["box"].centre[:, 0])

    changes = {"task.objective.kind": "roll", "task.goal.kind": "ahead", "selection.verify_trials": 0}
    assert mg.evolve(tiny(changes, task="push", generations=1), "run", workers=0).generations() == 1


def test_a_creature_that_starts_inside_an_object_is_not_simulated():
    row = row_of("quadruped", "flat", objects=[{"name": "crate", "position": (-0.1, 0), "size": 0.5}])
    assert (row["status"], "the creature and the object 'crate' overlap" in row["reason"]) == ("inviable", True)


def test_objects_as_people_type_them_read_like_clean_ones():
    Path("a.toml").write_text('name = "t"\n[[objects]]\nname = "Ball"\nshape = "sphere"\nsize = [1.0, 1.0, 1.0]')
    Path("b.toml").write_text('Name = "t"\r\n[[Objects]]\r\nName = "Ball"\r\nShape = "Sphere"\r\nSIZE = 1', "utf-8-sig")
    assert mg.load_task("a.toml") == mg.load_task("b.toml")


def test_an_engine_that_leaves_company_out_is_told_so():
    class Solitary(BulletEngine):
        def build(self, scene, physics):
            return super().build(replace(scene, others=()), physics)

    with pytest.raises(mg.InputError, match=r"leaves out scene\.others"):
        rollout(job(task="push"), Solitary())


def test_a_run_with_objects_gives_the_command_that_repeats_it():
    run = mg.evolve(tiny({"selection.verify_trials": 0}, task="push", generations=1), "run", workers=0)
    assert mg.Task(**run.champion().task).objects == mg.load_task("push").objects
    words = shlex.split(repeat_commands(run)[0])[1:]
    cli(*words, "--workers", 0)
    assert mg.Run(words[words.index("--out") + 1]).summary() == run.summary()
