"""ATM's topics are all about one size, and events are not: a large one is found several times."""

from dataclasses import replace

import numpy as np
import torch
from scipy.cluster.hierarchy import cut_tree, linkage
from sklearn.feature_extraction.text import TfidfTransformer

from octis_atm.corpus.counts import Counts
from octis_atm.models.atm.documents import word_votes
from octis_atm.models.atm.reals import raised
from octis_atm.models.fitted import Fitted
from octis_atm.ops.batch import SparseCounts


def merge_topics(fitted: Fitted, counts: Counts, theta: np.ndarray, count: int) -> Fitted:
    """The ATM with `count` topics, from joining those whose articles are most alike."""
    articles = (TfidfTransformer(sublinear_tf=True).fit_transform(counts).T @ theta**2).T
    groups = cut_tree(linkage(articles, "average", "cosine"), count)[:, 0]
    shares = fitted.arrays["topic_shares"] * (groups == np.arange(count)[:, None])
    means = shares / shares.sum(axis=1, keepdims=True)
    arrays = {name: (means @ fitted.arrays[name]).astype(np.float32) for name in ("topics", "topic_embeddings")}
    weighed = SparseCounts.from_matrix(counts)
    weighed = weighed._replace(counts=raised(weighed.counts, fitted.settings["tf_power"]))
    arrays["word_votes"] = word_votes(weighed, torch.from_numpy(arrays["topics"].T.copy())).numpy()
    arrays["topic_shares"] = shares.sum(axis=1)
    return replace(fitted, arrays=fitted.arrays | arrays)
