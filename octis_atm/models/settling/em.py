"""Settling: variational EM on the documents, held near the topics that training found."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from octis_atm.counts import Counts, column_totals
from octis_atm.fitted.mixture import BACKGROUND, Mixture

_STEPS_IN_A_ROUND = 3
_SMOOTHING = 0.05  # tokens that each topic is given, for each word of the vocabulary, in the corpus's frequencies
_FREQUENCIES_AT_THE_START = 0.1
_FINAL_BACKGROUND, _LEAST_LIFT = 0.5, 0.01


class Topics(NamedTuple):
    """Arrays of words are (V, K), and each column is a distribution."""

    words: np.ndarray
    anchors: np.ndarray  # what training found
    support: np.ndarray  # (K,): how many trained topics stand behind each
    tokens: np.ndarray  # (documents, K)

    @property
    def sizes(self) -> np.ndarray:
        return self.tokens.sum(axis=0, dtype=np.float64)

    def reordered(self, order: np.ndarray) -> "Topics":
        return Topics(*(np.ascontiguousarray(values[..., order]) for values in self))


def distributions(columns: np.ndarray) -> np.ndarray:
    return columns / np.maximum(columns.sum(axis=0, dtype=np.float64), 1e-30).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Settler:
    counts: Counts  # their square roots, so that one repeated word does not fill a topic
    frequencies: np.ndarray
    pull: float  # towards the anchors, as a share of what the documents say

    @classmethod
    def of(cls, counts: Counts, pull: float) -> "Settler":
        roots = sparse.csr_matrix((np.sqrt(counts.data), counts.indices, counts.indptr), shape=counts.shape)
        return cls(roots, distributions(column_totals(roots).astype(np.float32) + 0.01), pull)

    def on_rows(self, rows: slice) -> "Settler":
        return replace(self, counts=self.counts[rows])

    def start(self, anchors: np.ndarray, support: np.ndarray) -> Topics:
        words = (1 - _FREQUENCIES_AT_THE_START) * anchors + _FREQUENCIES_AT_THE_START * self.frequencies[:, None]
        return Topics(words, anchors, support, np.ones((self.counts.shape[0], len(support)), np.float32))

    def mixture(self, topics: Topics) -> Mixture:
        return Mixture.of(topics.words.T, self.frequencies, topics.sizes)

    def final_mixture(self, topics: Topics) -> Mixture:
        """For new documents: the words that each topic's documents really use, smoothed by those of all topics alike.

        With the corpus's frequencies as background, a small topic would explain the largest theme's words.
        """
        mixture = self.mixture(topics)
        counts = mixture.estimate(self.counts, _STEPS_IN_A_ROUND, topics.tokens, by_word=True).word_tokens
        used = distributions(counts * mixture.lifts + 1e-3 * self.frequencies[:, None])
        smoothed = (1 - _FINAL_BACKGROUND) * used + _FINAL_BACKGROUND * used.mean(axis=1, keepdims=True)
        return replace(mixture, lifts=(smoothed / self.frequencies[:, None]).clip(_LEAST_LIFT).astype(np.float32))

    def settle(self, topics: Topics, rounds: int) -> Topics:
        smoothing = (_SMOOTHING * len(self.frequencies) * self.frequencies)[:, None]
        for _ in range(rounds):
            mixture = self.mixture(topics)
            tokens, _, counts = mixture.estimate(self.counts, _STEPS_IN_A_ROUND, topics.tokens, by_word=True)
            counts = counts * (mixture.lifts - BACKGROUND).clip(0)  # the background takes the rest
            counts += topics.anchors * (self.pull * counts.sum(axis=0))
            counts += smoothing
            topics = topics._replace(words=distributions(counts), tokens=tokens)
        return topics
