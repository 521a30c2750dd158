"""Statistics that assume no distribution, for the few and skewed scores of a study."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.stats import mannwhitneyu

_RESAMPLES = 10_000


def median_with_interval(values: Sequence[float]) -> dict[str, float]:
    """With its 95% percentile bootstrap interval. The resampling is seeded, so a study's figures repeat."""
    rng = np.random.default_rng(0)
    medians = [np.median(rng.choice(values, (_RESAMPLES // 100, len(values))), axis=1) for _ in range(100)]
    low, high = np.quantile(medians, [0.025, 0.975]).tolist()
    return {"median": float(np.median(values)), "low": low, "high": high}


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted so that the chance of any false finding among them is within the level."""
    order = np.argsort(p_values)
    adjusted = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return [min(float(adjusted[place]), 1.0) for place in np.argsort(order)]


def against_the_first(samples: dict[str, Sequence[float]]) -> list[dict[str, Any]]:
    """Two-sided Mann-Whitney tests of the first sample against each other one."""
    (_, first), *others = samples.items()
    tests = [mannwhitneyu(first, values) for _, values in others]
    # Where every value is the same, there is no evidence of a difference.
    p_values = [float(np.nan_to_num(test.pvalue, nan=1.0)) for test in tests]
    return [
        {
            "against": name,
            "p": p,
            "p_holm": adjusted,
            "a12": float(test.statistic) / (len(first) * len(values)),
            "median_gain": float((np.median(first) - other) / abs(other)) if (other := np.median(values)) else None,
        }
        for (name, values), test, p, adjusted in zip(others, tests, p_values, holm(p_values), strict=True)
    ]
