"""The state of one creature in an episode, as arrays that compiled code can change."""

from typing import NamedTuple

import numpy as np

from morphogen.creature.geometry import Floats, Records
from morphogen.creature.senses import SENSES
from morphogen.physics.engine import Readings

STEPS_BETWEEN_SAMPLES = 6

# How an episode stands.
RUNNING, FINISHED, FELL, SUNK, HOPELESS, NOT_A_NUMBER, RACING_JOINT, RACING_BODY = range(8)
NOBODY = -1

COURSE = np.dtype(
    [
        ("status", "i8"),
        ("step", "i8"),  # 0 when scoring starts, and negative while the body settles
        ("first_step", "i8"),  # at which the body is only set down
        ("length", "i8"),
        ("samples", "i8"),
        ("sample_every", "i8"),
        ("tracked", "?"),  # whether the centre and the progress are kept up between samples
        ("reads_clearance", "?"),
        ("forecast_by", "i8"),
        ("forecast", "f8"),
        ("upright", "f8"),  # the least height of the head's up axis
        ("fell", "?"),
        ("plays_on", "?"),  # whether the episode outlasts a fall
        ("floor", "f8", 3),  # x and z of its normal; and its height, below which the creature is in a pit
        ("object", "i8"),  # of all parts, the one that is sensed as such; or NOBODY
        ("opponent", "i8"),
        ("slew", "f8"),  # the most that a target moves in a step
        ("phase", "f8"),
        ("frequency", "f8"),
        ("centre", "f8", 3),
        ("load", "f8"),
        ("sliding", "f8"),
        ("settling_work", "f8"),
    ],
    align=True,
)
COLUMNS = np.dtype([(sense, "i8") for sense in SENSES])
PLAN = np.dtype(
    [
        ("inspected", "?"),  # whether sliding is read in this step
        ("needed", "f8"),  # the forecast below which the episode ends here
    ],
    align=True,
)
SAMPLE = np.dtype([("time", "f8"), ("progress", "f8"), ("clearance", "f8"), ("centre", "f8", 3)])
POSE = np.dtype([("touch", "?"), ("centre", "f8", 3), ("axis", "f8", 3), ("across", "f8", 3)], align=True)
MEMBER = np.dtype(
    [
        ("share", "f8"),  # of the body's mass
        ("half_length", "f8"),
        ("ends", "f8", (2, 2)),  # x and y of each at the last sample
        ("advance", "f8", 2),  # of each end toward the goal
    ]
)


class State(NamedTuple):
    readings: Readings
    """Of its own body."""
    all_parts: Records
    """Of every body in the scene."""
    course: Records
    """One record."""
    columns: Records
    """One record: where each sense starts in the observation."""
    pursuit: Records
    bearings: Floats
    members: Records
    """One for each part."""
    limits: Floats
    """One for each hinge."""
    observation: Floats
    commands: Floats
    plan: Records
    """One for each step."""
    angles: Floats
    """By step and joint."""
    samples: Records
    poses: Records
    """By sample and each of `all_parts`; empty unless the objective needs them."""
