"""A model's words and their forms: found in a corpus once, then all that is needed to read new text."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import compress, repeat
from operator import not_

import numpy as np

from octis_atm.text import english
from octis_atm.text.characters import ACRONYMS
from octis_atm.text.forms import Forms, Spelt, best_of_each
from octis_atm.text.lemmas import Inflections
from octis_atm.text.tokens import numbered


@dataclass(frozen=True)
class Lexicon:
    words: Mapping[str, str]  # by key
    inflections: Inflections = field(default_factory=Inflections)
    unrelated: frozenset[str] = frozenset()  # keys that look like a form of one of the words, and are not

    @classmethod
    def of(cls, keys: list[str], words: list[str], lemmas: Mapping[str, str], inflections: Inflections) -> "Lexicon":
        """Form keys[i] belongs to words[i]. Forms that only new text may have are added: "child" for "children"."""
        seen = dict(zip(keys, words, strict=True))
        known = {lemma: seen[key] for key, lemma in lemmas.items()} | seen
        listed = english.listed_lemmas() if inflections.english else {}
        irregular = {key: known[lemma] for key, lemma in listed.items() if lemma in known}
        return cls(irregular | known, inflections)

    def look_up(self, spelt: Spelt) -> list[str]:
        """Each spelling's word, or "" if it has none."""
        if (last := spelt.last_look_up) is None or last[0] is not self:
            last = spelt.last_look_up = self, self._words_of(spelt.keys(self.words))
        return last[1]

    def _words_of(self, keys: list[str]) -> list[str]:
        words = list(map(self.words.get, keys, repeat("")))
        if self.inflections.suffixes and (guessed := self._guesses(compress(keys, map(not_, words)))):
            words = list(map(guessed.get, keys, words))
        return words

    def _guesses(self, keys: Iterable[str]) -> dict[str, str]:
        suffixes, base_among = self.inflections.suffixes, self.inflections.base_among
        inflected = {key for key in keys if key.endswith(suffixes)} - self.unrelated
        return {key: self.words[base] for key in inflected if (base := base_among(self.words, key))}

    def narrowed(self, words: set[str], others: set[str]) -> "Lexicon":
        """With these words alone. The keys in `others` that are no form of them will never be taken for one."""
        kept = Lexicon({key: word for key, word in self.words.items() if word in words}, self.inflections)
        return Lexicon(kept.words, self.inflections, frozenset(kept._guesses(others - kept.words.keys())))


def words_of(forms: Forms, lemmas: Mapping[str, str], keep_case: bool) -> tuple[np.ndarray, list[str]]:
    """The number of each form's word, and the words in their commonest spellings."""
    word_of_form, _ = numbered(list(map(lemmas.get, forms.keys, forms.keys)))
    words = [forms.spellings[best] for best in best_of_each(word_of_form, forms.totals, forms.keys).tolist()]
    return word_of_form, words if keep_case else [word if word in ACRONYMS else word.lower() for word in words]
