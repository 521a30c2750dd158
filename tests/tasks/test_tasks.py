import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import morphogen as mg
from morphogen.bundled import bundled
from morphogen.evaluation.rollout import rollout
from morphogen.tasks.goals import new_pursuit, pursue
from morphogen.tasks.objectives import OBJECTIVES, Jump, Travel
from morphogen.tasks.rules import Rules
from morphogen.tasks.scoring import joint_frequency, score
from morphogen.tasks.task import Goal
from tests.support import blinded, job, with_controller

TIMES = np.linspace(0, 6, 181)


def trace(pitch=0.0, dragging=False, **changes):
    """A snake that travels at 1 m/s, with its first two segments at `pitch`."""
    still, body = np.zeros_like(TIMES), mg.load_robot("snake").body
    body = replace(body, parts=body.parts[:2])
    pitch = np.broadcast_to(pitch, (181, 2))
    axes = np.stack([np.cos(pitch), 0 * pitch, np.sin(pitch)], axis=-1) * [[1], [-1]]  # the second is drawn backward
    touch, centre, angles = np.full((181, 2), dragging), np.zeros((181, 3)), np.zeros((181, 1))
    plain = mg.Trace(body, 6.0, TIMES, centre, TIMES, still, touch, 0 * axes, axes, angles, 6.0, 0.0, 0.0, {}, False)
    return replace(plain, **changes)


@pytest.mark.parametrize("task", bundled("tasks"))
def test_every_task_repeats_varies_between_trials_and_pays_a_statue_nothing(engine, task):
    first, again, other = (rollout(job("hexapod", task, trial, duration=1), engine) for trial in (0, 0, 1))
    assert first == again != other
    assert first.fitness == pytest.approx(sum(first.terms.values()))
    statue = with_controller("hexapod", connections=())
    assert abs(rollout(job(statue, task, duration=2), engine).fitness - (task == "cube")) < 0.01


@pytest.mark.parametrize("terrain", ["plane", "rough", "stairs", "water"])
@pytest.mark.parametrize("objective", ["travel", "jump"])
def test_any_terrain_goes_with_any_objective_and_goal(engine, terrain, objective):
    changes = {"terrain": {"kind": terrain, "slope": 0.1}, "objective": {"kind": objective}, "duration": 0.5}
    outcome = rollout(job(task="follow", **changes), engine)
    assert ("height" in outcome.terms, "targets_left" in outcome.measures) == (objective == "jump", True)


@pytest.mark.parametrize(
    ("robot", "task", "least"),
    [("quadruped", "flat", 0.7), ("hexapod", "flat", 0.7), ("snake", "flat", 0.08), ("snake", "swim", 0.2)],
)
def test_the_reference_robots_have_working_gaits(robot, task, least):
    assert min(row["fitness"] for row in mg.evaluate(robot, task, trials=2, workers=0)) > least


@pytest.mark.parametrize("task", ["rough", "slope", "stairs"])
def test_hard_ground_slows_a_walker(engine, task):
    assert rollout(job("hexapod", task), engine).speed < 0.8 * rollout(job("hexapod"), engine).speed


def test_rough_ground_is_seeded_and_outlasts_a_fast_runner():
    rules = Rules.of(mg.load_task("rough"))
    first, again, other = (rules.ground(np.random.default_rng(seed)) for seed in (1, 1, 2))
    assert first == again != other
    assert max(block.x[1] for block in first.blocks) > 18
    assert max(block.height for block in first.blocks) <= 0.08


def test_a_blind_gait_fails_to_follow(engine):
    sighted, blind = (rollout(job(robot, "follow"), engine) for robot in ("quadruped", blinded("quadruped")))
    assert min(sighted.measures["targets_left"], sighted.measures["targets_right"]) >= 1
    assert blind.measures["targets_left"] + blind.measures["targets_right"] == 0
    assert blind.fitness < 0.3 * sighted.fitness


def test_the_target_changes_sides_when_reached_or_missed_and_overshooting_earns_nothing():
    (goal,), bearings = new_pursuit(Goal(kind="target", bearing=(1.0, 1.0)), 10, 1, np.random.default_rng(0))

    def move(time, centre):
        pursue(goal, bearings, time, np.array(centre), np.array([1.0, 0, 0]))
        return goal["direction"][1], goal["targets_left"] + goal["targets_right"]

    side = math.copysign(1, move(0, (0, 0, 0))[0])
    for step in range(1, 50):
        move(step / 10, (step / 5, 0, 0))
    assert goal["progress"] == pytest.approx(3 * (1 - math.sin(1.0)), abs=0.01)
    assert move(5.0, (10, 0, 0)) == (pytest.approx(-side * math.sin(1.0)), 0)
    assert move(6.0, goal["target"]) == (pytest.approx(side * math.sin(1.0)), 1)


def test_travel_pays_only_for_speed_that_lasts():
    assert sum(Travel().terms(trace(), None).values()) == 1
    assert Travel().terms(trace(progress=np.minimum(3 * TIMES, 6)), None) == {"progress": 1, "unsustained": -1}


def test_jump_pays_only_for_a_height_that_is_reached_again():
    clearance = np.zeros_like(TIMES)
    clearance[[20, 150]] = 0.5, 0.25
    assert Jump().terms(trace(clearance=clearance), None) == {"height": 0.5, "unsustained": -0.25}


