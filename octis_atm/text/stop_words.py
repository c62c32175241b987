"""What the `stop_words` setting asks to drop."""

from dataclasses import dataclass, field
from itertools import compress
from pathlib import Path

import numpy as np

from octis_atm.errors import InputError
from octis_atm.text.characters import ACRONYMS, holds
from octis_atm.text.forms import Forms
from octis_atm.text.languages import code_of, function_words, language_codes

_IN_TITLES_EVERYWHERE = {"the", "of", "and"}  # text in any language quotes English titles


@dataclass
class StopWords:
    automatic: bool = False  # the function words of the languages found
    languages: list[str] = field(default_factory=list)
    own: list[str] = field(default_factory=list)  # the user's words and phrases, as written

    @classmethod
    def parse(cls, choice: str | list[str]) -> "StopWords":
        if not isinstance(choice, str):
            return cls(own=choice)
        chosen = cls()
        for item in (part.strip() for part in choice.split(",")):
            if item.lower() == "auto":
                chosen.automatic = True
            elif code := code_of(item):
                chosen.languages.append(code)
            elif (path := Path(item).expanduser()).is_file():
                chosen.own += _read(path)
            elif item.startswith("+"):
                chosen.own.append(item[1:])
            elif item.lower() != "none":
                raise InputError(
                    f"stop_words: {item!r} is not auto, none, a file, a +word or a language "
                    f"({' '.join(language_codes())})"
                )
        return chosen

    def function_words_among(self, forms: Forms, languages: list[str], of_form: np.ndarray) -> set[str]:
        """The keys to drop as function words. `of_form` has the language of each form."""
        listed = set().union(*map(function_words, self.languages))
        for language in languages if self.automatic else ():
            elsewhere = compress(forms.keys, (of_form != language).tolist())
            listed |= function_words(language).difference(elsewhere)
        if self.automatic:
            listed |= _IN_TITLES_EVERYWHERE
        return listed | _merely_shouted(forms, listed)


def _read(path: Path) -> list[str]:
    try:
        return path.read_text(encoding="utf-8-sig").replace(",", " ").split()
    except UnicodeDecodeError:
        raise InputError(f"stop_words: {path} is not UTF-8 text") from None


def _merely_shouted(forms: Forms, listed: set[str]) -> set[str]:
    """Those of "US", "IT" and "WHO" that are in capitals not much more often than other function words are."""
    present = ACRONYMS.intersection(forms.keys)
    if not (present and listed):
        return set()
    seen = np.bincount(forms.sample.ids, minlength=len(forms.of_spelling))
    seen *= (forms.is_word & holds(listed.__contains__, forms.keys))[forms.of_spelling]
    usual = seen[holds(str.isupper, forms.sample.words)].sum() / max(1, seen.sum())

    def total(key: str) -> float:
        return forms.totals[forms.keys.index(key)] if key in forms.keys else 0

    return {word for word in present if total(word) < 3 * usual * (total(word) + total(word.lower()))}
