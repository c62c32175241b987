"""Some sets of documents, such as groups or periods, set against each other."""

from functools import cached_property

import numpy as np
from scipy import sparse

from octis_atm.analysis.uncertainty import Sums
from octis_atm.counts import Counts
from octis_atm.fitted.documents import DocumentTopics

_FEWEST_WORDS_OF_A_COPY = 5  # many people give the same short answer, and each of them counts


def _distinct(counts: Counts, members: sparse.csr_matrix) -> tuple[np.ndarray, np.ndarray]:
    """The first of each lot of documents with the same words and the same sets, and how many there are."""
    random = np.random.default_rng(0).random
    keys = counts @ random(counts.shape[1]) + random(members.shape[0]) @ members
    keys = np.where(np.diff(counts.indptr) < _FEWEST_WORDS_OF_A_COPY, -random(len(keys)), keys)
    return np.unique(keys, return_index=True, return_counts=True)[1:]


class Comparison:
    """`sets` has the sums of each set, and `whole` those of all the documents that are in any."""

    def __init__(self, members: sparse.csr_matrix, found: DocumentTopics) -> None:
        rows = np.flatnonzero(members.getnnz(axis=0))
        self.sizes, self._counts = members.getnnz(axis=1), found.counts[rows]
        self._members = sparse.vstack([members[:, rows], np.ones((1, len(rows)))], "csr")
        # Copies add to a share, but are only one piece of evidence: they count as one long document.
        first, copies = _distinct(self._counts, self._members)
        rows = rows[first]
        proportions = found.proportions[rows] * found.weights()[rows, None]
        sums = Sums.of(self._members[:, first], found.lengths[rows] * copies, proportions)
        self.sets, self.whole = sums.each(lambda values: values[:-1]), sums.each(lambda values: values[-1:])

    @cached_property
    def _word_counts(self) -> sparse.csr_matrix:
        return self._members @ self._counts

    @cached_property
    def _all_word_counts(self) -> np.ndarray:
        return self._word_counts[-1].toarray()[0]

    def excess_use(self, sets: range, columns: np.ndarray) -> np.ndarray:
        """Each word's share of these sets' words, less its share of the rest's."""
        inside = self._word_counts[sets.start : sets.stop][:, columns].toarray().sum(axis=0)
        length = self.sets.w[sets].sum()
        return inside / length - (self._all_word_counts[columns] - inside) / (self.whole.w.sum() - length)
