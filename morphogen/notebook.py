"""How objects show themselves in a notebook. They cannot import the views, which stand far above them."""

from collections.abc import Callable
from typing import Any

VIEWS: dict[str, Callable[[Any], str]] = {}
"""HTML for an object, by the name of its class. The package fills this in when it is imported."""
