"""An event with many articles is found as several topics, which are merged by how alike their articles are."""

import numpy as np
from sklearn.feature_extraction.text import TfidfTransformer

from octis_atm.counts import Counts
from octis_atm.fitted.model import Fitted


def tightest_groups(sums: np.ndarray, count: int) -> np.ndarray:
    """Ward's method on the sphere: each row's group, for rows that are sums of unit vectors.

    A sum's length is its members' total cosine with their centre. Each merge loses the least of that.
    """
    gram, groups = sums @ sums.T, np.arange(len(sums))
    lengths = np.sqrt(gram.diagonal())

    def losses(row: int) -> np.ndarray:
        joined = np.sqrt(lengths[row] ** 2 + lengths**2 + 2 * gram[row])
        others = (groups == np.arange(len(groups))) & (groups != row)
        return np.where(others, lengths[row] + lengths - joined, np.inf)

    loss = np.stack([losses(row) for row in range(len(sums))])
    for _ in range(len(sums) - count):
        kept, gone = divmod(int(loss.argmin()), len(loss))
        gram[kept] += gram[gone]
        gram[:, kept] += gram[:, gone]
        lengths[kept], groups[groups == gone] = np.sqrt(gram[kept, kept]), kept
        loss[gone] = loss[:, gone] = np.inf
        loss[kept] = loss[:, kept] = losses(kept)
    return np.unique(groups, return_inverse=True)[1]


def merge_topics(fitted: Fitted, counts: Counts, theta: np.ndarray, count: int) -> Fitted:
    """The ATM with `count` topics, from joining those whose articles are most alike."""
    memberships = theta**2 / (theta**2).sum(axis=1, keepdims=True)
    groups = tightest_groups((TfidfTransformer(sublinear_tf=True).fit_transform(counts).T @ memberships).T, count)
    return fitted.regrouped(groups)
