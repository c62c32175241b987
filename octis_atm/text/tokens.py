"""Documents as sequences of word numbers, from token lists or from raw text in any script."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from octis_atm import _text
from octis_atm.counts import Counts, fingerprint
from octis_atm.errors import InputError
from octis_atm.progress import tracked
from octis_atm.text.markup import without_markup

_JOINERS = "-_"
_ZERO_WIDTH_JOINERS = "\u200c\u200d"
_UNSPACED_SCRIPTS = ("CJK ", "IDEOGRAPHIC ", "THAI ", "LAO ", "KHMER ", "MYANMAR ")
_DOCUMENTS_PER_REPORT = 20_000


def fold(text: str) -> str:
    """One spelling for all that differs only in case or in how it is encoded."""
    if text.isascii():
        return text.lower()
    # A soft hyphen is invisible, and Turkish İ would otherwise keep a second dot.
    folded = unicodedata.normalize("NFKC", text.replace("\u00ad", "").replace("™", " ")).casefold()
    return unicodedata.normalize("NFC", folded.replace("i\u0307", "i").replace("\u2010", "-"))


def _classify(code: int) -> _text.Character:
    character = chr(code)
    category, name = unicodedata.category(character), unicodedata.name(character, "")
    if character in _JOINERS:
        return _text.Character.JOINER
    if character in _ZERO_WIDTH_JOINERS or (category[0] == "M" and "VARIATION SELECTOR" not in name):
        return _text.Character.MARK
    if category[0] != "L":
        return _text.Character.LETTER if category == "Nd" else _text.Character.SEPARATOR
    if name.startswith(_UNSPACED_SCRIPTS):
        return _text.Character.UNSPACED
    return _text.Character.SYLLABLE if name.startswith("HIRAGANA") else _text.Character.LETTER


class Vocabulary(list[str]):
    """Words in column order. Not to be changed, since it remembers their places."""

    @cached_property
    def places(self) -> dict[str, int]:
        return {word: place for place, word in reversed(list(enumerate(self)))}

    @cached_property
    def folded_places(self) -> dict[str, int]:
        return {fold(word): place for place, word in reversed(list(enumerate(self)))}


@dataclass(frozen=True)
class Tokens:
    """Document d is the words numbered ids[offsets[d] : offsets[d + 1]]."""

    ids: np.ndarray
    offsets: np.ndarray
    words: list[str]

    @classmethod
    def from_lists(cls, documents: Iterable[Iterable[str]]) -> "Tokens":
        """The tokens exactly as they are."""
        try:
            return cls(*_text.number_tokens(tracked(documents, "Reading", _DOCUMENTS_PER_REPORT)))
        except (TypeError, UnicodeEncodeError) as error:
            raise InputError(str(error)) from error

    @classmethod
    def from_texts(cls, texts: Iterable[str]) -> "Tokens":
        """Case-folded words. Scripts without spaces give pairs of characters; URLs and HTML tags give nothing."""
        folded = map(fold, map(without_markup, as_strings(tracked(texts, "Reading", _DOCUMENTS_PER_REPORT))))
        try:
            return cls(*_text.number_words(folded, _classify))
        except UnicodeEncodeError as error:
            raise InputError(f"a document is not valid Unicode: {error}") from error

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __iter__(self) -> Iterator[list[str]]:
        for start, end in zip(self.offsets[:-1], self.offsets[1:], strict=True):
            yield [self.words[number] for number in self.ids[start:end].tolist()]

    def part(self, start: int, end: int) -> "Tokens":
        offsets = self.offsets[start : end + 1]
        return Tokens(self.ids[offsets[0] : offsets[-1]], offsets - offsets[0], self.words)

    def columns_in(self, vocabulary: Sequence[str]) -> np.ndarray:
        """Each word's place in the vocabulary, or -1."""
        places = (vocabulary if isinstance(vocabulary, Vocabulary) else Vocabulary(vocabulary)).places
        return np.array([places.get(word, -1) for word in self.words], dtype=np.int32)

    def count(self, vocabulary: Sequence[str] | None = None) -> Counts:
        """Words outside the vocabulary are left out."""
        if vocabulary is None:
            vocabulary, columns = self.words, np.arange(len(self.words), dtype=np.int32)
        else:
            columns = self.columns_in(vocabulary)
        indptr, indices, counts = _text.count_words(self.ids, self.offsets, columns)
        return sparse.csr_matrix((counts, indices, indptr), shape=(len(self), len(vocabulary)))

    @cached_property
    def frequencies(self) -> tuple[np.ndarray, np.ndarray]:
        """For each word, its tokens and the documents that hold it."""
        return _text.word_frequencies(self.ids, self.offsets, len(self.words))

    def restricted_to(self, vocabulary: Sequence[str]) -> "Tokens":
        ids = self.columns_in(vocabulary)[self.ids]
        dropped_before = np.searchsorted(np.flatnonzero(ids < 0), self.offsets)
        return Tokens(ids[ids >= 0], self.offsets - dropped_before, list(vocabulary))

    def rewritten(self, replacements: "Tokens") -> "Tokens":
        """Each word number w replaced by the words of document w in `replacements`, which may be none."""
        lengths = np.diff(replacements.offsets)[self.ids]
        ends = np.concatenate([[0], np.cumsum(lengths)])
        places = np.repeat(replacements.offsets[self.ids] - ends[:-1], lengths) + np.arange(ends[-1])
        return Tokens(replacements.ids[places], ends[self.offsets], replacements.words)

    def same_as(self, other: "Tokens") -> bool:
        return np.array_equal(self.offsets, other.offsets) and np.array_equal(
            self.columns_in(other.words)[self.ids], other.ids
        )

    def fingerprint(self) -> str:
        return fingerprint(self.ids, self.offsets, "\0".join(self.words))


def is_missing(value: object) -> bool:
    """None, NaN or pandas' NA: an empty cell."""
    return value is None or (isinstance(value, float) and value != value) or type(value).__name__ == "NAType"


def as_strings(texts: Iterable[object]) -> Iterator[str]:
    for number, text in enumerate(texts):
        if not isinstance(text, str) and not is_missing(text):
            raise InputError(f"document {number}: expected a string, found {type(text).__name__}")
        yield text if isinstance(text, str) else ""
