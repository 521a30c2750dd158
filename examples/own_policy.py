"""Train a policy of your own through Gymnasium, then score, verify and film it here.

The trainer is augmented random search on a linear policy. Any other that gives a callable will do.
"""

import gymnasium
import numpy as np

import morphogen as mg

ROBOT, ROUNDS, DIRECTIONS, BEST = "hexapod", 30, 8, 4
NOISE, RATE = 0.3, 0.25


def linear(weights):
    return lambda observation: np.tanh(weights @ observation[: weights.shape[1]])


def episode(env, policy, seed):
    observation, _ = env.reset(seed=seed)
    total, done = 0.0, False
    while not done:
        observation, reward, terminated, truncated, _ = env.step(policy(observation))
        total, done = total + reward, terminated or truncated
    return total


def train():
    # MuJoCo is several times as fast. What comes of it is then judged in PyBullet.
    quick = {"physics.engine": "mujoco", "physics.hz": 120, "task.duration": 3}
    env, rng = gymnasium.make("morphogen/Flat-v0", robot=ROBOT, settings=quick), np.random.default_rng(0)
    # The policy sees only the first two numbers, which are the rhythm's sine and cosine.
    weights = np.zeros((*env.action_space.shape, 2))
    for number in range(ROUNDS):
        steps = rng.normal(size=(DIRECTIONS, *weights.shape))
        returns = np.array(
            [[episode(env, linear(weights + side * s), number) for side in (NOISE, -NOISE)] for s in steps]
        )
        best = np.argsort(-returns.max(axis=1))[:BEST]
        weights += RATE * np.tensordot(returns[best] @ (1, -1), steps[best], 1) / (BEST * returns[best].std())
    env.close()
    return linear(weights)


if __name__ == "__main__":
    policy = train()
    for name, mover in (("its own controller", None), ("the policy", policy)):
        (summary,) = mg.summarise(mg.evaluate(ROBOT, "flat", trials=3, policy=mover, workers=0))
        print(f"{ROBOT} with {name}: {summary['speed']:.2f} m/s")
    verdict = mg.verify(ROBOT, "flat", trials=2, policy=policy, workers=0)
    print("checks that fail:", [check.name for check in verdict.checks if not check.passed])
    print("wrote", mg.render(ROBOT, "policy.png", "flat", policy=policy, size=(320, 240)))
    # With a display: mg.replay(ROBOT, "flat", policy=policy)
