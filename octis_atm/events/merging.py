"""An event with many articles is found as several topics, which are merged by how alike their articles are."""

from dataclasses import replace

import numpy as np
from sklearn.feature_extraction.text import TfidfTransformer

from octis_atm.counts import Counts
from octis_atm.fitted.mixture import Mixture
from octis_atm.fitted.model import Fitted
from octis_atm.models.agglomeration import agglomerate

_REASSIGNMENTS = 3


def tightest_groups(sums: np.ndarray, count: int) -> np.ndarray:
    """Ward's method on the sphere: each row's group, for rows that are sums of unit vectors.

    A sum's length is its members' total cosine with their centre. Each merge loses the least of that.
    """
    gram = sums @ sums.T
    lengths = np.sqrt(gram.diagonal())

    def losses(row: int) -> np.ndarray:
        return lengths[row] + lengths - np.sqrt(lengths[row] ** 2 + lengths**2 + 2 * gram[row])

    def join(kept: int, gone: int) -> np.ndarray:
        gram[kept] += gram[gone]
        gram[:, kept] += gram[:, gone]
        lengths[kept] = np.sqrt(gram[kept, kept])
        return losses(kept)

    return agglomerate(np.stack([losses(row) for row in range(len(sums))]), count, join)


def reassigned(vectors: Counts, events: np.ndarray, count: int) -> np.ndarray:
    """Each article moves to the event whose other articles are most like it. One that is alone stays."""
    for _ in range(_REASSIGNMENTS):
        own = np.equal.outer(events, np.arange(count))
        sums = vectors.T @ own.astype(np.float32)
        products = vectors @ sums
        squared_lengths = (sums**2).sum(axis=0) - own * (2 * products - 1)
        cosines = (products - own) / np.sqrt(np.maximum(squared_lengths, 1e-6))
        events = np.where(own.sum(axis=0)[events] > 1, cosines.argmax(axis=1), events)
    return events


def merge_topics(fitted: Fitted, counts: Counts, theta: np.ndarray, count: int) -> Fitted:
    """The ATM with `count` topics, from joining those whose articles are most alike."""
    present = np.diff(counts.indptr) > 0
    counts, theta = counts[present], theta[present]
    vectors = TfidfTransformer(sublinear_tf=True).fit_transform(counts)
    groups = tightest_groups((vectors.T @ (theta**2 / (theta**2).sum(axis=1, keepdims=True))).T, count)
    events = reassigned(vectors, (theta @ np.equal.outer(groups, np.arange(count))).argmax(axis=1), count)
    usage = counts.sqrt().T @ np.equal.outer(events, np.arange(count)).astype(np.float32)
    return replace(fitted.regrouped(groups), mixture=Mixture.of_usage(usage), topic_of_part=np.arange(count))
