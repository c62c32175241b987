"""How a model turns text into its words. A pipeline is fitted once, and saved with the model."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import Any, ClassVar

import numpy as np

from octis_atm.counts import Counts
from octis_atm.settings import TextSettings
from octis_atm.text.characters import are_words, fold, holds, is_unspaced, underscored
from octis_atm.text.fitting import choose_words
from octis_atm.text.forms import Spelt
from octis_atm.text.given import Matcher
from octis_atm.text.languages import all_function_words
from octis_atm.text.lemmas import Inflections
from octis_atm.text.lexicon import Lexicon
from octis_atm.text.segmenting import Segmenter, known_words_in, languages_to_segment
from octis_atm.text.stop_words import StopWords
from octis_atm.text.tokens import NO_PHRASES, Phrase, Phrases, Tokens, Vocabulary

# In spaced Chinese, a run this long is a clause that someone did not space.
_LONGEST_SPACED_WORD = 6


@dataclass(eq=False)
class Texts:
    """Raw texts, which are split into words only once however often they are used."""

    strings: Iterable[str]
    _spelt: dict[tuple[bool, Segmenter | None], Spelt] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def split(self) -> Tokens:
        return Tokens.from_texts(self.strings)

    def spelt(self, clean: bool = True, segmenter: Segmenter | None = None) -> Spelt:
        segmenter = segmenter if segmenter and segmenter.languages else None
        if (clean, segmenter) not in self._spelt:
            tokens = (
                segmenter.segment(self.spelt(clean).tokens) if segmenter else Tokens.from_prose(self.strings, clean)
            )
            self._spelt[clean, segmenter] = Spelt(tokens)
        return self._spelt[clean, segmenter]

    def __len__(self) -> int:
        return len((next(iter(self._spelt.values()), None) or self.spelt()).tokens)


@dataclass(frozen=True)
class TextPipeline(ABC):
    vocabulary: Vocabulary

    name: ClassVar[str]  # in a saved model

    @abstractmethod
    def _read(self, texts: Texts) -> tuple[Tokens, Phrases]:
        """The texts' single words, spelt as in the vocabulary and the phrases, and the phrases to join."""

    def _recognise(self, tokens: Tokens) -> Tokens:
        """The user's own tokens, spelt as in the vocabulary. They are never split or joined."""
        return tokens

    def _words(self, documents: Texts | Tokens) -> tuple[Tokens, Phrases]:
        return self._read(documents) if isinstance(documents, Texts) else (self._recognise(documents), NO_PHRASES)

    def apply(self, documents: Texts | Tokens) -> Tokens:
        """The documents' words and phrases that the vocabulary has, in order."""
        tokens, phrases = self._words(documents)
        return tokens.restricted_to(self.vocabulary, phrases)

    def apply_in_parts(self, documents: Texts | Tokens) -> Iterator[Tokens]:
        """`apply`, for some documents at a time."""
        tokens, phrases = self._words(documents)
        return tokens.restricted_parts(self.vocabulary, phrases)

    def count(self, documents: Texts | Tokens) -> Counts:
        tokens, phrases = self._words(documents)
        return tokens.count(self.vocabulary, phrases)

    def unknown(self, documents: Texts | Tokens) -> np.ndarray:
        """For each document, how many of its words the model lacks, other than function words, numbers and markup."""
        tokens, phrases = self._words(documents)
        known = all_function_words().union(self.vocabulary, *(phrase.words for phrase in phrases.listed))
        return tokens.tally(are_words(tokens.words) & ~holds(known.__contains__, tokens.words))

    def place_of(self, word: str) -> int | None:
        """The column of a word or a phrase that a user typed, in any case or form."""
        if (place := self.vocabulary.places.get(word, self.vocabulary.folded_places.get(fold(word)))) is not None:
            return place
        columns = self.apply(Texts([word])).ids
        return int(columns[0]) if len(columns) == 1 else None

    def without_spaces(self) -> "TextPipeline":
        """With "New_York" for "New York", for files that have spaces between tokens."""
        return replace(self, vocabulary=Vocabulary(dict.fromkeys(map(underscored, self.vocabulary))))

    def forms(self) -> dict[str, list[list[str]]]:
        """For each entry of the vocabulary and each word in it, the case-folded forms that count as that word.

        For example, {"interest rate": [["interest"], ["rate", "rates"]]}.
        """
        return {entry: [[word] for word in fold(entry).split()] for entry in self.vocabulary}

    def to_json(self) -> dict[str, Any]:
        """All but the vocabulary, which is stored beside it."""
        return {"name": self.name}

    @classmethod
    def _from_fields(cls, stored: dict[str, Any], vocabulary: Vocabulary) -> "TextPipeline":
        return cls(vocabulary)

    @staticmethod
    def from_json(stored: dict[str, Any], vocabulary: Vocabulary) -> "TextPipeline":
        kinds: list[type[TextPipeline]] = [RawText, FoldedWords, GivenWords]
        return {kind.name: kind for kind in kinds}[stored["name"]]._from_fields(stored, vocabulary)


