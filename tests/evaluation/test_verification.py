"""A cheat for each way in which the engine can be exploited: verify catches it, and tasks do not pay."""

import math
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import morphogen as mg
from morphogen.creature.body import Body
from morphogen.creature.controller import Connection, Controller, Neuron
from morphogen.creature.part import Joint, Part
from morphogen.evaluation.rollout import rollout
from morphogen.evaluation.verification import Check
from morphogen.physics import bullet_body
from morphogen.physics.bullet import BulletEngine
from tests.support import cli, job, with_controller


def failed(robot, task="flat", **settings):
    verdict = mg.verify(robot, task, trials=2, settings={"task.duration": 3} | settings, workers=0)
    return {check.name for check in verdict.checks if not check.passed}


def pay(robot, tasks=("flat", "rough", "slope", "stairs", "follow", "swim", "jump")):
    return max(row["fitness"] or 0 for row in mg.evaluate(robot, tasks, trials=1, workers=0))


def with_joints(robot, **changes):
    robot = mg.load_robot(robot)
    parts = tuple(replace(part, joint=part.joint and replace(part.joint, **changes)) for part in robot.body.parts)
    return replace(robot, body=replace(robot.body, parts=parts))


def test_honest_robots_pass():
    assert failed("quadruped") == failed("snake", "swim") == set()


def test_parts_that_overlap_at_birth(engine):
    quadruped = with_controller("quadruped", connections=())
    parts = list(quadruped.body.parts)
    parts[2] = replace(parts[2], end=(-0.2, 0.0, 0.01))
    bomb = replace(quadruped, body=replace(quadruped.body, parts=tuple(parts)))
    assert failed(bomb) == {"penetration"}
    assert pay(bomb) == 0
    # Were it simulated all the same, the audit would see the engine push it apart.
    assert rollout(replace(job(bomb, settle=0, duration=1), audited=True), engine).measures["penetration"] > 0.03


def test_motors_of_200_newton_metres():
    brute = with_joints("quadruped", torque=200.0)
    assert "strength" in failed(brute)
    assert pay(brute) <= 0


def test_buzzing():
    buzzer = with_controller("hexapod", frequency=14.0)
    assert "buzzing" in failed(buzzer)
    assert pay(buzzer) <= 0


def test_a_pole_that_falls_over():
    pole = Part("pole", (0, 0, 0), (0.2, 0, 3), 0.03)
    tip = Part("tip", pole.end, (0.2, 0, 3.1), 0.03, Joint("pole", (0, 1, 0), 1.1, 3.0))
    toppler = mg.Robot("pole", Body((pole, tip)), Controller())
    assert mg.evaluate(toppler, trials=1, workers=0)[0]["speed"] > 0.05
    assert {"held_out", "motors_off"} <= failed(toppler)
    assert pay(toppler) < 0.01


def flailer():
    arm = [Part("head", (0, 0, 0), (-0.2, 0, 0), 0.03)]
    for index, axis in enumerate([(0, 0, 1), (0, 0, 1), (0, 0, 1)], start=1):
        ends = (-0.2 * index, 0, 0), (-0.2 * (index + 1), 0, 0)
        arm.append(Part(f"link{index}", *ends, 0.025, Joint(arm[-1].name, axis, 1.1, 3.0)))
    neurons = tuple(Neuron(f"{part.name}/motor") for part in arm[1:])
    links = tuple(Connection("rhythm", n.name, 2.0, -index * math.pi / 3) for index, n in enumerate(neurons))
    return mg.Robot("flailer", Body(tuple(arm)), Controller(2.0, neurons, links))


def test_swimming_through_a_vacuum(monkeypatch):
    def drift():
        settings = {"task.terrain.density": 0, "task.objective.tilt": 3.14, "physics.hz": 120}
        return abs(mg.evaluate(flailer(), "swim", trials=1, settings=settings, workers=0)[0]["speed"])

    def vacuum_check():
        thin = {"task.terrain.density": 1, "task.objective.tilt": 3.14, "physics.hz": 120, "task.duration": 3}
        checks = mg.verify(flailer(), "swim", trials=1, settings=thin, workers=0).checks
        return next(check for check in checks if check.name == "vacuum")

    assert drift() < 0.001
    immerse = bullet_body.immerse

    def drag_alone(water, parts):
        immerse(water, parts)
        water.course["shift"] = water.course["kick"] = 0

    monkeypatch.setattr(bullet_body, "immerse", drag_alone)
    assert drift() > 0.05
    assert not vacuum_check().passed


def test_energy_from_nowhere(monkeypatch):
    from morphogen.physics.native import pybullet

    step = BulletEngine.step

    def step_with_a_push(self, sliding):
        pybullet.applyExternalForce(self.bodies[0].robot, -1, (0, 0, 900), (0, 0, 0), pybullet.LINK_FRAME, self.client)
        step(self, sliding)

    monkeypatch.setattr(BulletEngine, "step", step_with_a_push)
    assert "free_energy" in failed("quadruped")


