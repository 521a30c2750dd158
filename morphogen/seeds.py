"""Independent random streams, all derived from one seed."""

from collections.abc import Sequence
from enum import IntEnum
from typing import TypeVar

import numpy as np

T = TypeVar("T")
Rng = np.random.Generator


class Stream(IntEnum):
    """What a stream is for. The values are part of every seeded result."""

    EVALUATION = 0
    BREEDING = 1
    TRAINING = 2
    FINAL = 3
    HELD_OUT = 4
    TIME_STEP = 5
    MUTATE = 6
    VERIFY = 7
    BIRTH = 8
    JUDGING = 9
    CONTRACT = 10
    PRACTICE = 11
    LEARNING = 12
    OPPONENTS = 13
    DOMINANCE = 14


def random_stream(seed: int, stream: Stream, *index: int) -> Rng:
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(int(stream), *index)))


def pick(options: Sequence[T], rng: Rng) -> T:
    return options[int(rng.integers(len(options)))]
