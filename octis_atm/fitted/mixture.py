"""Topics as a mixture that explains documents word by word, and its E step.

A word's lift under a topic is its probability there over its frequency in the corpus. Part of every topic
is a background, so that common words need no topic of their own.
"""

import itertools
import math
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from octis_atm import _mixture
from octis_atm.counts import Counts
from octis_atm.fitted.axes import Record, array

BACKGROUND = 0.7  # the part of a topic that is the corpus's frequencies, while it settles
_PRIOR, _PRIOR_BY_SIZE = 0.45, 0.25  # the Dirichlet's mean parameter, and the power of size in it
_SMOOTHING, _LEAST_LIFT = 0.5, 0.01
_RAREST = 8.0
_MOST_SHARDS = 8
_WORK_FOR_A_SHARD = 1 << 21  # entries x topics x steps

kernel = list(_mixture.estimators.values())[-1]


def threads() -> int:
    """As many as torch has, if it is loaded: a search's worker has only its share."""
    if "torch" in sys.modules:
        return sys.modules["torch"].get_num_threads()
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def aligned_zeros(shape: tuple[int, ...]) -> np.ndarray:
    """float32, starting on a cache line: a vector that straddles two takes twice as long to load."""
    size = math.prod(shape)
    spare = np.zeros(size + _mixture.PADDING, np.float32)
    return spare[-spare.ctypes.data % 64 // 4 :][:size].reshape(shape)


def padded(table: np.ndarray) -> np.ndarray:
    """As float32, with zeros after the last column up to a whole number of vectors."""
    width = table.shape[-1]
    result = aligned_zeros((*table.shape[:-1], width + -width % _mixture.PADDING))
    result[..., :width] = table
    return result


def distributions(columns: np.ndarray) -> np.ndarray:
    return columns / np.maximum(columns.sum(axis=0, dtype=np.float64), 1e-30).astype(np.float32)


def prior_for(sizes: np.ndarray) -> np.ndarray:
    weights = (sizes + 1e-6 * sizes.sum() + 1e-30) ** _PRIOR_BY_SIZE
    return _PRIOR * weights / weights.mean()


class Estimate(NamedTuple):
    tokens: np.ndarray  # (documents, K): each topic's expected tokens
    # (documents, 2), summed over words: the log gain from predicting each by the others, and its log lift.
    gains: np.ndarray | None
    word_tokens: np.ndarray | None  # (V, K): each word's expected tokens in each topic, over its lift there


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

    def usage(self, counts: Counts, steps: int, start: np.ndarray | None = None) -> np.ndarray:
        """(V, K): each word's expected tokens in each topic."""
        return self.estimate(counts, steps, start, by_word=True).word_tokens * self.lifts

    @cached_property
    def _padded_lifts(self) -> np.ndarray:
        return padded(self.lifts)

    @cached_property
    def commonness(self) -> np.ndarray:
        """Each word's log frequency, less that of the average token."""
        logs = np.log(np.maximum(self.frequencies, 1e-30, dtype=np.float64))
        return np.maximum(logs - (self.frequencies * logs).sum(), -_RAREST)

    def estimate(
        self, counts: Counts, steps: int, start: np.ndarray | None = None, gains: bool = False, by_word: bool = False
    ) -> Estimate:
        """Variational E steps, from `start` or from even proportions. Every word must have been seen.

        A document's result depends on no other, and no result depends on the number of threads.
        """
        lifts, (size, width) = self._padded_lifts, (counts.shape[0], len(self.sizes))
        tokens = padded(np.ones((size, width), np.float32) if start is None else start)
        found_gains = np.zeros((size, 2), np.float32) if gains else None
        indptr, words = counts.indptr.astype(np.int64), counts.indices.astype(np.int32, copy=False)
        prior = padded(prior_for(self.sizes))

        def run(first: int, last: int) -> np.ndarray | None:
            word_tokens = aligned_zeros(lifts.shape) if by_word else None
            own_gains = None if found_gains is None else found_gains[first:last]
            rows = indptr[first : last + 1]
            kernel(rows, words, counts.data, lifts, prior, steps, tokens[first:last], word_tokens, own_gains)
            return word_tokens

        # Each shard has its own totals by word, which only pay for many more entries than words.
        worth = counts.nnz // (8 * len(lifts)) if by_word else counts.nnz * width * steps // _WORK_FOR_A_SHARD
        shards = min(_MOST_SHARDS, 1 << max(0, worth.bit_length() - 1))
        bounds = [0, *np.searchsorted(indptr, np.arange(1, shards) * (counts.nnz / shards)).tolist(), size]
        if shards == 1:
            totals = [run(0, size)]
        else:
            with ThreadPoolExecutor(threads()) as pool:
                totals = list(pool.map(run, *zip(*itertools.pairwise(bounds), strict=True)))
        word_tokens = sum(totals[1:], start=totals[0])[:, :width] if by_word else None  # type: ignore
        return Estimate(tokens[:, :width], found_gains, word_tokens)
