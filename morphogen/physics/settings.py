"""Settings of the physics."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from morphogen.schema import AnyCase, Settings

CONTROL_HZ = 30
CONTROL_STEP = 1 / CONTROL_HZ
MIN_HZ = 60
GRAVITY = 9.81

Engine = Literal["pybullet", "mujoco"]


class Physics(Settings):
    """The engine and the motors."""

    engine: Annotated[Engine, AnyCase] = "pybullet"
    """`pybullet`, or `mujoco`, which is faster and needs the extra of that name."""
    hz: int = Field(default=240, ge=MIN_HZ, le=9600)
    """Physics steps per second; a multiple of the control rate, 30."""
    iterations: int = Field(default=20, ge=1, le=1000)
    """Most iterations of the constraint solver in each step."""
    servo_time: float = Field(default=0.04, ge=0.02, le=1)
    """Time constant with which a joint follows its target if torque allows, in s."""
    joint_speed: float = Field(default=10.0, gt=0, le=100)
    """Fastest that a joint's target can move, in rad/s."""

    @field_validator("hz")
    @classmethod
    def _whole_substeps(cls, hz: int) -> int:
        if hz % CONTROL_HZ:
            nearest = round(hz / CONTROL_HZ) * CONTROL_HZ
            raise ValueError(f"it should be a multiple of the control rate, {CONTROL_HZ}; the nearest is {nearest}")
        return hz

    def in_other_engine(self) -> "Physics":
        return self.model_copy(update={"engine": "mujoco" if self.engine == "pybullet" else "pybullet"})
