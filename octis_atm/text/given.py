"""Finding words that someone else chose, in raw text."""

import re
from collections.abc import Iterable
from functools import cached_property

from octis_atm.text.characters import fold, is_unspaced, underscored
from octis_atm.text.languages import function_words
from octis_atm.text.markup import without_markup
from octis_atm.text.segmenting import known_words_in
from octis_atm.text.tokens import Phrase, Phrases, Tokens, Vocabulary

_BETWEEN_WORDS = re.compile(r"[ _]")


class Matcher:
    """A piece of text between spaces that is an entry is that entry. Any other is matched whatever its case and
    punctuation. An entry of several words, "new york" or "new_york", matches those words in a row.
    """

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._places = vocabulary.places
        self._known = {folded: vocabulary[place] for folded, place in vocabulary.folded_places.items()}
        parts = {entry: _BETWEEN_WORDS.split(fold(entry)) for entry in vocabulary if " " in entry or "_" in entry}
        parts = {entry: words for entry, words in parts.items() if all(words)}
        # A bag of n-grams, such as scikit-learn's, has its phrases' words too, and counts both.
        overlapping = [" " in entry and all(word in self._known for word in words) for entry, words in parts.items()]
        self._known = {word: word for words in parts.values() for word in words} | self._known
        self.phrases = Phrases(
            [Phrase(entry, [self._known[word] for word in words]) for entry, words in parts.items()],
            overlapping=sum(overlapping) > 0.9 * len(overlapping),
        )

    def read(self, texts: Iterable[str]) -> Tokens:
        pieces = Tokens.from_lists(without_markup(text).split() for text in texts)
        return pieces.rewritten(Tokens.from_lists(map(self._matches, pieces.words, Tokens.from_texts(pieces.words))))

    def _matches(self, piece: str, parts: list[str]) -> list[str]:
        if piece in self._places:
            return [piece]
        if (folded := fold(piece)) in self._known:
            parts = [folded]
        elif folded >= "\u0e00" and is_unspaced(folded[0]):
            parts = known_words_in(folded, self._known)
        words = (word for part in parts for word in ([part] if part in self._known else part.split("-")))
        # N-grams are usually made after stop words have gone, so only another unknown word keeps two apart.
        return [
            self._known.get(word, word)
            for word in words
            if word in self._known or not (len(word) < 2 or word in self._stop_words)
        ]

    @cached_property
    def _stop_words(self) -> frozenset[str]:
        if not self.phrases.overlapping:
            return function_words("en")
        from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

        return function_words("en") | ENGLISH_STOP_WORDS


def locate(entries: list[str], tokens: Tokens, ordered: bool = True) -> tuple[Tokens, dict[str, str]]:
    """Find a model's words in a corpus that spells them otherwise: "New York" as "new_york", or as "new" and "york".

    Returns the tokens, with one added wherever a phrase starts, and the token that stands for each entry found.
    """
    present, found, phrases = set(tokens.words), {}, []
    for entry, words in zip(entries, Tokens.from_texts(entry.replace("_", " ") for entry in entries), strict=True):
        if spellings := [
            spelling for spelling in (underscored(entry), underscored(fold(entry))) if spelling in present
        ]:
            found[entry] = spellings[0]
        elif ordered and len(words) > 1 and present.issuperset(words):
            found[entry] = entry
            phrases.append(Phrase(entry, words))
    if phrases:
        vocabulary = [*tokens.words, *(phrase.name for phrase in phrases)]
        tokens = tokens.restricted_to(vocabulary, Phrases(phrases, overlapping=True))
    return tokens, found
