"""The engines by name. Each is imported when it is first used."""

from functools import cache
from importlib.metadata import PackageNotFoundError, version
from typing import get_args

from morphogen.errors import InputError
from morphogen.physics.settings import Engine
from morphogen.physics.simulation import Simulation


@cache
def installed_engines() -> dict[Engine, str]:
    """The version of each."""
    found = {}
    for engine in get_args(Engine):
        try:
            found[engine] = version(engine)
        except PackageNotFoundError:
            continue
    return found


@cache
def software() -> dict[str, str]:
    """The version of each package on which a score depends."""
    return {name: version(name) for name in ("morphogen", *installed_engines(), "numpy")}


def check_installed(engine: Engine) -> None:
    if engine not in installed_engines():
        raise InputError(
            f"the engine '{engine}' is not installed; run: pip install \"morphogen[{engine}]\", "
            "or keep to the other with --set physics.engine=pybullet"
        )


def open_simulation(engine: Engine) -> Simulation:
    check_installed(engine)
    if engine == "mujoco":
        from morphogen.physics.mujoco import MujocoSimulation

        return MujocoSimulation()
    from morphogen.physics.bullet import BulletSimulation

    return BulletSimulation()
