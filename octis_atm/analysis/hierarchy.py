"""Which topics belong together, from a saved model alone."""

import numpy as np

from octis_atm.fitted.model import Fitted
from octis_atm.fitted.ranking import unit_rows


def _cosines(fitted: Fitted) -> np.ndarray:
    """Two topics are alike if they favour the same words, and if they turn up in the same documents."""
    profiles = [np.sqrt(fitted.word_probabilities()) - np.sqrt(fitted.mixture.frequencies)]
    if fitted.census is not None:
        profiles.append(np.sqrt(fitted.census.sample.T.astype(np.float64)))
    return np.mean([rows @ rows.T for rows in map(unit_rows, profiles)], axis=0)


def similarities(fitted: Fitted) -> np.ndarray:
    """(K, K), from 0 to 1."""
    return _cosines(fitted).clip(0, 1)


def hierarchy(fitted: Fitted) -> np.ndarray:
    """scipy's linkage matrix: each row joins two topics or groups, the most alike first."""
    from scipy.cluster.hierarchy import linkage

    if fitted.num_topics == 1:
        return np.empty((0, 4))
    distances = np.sqrt(1 - _cosines(fitted).clip(max=1))
    return linkage(distances[np.triu_indices(fitted.num_topics, 1)], "ward")


def groups(fitted: Fitted, count: int) -> list[list[int]]:
    """The topics in each group, where the hierarchy has this many."""
    found = {topic: [topic] for topic in range(fitted.num_topics)}
    joins = hierarchy(fitted)[: fitted.num_topics - count, :2].astype(int).tolist()
    for node, (left, right) in enumerate(joins, fitted.num_topics):
        found[node] = found.pop(left) + found.pop(right)
    return sorted(map(sorted, found.values()))
