"""How a model turns text into its words. A pipeline is fitted once, and saved with the model."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

from octis_atm.settings import TextSettings
from octis_atm.text.markup import without_markup
from octis_atm.text.tokens import Tokens, Vocabulary, fold
from octis_atm.text.vocabulary import choose_vocabulary


@dataclass(eq=False)
class Texts:
    """Raw texts, which are split into words only once however often they are used."""

    strings: Iterable[str]

    @cached_property
    def split(self) -> Tokens:
        return Tokens.from_texts(self.strings)


@dataclass(frozen=True)
class TextPipeline(ABC):
    vocabulary: Vocabulary

    name: ClassVar[str]  # in a saved model

    @abstractmethod
    def apply(self, texts: Texts) -> Tokens:
        """The texts' words in order, spelt as in the vocabulary. Words that it lacks may remain."""

    def to_json(self) -> dict[str, Any]:
        """All but the vocabulary, which is stored beside it."""
        return {"name": self.name}

    @staticmethod
    def from_json(stored: dict[str, Any], vocabulary: Vocabulary) -> "TextPipeline":
        kind = {RawText.name: RawText, GivenWords.name: GivenWords}[stored["name"]]
        return kind(vocabulary)


@dataclass(frozen=True)
class RawText(TextPipeline):
    """For a model whose words we chose from raw text."""

    name = "words"

    @classmethod
    def fit(cls, texts: Texts, settings: TextSettings) -> "RawText":
        return cls(Vocabulary(choose_vocabulary(texts.split, settings)))

    def apply(self, texts: Texts) -> Tokens:
        return texts.split


@dataclass(frozen=True)
class GivenWords(TextPipeline):
    """For a model of the user's own tokens, which we did not make and so can only look for in text.

    A piece of text between spaces that is a token is that token. Any other is matched whatever its
    case and punctuation.
    """

    name = "given"

    def apply(self, texts: Texts) -> Tokens:
        pieces = Tokens.from_lists(without_markup(text).split() for text in texts.strings)
        return pieces.rewritten(Tokens.from_lists(map(self._matches, pieces.words, Tokens.from_texts(pieces.words))))

    def _matches(self, piece: str, parts: list[str]) -> list[str]:
        if piece in self.vocabulary.places:
            return [piece]
        known = self.vocabulary.folded_places
        if fold(piece) in known:
            parts = [fold(piece)]
        unjoined = (word for part in parts for word in ([part] if part in known else part.split("-")))
        return [self.vocabulary[known[word]] for word in unjoined if word in known]
