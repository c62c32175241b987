"""A user's documents, in any of the forms that the models accept."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from octis_atm.corpus.counts import Corpus, Counts, as_counts
from octis_atm.corpus.markup import without_markup
from octis_atm.corpus.tokens import Tokens, Vocabulary, as_strings, fold, is_missing
from octis_atm.corpus.vocabulary import choose_vocabulary
from octis_atm.errors import InputError
from octis_atm.settings import TextSettings

PARTITIONS = ("train", "val", "test")


@dataclass(repr=False, eq=False)
class Documents:
    """Raw texts, tokens or counts, with whatever else is known about each document.

    Exactly one of `texts`, `tokens` and `counts` is set. Iterating gives each document as text.
    """

    texts: Iterable[str] | None = None  # can be iterated many times
    tokens: Tokens | None = None
    counts: Counts | None = None
    vocabulary: list[str] | None = None
    ids: Sequence[str] | None = None
    labels: Sequence[str] | None = None
    titles: Sequence[str] | None = None
    partitions: np.ndarray | None = None  # places in PARTITIONS
    other_columns: dict[str, list[Any]] = field(default_factory=dict)

    def __len__(self) -> int:
        if self.counts is not None:
            return self.counts.shape[0]
        return len(self.words) if self.texts is None or "words" in vars(self) else _length(self.texts)

    def __iter__(self) -> Iterator[str]:
        if self.texts is not None:
            return iter(self.texts)
        if self.tokens is not None:
            return map(" ".join, self.tokens)
        return map(self._commonest_words, range(len(self)))

    def __repr__(self) -> str:
        return f"<{len(self):,} documents>"

    def _commonest_words(self, row: int) -> str:
        assert self.counts is not None
        entries = slice(*self.counts.indptr[row : row + 2])
        columns = self.counts.indices[entries][np.argsort(-self.counts.data[entries], kind="stable")]
        return " ".join(self._column_names[column] for column in columns)

    @cached_property
    def _column_names(self) -> list[str]:
        assert self.counts is not None
        names = self.vocabulary or numbered_words(self.counts.shape[1])
        if len(names) != self.counts.shape[1]:
            raise InputError(f"the vocabulary has {len(names)} words, and the counts {self.counts.shape[1]} columns")
        return names

    @cached_property
    def words(self) -> Tokens:
        """The given tokens, or the raw text's words."""
        if self.counts is not None:
            raise InputError("this needs the documents' words in order, which a count matrix has lost")
        return self.tokens if self.tokens is not None else Tokens.from_texts(self.texts or ())

    def names(self) -> Sequence[str]:
        """The ids, or else row numbers from 1."""
        return self.ids if self.ids is not None else [str(row + 1) for row in range(len(self))]

    def texts_at(self, rows: Iterable[int]) -> dict[int, str]:
        wanted = set(map(int, rows))
        if self.counts is not None:
            return {row: self._commonest_words(row) for row in wanted}
        if self.tokens is not None:
            return {row: " ".join(*self.tokens.part(row, row + 1)) for row in wanted}
        return {row: text for row, text in enumerate(self) if row in wanted}

    def choose_vocabulary(self, settings: TextSettings) -> list[str]:
        if self.counts is not None:
            return self._column_names
        if self.vocabulary:
            return self.vocabulary
        if not len(self.words):
            raise InputError("there are no documents")
        return sorted(self.words.words) if self.texts is None else choose_vocabulary(self.words, settings)

    def encode(self, settings: TextSettings, use_partitions: bool = True) -> tuple[Corpus, Counts]:
        """The corpus to train on, and every document's counts in order."""
        vocabulary = Vocabulary(self.choose_vocabulary(settings))
        tokens = "words" if self.texts is not None and not self.vocabulary else "given"
        counts = self.count(vocabulary, tokens)
        if self.partitions is None or not use_partitions:
            return Corpus(vocabulary, counts, tokens=tokens), counts
        train, validation, test = (counts[self.partitions == part] for part in range(len(PARTITIONS)))
        return Corpus(vocabulary, train, validation, test, tokens), counts

    def count(self, vocabulary: Vocabulary, tokens: str) -> Counts:
        """Counts over a trained model's vocabulary. `tokens` is the model's, as in Corpus."""
        if self.counts is not None:
            return self._align_columns(vocabulary)
        if vocabulary[:2] == numbered_words(2) and not vocabulary.places.keys() & self.words.words:
            raise InputError("the model was fitted on counts without a vocabulary, so it needs counts")
        if self.texts is None or tokens == "words":
            return self.words.count(vocabulary)
        pieces = Tokens.from_lists(without_markup(text).split() for text in self)
        return as_counts(pieces.count() @ _match_pieces(pieces.words, vocabulary))

    def _align_columns(self, vocabulary: Vocabulary) -> Counts:
        assert self.counts is not None
        if self.vocabulary is None and self.counts.shape[1] != len(vocabulary):
            raise InputError(f"the counts have {self.counts.shape[1]} columns, and the model {len(vocabulary)} words")
        if self.vocabulary in (None, vocabulary):
            return self.counts
        return as_counts(self.counts @ Tokens.from_lists([word] for word in self._column_names).count(vocabulary))


