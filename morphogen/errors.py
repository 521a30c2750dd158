"""The errors that users meet. Their messages are complete, so they need no traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class MorphogenError(Exception):
    """The work could not be finished."""


class InputError(MorphogenError, ValueError):
    """A file, setting or argument is wrong."""


def suggest(word: str, valid: Iterable[str]) -> str:
    """Name the valid word nearest to `word`, or list the choices if none is near."""
    choices = list(valid)
    if nearest := get_close_matches(word[:100].lower(), choices, n=1):
        return f"did you mean '{nearest[0]}'?"
    return "choose from " + ", ".join(choices[:30])
