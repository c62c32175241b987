"""What a model finds in documents."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from octis_atm.corpus.copies import first_distinct, rarities
from octis_atm.counts import Counts
from octis_atm.fitted.ranking import largest

NO_TOPIC = -1
_CANDIDATES_FOR_AN_EXAMPLE = 8


def main_topics(amounts: np.ndarray, dropped: np.ndarray) -> np.ndarray:
    """Each row's largest topic, or NO_TOPIC if more of it was in topics that have been dropped."""
    main = amounts.argmax(axis=1)
    return np.where(amounts[np.arange(len(main)), main] >= dropped, main, NO_TOPIC)


def count_by_topic(main: np.ndarray, topics: int) -> np.ndarray:
    return np.bincount(main[main != NO_TOPIC], minlength=topics)


@dataclass(frozen=True, eq=False, repr=False)
class DocumentTopics:
    counts: Counts
    lengths: np.ndarray  # each document's tokens that are in the vocabulary
    proportions: np.ndarray  # (documents, topics), each row summing to 1
    fit: np.ndarray  # how well the topics explain each document; below 0 it has no topic
    kept: np.ndarray  # the part of each document that is not in a dropped topic

    @cached_property
    def explained(self) -> np.ndarray:
        """Which documents have a topic."""
        return self._strongest != NO_TOPIC

    def strongest(self) -> np.ndarray:
        """Each document's main topic, or NO_TOPIC."""
        return self._strongest.copy()

    def weights(self) -> np.ndarray:
        """What each row of proportions is multiplied by in a share. Dropping a topic changes no other's share."""
        return self.kept * (self.fit >= 0)

    def shares(self) -> np.ndarray:
        """Each topic's share of the documents' words. The rest fit no topic, or one that was dropped."""
        return np.einsum("d,dk->k", self.lengths * self.weights(), self.proportions) / max(self.lengths.sum(), 1e-300)

    @cached_property
    def _rarities(self) -> np.ndarray:
        return rarities(self.counts)

    @cached_property
    def _evidence(self) -> np.ndarray:
        """A few words are weak evidence, so a short document counts less."""
        present = self.lengths[self.lengths > 0]
        return self.weights() * self.lengths / (self.lengths + (np.median(present) / 4 if len(present) else 1))

    @cached_property
    def _strongest(self) -> np.ndarray:
        dropped = (1 - self.kept) / np.maximum(self.kept, 1e-30)  # on the scale of the proportions
        return np.where(self.fit >= 0, main_topics(self.proportions, dropped), NO_TOPIC)

    def _best(self, rows: np.ndarray, topic: int, count: int) -> np.ndarray:
        return rows[largest(self.proportions[rows, topic] * self._evidence[rows], count)]

    def members(self, topic: int) -> np.ndarray:
        """The documents whose main topic this is, those that show it best first."""
        return self._best(np.flatnonzero(self._strongest == topic), topic, len(self.fit) + 1)

    def typical(self, topic: int, count: int) -> np.ndarray:
        """The best members that are not near-copies of each other, or if it has none, those that hold most of it."""
        is_member = self._strongest == topic
        rows, wanted = (
            np.flatnonzero(is_member if is_member.any() else self.explained),
            _CANDIDATES_FOR_AN_EXAMPLE * count,
        )
        while True:
            best = self._best(rows, topic, wanted)
            chosen = best[first_distinct(self.counts[best], self._rarities, count)]
            if len(chosen) == count or len(rows) <= wanted:
                return chosen
            wanted *= _CANDIDATES_FOR_AN_EXAMPLE
