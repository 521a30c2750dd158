"""A cheat for each way in which the engine can be exploited: verify catches it, and tasks do not pay."""

import math
from dataclasses import replace

import pytest

import morphogen as mg
from morphogen.creature.body import Body, Joint, Part
from morphogen.creature.controller import Connection, Controller, Neuron
from morphogen.evaluation.rollout import rollout, run_job
from morphogen.physics.bullet import BulletSimulation
from morphogen.physics.drag import Water
from tests.support import job, with_controller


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


def test_parts_that_overlap_at_birth(simulation):
    quadruped = with_controller("quadruped", connections=())
    parts = list(quadruped.body.parts)
    parts[2] = replace(parts[2], end=(-0.2, 0.0, 0.01))
    bomb = replace(quadruped, body=replace(quadruped.body, parts=tuple(parts)))
    assert failed(bomb) == {"penetration"}
    assert pay(bomb) == 0
    # Were it simulated all the same, the audit would see the engine push it apart.
    assert rollout(replace(job(bomb, settle=0, duration=1), audited=True), simulation).measures["penetration"] > 0.03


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
    act = Water.act
    monkeypatch.setattr(Water, "act", lambda *motion: (0.0, 0.0, *act(*motion)[2:]))
    assert drift() > 0.05
    assert not vacuum_check().passed


def test_energy_from_nowhere(monkeypatch):
    from morphogen.physics.native import pybullet

    step = BulletSimulation.step

    def step_with_a_push(self, targets):
        pybullet.applyExternalForce(self.robot, -1, (0, 0, 900), (0, 0, 0), pybullet.LINK_FRAME, self.client)
        step(self, targets)

    monkeypatch.setattr(BulletSimulation, "step", step_with_a_push)
    assert "free_energy" in failed("quadruped")


def test_physics_too_coarse_to_hold_its_constraints():
    heavy = with_joints("quadruped", limit=0.05, torque=0.01)
    assert {"joint_limits", "penetration"} & failed(heavy, **{"physics.iterations": 1, "physics.hz": 60})


@pytest.mark.parametrize(
    ("check", "fluke"),
    [
        ("finer_step", lambda job: job.physics.hz == 240),
        ("other_engine", lambda job: job.physics.engine == "pybullet"),
        ("long_episode", lambda job: job.rules.task.duration == 3),
        ("lower_friction", lambda job: job.trial.friction >= 0.7),
        ("higher_friction", lambda job: job.trial.friction <= 1.1),
    ],
)
def test_a_gait_that_works_only_in_its_own_conditions(monkeypatch, check, fluke):
    from morphogen.evaluation import evaluator

    def fickle(job):
        return run_job(job if fluke(job) else replace(job, controller=Controller()))

    monkeypatch.setattr(evaluator, "run_job", fickle)
    assert failed("quadruped") == {check}
