"""Topics as a mixture that explains documents word by word.

A word's lift under a topic is its probability there over its frequency in the corpus. Part of every topic
is a background, so that common words need no topic of their own.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from octis_atm.counts import Counts
from octis_atm.fitted.axes import Record, array
from octis_atm.fitted.expectation import Expectation, aligned_zeros, padded

BACKGROUND = 0.7  # the part of a topic that is the corpus's frequencies, while it settles
_SMOOTHING, _LEAST_LIFT = 0.5, 0.01
_RAREST = 8.0


def distributions(columns: np.ndarray) -> np.ndarray:
    return columns / np.maximum(columns.sum(axis=0, dtype=np.float64), 1e-30).astype(np.float32)


class Estimate(NamedTuple):
    tokens: np.ndarray  # (documents, K): each topic's expected tokens
    # (documents, 2), summed over words: the log gain from predicting each by the others, and its log lift.
    gains: np.ndarray | None


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Mixture(Record):
    lifts: np.ndarray = array("word", "other")  # zero for a word that training never saw
    frequencies: np.ndarray = array("word")
    sizes: np.ndarray = array("other")  # each topic's tokens in training

    @classmethod
    def of(cls, topics: np.ndarray, word_counts: np.ndarray, sizes: np.ndarray) -> "Mixture":
        """From the topics' own words, (K, V), before the background is added."""
        frequencies, seen = word_counts / word_counts.sum(), word_counts > 0
        ratios = (topics / topics.sum(axis=1, keepdims=True)).T / np.where(seen, frequencies, 1)[:, None]
        lifts = (BACKGROUND + (1 - BACKGROUND) * ratios) * seen[:, None]
        return cls(lifts=lifts.astype(np.float32, order="C"), frequencies=frequencies, sizes=sizes.astype(np.float64))

    @classmethod
    def of_usage(cls, usage: np.ndarray) -> "Mixture":
        """From each word's tokens in each topic, (V, K), smoothed by the words of all topics alike.

        With the corpus's frequencies as background, a small topic would explain the largest theme's words.
        """
        totals = usage.sum(axis=1, dtype=np.float64) + 0.01
        frequencies = totals / totals.sum()
        used = distributions(usage + (1e-3 * frequencies[:, None]).astype(usage.dtype))
        smoothed = (1 - _SMOOTHING) * used + _SMOOTHING * used.mean(axis=1, keepdims=True)
        lifts = (smoothed / frequencies[:, None]).clip(_LEAST_LIFT).astype(np.float32, order="C")
        return cls(lifts=lifts, frequencies=frequencies, sizes=usage.sum(axis=0, dtype=np.float64))

    def used_words(self) -> np.ndarray:
        """(V, K): the distributions that `of_usage` smoothed."""
        smoothed = distributions(self.lifts * self.frequencies[:, None].astype(np.float32))
        return distributions((smoothed - _SMOOTHING * smoothed.mean(axis=1, keepdims=True)).clip(0))

    def usage(self, documents: Expectation, steps: int, start: np.ndarray | None = None) -> np.ndarray:
        """(V, K): each word's expected tokens in each topic."""
        tokens, lifts = self._start(documents.counts, start), self._padded_lifts
        weights, word_tokens = aligned_zeros(tokens.shape), aligned_zeros(lifts.shape)
        documents.improve(tokens, lifts, self.sizes, steps, weights)
        documents.gather(weights, lifts, len(self.sizes), word_tokens)
        return word_tokens[:, : len(self.sizes)] * self.lifts

    @cached_property
    def _padded_lifts(self) -> np.ndarray:
        return padded(self.lifts)

    @cached_property
    def commonness(self) -> np.ndarray:
        """Each word's log frequency, less that of the average token."""
        logs = np.log(np.maximum(self.frequencies, 1e-30, dtype=np.float64))
        return np.maximum(logs - (self.frequencies * logs).sum(), -_RAREST)

    def _start(self, counts: Counts, start: np.ndarray | None) -> np.ndarray:
        return padded(np.broadcast_to(np.float32(1), (counts.shape[0], len(self.sizes))) if start is None else start)

    def estimate(self, counts: Counts, steps: int, start: np.ndarray | None = None, gains: bool = False) -> Estimate:
        """Variational E steps, from `start` or from even proportions. Every word must have been seen.

        A document's result depends on no other.
        """
        tokens = self._start(counts, start)
        found_gains = np.zeros((len(tokens), 2), np.float32) if gains else None
        Expectation(counts).improve(tokens, self._padded_lifts, self.sizes, steps, gains=found_gains)
        return Estimate(tokens[:, : len(self.sizes)], found_gains)
