"""A user's policy, any callable from observation to action, in the place of a robot's controller."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from morphogen.creature.body import Body
from morphogen.creature.controller import Controller
from morphogen.creature.geometry import Floats
from morphogen.creature.senses import OBSERVATION_BOUND

Policy = Callable[[Floats], ArrayLike]
"""It sees what it would in Gymnasium. If it has a method `reset`, that is called before each episode."""


@dataclass(frozen=True)
class PolicyBrain:
    policy: Policy

    def __call__(self, body: Body, controller: Controller) -> "PolicyBrain":
        """Begin an episode."""
        if callable(reset := getattr(self.policy, "reset", None)):
            reset()
        return self

    def step(self, observation: Floats) -> ArrayLike:
        return self.policy(np.clip(observation, -OBSERVATION_BOUND, OBSERVATION_BOUND))


def brain_for(policy: Policy | None) -> PolicyBrain | None:
    return None if policy is None else PolicyBrain(policy)
