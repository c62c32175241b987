"""Which documents are near each other in meaning."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from octis_atm.counts import Counts, as_counts, row_totals
from octis_atm.fitted.ranking import unit_rows

_FEWEST_NEIGHBOURS, _MOST_NEIGHBOURS = 5, 32
_WORDS_OF_AN_ARTICLE, _MOST_LENDERS = 40, 10
_PAIRS_AT_ONCE = 1 << 22


def _nearest(vectors: np.ndarray, count: int) -> np.ndarray:
    """For each unit vector, the rows of the `count` nearest others, in order."""
    step, blocks = max(1, _PAIRS_AT_ONCE // len(vectors)), []
    for start in range(0, len(vectors), step):
        cosines = vectors[start : start + step] @ vectors.T
        np.fill_diagonal(cosines[:, start:], -2)
        rows = np.argpartition(cosines, -count, axis=1)[:, -count:]
        order = np.argsort(-np.take_along_axis(cosines, rows, axis=1), kind="stable")
        blocks.append(np.take_along_axis(rows, order, axis=1))
    return np.concatenate(blocks)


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
