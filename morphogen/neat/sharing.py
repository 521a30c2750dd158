"""Explicit fitness sharing, on ranks so that the scale and sign of fitness do not matter."""

from collections.abc import Sequence

import numpy as np

from morphogen.creature.geometry import Floats


def ranks(values: Sequence[float], ascending: Floats) -> Floats:
    """From 0 to 1, among all values in `ascending`. Ties get the middle of the ranks that they span."""
    return (np.searchsorted(ascending, values, "left") + np.searchsorted(ascending, values, "right")) / (
        2 * len(ascending)
    )


def offspring_quotas(
    fitnesses: Sequence[Sequence[float]], total: int, pressure: float, shelter: Sequence[float] = ()
) -> list[int]:
    """Divide `total` places among species, given the fitness of each one's members.

    Each member's weight is divided by the size of its species, so a species gains nothing by
    being large. `shelter` is the share of all places that each gets first, whatever its fitness.
    """
    everyone = np.sort(np.concatenate(fitnesses))
    shares = np.empty(len(fitnesses))
    for index, members in enumerate(fitnesses):
        shares[index] = np.mean(ranks(members, everyone) ** pressure)
    exact = total * (1 - sum(shelter)) * shares / shares.sum()
    if shelter:
        exact += total * np.array(shelter)
    quotas = np.floor(exact).astype(int)
    quotas[np.argsort(quotas - exact, kind="stable")[: total - quotas.sum()]] += 1
    # The best individual's species keeps a place, however badly its other members did.
    leader = int(np.argmax([max(members) for members in fitnesses]))
    if quotas[leader] == 0:
        quotas[np.argmax(quotas)] -= 1
        quotas[leader] = 1
    return [int(quota) for quota in quotas]
