"""Looking up the code behind a name: bundled, or registered by the user.

Files hold only names. Code comes from the user's program, or from `--plugin`.
"""

import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from morphogen.errors import InputError, MorphogenError, suggest
from morphogen.fingerprint import fingerprint, source_file

T = TypeVar("T")
C = TypeVar("C")

_REGISTRIES: dict[str, "Registry[Any]"] = {}


@dataclass(frozen=True)
class Plugin:
    """A user's code with its name. It can be sent to a worker."""

    registry_module: str
    seam: str
    name: str
    code: Any
    origin: dict[str, str | None]
    """The `fingerprint` of the code, and its `file`, as they are in the user's own process."""

    def install(self) -> None:
        """Make it known by name in this process."""
        __import__(self.registry_module)
        _REGISTRIES[self.seam].own[self.name] = self.code
        _REGISTRIES[self.seam].installed[self.name] = self


class Registry(Generic[T]):
    def __init__(self, module: str, seam: str, bundled: Mapping[str, T]) -> None:
        self._module, self.seam, self.bundled = module, seam, bundled
        self.own: dict[str, T] = {}
        self.installed: dict[str, Plugin] = {}
        _REGISTRIES[seam] = self

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and (name in self.bundled or name in self.own)

    def __iter__(self) -> Iterator[str]:
        return iter([*self.bundled, *self.own])

    def get(self, name: str, setting: str) -> T:
        """`setting` says where the user wrote the name."""
        if name not in self:
            raise InputError(
                f"{setting} = {name!r:.60} is unknown; {suggest(str(name), self)} "
                "(if it is your own, load its code with --plugin FILE.py)"
            )
        return self.own[name] if name in self.own else self.bundled[name]

    def settings_class(self, name: str, setting: str, base: type[C]) -> type[C]:
        return getattr(self.get(name, setting), "Settings", base)

    def plugins(self, name: str) -> list[Plugin]:
        """The plug-in of that name; none if the name is a bundled one."""
        if name not in self.own:
            return []
        code, installed = self.own[name], self.installed.get(name)
        if installed and installed.code is code:
            return [installed]
        origin = {"fingerprint": fingerprint(code), "file": source_file(code)}
        return [Plugin(self._module, self.seam, name, code, origin)]

    def decorator(self, name: str, accept: Callable[[C], T]) -> Callable[[C], C]:
        """`accept` checks the user's function or class, and returns what to keep of it."""
        if not isinstance(name, str) or not name or name.lower() in self.bundled:
            raise InputError(f'give your {self.seam} a name that no bundled one has, as in @mg.{self.seam}("mine")')

        def register(code: C) -> C:
            if not callable(code):
                raise InputError(f"the {self.seam} '{name}' should be a function or a class, not {code!r:.60}")
            self.own[name.lower()] = accept(code)
            return code

        return register


def check_methods(code: object, seam: str, name: str, methods: Mapping[str, str]) -> None:
    """`methods` gives the arguments of each method that the seam needs."""
    for method, arguments in methods.items():
        expected = f"a method {method}({', '.join(filter(None, ['self', arguments]))})"
        if not callable(function := getattr(code, method, None)):
            raise broken(seam, name, method, "is missing", expected)
        unbound = isinstance(code, type) and inspect.isfunction(inspect.getattr_static(code, method))
        try:
            inspect.signature(function).bind(*["self"] * unbound, *arguments.split())
        except TypeError:
            raise broken(seam, name, method, f"takes {inspect.signature(function)}", expected) from None


def check_class(code: type, seam: str, name: str, methods: Mapping[str, str], settings: type) -> None:
    """For a class that is made with its settings, which may extend `settings`."""
    check_methods(code, seam, name, methods)
    own = getattr(code, "Settings", settings)
    if not (isinstance(own, type) and issubclass(own, settings)):
        raise broken(seam, name, "Settings", f"is {own!r:.60}", f"a subclass of mg.{settings.__name__}")


def broken(seam: str, name: str, method: str, fault: str, expected: str) -> InputError:
    return InputError(f"the {seam} '{name}' breaks its contract: {method} {fault}; expected {expected}")


@contextmanager
def blamed_on(seam: str, name: str, method: str = "") -> Iterator[None]:
    """Name the code that raised, and the line in it."""
    try:
        yield
    except Exception as error:
        trace = error.__traceback__
        # The first two frames are this one and its caller's. The next belongs to the code that was called.
        for _ in range(2):
            trace = trace and trace.tb_next
        place = f" ({trace.tb_frame.f_code.co_filename}, line {trace.tb_lineno})" if trace else ""
        where = f" in {method}" if method else ""
        kind = InputError if method else MorphogenError
        raise kind(f"the {seam} '{name}' failed{where} with {type(error).__name__}: {error}{place}") from error