def _length(texts: Iterable[str]) -> int:
    return len(texts) if isinstance(texts, Sequence) else sum(1 for _ in texts)


def numbered_words(size: int) -> list[str]:
    return [f"word{column}" for column in range(size)]


def _match_pieces(pieces: list[str], vocabulary: Vocabulary) -> Counts:
    """What each whitespace-separated piece of text counts as, for a vocabulary of a user's own tokens.

    A piece that is a token is that token; any other is matched whatever its case and punctuation.
    """

    def matches(piece: str, parts: list[str]) -> list[str]:
        if piece in vocabulary.places:
            return [piece]
        known = vocabulary.folded_places
        if fold(piece) in known:
            parts = [fold(piece)]
        unjoined = (word for part in parts for word in ([part] if part in known else part.split("-")))
        return [vocabulary[known[word]] for word in unjoined if word in known]

    return Tokens.from_lists(map(matches, pieces, Tokens.from_texts(pieces))).count(vocabulary)


def from_dataset(dataset: Any) -> Documents:
    """From an OCTIS Dataset, whose documents are in the order train, validation, test."""
    if dataset.get_corpus() is None:
        raise InputError("the dataset is empty: load it first")
    tokens, metadata = Tokens.from_lists(dataset.get_corpus()), dataset.get_metadata() or {}
    end_of_training = metadata.get("last-training-doc", len(tokens))
    end_of_validation = max(end_of_training, metadata.get("last-validation-doc", 0))
    partitions = np.searchsorted([end_of_training, end_of_validation], np.arange(len(tokens)), side="right")
    vocabulary = dataset.get_vocabulary()
    return Documents(
        tokens=tokens,
        vocabulary=None if vocabulary is None else list(vocabulary),
        labels=dataset.get_labels() or None,
        partitions=partitions,
    )


def from_values(values: Any) -> Documents:
    """From strings, token lists or a count matrix."""
    if hasattr(values, "detach"):  # a torch tensor
        values = values.detach().cpu().to_dense().numpy()
    if sparse.issparse(values) or (isinstance(values, np.ndarray) and values.dtype.kind in "biuf"):
        return Documents(counts=as_counts(values))
    if isinstance(values, str | bytes | dict) or not isinstance(values, Iterable):
        raise InputError(
            f"expected a list of documents or a count matrix, not one {type(values).__name__}; "
            "for a file, pass octis_atm.read(path)"
        )
    if isinstance(values, np.ndarray) and values.shape[1:] == (1,):  # one column of a table
        values = values[:, 0]
    remaining, leading = iter(values), []
    for value in remaining:
        leading.append(value)
        if not is_missing(value):
            break
    documents = itertools.chain(leading, remaining)
    if not leading or isinstance(leading[-1], str | bytes) or is_missing(leading[-1]):
        return Documents(texts=list(as_strings(documents)))
    return Documents(tokens=Tokens.from_lists([] if is_missing(value) else value for value in documents))


def with_vocabulary(documents: Documents, vocabulary: Iterable[str] | None) -> Documents:
    if vocabulary is None:
        return documents
    if isinstance(vocabulary, dict):  # scikit-learn's vocabulary_
        vocabulary = sorted(vocabulary, key=vocabulary.__getitem__)
    return replace(documents, vocabulary=[str(word) for word in vocabulary])
