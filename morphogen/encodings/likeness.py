"""Blending and comparing any two values of one type, for encodings that do not say how."""

from typing import Any


def blended(first: Any, second: Any, share: float) -> Any:
    """Of plain data: real numbers lie between the two, and all else comes from the nearer."""
    if isinstance(first, float) and isinstance(second, float):
        # Ranges are unknown here, so a blend never goes beyond its parents.
        low, high = sorted((first, second))
        return min(max(first + share * (second - first), low), high)
    if isinstance(first, dict) and isinstance(second, dict) and first.keys() == second.keys():
        return {key: blended(value, second[key], share) for key, value in first.items()}
    if isinstance(first, list) and isinstance(second, list) and len(first) == len(second):
        return [blended(one, other, share) for one, other in zip(first, second, strict=True)]
    return first if share < 0.5 else second


def difference(first: Any, second: Any) -> float:
    """Of plain data: the mean distance between real numbers, where any other mismatch counts as 1."""
    gaps = _gaps(first, second)
    return sum(gaps) / max(len(gaps), 1)


def _gaps(first: Any, second: Any) -> list[float]:
    if isinstance(first, float) and isinstance(second, float):
        return [abs(first - second)]
    if isinstance(first, dict) and isinstance(second, dict):
        return [gap for key in first | second for gap in _gaps(first.get(key), second.get(key))]
    if isinstance(first, list) and isinstance(second, list):
        matched = [gap for one, other in zip(first, second, strict=False) for gap in _gaps(one, other)]
        return matched + [1.0] * abs(len(first) - len(second))
    return [float(first != second)]


def largest_whole_number(data: Any) -> int:
    if isinstance(data, dict | list):
        return max(map(largest_whole_number, data.values() if isinstance(data, dict) else data), default=0)
    return data if isinstance(data, int) else 0
