"""Documents as sequences of word numbers, from token lists or from raw text in any script."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise, repeat
from typing import NamedTuple

import numpy as np
from scipy import sparse

from octis_atm import _text
from octis_atm.counts import Counts, fingerprint
from octis_atm.errors import InputError
from octis_atm.progress import tracked
from octis_atm.text.characters import classify_plain, classify_prose
from octis_atm.text.characters import fold as fold
from octis_atm.text.markup import prose_of, without_markup

_DOCUMENTS_PER_REPORT = 20_000
_TOKENS_AT_ONCE = 1 << 20


class Vocabulary(list[str]):
    """Words in column order. Not to be changed, since it remembers their places."""

    @cached_property
    def places(self) -> dict[str, int]:
        return dict(zip(reversed(self), reversed(range(len(self))), strict=True))

    @cached_property
    def folded_places(self) -> dict[str, int]:
        return {fold(word): place for place, word in reversed(list(enumerate(self)))}

    def joined(self, words: Iterable[str]) -> str:
        """Some of the words on one line. Commas keep phrases apart, if the vocabulary has any."""
        return (", " if self._has_phrases else " ").join(words)

    @cached_property
    def _has_phrases(self) -> bool:
        return any(" " in word for word in self)


def joined_topics(topics: Sequence[Sequence[str]]) -> list[str]:
    """A line for each topic, where no model gives the vocabulary."""
    return list(map(Vocabulary(chain.from_iterable(topics)).joined, topics))


class Phrase(NamedTuple):
    """Consecutive words that count as one."""

    name: str
    words: Sequence[str]
    short_forms: Sequence[str] = ()  # those of its words that stand for it, in a document that has it


class Phrases(NamedTuple):
    listed: Sequence[Phrase] = ()  # where two overlap, the earlier wins
    overlapping: bool = False  # or else all count, and their words too, as in a bag of n-grams


NO_PHRASES = Phrases()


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
        return cls._split(
            texts, lambda strings: _text.number_words(map(fold, map(without_markup, strings)), classify_plain)
        )

    @classmethod
    def from_prose(cls, texts: Iterable[str], clean: bool = True) -> "Tokens":
        """Words as they are spelt, with "." between sentences and "," at other punctuation.

        A run of a script without spaces is one token. If `clean`, markup and addresses give nothing.
        """
        return cls._split(
            texts,
            lambda strings: _text.number_spellings(map(prose_of, strings) if clean else strings, classify_prose, clean),
        )

    @classmethod
    def _split(cls, texts: Iterable[str], number: Callable[[Iterable[str]], tuple]) -> "Tokens":
        try:
            return cls(*number(as_strings(tracked(texts, "Reading", _DOCUMENTS_PER_REPORT))))
        except UnicodeEncodeError as error:
            raise InputError(f"a document is not valid Unicode: {error}") from error

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __iter__(self) -> Iterator[list[str]]:
        for start, end in pairwise(self.offsets.tolist()):
            yield [self.words[number] for number in self.ids[start:end].tolist()]

    def part(self, start: int, end: int) -> "Tokens":
        offsets = self.offsets[start : end + 1]
        return Tokens(self.ids[offsets[0] : offsets[-1]], offsets - offsets[0], self.words)

    def sample(self, size: int) -> "Tokens":
        """Evenly spaced documents, of about `size` tokens in all."""
        if len(self.ids) <= size:
            return self
        stride = -(-len(self.ids) // size)
        starts = self.offsets[:-1:stride]
        lengths = np.minimum(self.offsets[1::stride] - starts, size)
        offsets = np.concatenate([[0], np.cumsum(lengths)])
        return Tokens(self.ids[np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])], offsets, self.words)

    def respelt(self, words: list[str]) -> "Tokens":
        """With words[w] for word number w. Several numbers may then have one word."""
        return Tokens(self.ids, self.offsets, words)

    def columns_in(self, vocabulary: Sequence[str]) -> np.ndarray:
        """Each word's place in the vocabulary, or -1."""
        return _places_of(self.words, _as_vocabulary(vocabulary).places)

    def _recoder(self, vocabulary: Sequence[str] | None, phrases: Phrases = NO_PHRASES) -> _text.Recoder:
        if vocabulary is None:
            return _text.Recoder(np.arange(len(self.words), dtype=np.int32), len(self.words))
        places = _as_vocabulary(vocabulary).places
        # Words that count only within a phrase are numbered after the vocabulary's.
        inner = {word for phrase in phrases.listed for word in phrase.words if word not in places}
        numbers = places | {word: number for number, word in enumerate(inner, len(vocabulary))}
        rows = [
            ([numbers[word] for word in words], places.get(name, -1), [numbers[word] for word in short_forms])
            for name, words, short_forms in phrases.listed
        ]
        return _text.Recoder(_places_of(self.words, numbers), len(vocabulary), rows, phrases.overlapping)

    def count(self, vocabulary: Sequence[str] | None = None, phrases: Phrases = NO_PHRASES) -> Counts:
        """Words outside the vocabulary are left out."""
        indptr, indices, counts = self._recoder(vocabulary, phrases).counts(self.ids, self.offsets)
        width = len(self.words if vocabulary is None else vocabulary)
        return sparse.csr_matrix((counts, indices, indptr), shape=(len(self), width))

    def frequencies_of(
        self, vocabulary: Sequence[str] | None, phrases: Phrases = NO_PHRASES
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each word of the vocabulary, its tokens and the documents that hold it."""
        return self._recoder(vocabulary, phrases).frequencies(self.ids, self.offsets)

    @cached_property
    def frequencies(self) -> tuple[np.ndarray, np.ndarray]:
        return self.frequencies_of(None)

    @cached_property
    def totals(self) -> np.ndarray:
        return _text.word_totals(self.ids, self.offsets, len(self.words))

    def tally(self, is_counted: np.ndarray) -> np.ndarray:
        """For each document, how many of its tokens are of the words that are marked."""
        return np.diff(_text.Recoder(is_counted.astype(np.int32) - 1, 1).tokens(self.ids, self.offsets)[1])

    def restricted_to(self, vocabulary: Sequence[str], phrases: Phrases = NO_PHRASES) -> "Tokens":
        return Tokens(*self._recoder(vocabulary, phrases).tokens(self.ids, self.offsets), list(vocabulary))

    def restricted_parts(self, vocabulary: Sequence[str], phrases: Phrases = NO_PHRASES) -> Iterator["Tokens"]:
        """`restricted_to`, for some documents at a time."""
        recoder, words = self._recoder(vocabulary, phrases), list(vocabulary)
        for start, end in spans(self.offsets):
            part = self.part(start, end)
            yield Tokens(*recoder.tokens(part.ids, part.offsets), words)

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


def spans(offsets: np.ndarray) -> Iterator[tuple[int, int]]:
    """Runs of documents with about a million tokens or entries each, which the processor's cache can hold."""
    cuts = np.searchsorted(offsets, np.arange(0, offsets[-1], _TOKENS_AT_ONCE))
    return pairwise(sorted({0, *cuts.tolist(), len(offsets) - 1}))


def _as_vocabulary(words: Sequence[str]) -> Vocabulary:
    return words if isinstance(words, Vocabulary) else Vocabulary(words)


def _places_of(words: list[str], places: dict[str, int]) -> np.ndarray:
    return np.fromiter(map(places.get, words, repeat(-1)), np.int32, len(words))


def numbered(words: list[str]) -> tuple[np.ndarray, list[str]]:
    """Each word's place among the distinct words, and those words."""
    numbers, _, distinct = _text.number_tokens([words])
    return numbers, distinct


def is_missing(value: object) -> bool:
    """None, NaN or pandas' NA: an empty cell."""
    return value is None or (isinstance(value, float) and value != value) or type(value).__name__ == "NAType"


def as_strings(texts: Iterable[object]) -> Iterator[str]:
    for number, text in enumerate(texts):
        if not isinstance(text, str) and not is_missing(text):
            raise InputError(f"document {number}: expected a string, found {type(text).__name__}")
        yield text if isinstance(text, str) else ""