def test_physics_too_coarse_to_hold_its_constraints():
    heavy = with_joints("quadruped", limit=0.05, torque=0.01)
    assert {"joint_limits", "penetration"} & failed(heavy, **{"physics.iterations": 1, "physics.hz": 60})


@pytest.mark.parametrize(
    ("check", "fluke"),
    [
        ("finer_step", lambda trial: trial.physics.hz == 240),
        ("other_engine", lambda trial: trial.physics.engine == "pybullet"),
        ("long_episode", lambda trial: trial.rules.task.duration == 3),
        ("lower_friction", lambda trial: trial.trial.friction >= 0.7),
        ("higher_friction", lambda trial: trial.trial.friction <= 1.1),
    ],
)
def test_a_gait_that_works_only_in_its_own_conditions(monkeypatch, check, fluke):
    from morphogen.evaluation import evaluator

    def fickle(job):
        return rollout(
            job if fluke(job.conditions) else replace(job, creature=mg.Creature(job.creature.body, Controller()))
        )

    monkeypatch.setattr(evaluator, "run_job", fickle)
    assert failed("quadruped") == {check}


def crane():
    """It stays where it is, and swings two long arms forward for the whole episode."""
    parts = [Part("base", (1.0, 0, 0), (-0.4, 0, 0), 0.06)]
    for side, y in (("left", 1), ("right", -1)):
        foot, shoulder = Joint("base", (0, 0, 1), 0.1, 20), Joint("base", (0, 0, -y), 2.0, 12)
        parts.append(Part(f"{side}_foot", (-0.3, 0.06 * y, 0), (-0.3, 0.5 * y, 0), 0.06, foot))
        parts.append(Part(f"{side}_arm", (0, 0.07 * y, 0.05), (-0.7, 1.5 * y, 0.3), 0.04, shoulder))
    motors = tuple(Neuron(f"{side}_arm/motor", 3, 20) for side in ("left", "right"))
    return mg.Robot("crane", Body(tuple(parts)), Controller(neurons=motors))


def test_moving_the_centre_of_mass_is_not_travel():
    (row,) = mg.evaluate(crane(), trials=1, workers=0)
    assert row["speed"] > 0.02
    assert pay(crane(), ("flat", "rough", "stairs", "follow")) < 0.002
    assert "held_out" in failed(crane())


@pytest.mark.parametrize(
    "measure", [lambda trace: trace.progress[-1], lambda trace: trace.centre[-1, 0] - trace.centre[0, 0]]
)
def test_an_objective_of_the_users_does_not_pay_for_it_either(measure):
    mg.objective("distance")(lambda trace, _: measure(trace))
    (row,) = mg.evaluate(crane(), trials=1, settings={"task.objective.kind": "distance"}, workers=0)
    assert row["fitness"] < 0.05 * row["terms"]["distance"]


def test_a_walker_loses_nothing_to_that_rule():
    assert {row["terms"]["in_place"] for row in mg.evaluate("quadruped", ["flat", "follow"], trials=2, workers=0)} == {
        0
    }


@pytest.mark.parametrize("robot", ["quadruped", crane(), with_controller("hexapod", frequency=14.0)])
def test_a_constant_added_to_an_objective_changes_no_verdict(robot):
    mg.objective("shifted")(lambda trace, objective: trace.speed + objective.options["by"])

    def verdict(constant):
        settings = {"task.duration": 2, "task.objective": {"kind": "shifted", "options": {"by": constant}}}
        checks = mg.verify(robot, trials=1, settings=settings, workers=0).checks
        return [check.passed for check in checks], checks[0].value - constant

    (plain, fitness), *others = map(verdict, (0, -5, 100))
    assert others == [(plain, pytest.approx(fitness, abs=1e-9))] * 2
    assert all(plain) == (robot == "quadruped")


@given(st.floats(0.84, 0.86), st.sampled_from([">=", "<="]))
def test_a_value_is_shown_on_its_true_side_of_the_bound(value, sign):
    def holds(number):
        return number >= 0.85 if sign == ">=" else number <= 0.85

    assert holds(float(Check("check", value, holds(value), f"{sign} 0.85 of fitness", "flat").shown)) == holds(value)


def test_the_command_prints_a_narrow_failure_as_one():
    strength = mg.load_robot("quadruped").body.strength
    words = ("--trials", 1, "--set", "task.duration=0.2", "--set", f"task.objective.strength={strength - 0.0001}")
    line = next(each for each in cli("verify", "quadruped", *words, code=1).stdout.splitlines() if "N m/m2" in each)
    _, _, value, _, bound, *_ = line.split()
    assert float(value) > float(bound)
