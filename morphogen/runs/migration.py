"""Reading the settings of format 1, as releases up to 0.3.1 wrote them."""

from collections.abc import Mapping
from typing import Any

from morphogen.encodings.settings import EncodingSettings
from morphogen.schema import merge, to_data

FORMAT_1_DEFAULTS = {
    "selection": {"screen": False, "finalists": 12},
    "population": {"size": 100, "species": 7, "warm_up": 50, "proof": 1, "refine": 0.35, "stride": 0.0},
    "founders": {"segments": [2, 6], "limb_parts": [1, 3]},
    "mutation": {"refine_step": 0.025},
}
"""Where they differ from today's. With them, a stored run or study goes on by the method that it began with."""


def without_retired(settings: Mapping[str, Any]) -> dict[str, Any]:
    tables = merge({}, settings)
    if isinstance(tables.get("selection"), dict):
        tables["selection"].pop("reuse_scores", None)
    return tables


def stored_format_1(settings: Mapping[str, Any]) -> dict[str, Any]:
    return merge(FORMAT_1_DEFAULTS, without_retired(settings))


def file_format_1(settings: Mapping[str, Any]) -> dict[str, Any]:
    """`init` spelt out the whole of `encoding`. What is still at its default there is no choice of the user's."""
    tables, defaults = without_retired(settings), to_data(EncodingSettings())
    encoding = tables.get("encoding")
    if isinstance(encoding, dict) and encoding.keys() >= defaults.keys():
        tables["encoding"] = {key: value for key, value in encoding.items() if defaults.get(key) != value}
    return tables
