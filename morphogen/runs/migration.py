"""Reading the settings of format 1, as releases up to 0.3.1 wrote them."""

from collections.abc import Mapping
from typing import Any

from morphogen.encodings.settings import EncodingSettings
from morphogen.schema import merge, to_data

FORMAT_1_MUTATION = {
    **dict.fromkeys(
        ("duplicate_segment", "duplicate_trunk", "duplicate_tip", "duplicate_digit", "duplicate_limb"), 0.0
    ),
    **dict.fromkeys(("duplicate_midline", "delete_module", "change_shape", "change_joint", "diverge", "prune"), 0.0),
    "copies": "free",
    "duplicate_gene": 0.2,
    "duplicate_cluster": 0.02,
    "delete": 0.1,
    "connect": 0.02,
    "shift_condition": 0.1,
    "change_digits": 0.01,
    "refine_step": 0.025,
    "refine_scatter": 0.0,
    "refine_diverge": 0.0,
}
FORMAT_1_DEFAULTS = {
    "selection": {"screen": False, "finalists": 12},
    "population": {"size": 100, "species_by": "genes", "species": 7, "warm_up": 50}
    | {"proof": 1, "refine": 0.35, "stride": 0.0},
    "founders": {"segments": [2, 6], "limb_parts": [1, 3]},
    "mutation": FORMAT_1_MUTATION,
    "encoding": {"max_genes": 64},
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
