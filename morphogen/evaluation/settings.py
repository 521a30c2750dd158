"""Settings of how creatures are scored during a run, and at its end."""

from typing import Annotated, Literal

from pydantic import Field

from morphogen.physics.settings import StepRate
from morphogen.schema import AnyCase, Settings


class SelectionSettings(Settings):
    """Keeping luck and the simulator out of the result, at the least cost."""

    screen: bool = True
    """Whether a cheap trial in MuJoCo ranks each generation, while the judge, `physics.engine`, checks its leaders."""
    screen_hz: StepRate = 120
    """Physics steps per second in the screen, unless `physics.hz` is lower."""
    screen_iterations: int = Field(default=10, ge=1, le=1000)
    """Most iterations of the screen's constraint solver in each step."""
    screen_share: float = Field(default=0.6, gt=0, le=1)
    """Share of a task's duration that the screen runs if the score is a speed on a straight course; at least 4 s."""
    judged: int = Field(default=1, ge=1, le=1000)
    """Leaders that the judge checks in each screened generation."""
    coarsest_step: float = Field(default=2.0, ge=1, le=16)
    """Each generation with no screen draws a physics step between that of `physics.hz` and this many times it."""
    both_engines: bool = False
    """Whether the judge's trials during the run, and the final trials, take turns in PyBullet and MuJoCo."""
    combine: Annotated[Literal["mean", "min"], AnyCase] = "mean"
    """How the scores on several tasks make one fitness."""
    stop_early: bool = True
    """Whether a newborn's trial ends once it is forecast to fall short of its parents. Single tasks only."""
    race_finals: bool = True
    """Whether the worse half of the finalists drop out after a quarter of the final trials, and again after half."""
    finalists: int = Field(default=4, ge=1, le=1000)
    """Individuals that compete for champion at the end."""
    final_trials: int = Field(default=8, ge=1, le=1000)
    """Fresh trials on which the finalists are compared."""
    held_out_trials: int = Field(default=20, ge=1, le=1000)
    """Further fresh trials that give the champion's reported fitness."""
    elite_trials: int = Field(default=3, ge=1, le=1000)
    """Held-out trials that give each elite's reported fitness, if the search keeps any."""
    verify_trials: int = Field(default=16, ge=0, le=1000)
    """How many of its held-out trials the champion's verification repeats under other conditions; 0 leaves it out."""
