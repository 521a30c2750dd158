"""The contract that scores rely on. Every engine meets all of it."""

import math
from dataclasses import replace
from statistics import fmean

import numpy as np
import pytest

import morphogen as mg
from morphogen.bundled import bundled
from morphogen.creature.body import MAX_LINKS, Body
from morphogen.creature.part import Joint, Part
from morphogen.evaluation.rollout import rollout
from morphogen.physics.engines import ENGINES, engine_named
from morphogen.physics.mujoco import MujocoEngine
from morphogen.physics.mujoco_memory import struct
from morphogen.tasks import episode
from morphogen.testbed.engine_contract import ALOFT, BOULDER, after
from tests.support import CHAMPION_TASKS, FIRST_CHAMPIONS, job, tiny


@pytest.fixture(scope="module", params=ENGINES.bundled)
def engine(request):
    return engine_named(request.param)()


def aloft(body):
    return mg.Scene(body, mg.Ground(), height=ALOFT)


@pytest.mark.parametrize("name", ENGINES.bundled)
def test_an_engine_keeps_the_contract(name):
    mg.check_engine(name)


class Stepwise:
    """An engine of a user's: MuJoCo without its kernel."""

    def __init__(self):
        self._inner = MujocoEngine()

    def build(self, scene, physics):
        return self._inner.build(scene, physics)

    def step(self, sliding):
        self._inner.step(sliding)

    def read(self, wanted):
        self._inner.read(wanted)

    def close(self):
        pass


def test_an_engine_of_the_users_judges_a_run_on_workers():
    mg.engine("stepwise")(Stepwise)
    own, bundled_one = (
        mg.evolve(tiny({"physics.engine": e}, generations=2), workers=w) for e, w in (("stepwise", 1), ("mujoco", 0))
    )
    assert own.summary()["champion"]["fitness"] == bundled_one.summary()["champion"]["fitness"]


def test_an_engine_with_weak_gravity_breaks_the_contract():
    @mg.engine("moon")
    class Moon(Stepwise):
        def build(self, scene, physics):
            readings = super().build(scene, physics)
            self._inner.model.opt.gravity[2] = -1.6
            return readings

    with pytest.raises(mg.InputError, match=r"'moon' breaks its contract.*after falling for 3 s"):
        mg.check_engine("moon")


@pytest.mark.parametrize("task", bundled("tasks"))
def test_a_trial_in_mujoco_never_returns_to_python_and_equals_the_same_in_steps(task, monkeypatch):
    whole = job(f"champion-{task}" if task in CHAMPION_TASKS else "hexapod", task, engine="mujoco", duration=2)
    hopeless, calls, play = replace(whole, bar=50.0), [], episode.play_compiled
    expected = [rollout(each, Stepwise()) for each in (whole, hopeless)]
    monkeypatch.setattr(episode, "play_compiled", lambda *arguments: calls.append(play(*arguments)))
    assert [rollout(each) for each in (whole, hopeless)] == expected
    # For each, one call settles the body and one runs the trial.
    assert (len(calls), expected[1].status) == (4, "ok" if task == "cube" else "stopped")


def test_our_layout_of_mujocos_structs_is_its_own():
    engine = MujocoEngine()
    after(engine, mg.Scene(mg.load_robot("hexapod").body, mg.Ground()), 5)
    data = struct("mjData").from_address(engine.data._address)
    contact = (struct("mjContact") * data.ncon).from_address(data.contact)[-1]
    assert (data.ncon, data.efc_force) == (engine.data.ncon, engine.data.efc_force.ctypes.data)
    assert (contact.dist, list(contact.geom)) == (engine.data.contact.dist[-1], engine.data.contact.geom[-1].tolist())


def test_parts_collide_with_one_another(engine):
    arms = [
        Part(f"arm{y}", (1, y, 0), (1.3, y, 0), 0.03, Joint("boulder", (0, 0, sign), 1.0, 0.5))
        for y, sign in ((0.9, 1), (1.1, -1))
    ]
    angles = after(engine, aloft(Body((BOULDER, *arms))), 30, 1.0).joints["angle"]
    assert sum(angles) == pytest.approx(2 * math.asin(0.07 / 0.3), abs=0.05)


