"""Settings of the physics."""

from typing import Annotated

from pydantic import AfterValidator, Field

from morphogen.creature.brain import CONTROL_HZ
from morphogen.creature.part import Name
from morphogen.schema import AnyCase, Settings

MIN_HZ = 60
GRAVITY = 9.81


def _whole_substeps(hz: int) -> int:
    if hz % CONTROL_HZ:
        nearest = round(hz / CONTROL_HZ) * CONTROL_HZ
        raise ValueError(f"it should be a multiple of the control rate, {CONTROL_HZ}; the nearest is {nearest}")
    return hz


StepRate = Annotated[int, Field(ge=MIN_HZ, le=9600), AfterValidator(_whole_substeps)]


class Physics(Settings):
    """The engine and the motors."""

    engine: Annotated[Name, AnyCase] = "pybullet"
    """The judge, which gives every reported figure: `pybullet`, `mujoco`, or the name of an engine of your own."""
    hz: StepRate = 240
    """Physics steps per second; a multiple of the control rate, 30."""
    iterations: int = Field(default=20, ge=1, le=1000)
    """Most iterations of the constraint solver in each step."""
    servo_time: float = Field(default=0.04, ge=0.02, le=1)
    """Time constant with which a joint follows its target if torque allows, in s."""
    joint_speed: float = Field(default=10.0, gt=0, le=100)
    """Fastest that a joint's target can move, in rad/s."""

    def in_other_engine(self) -> "Physics":
        return self.model_copy(update={"engine": "mujoco" if self.engine == "pybullet" else "pybullet"})