@pytest.mark.parametrize("hertz", [0.5, 2, 9])
def test_joint_frequency_is_that_of_a_sine_wave(hertz):
    assert joint_frequency(np.sin(2 * np.pi * hertz * TIMES)[:, None]) == pytest.approx(hertz, rel=0.02)


@pytest.mark.parametrize(
    ("fault", "changes"),
    [
        ("fall", {"fell": True}),
        ("skate", {"sliding_speed": 0.9}),
        ("buzz", {"joint_angles": np.sin(50 * TIMES)[:, None]}),
    ],
)
def test_a_fault_takes_a_gain_away_and_never_softens_a_loss(fault, changes):
    rules = Rules.of(mg.load_task("flat"))
    assert score(trace(**changes), rules).terms[fault] <= -0.95
    assert score(trace(progress=-TIMES, **changes), rules).fitness == -1


def test_energy_is_charged_as_a_term_of_its_own(engine):
    free, charged = (rollout(job(duration=2, objective={"energy": rate}), engine) for rate in (0, 0.01))
    assert 1 < charged.measures["power"] < 20
    assert charged.terms["energy"] == pytest.approx(-0.01 * charged.measures["power"])
    assert charged.fitness == pytest.approx(free.fitness + charged.terms["energy"])


@pytest.mark.parametrize("robot", ["quadruped", "snake"])
@pytest.mark.parametrize("slope", [-0.2, 0.0, 0.2])
def test_the_trunk_of_a_statue_has_the_pitch_of_its_ground(engine, robot, slope):
    changes = {"terrain": {"slope": slope}, "start": {"heading": 0, "posture": 0}, "objective": {"pitch_penalty": 1}}
    outcome = rollout(job(with_controller(robot, connections=()), duration=0.5, **changes), engine)
    assert outcome.measures["pitch"] == pytest.approx(slope, abs=0.02)
    assert outcome.measures["dragging"] == (robot == "snake")


def test_posture_is_paid_for_in_each_segment_and_moment_and_only_off_the_ground():
    rules = Rules.of(mg.Experiment().changed({"task.objective": {"pitch": 0.5, "pitch_penalty": 5}}).task)
    steady = np.full((181, 2), 0.5)
    assert score(trace(pitch=steady), rules).fitness == pytest.approx(1)
    for errors in ([0.2, -0.2], np.where(np.arange(181) % 2, 0.2, -0.2)[:, None]):
        assert score(trace(pitch=steady + errors), rules).terms["posture"] == pytest.approx(math.exp(-1) - 1)
    assert score(trace(pitch=steady, dragging=True), rules).fitness == pytest.approx(math.exp(-3))
    assert score(trace(progress=-TIMES), rules).fitness == -1


def test_reading_the_posture_changes_no_motion(engine):
    free, judged = (rollout(job(duration=2, objective={"pitch_penalty": rate}), engine) for rate in (0, 5))
    assert (judged.speed, judged.measures["skating"]) == (free.speed, free.measures["skating"])
    assert judged.fitness == pytest.approx(free.fitness + judged.terms["posture"])
    assert judged.fitness < free.fitness


def test_a_hopeless_episode_ends_early_and_a_contender_runs_in_full(engine):
    full = rollout(job(), engine)
    assert rollout(replace(job(), bar=0.9 * full.fitness), engine) == full
    stopped = [rollout(replace(job(), bar=factor * full.fitness), engine) for factor in (6, 2.2)]
    assert stopped[0].simulated_seconds < stopped[1].simulated_seconds <= 3
    assert stopped[1].fitness == pytest.approx(full.fitness, rel=0.15)
    assert {each.status for each in stopped} == {"stopped"}
    assert sum(stopped[1].terms.values()) == pytest.approx(stopped[1].fitness)


def test_where_nothing_can_be_forecast_an_episode_ends_only_if_it_is_far_behind(engine):
    swim = job("snake", "swim", hz=120)
    full = rollout(swim, engine)
    assert rollout(replace(swim, bar=full.fitness), engine) == full
    assert rollout(replace(swim, bar=6 * full.fitness), engine).simulated_seconds <= 2.3


@pytest.mark.parametrize(
    ("name", "robot"), [*zip(OBJECTIVES.bundled, ("quadruped", "hexapod", "champion-jump", "hexapod"), strict=True)]
)
def test_an_objective_keeps_the_contract(name, robot):
    mg.check_objective(name, {"task.name": "cube"} if name == "possession" else None, robot)


@given(st.floats(-50, 50), st.floats(0, 1), st.booleans(), st.floats(0, 6))
def test_a_constant_added_to_an_objective_is_added_to_the_fitness_whatever_the_faults(
    constant, sliding, fell, rearmost
):
    mg.objective("shifted")(lambda trace, objective: trace.speed + objective.options["by"])
    faulty = trace(sliding_speed=sliding, fell=fell, rearmost_progress=rearmost)
    plain, shifted = (
        score(faulty, Rules.of(mg.Task(objective={"kind": "shifted", "options": {"by": by}}))) for by in (0.0, constant)
    )
    assert shifted.fitness == pytest.approx(plain.fitness + constant, abs=1e-9)
    assert sum(shifted.terms.values()) == pytest.approx(shifted.fitness, abs=1e-9)
