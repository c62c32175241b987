"""What a model remembers of the documents that it was fitted on. It is numbers only: no text, ids or order."""

from dataclasses import dataclass, replace

import numpy as np

from octis_atm.fitted.axes import Record, array
from octis_atm.fitted.documents import DocumentTopics, count_by_topic, main_topics

_NUMBERS_IN_THE_SAMPLE = 1 << 20


def _sample_of(rows: np.ndarray, topics: int, part: float = 1.0) -> np.ndarray:
    """Shuffled, and cut down to this part of the room that a sample has."""
    return np.random.default_rng(0).permutation(rows)[: round(part * _NUMBERS_IN_THE_SAMPLE / topics)]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Census(Record):
    counts: np.ndarray = array("topic", merge="sum")  # the documents whose main topic each one is
    # Documents' proportions. What a row lacks of 1 was in topics that have been dropped.
    sample: np.ndarray = array("other", "topic", merge="sum")

    @classmethod
    def of(cls, found: DocumentTopics) -> "Census":
        topics = found.proportions.shape[1]
        rows = _sample_of(np.flatnonzero(found.explained), topics)
        sample = found.proportions[rows] * found.kept[rows, None]
        return cls(counts=count_by_topic(found.strongest(), topics), sample=sample.astype(np.float16))

    def plus(self, later: "Census") -> "Census":
        """Of both sets of documents. The later one may have more topics, at the end."""
        topics = len(later.counts)
        added = topics - len(self.counts)
        earlier = Census(counts=np.pad(self.counts, (0, added)), sample=np.pad(self.sample, ((0, 0), (0, added))))
        counts = earlier.counts + later.counts
        samples = [_sample_of(c.sample, topics, c.counts.sum() / max(counts.sum(), 1)) for c in (earlier, later)]
        return Census(counts=counts, sample=np.concatenate(samples))

    def _sample_counts(self) -> np.ndarray:
        sample = self.sample.astype(np.float32)
        return count_by_topic(main_topics(sample, 1 - sample.sum(axis=1)), len(self.counts))

    def recounted(self, before: "Census", members: np.ndarray) -> "Census":
        """After an edit. A merged topic wins some documents that neither part had, and the sample shows how many."""
        sampled = before._sample_counts()
        moved = (self._sample_counts() - members @ sampled) * before.counts.sum() / max(sampled.sum(), 1)
        return replace(self, counts=(self.counts + np.rint(moved).astype(np.int64)).clip(0))
