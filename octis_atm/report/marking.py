"""Marks a topic's words in a text, in whichever of their forms it has them."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from markupsafe import Markup, escape

from octis_atm._text import Character
from octis_atm.text.characters import bare, classify_prose, keys_of

Forms = list[list[str]]  # of each word of a phrase, or of a single word

# A text is turned into one of these letters for each character, and words are found in that.
_KINDS = {
    Character.LETTER: "a",
    Character.MARK: "m",
    Character.JOINER: "j",
    Character.UNSPACED: "u",
    Character.SYLLABLE: "u",  # Korean attaches particles to its words
}
_RUN = re.compile(r"(?P<unspaced>u[um]*)|(?:a\.)+a(?!a)|a[am]*(?:ja[am]*)*")


class _Word(NamedTuple):
    start: int
    end: int


class Marker:
    def __init__(self, entries: Iterable[Forms]) -> None:
        self._by_first_form: dict[str, list[Forms]] = {}
        known: set[str] = set()
        for entry in sorted(filter(None, entries), key=len, reverse=True):
            known.update(*entry)
            for form in entry[0]:
                self._by_first_form.setdefault(form, []).append(entry)
        self._any_form = re.compile("|".join([*map(re.escape, sorted(known, key=len, reverse=True)), "."]))

    def _words(self, text: str) -> Iterator[_Word]:
        kinds = text.translate({code: _kind(code) for code in map(ord, set(text))})
        for run in _RUN.finditer(kinds):
            for word in self._any_form.finditer(text, *run.span()) if run["unspaced"] else [run]:
                yield _Word(*word.span())

    def _matches(self, text: str) -> Iterator[_Word]:
        words = list(self._words(text))
        keys, taken = keys_of(bare([text[start:end] for start, end in words])), 0
        for place, key in enumerate(keys):
            for entry in self._by_first_form.get(key, ()) if place >= taken else ():
                following = keys[place : place + len(entry)]
                if len(following) == len(entry) and all(map(list.__contains__, entry, following)):
                    taken = place + len(entry)
                    yield _Word(words[place].start, words[taken - 1].end)
                    break

    def marked(self, text: str) -> Markup:
        pieces: list[str] = []
        done = 0
        for start, end in self._matches(text):
            pieces += escape(text[done:start]), Markup("<mark>%s</mark>") % text[start:end]
            done = end
        return Markup().join([*pieces, text[done:]])


def _kind(code: int) -> str:
    return "." if code == ord(".") else _KINDS.get(classify_prose(code), " ")
