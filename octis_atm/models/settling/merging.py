"""Merging topics that are one theme. Training gives topics one size, so this is what makes them unequal."""

import numpy as np

from octis_atm.models.agglomeration import agglomerate
from octis_atm.models.settling.em import Topics

_BY_SIZE = 0.3  # higher merges small topics sooner, and loses small themes
_BY_SUPPORT = 0.3  # a topic that few runs found is more likely chance, and goes sooner


def alike_groups(topics: Topics, count: int) -> np.ndarray:
    """Each topic's group. Each merge joins the pair that is most alike, in words and documents, for its size."""
    words, sizes = topics.words.T.copy(), topics.sizes + 1e-9
    proportions = topics.tokens / (topics.tokens.sum(axis=1, keepdims=True) + 1e-9)
    roots, together = np.sqrt(words), (proportions.T @ proportions).astype(np.float64)
    support = topics.support.copy()

    def costs(topic: int, overlaps: np.ndarray) -> np.ndarray:
        shared_documents = together[topic] / np.sqrt(together[topic, topic] * together.diagonal() + 1e-30)
        size = sizes[topic] * sizes / (sizes[topic] + sizes)
        least_support = np.minimum(support[topic], support)
        return (1 - overlaps) * (1 - shared_documents) ** 2 * size**_BY_SIZE * least_support**_BY_SUPPORT

    def join(kept: int, gone: int) -> np.ndarray:
        words[kept] = np.average(words[[kept, gone]], 0, sizes[[kept, gone]])
        roots[kept], sizes[kept] = np.sqrt(words[kept]), sizes[kept] + sizes[gone]
        support[kept] = support[[kept, gone]].max()
        together[kept] += together[gone]
        together[:, kept] += together[:, gone]
        return costs(kept, roots @ roots[kept])

    return agglomerate(np.stack([costs(*pair) for pair in enumerate(roots @ roots.T)]), count, join)


def merged(topics: Topics, count: int) -> Topics:
    return joined(topics, alike_groups(topics, count))


def joined(topics: Topics, groups: np.ndarray) -> Topics:
    members = np.equal.outer(groups, np.arange(groups.max() + 1)).astype(np.float32)

    def mean(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        weighted = members * weights[:, None]
        return values @ (weighted / weighted.sum(axis=0)).astype(values.dtype)

    # The anchor is mostly the main part's, whose words belong together.
    sizes = topics.sizes + 1e-6
    leading = sizes**2 * topics.support
    return Topics(
        mean(topics.words, sizes), mean(topics.anchors, leading), mean(topics.support, leading), topics.tokens @ members
    )
