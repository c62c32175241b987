"""Documents as counts over a vocabulary, which is all that training sees of them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from octis_atm.corpus.encoders import EncoderIdentity
from octis_atm.counts import Counts, column_totals, without_empty_rows
from octis_atm.errors import InputError
from octis_atm.text.pipeline import GivenWords, TextPipeline
from octis_atm.text.tokens import Vocabulary

PARTITIONS = ("train", "val", "test")
TRAIN, VALIDATION, TEST = range(len(PARTITIONS))


@dataclass(eq=False, repr=False)
class Corpus:
    """Training learns from `train`, and uses `validation` only to stop."""

    text: TextPipeline
    counts: Counts
    rows: np.ndarray  # each row's place among the user's documents
    partitions: np.ndarray | None = None  # None if every document trains
    vectors: np.ndarray | None = None  # one for each row
    text_columns: tuple[str, ...] = ()  # of the user's table
    unknown: np.ndarray | None = None  # each row's words outside the vocabulary, stop words aside
    texts: Iterable[str] | None = None  # for an encoder to read
    encoder: EncoderIdentity | None = None  # what made the vectors
    # What models derive from the corpus alone, kept between the trials of a search.
    derived: dict[Any, Any] = field(default_factory=dict)

    @classmethod
    def of_counts(cls, counts: Counts, vocabulary: list[str]) -> "Corpus":
        return cls(GivenWords(Vocabulary(vocabulary)), counts, np.arange(counts.shape[0]))

    @property
    def vocabulary(self) -> Vocabulary:
        return self.text.vocabulary

    def in_partition(self, partition: int) -> np.ndarray:
        """Which rows belong to it."""
        return np.full(len(self.rows), partition == TRAIN) if self.partitions is None else self.partitions == partition

    @cached_property
    def train(self) -> Counts:
        return self.counts if self.partitions is None else self.counts[self.in_partition(TRAIN)]

    @cached_property
    def validation(self) -> Counts | None:
        return None if self.partitions is None else self.counts[self.in_partition(VALIDATION)]

    @property
    def test(self) -> Counts | None:
        return None if self.partitions is None else self.counts[self.in_partition(TEST)]

    @cached_property
    def word_counts(self) -> np.ndarray:
        """Each word's tokens in the training partition."""
        return column_totals(self.train)

    @property
    def unknown_share(self) -> float:
        """Of the training documents' words."""
        unknown = 0.0 if self.unknown is None else float(self.unknown[self.in_partition(TRAIN)].sum())
        return unknown / max(1.0, unknown + float(self.word_counts.sum()))

    @cached_property
    def for_training(self) -> "Corpus":
        """Without the test partition, the words that training never sees, or the documents that are then empty."""
        columns = np.flatnonzero(self.word_counts)
        if len(columns) < 2:
            raise InputError(
                f"nothing to learn from: the {self.train.shape[0]:,} training documents hold "
                f"{len(columns)} of the vocabulary's words"
            )
        return self.subset(np.flatnonzero(~self.in_partition(TEST)), columns)

    def subset(self, rows: np.ndarray, columns: np.ndarray) -> "Corpus":
        """These rows and columns, both in ascending order, less the rows that are then empty."""
        counts = self.counts if len(rows) == self.counts.shape[0] else self.counts[rows]
        counts = counts if len(columns) == counts.shape[1] else counts[:, columns]
        kept = rows[np.diff(counts.indptr) > 0]
        return Corpus(
            GivenWords(Vocabulary(self.vocabulary[column] for column in columns)),
            without_empty_rows(counts),
            self.rows[kept],
            None if self.partitions is None else self.partitions[kept],
            None if self.vectors is None else self.vectors[kept],
            encoder=self.encoder,
        )
