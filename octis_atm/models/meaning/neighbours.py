"""Which documents are near each other in meaning."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from octis_atm.counts import Counts, as_counts, row_totals
from octis_atm.fitted.ranking import unit_rows
from octis_atm.parallel import in_threads

_FEWEST_NEIGHBOURS, _MOST_NEIGHBOURS = 5, 32
_WORDS_OF_AN_ARTICLE, _MOST_LENDERS = 40, 10
_PAIRS_AT_ONCE = 1 << 23


def _largest_in_rows(values: np.ndarray, count: int) -> np.ndarray:
    """Each row's columns of its `count` largest values, in order."""
    columns = np.argpartition(values, -count, axis=1)[:, -count:]
    return np.take_along_axis(columns, np.argsort(-np.take_along_axis(values, columns, 1), kind="stable"), 1)


def _nearest(vectors: np.ndarray, count: int) -> np.ndarray:
    """For each unit vector, the rows of the `count` nearest others, in order.

    The others are dealt into hands. Only the `count` hands with the highest cosines can hold any of the nearest.
    """
    size, step = len(vectors), max(1, _PAIRS_AT_ONCE // len(vectors))
    hands = int(np.sqrt(size * count)) + 1
    rounds = np.arange(0, size, hands)

    def of_block(start: int) -> np.ndarray:
        block = vectors[start : start + step]
        cosines = np.empty((len(block), len(rounds) * hands), vectors.dtype)
        np.matmul(block, vectors.T, out=cosines[:, :size])
        cosines[:, size:] = -2
        np.fill_diagonal(cosines[:, start:], -2)
        best_hands = _largest_in_rows(cosines.reshape(len(block), -1, hands).max(axis=1), count)
        rows = np.add.outer(best_hands, rounds).reshape(len(block), -1)
        return np.take_along_axis(rows, _largest_in_rows(np.take_along_axis(cosines, rows, 1), count), 1)

    return np.concatenate(list(in_threads(of_block, range(0, size, step))))


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    vectors: np.ndarray  # of length 1
    spread: float  # their variance. Cosines are divided by it, since some encoders keep all texts close together
    neighbours: np.ndarray  # (documents, count), the nearest first

    @classmethod
    def of(cls, vectors: np.ndarray, num_topics: int) -> "Neighbourhood":
        vectors, size = unit_rows(vectors), len(vectors)
        spread = max(1e-6, float(vectors.var(axis=0).sum()))
        count = min(size - 1, int(np.clip(2 * size / num_topics, _FEWEST_NEIGHBOURS, _MOST_NEIGHBOURS)))
        return cls(vectors, spread, _nearest(vectors, count))

    def _to_nearest(self, weights: np.ndarray) -> sparse.csr_matrix:
        """From each document to its first neighbours, with a weight for each rank."""
        size, count = len(self.vectors), len(weights)
        entries = np.tile(weights.astype(np.float32), size), self.neighbours[:, :count].ravel()
        return sparse.csr_matrix((*entries, count * np.arange(size + 1)), shape=(size, size))

    @cached_property
    def links(self) -> sparse.csr_matrix:
        """(documents, documents), symmetric. The n-th neighbour weighs 1/n."""
        outward = self._to_nearest(1 / np.arange(1, self.neighbours.shape[1] + 1))
        return outward + outward.T

    @cached_property
    def degrees(self) -> np.ndarray:
        return row_totals(self.links).astype(np.float32)

    def links_to(self, groups: np.ndarray) -> np.ndarray:
        """(documents, groups): the weight of each document's neighbours in each group."""
        entries = self.links.data, groups[self.links.indices], self.links.indptr
        return sparse.csr_matrix(entries, shape=(len(groups), groups.max() + 1)).toarray()

    def averaged(self, values: np.ndarray) -> np.ndarray:
        """For each document, the mean of its neighbours' rows."""
        return self.links @ values / self.degrees[:, None]

    @cached_property
    def smoothed(self) -> np.ndarray:
        """The vectors without what is peculiar to one document."""
        return unit_rows(self.averaged(self.averaged(self.vectors)))

    def enriched(self, counts: Counts) -> Counts:
        """Short texts share too few words to learn from, so each borrows those of its nearest neighbours."""
        lenders = min(_WORDS_OF_AN_ARTICLE * counts.shape[0] // counts.nnz, _MOST_LENDERS, self.neighbours.shape[1])
        return as_counts(counts + self._to_nearest(np.arange(1, lenders + 1) ** -0.5) @ counts)
