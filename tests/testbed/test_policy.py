from pathlib import Path

import gymnasium
import numpy as np
import pytest

import morphogen as mg
from tests.support import with_controller

BRIEF = {"settings": {"task.duration": 1}}
STATUE = with_controller("quadruped", connections=())


def trotting():
    """The quadruped's own network, with memory and a `reset`."""

    class Policy:
        def reset(self):
            robot = mg.load_robot("quadruped")
            self.network = mg.Network(robot.body, robot.controller)

        def __call__(self, observation):
            return self.network.step(observation).tolist()

    return Policy()


@pytest.mark.parametrize("workers", [0, 1])
def test_a_policy_scores_as_it_does_in_gymnasium(workers):
    weights = np.random.default_rng(0).normal(0, 1, (8, len(mg.observation_names(STATUE.body))))

    def policy(observation):
        return weights @ observation

    env = gymnasium.make("morphogen/Flat-v0", robot=STATUE, **BRIEF)
    (observation, _), info = env.reset(seed=4), {}
    while "fitness" not in info:
        observation, *_, info = env.step(policy(observation))
    (row,) = mg.evaluate(STATUE, trials=1, seed=4, policy=policy, workers=workers, **BRIEF)
    assert row["fitness"] == pytest.approx(info["fitness"], abs=1e-9)
    assert abs(row["fitness"]) > 1e-4


def test_a_policy_with_memory_starts_afresh_in_each_trial():
    own = mg.evaluate("quadruped", trials=3, workers=0, **BRIEF)
    assert mg.evaluate(STATUE, trials=3, policy=trotting(), workers=0, **BRIEF) == own


def test_verify_and_render_follow_the_policy():
    options = {"trials": 1, "workers": 0, **BRIEF}
    assert mg.verify(STATUE, policy=trotting(), **options) == mg.verify("quadruped", **options)
    assert not mg.verify(STATUE, **options).passed
    films = {"own": ("quadruped", None), "policy": (STATUE, trotting()), "still": (STATUE, None)}
    for name, (robot, policy) in films.items():
        mg.render(robot, f"{name}.png", size=(48, 48), policy=policy, **BRIEF)
    assert Path("own.png").read_bytes() == Path("policy.png").read_bytes() != Path("still.png").read_bytes()


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        (lambda observation: [0.0], "the policy '<lambda>' .* should return 8 numbers"),
        (lambda observation: np.full(8, np.nan), "no NaN"),
        (lambda: 0, "the policy '<lambda>' failed"),
        ("walk", "it should be a function"),
    ],
)
def test_a_policy_that_cannot_work_is_named(policy, message):
    with pytest.raises(mg.InputError, match=message):
        mg.evaluate("quadruped", trials=1, policy=policy, workers=0)
