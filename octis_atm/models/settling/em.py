"""Settling: variational EM on the documents, held near the topics that training found."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from octis_atm.counts import Counts, column_totals, row_totals
from octis_atm.fitted import expectation
from octis_atm.fitted.expectation import Expectation, aligned_zeros, padded
from octis_atm.fitted.mixture import BACKGROUND, Mixture, distributions

_STEPS_IN_A_ROUND, _STEPS_TO_RESUME = 3, 15
_SMOOTHING = 0.05  # tokens that each topic is given, for each word of the vocabulary, in the corpus's frequencies
_FREQUENCIES_AT_THE_START = 0.1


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


@dataclass(frozen=True, eq=False)
class Settler:
    counts: Counts  # their square roots, so that one repeated word does not fill a topic
    frequencies: np.ndarray
    pull: float | np.ndarray  # towards the anchors, as a share of what the documents say

    @classmethod
    def of(cls, counts: Counts, pull: float | np.ndarray) -> "Settler":
        roots = counts.sqrt()
        return cls(roots, distributions(column_totals(roots).astype(np.float32) + 0.01), pull)

    @cached_property
    def _documents(self) -> Expectation:
        return Expectation(self.counts)

    def on_rows(self, rows: slice) -> "Settler":
        return replace(self, counts=self.counts[rows])

    def start(self, anchors: np.ndarray, support: np.ndarray) -> Topics:
        words = (1 - _FREQUENCIES_AT_THE_START) * anchors + _FREQUENCIES_AT_THE_START * self.frequencies[:, None]
        return Topics(words, anchors, support, np.ones((self.counts.shape[0], len(support)), np.float32))

    def resume(self, mixture: Mixture) -> Topics:
        """The topics of a finished model, as they would be in settling."""
        own = distributions((mixture.used_words() - BACKGROUND * self.frequencies[:, None]).clip(0))
        tokens = mixture.estimate(self.counts, _STEPS_TO_RESUME).tokens
        return self.start(own, np.ones(own.shape[1]))._replace(tokens=tokens)

    def of_members(self, members: np.ndarray, earlier: Topics) -> Topics:
        """Topics that hold these parts of the documents, anchored by the earlier topics that share most with them."""
        own = (distributions(self.counts.T @ members) - BACKGROUND * self.frequencies[:, None]).clip(0)
        shared = distributions((earlier.tokens.T @ members) ** 2)
        tokens = members * row_totals(self.counts).astype(np.float32)[:, None]
        start = self.start(distributions(own), earlier.support @ shared)
        return start._replace(anchors=earlier.anchors @ shared, tokens=tokens)

    def mixture(self, topics: Topics) -> Mixture:
        return Mixture.of(topics.words.T, self.frequencies, topics.sizes)

    def final_mixture(self, topics: Topics) -> Mixture:
        """For new documents: the words that each topic's documents really use."""
        return Mixture.of_usage(self.mixture(topics).usage(self._documents, _STEPS_IN_A_ROUND, topics.tokens))

    def settle(self, topics: Topics, rounds: int) -> Topics:
        """Each round gives a topic its own part of the words, the pull of its anchor, and a little smoothing."""
        count, mixture = len(topics.support), self.mixture(topics)
        tokens, lifts, anchors = padded(topics.tokens), padded(mixture.lifts), padded(topics.anchors)
        weights, words = aligned_zeros(tokens.shape), padded(topics.words)
        pulls, smoothing = padded(np.broadcast_to(self.pull, count)), _SMOOTHING * len(self.frequencies)
        for _ in range(rounds):
            self._documents.improve(tokens, lifts, topics.sizes, _STEPS_IN_A_ROUND, weights)
            self._documents.gather(weights, lifts, count, words)
            expectation.kernels.maximize(self.frequencies, anchors, count, pulls, BACKGROUND, smoothing, words, lifts)
            topics = topics._replace(words=words[:, :count], tokens=tokens[:, :count])
        return topics
