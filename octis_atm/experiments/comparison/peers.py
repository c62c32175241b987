"""The usual baselines: tomotopy's Gibbs LDA, and scikit-learn's NMF and k-means on TF-IDF."""

import itertools
from collections.abc import Callable
from typing import ClassVar, Literal, NamedTuple

import numpy as np
import torch

from octis_atm.counts import Counts, column_totals
from octis_atm.fitted.ranking import largest
from octis_atm.settings.base import Settings, setting


def bags_of_words(counts: Counts, vocabulary: list[str]) -> list[list[str]]:
    """For models that take tokens, and ignore their order."""
    words, repeats = np.array(vocabulary, dtype=object), np.ceil(counts.data).astype(int)
    rows = itertools.starmap(slice, itertools.pairwise(counts.indptr))
    return [np.repeat(words[counts.indices[row]], repeats[row]).tolist() for row in rows]


class PeerFit(NamedTuple):
    topics: np.ndarray  # (topics, words), each row a distribution
    transform: Callable[[Counts], np.ndarray]  # to (documents, topics), in proportion to the words that each holds


class Peer(Settings):
    ranking: Literal["distinctive", "probability"] = setting(
        "distinctive", "Rank words by p ln(p / corpus frequency), which reads and scores better, or by p."
    )

    MODULE: ClassVar[str]  # imported before the clock starts
    PACKAGE: ClassVar[str] = "scikit-learn"

    def fit(self, counts: Counts, num_topics: int, seed: int) -> PeerFit:
        raise NotImplementedError

    def top_columns(self, topics: np.ndarray, counts: Counts, count: int) -> list[np.ndarray]:
        if self.ranking == "distinctive":
            frequency = column_totals(counts) + 1e-9
            topics = topics * np.log(topics * frequency.sum() / frequency + 1e-12)
        return [largest(topic, count) for topic in topics]


class GibbsLDA(Peer):
    MODULE = PACKAGE = "tomotopy"

    iterations: int = setting(1000, "Gibbs sweeps.", ge=1)
    alpha: float = setting(0.1, "The prior on each of a document's topics, at the start.", gt=0)
    alpha_sum: float | None = setting(None, "In place of alpha: its sum over the topics, as in 50/K.", gt=0)
    eta: float = setting(0.01, "The prior on a topic's words.", gt=0)
    optim_interval: int = setting(10, "Sweeps between updates of alpha; 0 keeps it fixed.", ge=0)

    def fit(self, counts: Counts, num_topics: int, seed: int) -> PeerFit:
        import tomotopy

        numerals = list(map(str, range(counts.shape[1])))
        alpha, threads = self.alpha_sum / num_topics if self.alpha_sum else self.alpha, torch.get_num_threads()
        model = tomotopy.LDAModel(k=num_topics, alpha=alpha, eta=self.eta, seed=seed + 1)
        model.optim_interval = self.optim_interval
        for words in filter(None, bags_of_words(counts, numerals)):
            model.add_doc(words)
        model.train(self.iterations, workers=threads)
        topics = np.zeros((num_topics, counts.shape[1]))
        topics[:, list(map(int, model.used_vocabs))] = [model.get_topic_word_dist(k) for k in range(num_topics)]

        def transform(matrix: Counts) -> np.ndarray:
            theta, has_words = np.zeros((matrix.shape[0], num_topics)), np.diff(matrix.indptr) > 0
            documents = list(map(model.make_doc, bags_of_words(matrix[has_words], numerals)))
            theta[has_words] = model.infer(documents, iterations=50, workers=threads)[0]
            return theta

        return PeerFit(topics, transform)


class TfidfNMF(Peer):
    MODULE = "sklearn.decomposition"

    init: Literal["nndsvda", "nndsvd", "nndsvdar", "random"] = setting("nndsvda", "As in scikit-learn.")
    max_iter: int = setting(200, "As in scikit-learn.", ge=1)

    def fit(self, counts: Counts, num_topics: int, seed: int) -> PeerFit:
        from sklearn.decomposition import NMF
        from sklearn.feature_extraction.text import TfidfTransformer

        tfidf, model = TfidfTransformer(), NMF(num_topics, init=self.init, max_iter=self.max_iter, random_state=seed)
        model.fit(tfidf.fit_transform(counts))
        sizes = model.components_.sum(axis=1) + 1e-12
        return PeerFit(model.components_ / sizes[:, None], lambda new: model.transform(tfidf.transform(new)) * sizes)


class TfidfKMeans(Peer):
    """A document belongs wholly to its nearest centre."""

    MODULE = "sklearn.cluster"

    n_init: int = setting(3, "As in scikit-learn.", ge=1)

    def fit(self, counts: Counts, num_topics: int, seed: int) -> PeerFit:
        from sklearn.cluster import KMeans
        from sklearn.feature_extraction.text import TfidfTransformer

        tfidf, model = TfidfTransformer(), KMeans(num_topics, n_init=self.n_init, random_state=seed)
        centres = np.maximum(0, model.fit(tfidf.fit_transform(counts)).cluster_centers_)
        topics = centres / (centres.sum(axis=1, keepdims=True) + 1e-12)
        return PeerFit(topics, lambda new: np.eye(num_topics)[model.predict(tfidf.transform(new))])


PEERS: dict[str, type[Peer]] = {"tomotopy.LDA": GibbsLDA, "sklearn.NMF": TfidfNMF, "sklearn.KMeans": TfidfKMeans}
