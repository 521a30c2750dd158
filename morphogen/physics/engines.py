"""The engines by name. Each is imported when it is first used."""

import platform
from collections.abc import Callable
from functools import cache
from importlib.metadata import PackageNotFoundError, packages_distributions, version
from typing import TypeVar

from morphogen.physics.engine import Engine
from morphogen.registry import Registry, check_methods

E = TypeVar("E", bound=Callable[[], Engine])

EngineMaker = Callable[[], Engine]
_METHODS = {"build": "scene, physics", "step": "sliding", "read": "wanted", "close": ""}


def _pybullet() -> Engine:
    from morphogen.physics.bullet import BulletEngine

    return BulletEngine()


def _mujoco() -> Engine:
    from morphogen.physics.mujoco import MujocoEngine

    return MujocoEngine()


ENGINES = Registry[EngineMaker](__name__, "engine", {"pybullet": _pybullet, "mujoco": _mujoco})


def engine(name: str) -> Callable[[E], E]:
    """Decorate a class that has the methods of `Engine`, and takes no arguments."""

    def accept(code: E) -> EngineMaker:
        check_methods(code, "engine", name, _METHODS)
        return code

    return ENGINES.decorator(name, accept)


def engine_named(name: str) -> EngineMaker:
    return ENGINES.get(name, "physics.engine")


@cache
def software() -> dict[str, str]:
    """The version of each package on which a score depends."""
    return {name: _version_of(name) for name in ("morphogen", *ENGINES.bundled, "numpy", "numba")}


def _version_of(module: str) -> str:
    """A rebuild of an engine may give the same module under another name. Looking for that is slow."""
    try:
        return version(module)
    except PackageNotFoundError:
        return ", ".join(f"{name} {version(name)}" for name in packages_distributions().get(module, ())) or "unknown"


def current_versions() -> dict[str, str]:
    return software() | {"python": platform.python_version(), "platform": f"{platform.system()} {platform.machine()}"}
