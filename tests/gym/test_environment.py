import copy
import gc
import os
import pickle
import subprocess
import sys

import gymnasium
import numpy as np
import psutil
import pytest
from gymnasium.utils.env_checker import check_env

import morphogen as mg
from morphogen.bundled import bundled
from morphogen.physics.bullet import BulletEngine
from tests.support import CHAMPION_TASKS, script

SHORT = {"task.duration": 2}


def play(environment, **reset):
    observation, _ = environment.reset(**reset)
    policy, steps = environment.unwrapped.own_controller(), []
    while not steps or not (steps[-1][1] or steps[-1][2]):
        observation, *step = environment.step(policy(observation))
        steps.append(step)
    return steps


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("task", bundled("tasks"))
def test_every_task_passes_the_checker(task):
    with gymnasium.make(f"morphogen/{task.title()}-v0", robot="hexapod") as environment:
        check_env(environment.unwrapped, skip_render_check=True)


@pytest.mark.parametrize("task", bundled("tasks"))
def test_a_robots_own_controller_earns_what_evaluate_gives_it(task):
    robot = f"champion-{task}" if task in CHAMPION_TASKS else "hexapod"
    rows = mg.evaluate(robot, task, trials=2, seed=7, settings=SHORT, workers=0)
    with gymnasium.make(f"morphogen/{task.title()}-v0", robot=robot, settings=SHORT) as environment:
        for row, reset in zip(rows, ({"seed": 7}, {}), strict=True):
            steps = play(environment, **reset)
            assert steps[-1][3]["fitness"] == row["fitness"]
            assert sum(reward for reward, *_ in steps) == pytest.approx(row["fitness"], abs=1e-12)
            for name, total in row["terms"].items():
                assert sum(info["terms"].get(name, 0) for *_, info in steps) == pytest.approx(total, abs=1e-12)
            # Possession is decided in the last step alone.
            assert sum(reward != 0 for reward, *_ in steps) > 2 or task == "cube"


def test_time_running_out_truncates_and_a_fall_terminates():
    with gymnasium.make("morphogen/Flat-v0", settings=SHORT) as environment:
        steps = play(environment, seed=0)
        assert (len(steps), steps[-1][1:3]) == (60, [False, True])
        with pytest.raises(gymnasium.error.ResetNeeded):
            environment.step(np.zeros(8))
    with gymnasium.make("morphogen/Flat-v0", settings={"task.objective.tilt": 0.06}) as environment:
        steps = play(environment, seed=0)
        assert len(steps) < 180
        assert steps[-1][1:3] == [True, False]


@pytest.mark.parametrize("action", [np.zeros(3), np.full(8, np.nan), "forward", None])
def test_a_wrong_action_is_refused(action):
    with mg.LocomotionEnv() as environment:
        environment.reset(seed=0)
        with pytest.raises(mg.InputError, match="8 numbers"):
            environment.step(action)


def test_vector_environments_agree_and_reset_themselves():
    results = []
    for mode, options in (("sync", {}), ("async", {"context": "spawn"})):
        vector = gymnasium.make_vec("morphogen/Rough-v0", 2, mode, options, settings={"task.duration": 0.2})
        vector.reset(seed=1)
        results.append([vector.step(np.full((2, 8), 0.3, dtype=np.float32))[:4] for _ in range(9)])
        vector.close()
    np.testing.assert_equal(*results)
    assert [truncated.all() for *_, truncated in results[0]] == [False] * 5 + [True] + [False] * 3
    assert not np.array_equal(*results[0][0][0])


@pytest.mark.parametrize("task", ["follow", "swim", "stairs"])
def test_frames_show_the_robot_and_drawing_changes_no_reward(task, capfd):
    plain, drawn = (mg.LocomotionEnv(task, "hexapod", SHORT, mode, 160, 120) for mode in (None, "rgb_array"))
    with plain, drawn:
        assert play(drawn, seed=0) == play(plain, seed=0)
        frame = drawn.render()
    assert (frame.shape, frame.dtype) == ((120, 160, 3), np.uint8)
    orange = frame[..., 0] > 1.5 * frame[..., 2].astype(int)
    assert orange[40:80, 50:110].sum() > 50
    assert capfd.readouterr().out == ""


def test_human_rendering_opens_a_window_or_raises(display):
    program = """
import gymnasium, morphogen
with gymnasium.make("morphogen/Follow-v0", render_mode="human", settings={"task.duration": 0.2}) as environment:
    environment.reset(seed=0)
    print([environment.step(environment.action_space.low * 0)[3] for _ in range(6)][-1])
"""
    shown, blind = (
        subprocess.run([sys.executable, "-c", program], env=os.environ | {"DISPLAY": d}, capture_output=True, text=True)
        for d in (display, "")
    )
    assert (shown.returncode, "True" in shown.stdout.split()) == (0, True)
    assert "MorphogenError: cannot open a window" in blind.stderr


@pytest.mark.parametrize("engine", ["pybullet", "mujoco"])
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda original: pickle.loads(pickle.dumps(original))])
def test_a_copy_in_mid_episode_goes_on_as_the_original_does_and_leaves_it_alone(engine, clone):
    @mg.engine("registered-but-unused")
    class Local(BulletEngine):
        pass

    actions = np.random.default_rng(0).uniform(-0.4, 0.4, (30, 8))

    def steps(environment, chosen):
        return [environment.step(action)[:4] for action in chosen]

    original, undisturbed = (gymnasium.make("morphogen/Follow-v0", settings={"physics.engine": engine}) for _ in "ab")
    for environment in (original, undisturbed):
        environment.reset(seed=2)
        steps(environment, actions[:10])
    twin, expected = clone(original), steps(undisturbed, actions[10:])
    np.testing.assert_equal(steps(twin, actions[10:]), expected)
    twin.close()
    np.testing.assert_equal(steps(original, actions[10:]), expected)


def test_an_environment_that_is_dropped_unclosed_gives_its_memory_back():
    def memory_after(count):
        for _ in range(count):
            mg.LocomotionEnv().reset(seed=0)
        gc.collect()
        return psutil.Process().memory_info().rss

    before = memory_after(2)
    assert memory_after(10) - before < 100e6


@pytest.mark.parametrize(
    ("options", "length"),
    [
        ({}, 180),
        ({"max_episode_steps": 20}, 20),
        ({"max_episode_steps": 200}, 200),
        ({"settings": {"task.duration": 7}}, 210),
        ({"settings": {"task.duration": 1}, "max_episode_steps": 200}, 30),
    ],
)
def test_max_episode_steps_is_the_length_of_an_episode_whose_score_is_settled(options, length):
    with gymnasium.make("morphogen/Flat-v0", **options) as made, gymnasium.make(made.spec) as again:
        for environment in (made, again):
            steps = play(environment, seed=0)
            assert environment.spec.max_episode_steps == len(steps) == length
            assert sum(reward for reward, *_ in steps) == pytest.approx(steps[-1][3]["fitness"])


@pytest.mark.parametrize("imports", ["gymnasium, morphogen", "morphogen, gymnasium"])
def test_our_ids_are_known_in_a_vector_environments_new_processes(imports):
    program = f"""import {imports}
vector = gymnasium.vector.AsyncVectorEnv([lambda: gymnasium.make("morphogen/Flat-v0")], context="spawn")
print(vector.reset(seed=0)[0].shape)
vector.close()
"""
    assert script(program).stdout == "(1, 31)\n"