@dataclass(frozen=True)
class RawText(TextPipeline):
    """For a model whose words we chose from raw text."""

    lexicon: Lexicon
    phrases: Phrases
    ignored: frozenset[str]  # keys that were dropped for saying too little, and so are not unknown
    segmenter: Segmenter
    clean: bool

    name = "raw"

    @classmethod
    def fit(cls, texts: Texts, settings: TextSettings) -> "RawText":
        stop_words, clean = StopWords.parse(settings.stop_words), settings.strip_markup
        segmenter = Segmenter(
            languages_to_segment(texts.spelt(clean).tokens) if settings.segment else (),
            settings.lemmas,
            keeps_grammar=not (stop_words.automatic or stop_words.languages),
        )
        return cls(*choose_words(texts.spelt(clean, segmenter), segmenter, stop_words, settings), segmenter, clean)

    def _read(self, texts: Texts) -> tuple[Tokens, Phrases]:
        spelt = self._spelt(texts)
        return spelt.tokens.respelt(self.lexicon.look_up(spelt)), self.phrases

    def _recognise(self, tokens: Tokens) -> Tokens:
        entries = {underscored(fold(entry)): entry for entry in self.vocabulary}
        spellings = list(map(underscored, tokens.words))
        looked_up = self.lexicon.look_up(Spelt(tokens.respelt(spellings)))
        return tokens.respelt(
            [
                token if token in self.vocabulary.places else word or entries.get(fold(spelling), fold(token))
                for token, spelling, word in zip(tokens.words, spellings, looked_up, strict=True)
            ]
        )

    def without_spaces(self) -> TextPipeline:
        phrases = Phrases([phrase._replace(name=underscored(phrase.name)) for phrase in self.phrases.listed])
        return replace(self, vocabulary=super().without_spaces().vocabulary, phrases=phrases)

    def unknown(self, documents: Texts | Tokens) -> np.ndarray:
        if isinstance(documents, Tokens):
            return super().unknown(documents)
        spelt = self._spelt(documents)
        keys = spelt.keys(self.lexicon.words)
        is_unknown = ~holds(bool, self.lexicon.look_up(spelt)) & ~holds(self.ignored.__contains__, keys)
        is_unknown[is_unknown] = are_words(list(compress(keys, is_unknown.tolist())))
        return spelt.tokens.tally(is_unknown)

    def _spelt(self, texts: Texts) -> Spelt:
        spelt = texts.spelt(self.clean, self.segmenter)
        if self.segmenter.languages or not self._has_unspaced_words:
            return spelt
        return Spelt(spelt.tokens.rewritten(Tokens.from_lists(map(self._spaced, spelt.tokens.words))))

    @cached_property
    def _has_unspaced_words(self) -> bool:
        return any(is_unspaced(word[0]) for word in self.vocabulary if not word.isascii())

    def _spaced(self, spelling: str) -> list[str]:
        return known_words_in(spelling, self.lexicon.words) if len(spelling) > _LONGEST_SPACED_WORD else [spelling]

    def _forms_by_word(self) -> dict[str, list[str]]:
        forms: dict[str, list[str]] = {}
        for key, word in sorted(self.lexicon.words.items()):
            forms.setdefault(word, []).append(key)
        return forms

    def forms(self) -> dict[str, list[list[str]]]:
        forms, parts = self._forms_by_word(), {phrase.name: phrase.words for phrase in self.phrases.listed}
        return {
            entry: [forms.get(word, [fold(word)]) for word in parts.get(entry, [entry])] for entry in self.vocabulary
        }

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {
            "forms": self._forms_by_word(),
            "inflections": asdict(self.lexicon.inflections),
            "unrelated": sorted(self.lexicon.unrelated),
            "phrases": self.phrases.listed,
            "ignored": sorted(self.ignored),
            "segmenter": asdict(self.segmenter),
            "clean": self.clean,
        }

    @classmethod
    def _from_fields(cls, stored: dict[str, Any], vocabulary: Vocabulary) -> "RawText":
        words = {key: word for word, keys in stored["forms"].items() for key in keys}
        return cls(
            vocabulary,
            Lexicon(words, Inflections(**stored["inflections"]), frozenset(stored["unrelated"])),
            Phrases([Phrase(*phrase) for phrase in stored["phrases"]]),
            frozenset(stored["ignored"]),
            Segmenter(**stored["segmenter"] | {"languages": tuple(stored["segmenter"]["languages"])}),
            stored["clean"],
        )


@dataclass(frozen=True)
class FoldedWords(TextPipeline):
    """For a model of format 1, whose words are case-folded forms and pairs of Chinese characters."""

    name = "words"

    def _read(self, texts: Texts) -> tuple[Tokens, Phrases]:
        return texts.split, NO_PHRASES


@dataclass(frozen=True)
class GivenWords(TextPipeline):
    """For a model of the user's own tokens, which we did not make and so can only look for in text."""

    name = "given"

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self.vocabulary)

    def _read(self, texts: Texts) -> tuple[Tokens, Phrases]:
        return self._matcher.read(texts.strings), self._matcher.phrases
