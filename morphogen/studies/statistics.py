"""Statistics that assume no distribution, for the few and skewed scores of a study."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.stats import bootstrap, mannwhitneyu

from morphogen.creature.geometry import Floats

_RESAMPLES, _BATCH = 10_000, 100
# Stands for a failed run's score: below every other, and yet safe to average. A figure near it has no value.
_FAILED = -1e200

Scores = Sequence[float | None]


def _numbers(scores: Scores) -> Floats:
    return np.array([_FAILED if score is None else score for score in scores], dtype=float)


def _figure(value: float) -> float | None:
    return float(value) if value > _FAILED / _RESAMPLES**2 else None


def median_with_interval(scores: Scores) -> dict[str, float | None]:
    """With its 95% percentile bootstrap interval. The resampling is seeded, so a study's figures repeat."""
    values = _numbers(scores)
    low = high = median = float(np.median(values))
    if np.ptp(values):
        options = {"n_resamples": _RESAMPLES, "batch": _BATCH, "method": "percentile", "rng": np.random.default_rng(0)}
        with np.errstate(over="ignore"):
            low, high = bootstrap([values], np.median, **options).confidence_interval
    return {"median": _figure(median), "low": _figure(low), "high": _figure(high)}


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted so that the chance of any false finding among them is within the level."""
    order = np.argsort(p_values)
    adjusted = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return [min(float(adjusted[place]), 1.0) for place in np.argsort(order)]


def against_the_first(samples: dict[str, Scores]) -> list[dict[str, Any]]:
    """Two-sided Mann-Whitney tests of the first sample against each other one."""
    (_, first), *others = [(name, _numbers(scores)) for name, scores in samples.items()]
    tests = [mannwhitneyu(first, values) for _, values in others]
    # Where every value is the same, there is no evidence of a difference.
    p_values = [float(np.nan_to_num(test.pvalue, nan=1.0)) for test in tests]
    return [
        {
            "against": name,
            "p": p,
            "p_holm": adjusted,
            "a12": float(test.statistic) / (len(first) * len(values)),
            "median_gain": _gain(_figure(np.median(first)), _figure(np.median(values))),
        }
        for (name, values), test, p, adjusted in zip(others, tests, p_values, holm(p_values), strict=True)
    ]


def _gain(own: float | None, other: float | None) -> float | None:
    return (own - other) / abs(other) if own is not None and other else None
