"""The compiled E step, on arrays that are padded for it."""

import math
from functools import cached_property

import numpy as np

from octis_atm import _mixture
from octis_atm.counts import Counts
from octis_atm.parallel import threads

_PRIOR, _PRIOR_BY_SIZE = 0.45, 0.25  # the Dirichlet's mean parameter, and the power of size in it

kernels = list(_mixture.variants.values())[-1]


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


def prior_for(sizes: np.ndarray) -> np.ndarray:
    weights = (sizes + 1e-6 * sizes.sum() + 1e-30) ** _PRIOR_BY_SIZE
    return _PRIOR * weights / weights.mean()


def _arrays(counts: Counts) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return counts.indptr.astype(np.int64), counts.indices.astype(np.int32, copy=False), counts.data


class Expectation:
    """The E step on some documents. Its tables are padded, and no result depends on the number of threads."""

    def __init__(self, counts: Counts) -> None:
        self.counts, self._by_document = counts, _arrays(counts)

    @cached_property
    def _by_word(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return _arrays(self.counts.tocsc())

    def improve(
        self,
        tokens: np.ndarray,
        lifts: np.ndarray,
        sizes: np.ndarray,
        steps: int,
        weights: np.ndarray | None = None,
        gains: np.ndarray | None = None,
    ) -> None:
        """Variational steps on `tokens`, in place. `weights` receives what the last step shared the words by."""
        prior = padded(prior_for(sizes))
        kernels.estimate(*self._by_document, lifts, len(sizes), prior, steps, tokens, weights, gains, threads())

    def gather(self, weights: np.ndarray, lifts: np.ndarray, topics: int, out: np.ndarray) -> None:
        """`out` receives each word's expected tokens in each topic, over its lift there."""
        kernels.gather(*self._by_word, weights, topics, lifts, out, threads())