def test_the_friction_of_limb_on_limb_does_not_depend_on_the_grounds(engine):
    """One arm presses down on another, which tries to slide out from under it."""
    below = Part("below", (1, 1, 0), (1.4, 1, 0), 0.03, Joint("boulder", (0, 0, 1), 1.0, 0.25))
    above = Part("above", (1.3, 0.7, 0.061), (1.3, 1.3, 0.061), 0.03, Joint("boulder", (-1, 0, 0), 1.0, 1.0))
    # Square to the world's axes, PyBullet would spend all friction along the one in which neither arm can move.
    scene = replace(aloft(Body((BOULDER, below, above))), heading=math.pi / 4)
    slippery, sticky = (
        after(engine, replace(scene, friction=f), 20, (0.3, 0.5)).joints["angle"][0] for f in (0.0, 2.0)
    )
    assert slippery == pytest.approx(sticky, abs=1e-6)
    assert slippery < 0.1


@pytest.mark.parametrize("robot", [FIRST_CHAMPIONS / "flat.json", "quadruped", FIRST_CHAMPIONS / "slope.json"])
def test_feet_touch_for_as_much_of_the_time_in_both_engines(robot):
    def duty(engine):
        return rollout(replace(job(robot, engine=engine, duration=4), recorded=True)).trajectory["touch"].mean()

    assert duty("mujoco") == pytest.approx(duty("pybullet"), rel=0.2)


def test_the_last_motor_of_the_largest_body_works(engine):
    spine = replace(BOULDER, end=(0, 15, 0))
    arms = [
        Part(f"arm{n}", (1, n / 10, 0), (1.1, n / 10, 0), 0.02, Joint("boulder", (0, 1, 0), 1.0, 3.0))
        for n in range(MAX_LINKS - 1)
    ]
    assert after(engine, aloft(Body((spine, *arms))), 10, 0.5, hz=60).joints["angle"][-1] == pytest.approx(
        0.5, abs=0.01
    )


def test_an_episode_is_the_same_after_other_robots_as_in_a_fresh_engine(engine):
    rollout(job("hexapod", hz=120, duration=0.5), engine)
    assert rollout(job(duration=2), engine) == rollout(job(duration=2), type(engine)())


def test_watching_an_episode_does_not_change_it(engine):
    plain = job(duration=3)
    expected = rollout(plain, engine)
    assert expected.measures["skating"] > 0
    assert rollout(replace(plain, recorded=True), engine) == expected
    assert rollout(replace(plain, audited=True), engine).speed == pytest.approx(expected.speed, abs=1e-6)


def test_blocks_start_ahead_of_the_body_and_stop_it(engine):
    slope, log = -0.4, Body((Part("log", (0, -0.2, 0), (0, 0.2, 0), 0.05),))
    ground = mg.Ground((mg.Block((0.3, 9), (-9, 9), 0.1),), slope)
    x, _, z = after(engine, mg.Scene(log, ground, friction=0.0, height=0.005), 30).parts["centre"][0]
    along, above = x * math.cos(slope) + z * math.sin(slope), z * math.cos(slope) - x * math.sin(slope)
    assert (along, above) == pytest.approx((0.3, 0.05), abs=0.005)


def test_a_body_cannot_push_itself_through_a_vacuum(engine):
    assert abs(rollout(job("snake", "swim", terrain={"density": 0}), engine).speed) < 0.001


def test_a_simulation_that_blows_up_is_diverged(engine):
    def explode(watched):
        watched.readings.joints["target"] = np.nan

    outcome = rollout(job(), engine, explode)
    assert (outcome.status, outcome.fitness) == ("diverged", None)


@pytest.mark.parametrize("task", CHAMPION_TASKS)
def test_a_champion_scores_much_the_same_in_both_engines(task):
    scores = [
        fmean(row["fitness"] for row in mg.evaluate(f"champion-{task}", trials=8, settings=settings, workers=0))
        for settings in ({"physics.engine": engine} for engine in ENGINES.bundled)
    ]
    assert 0.7 * max(scores) < min(scores) < max(scores)
