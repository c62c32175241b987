"""The topics that several runs agree on."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

_FARTHEST_IN_A_GROUP = 0.6  # mean cosine distance


def pool(runs: list[np.ndarray], count: int) -> tuple[np.ndarray, np.ndarray]:
    """From each run's topics (V, T): the means of the `count` largest groups of like topics, and their sizes."""
    topics = np.concatenate(runs, axis=1)
    if topics.shape[1] <= count:
        return topics, np.ones(topics.shape[1])
    unit = topics / np.linalg.norm(topics, axis=0)
    tree = linkage(squareform(np.maximum(0, 1 - unit.T @ unit), checks=False), "average")
    groups = fcluster(tree, _FARTHEST_IN_A_GROUP, "distance")
    if groups.max() < count:
        # By the order of the merges, since equal distances would give too few groups.
        groups = fcluster(tree, len(unit.T) - count - 0.5, "monocrit", monocrit=np.arange(len(tree), dtype=float))
    sizes = np.bincount(groups)
    chosen = np.argsort(-sizes, kind="stable")[:count]
    return topics @ (np.equal.outer(groups, chosen) / sizes[chosen]).astype(np.float32), sizes[chosen].astype(float)
