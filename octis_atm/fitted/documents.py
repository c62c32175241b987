"""What a model finds in documents."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass

import numpy as np

from octis_atm.fitted.ranking import largest

NO_TOPIC = -1
_CANDIDATES_FOR_AN_EXAMPLE = 4


@dataclass(frozen=True, eq=False, repr=False)
class DocumentTopics:
    proportions: np.ndarray  # (documents, topics), each row summing to 1
    lengths: np.ndarray  # each document's tokens that are in the vocabulary

    def strongest(self) -> np.ndarray:
        """Each document's main topic, or NO_TOPIC."""
        return np.where(self.lengths > 0, self.proportions.argmax(axis=1), NO_TOPIC)

    def shares(self) -> np.ndarray:
        """Each topic's share of the documents' words."""
        shares = np.einsum("d,dk->k", self.lengths, self.proportions) + 1e-12
        return shares / shares.sum()

    def candidates(self, count: int) -> list[np.ndarray]:
        """For each topic, enough of the documents that it fills most to choose `count` examples from.

        A few words are weak evidence, so a short document counts less.
        """
        present = np.flatnonzero(self.lengths)
        if not len(present):
            return [present] * self.proportions.shape[1]
        evidence = self.lengths[present] / (self.lengths[present] + np.median(self.lengths[present]) / 4)
        wanted = _CANDIDATES_FOR_AN_EXAMPLE * count
        return [present[largest(column[present] * evidence, wanted)] for column in self.proportions.T]


def distinct(rows: np.ndarray, count: int, key: Callable[[int], Hashable]) -> list[int]:
    """The first rows whose keys differ."""
    first: dict[Hashable, int] = {}
    for row in rows.tolist():
        first.setdefault(key(row), row)
    return list(first.values())[:count]
