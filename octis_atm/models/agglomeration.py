"""Joining things into groups, the cheapest pair first."""

from collections.abc import Callable

import numpy as np


def agglomerate(costs: np.ndarray, count: int, join: Callable[[int, int], np.ndarray]) -> np.ndarray:
    """Each thing's group, of `count`. `costs` has every pair's, and is overwritten.

    `join(kept, gone)` adds the second to the first, and returns the new costs between `kept` and every thing.
    """
    things = np.arange(len(costs))
    groups = things.copy()
    np.fill_diagonal(costs, np.inf)
    for _ in range(len(costs) - count):
        kept, gone = divmod(int(costs.argmin()), len(costs))
        groups[groups == gone] = kept
        costs[gone] = costs[:, gone] = np.inf
        costs[kept] = costs[:, kept] = np.where((groups == things) & (things != kept), join(kept, gone), np.inf)
    return np.unique(groups, return_inverse=True)[1]
