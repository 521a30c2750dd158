"""What a creature senses. An observation holds the senses in the order in which they are declared here."""

from collections.abc import Sequence
from typing import TypeVar

from morphogen.creature.body import Body
from morphogen.schema import explained

Sense = TypeVar("Sense", bound=str)

RHYTHM_SENSES = ("rhythm_sin", "rhythm_cos")
HEAD_SENSES = ("pitch", "roll", "goal_ahead", "goal_left")
JOINT_SENSES = ("angle", "speed")
PART_SENSES = ("touch",)
OBJECT_SENSES = ("object_ahead", "object_left", "object_near")
OPPONENT_SENSES = ("opponent_ahead", "opponent_left", "opponent_near")
COMPANY_SENSES = (*OBJECT_SENSES, *OPPONENT_SENSES)
"""An observation has these only in a task with an object or an opponent. Elsewhere a controller reads them as 0."""
SENSES = (*RHYTHM_SENSES, *HEAD_SENSES, *JOINT_SENSES, *PART_SENSES, *COMPANY_SENSES)

OBSERVATION_BOUND = 10.0
"""A policy sees no number beyond this, to either side."""
SPEED_SENSE_RANGE = 10.0
"""The joint speed that reads as 1, in rad/s."""


def lateral(senses: Sequence[Sense]) -> list[Sense]:
    """Those that tell left from right, and so can steer."""
    return [sense for sense in senses if sense.endswith("_left")]


def signal_name(part: str, signal: str) -> str:
    return f"{part}/{signal}"


def hinge_signals(body: Body, signal: str) -> list[str]:
    return [signal_name(hinge.part.name, signal + hinge.mark) for hinge in body.hinges]


def signals_by_sense(body: Body) -> dict[str, list[str]]:
    """The names of the numbers that each sense gives."""
    signals = {sense: [sense] for sense in (*RHYTHM_SENSES, *HEAD_SENSES)}
    signals |= {sense: hinge_signals(body, sense) for sense in JOINT_SENSES}
    signals |= {sense: [signal_name(part.name, sense) for part in body.parts] for sense in PART_SENSES}
    return signals | {sense: [sense] for sense in COMPANY_SENSES}


@explained("observation_names(): give a Body, such as robot.body")
def observation_names(body: Body, company: bool = False) -> list[str]:
    """With `company`, for a task that has an object or an opponent."""
    signals = signals_by_sense(body)
    return [name for sense, names in signals.items() if company or sense not in COMPANY_SENSES for name in names]
