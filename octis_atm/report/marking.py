"""Marks a topic's words in a text, in whichever of their forms it has them."""

import functools
import re
from collections.abc import Iterable, Iterator
from itertools import chain, compress, count

from markupsafe import Markup, escape

from octis_atm._text import Character
from octis_atm.text.characters import bare, classify_prose, keys_of

Span = tuple[int, int]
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


class Marker:
    def __init__(self, entries: Iterable[Forms]) -> None:
        self._by_first_form: dict[str, list[Forms]] = {}
        known: set[str] = set()
        for entry in sorted(filter(None, entries), key=len, reverse=True):
            known.update(*entry)
            for form in entry[0]:
                self._by_first_form.setdefault(form, []).append(entry)
        self._any_form = re.compile("|".join([*map(re.escape, sorted(known, key=len, reverse=True)), "."]))

    def _words(self, text: str) -> list[Span]:
        kinds = text.translate({code: _kind(code) for code in map(ord, set(text))})
        runs = _RUN.finditer(kinds)
        if "u" in kinds:
            runs = chain.from_iterable(
                self._any_form.finditer(text, *run.span()) if run["unspaced"] else [run] for run in _RUN.finditer(kinds)
            )
        return list(map(re.Match.span, runs))

    def _matches(self, text: str) -> Iterator[Span]:
        words = self._words(text)
        keys, taken = keys_of(bare([text[start:end] for start, end in words])), 0
        for place in compress(count(), map(self._by_first_form.__contains__, keys)):
            for entry in self._by_first_form[keys[place]] if place >= taken else ():
                following = keys[place : place + len(entry)]
                if len(following) == len(entry) and all(map(list.__contains__, entry, following)):
                    taken = place + len(entry)
                    yield words[place][0], words[taken - 1][1]
                    break

    def marked(self, text: str) -> Markup:
        pieces, done = [], 0
        for start, end in self._matches(text):
            pieces.append(f"{escape(text[done:start])}<mark>{escape(text[start:end])}</mark>")
            done = end
        return Markup("".join(pieces)) + text[done:]


@functools.cache
def _kind(code: int) -> str:
    return "." if code == ord(".") else _KINDS.get(classify_prose(code), " ")
