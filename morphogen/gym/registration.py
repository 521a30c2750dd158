"""Making our ids known to Gymnasium, without importing it in programs that never use it."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType
from typing import Any

from morphogen.bundled import bundled


def register_with_gymnasium() -> None:
    """At once if it is imported already, and otherwise as soon as it is."""
    if "gymnasium" in sys.modules:
        _register()
    else:
        sys.meta_path.insert(0, _AfterGymnasium())


class _AfterGymnasium:
    """An import hook that finds nothing itself. It adds our registration to the loading of Gymnasium."""

    def __init__(self) -> None:
        self._searching = False

    def find_spec(self, name: str, path: Any = None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name != "gymnasium" or self._searching:
            return None
        self._searching = True
        try:
            spec: Any = find_spec(name)
        finally:
            self._searching = False
        if spec is not None:
            load = spec.loader.exec_module

            def load_and_register(module: ModuleType) -> None:
                load(module)
                _register()

            spec.loader.exec_module = load_and_register
        return spec  # type: ignore[no-any-return]


class _ImportOnArrival:
    def __reduce__(self) -> tuple[Any, ...]:
        return _arrive, ()


def _arrive() -> _ImportOnArrival:
    """To find this function, the new process has had to import the package."""
    return _ImportOnArrival()


def _register() -> None:
    import multiprocessing

    registration = import_module("gymnasium.envs.registration")
    limit = registration.WrapperSpec("EpisodeLength", "morphogen.gym.environment:EpisodeLength", {})
    for task in bundled("tasks"):
        name, entry_point = f"morphogen/{task.title()}-v0", "morphogen.gym.environment:LocomotionEnv"
        registration.register(name, entry_point, additional_wrappers=(limit,), kwargs={"task": task})
    # A vector environment may spawn processes that get only `lambda: gymnasium.make(id)`. This is the one thing
    # that multiprocessing hands to every child.
    multiprocessing.current_process()._config["morphogen"] = _ImportOnArrival()  # type: ignore[attr-defined]
