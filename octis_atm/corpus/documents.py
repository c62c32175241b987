"""A user's documents, in any of the forms that the models accept."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from octis_atm.corpus.columns import Columns, cell_text, is_list, without_placeholder
from octis_atm.corpus.encoded import Corpus
from octis_atm.corpus.vocabularies import word_list
from octis_atm.counts import Counts, as_counts
from octis_atm.errors import InputError
from octis_atm.settings import TextSettings
from octis_atm.text.pipeline import GivenWords, RawText, TextPipeline, Texts
from octis_atm.text.tokens import Tokens, Vocabulary

if TYPE_CHECKING:
    import pandas as pd


@dataclass(repr=False, eq=False)
class Documents:
    """Raw texts, tokens or counts, with whatever else is known about each document.

    Exactly one of `texts`, `tokens` and `counts` is set. Iterating gives each document as text.
    `frame` has a row for each document, with the input's own columns, and `columns` says which of
    them hold the text, the id, the label and the title.
    """

    texts: Iterable[str] | None = None  # can be iterated many times
    tokens: Tokens | None = None
    counts: Counts | None = None
    vocabulary: list[str] | None = None
    partitions: np.ndarray | None = None  # places in PARTITIONS
    frame: "pd.DataFrame | None" = None
    columns: Columns = field(default_factory=Columns)
    vectors: np.ndarray | None = None  # (documents, width)
    pipeline: TextPipeline | None = None  # what made the tokens, if `prepare` did
    index_is_id: bool = False  # where no column is
    may_lack_last_words: bool = False  # gensim's counts do not say how many words there are

    def __post_init__(self) -> None:
        if self.counts is not None:
            self.counts = as_counts(self.counts)
        if not isinstance(self.vocabulary, list | None):
            self.vocabulary = word_list(self.vocabulary, names_columns=self.counts is not None)

    def __len__(self) -> int:
        if self.counts is not None:
            return self.counts.shape[0]
        return len(self.texts if isinstance(self.texts, Sequence) else self.readable)

    def __iter__(self) -> Iterator[str]:
        if self.texts is not None:
            return iter(self.texts)
        if self.tokens is not None:
            return map(" ".join, self.tokens)
        return map(self._commonest_words, range(len(self)))

    @property
    def shape(self) -> tuple[int]:
        return (len(self),)  # with it, scikit-learn takes a fold in one piece

    def __getitem__(self, key: Any) -> Any:
        """One document's text, or the documents of a slice, a mask or a list of rows, with all that describes them."""
        rows = np.arange(len(self))[key]
        if not rows.ndim:
            return self.texts_at([rows])[int(rows)]
        by_row: dict[str, Any] = {"counts": self.counts, "partitions": self.partitions, "vectors": self.vectors}
        chosen = {name: values[rows] for name, values in by_row.items() if values is not None}
        if self.texts is not None:
            chosen["texts"] = list(map(self.texts_at(rows).__getitem__, rows.tolist()))
        if self.tokens is not None:
            chosen["tokens"] = Tokens(rows, np.arange(len(rows) + 1), []).rewritten(self.tokens)
        return replace(self, frame=None if self.frame is None else self.frame.iloc[rows], **chosen)

    def __repr__(self) -> str:
        return f"<{len(self):,} documents>"

    def described(self, **columns: Sequence[Any] | None) -> "Documents":
        """The documents with a frame of these columns. Those named `id`, `label` and `title` get that role."""
        given = {name: values for name, values in columns.items() if values is not None}
        if not given:
            return self
        import pandas as pd

        roles: dict[str, Any] = {name: name for name in given if name in ("id", "label", "title")}
        return replace(self, frame=pd.DataFrame(given, dtype=object), columns=Columns(**roles))

    def _column_as_text(self, name: str | None) -> list[str] | None:
        if self.frame is None or name is None:
            return None
        return [cell_text(value).strip() for value in self.frame[name].tolist()]

    @cached_property
    def ids(self) -> list[str] | None:
        """Each document's id, if the input has any."""
        if self.columns.id is None and self.index_is_id:
            return list(map(cell_text, self.index))
        return self._column_as_text(self.columns.id)

    @cached_property
    def labels(self) -> list[Any] | None:
        """Each document's label, or its list of labels, if the input has any. Labels never affect training."""
        if self.frame is None or self.columns.label is None:
            return None
        cells = self.frame[self.columns.label].tolist()
        if not any(map(is_list, cells)):
            return self._column_as_text(self.columns.label)
        return [list(filter(None, map(cell_text, cell if is_list(cell) else [cell]))) for cell in cells]

    @cached_property
    def titles(self) -> list[str] | None:
        """Each document's title, if the input has any."""
        return self._column_as_text(self.columns.title)

    @property
    def index(self) -> "pd.Index":
        """The input's own index, so that a result lines up with it. Other inputs count from 0."""
        import pandas as pd

        return pd.RangeIndex(len(self)) if self.frame is None else self.frame.index

    def names(self) -> Sequence[str]:
        """The ids, or else row numbers from 1."""
        return self.ids if self.ids is not None else list(map(self.name_of, range(len(self))))

    def name_of(self, row: int) -> str:
        return str(row + 1) if self.ids is None else self.ids[row]

    def texts_at(self, rows: Iterable[int]) -> dict[int, str]:
        wanted = set(map(int, rows))
        if self.counts is not None:
            return {row: self._commonest_words(row) for row in wanted}
        if self.tokens is not None:
            return {row: " ".join(*self.tokens.part(row, row + 1)) for row in wanted}
        if isinstance(self.texts, Sequence):
            return {row: self.texts[row] for row in wanted}
        return {row: text for row, text in enumerate(self) if row in wanted}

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
    def _raw(self) -> Texts:
        return Texts(_WithoutPlaceholders(self.texts or ()))

    @property
    def readable(self) -> Texts | Tokens:
        """What a text pipeline takes."""
        if self.counts is not None:
            raise InputError("this needs the documents' words in order, which a count matrix has lost")
        return self._raw if self.tokens is None else self.tokens

    @property
    def prose(self) -> Iterable[str] | None:
        """What a sentence encoder takes. Counts have lost it."""
        if self.counts is not None:
            return None
        return self._raw.strings if self.tokens is None else self

    def tokenized(self, text: TextPipeline | None = None) -> Tokens:
        """The pipeline's words. Without one, the given tokens, or raw text that is only split into words."""
        source = self.readable
        if text is not None:
            return text.apply(source)
        return source.split if isinstance(source, Texts) else source

    def fit_pipeline(self, settings: TextSettings) -> TextPipeline:
        if self.counts is not None:
            return GivenWords(Vocabulary(self._column_names))
        if self.pipeline and self.pipeline.vocabulary == self.vocabulary:
            return self.pipeline
        if self.vocabulary:
            return GivenWords(Vocabulary(self.vocabulary))
        if not len(self):
            raise InputError("there are no documents")
        if self.tokens is not None:
            return GivenWords(Vocabulary(sorted(self.tokens.words)))
        return RawText.fit(self._raw, settings)

    def encode(self, settings: TextSettings, use_partitions: bool = True) -> Corpus:
        """Fit a text pipeline, and count every document with it."""
        text = self.fit_pipeline(settings)
        counts = self.count(text)
        partitions = self.partitions if use_partitions else None
        rows, columns = np.arange(counts.shape[0]), tuple(self.columns.text)
        return Corpus(
            text, counts, rows, partitions, self.vectors, columns, unknown=self.unknown(text), texts=self.prose
        )

    def unknown(self, text: TextPipeline) -> np.ndarray | None:
        """Each document's words that the pipeline lacks, stop words aside. Counts cannot tell."""
        return None if self.counts is not None else text.unknown(self.readable)

    def count(self, text: TextPipeline) -> Counts:
        """Counts over the pipeline's vocabulary."""
        vocabulary = text.vocabulary
        if self.counts is not None:
            return self._align_columns(text)
        if vocabulary[:2] == numbered_words(2) and not vocabulary.places.keys() & self.tokenized().words:
            raise InputError("the model was fitted on counts without a vocabulary, so it needs counts")
        return text.count(self.readable)

    def counts_of_width(self, width: int) -> Counts | None:
        """The counts, with empty columns for any last words that they may lack."""
        counts = self.counts
        if counts is None or not self.may_lack_last_words or counts.shape[1] >= width:
            return counts
        return Counts((counts.data, counts.indices, counts.indptr), shape=(counts.shape[0], width))

    def _align_columns(self, text: TextPipeline) -> Counts:
        """By name, or by position where the columns have no names."""
        vocabulary = text.vocabulary
        counts = self.counts if self.vocabulary else self.counts_of_width(len(vocabulary))
        assert counts is not None
        if self.vocabulary is None and counts.shape[1] != len(vocabulary):
            raise InputError(f"the counts have {counts.shape[1]} columns, and the model {len(vocabulary)} words")
        if self.vocabulary in (None, vocabulary):
            return counts
        matches = text.count(Tokens.from_lists([word] for word in self._column_names))
        if not matches.nnz:
            raise InputError(
                f"no column of the counts, such as {self._column_names[0]!r}, is named as a word of the model; "
                "to match them by position, pass a matrix without names"
            )
        return as_counts(counts @ matches)


@dataclass(frozen=True)
class _WithoutPlaceholders:
    texts: Iterable[str]

    def __iter__(self) -> Iterator[str]:
        return map(without_placeholder, self.texts)


def numbered_words(size: int) -> list[str]:
    return [f"word{column}" for column in range(size)]
