"""The documents that the page quotes: readable, marked, and whole as far as there is room."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from octis_atm.corpus.documents import Documents
from octis_atm.report.marking import Marker
from octis_atm.report.wording import direction
from octis_atm.text.markup import prose_of, without_markup, without_terminal_codes

_EXCERPT, _HEADLINE = 320, 140  # characters
_ROOM = 1_200_000  # bytes for all the quoted text, so that the page can be mailed
_LEAST_ROOM_FOR_ONE = 2000

# Plain text has angle brackets too, as in <Standard Oil Co>, so a tag must close or have an attribute.
_SURE_TAG = re.compile(r"</([a-z][\w:-]*)>|<[a-z][\w:-]*\s+[\w:-]+=[^<>]*>|<[a-z]+\s*/>|<!doctype[^<>]*>", re.I)
_BARE_TAG = re.compile(r"<([a-z][\w:-]*)>", re.I)
_END_OF_BLOCK = re.compile(r"<br\s*/?>|</(?:p|div|li|tr|h[1-6]|title|blockquote)>", re.I)
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f]")
_WRAPPED_LINE = re.compile(r"(?<=\S) ?\r?\n(?![\s*•-])")
_LONGEST_WRAPPED_LINE = 100


@dataclass(frozen=True)
class Quote:
    row: int
    id: str
    label: str
    headline: str  # its title or all its text, if that is short enough to stand in a list
    title: Markup
    excerpt: Markup
    text: Markup | None  # if there is more than the excerpt
    is_cut: bool
    direction: str


def _without_tags(text: str) -> str:
    text = _END_OF_BLOCK.sub("\n\n", text)
    if not (closed := set(_SURE_TAG.findall(text))):
        return without_markup(text)
    return _BARE_TAG.sub(lambda tag: " " if tag[1] in closed else tag[0], _SURE_TAG.sub(" ", prose_of(text)))


def readable(text: str, strip_markup: bool = True) -> str:
    """One paragraph a line, without tags, entities or control characters."""
    if strip_markup:
        text = _without_tags(_without_tags(text))  # feeds and exports escape their HTML once more
    text = _CONTROLS.sub("", without_terminal_codes(text))
    if max(map(len, text.splitlines()), default=0) <= _LONGEST_WRAPPED_LINE:
        text = _WRAPPED_LINE.sub(" ", text)
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.splitlines())))


def _shortened(text: str, length: int) -> str:
    if len(text) <= length:
        return text
    last_space = text.rfind(" ", length - 40, length)
    return text[: last_space if last_space > 0 else length] + " …"


def _room_for_each(sizes: Sequence[int]) -> int:
    """The size to cut the longest texts to, so that all fit."""
    room = _ROOM
    for done, size in enumerate(sorted(sizes)):
        if size > (even_part := room // (len(sizes) - done)):
            return max(even_part, _LEAST_ROOM_FOR_ONE)
        room -= size
    return _ROOM


def quotes_of(documents: Documents, markers: Mapping[int, Marker], strip_markup: bool) -> dict[int, Quote]:
    """For each row in `markers`."""
    if not markers:
        return {}
    raw = documents.texts_at(markers)
    titles = {row: documents.titles[row] if documents.titles else "" for row in markers}
    texts = {row: readable(_after_title(raw[row], titles[row]), strip_markup) for row in markers}
    room = _room_for_each([len(text.encode()) for text in texts.values()])

    def quote(row: int, marker: Marker) -> Quote:
        title, whole = _shortened(readable(titles[row], strip_markup), _EXCERPT), texts[row]
        text = _shortened(whole, len(whole.encode()[:room].decode(errors="ignore")))
        length = _EXCERPT // 2 if len(text.encode()) > 2.5 * len(text) else _EXCERPT  # Chinese says more in each
        is_short = len(text) <= 1.25 * length
        return Quote(
            row=row,
            id=documents.name_of(row),
            label=_label(documents.labels[row]) if documents.labels else "",
            headline=(title or text) if len(title or text) <= _HEADLINE else "",
            title=marker.marked(title),
            excerpt=marker.marked(text if is_short else _shortened(text.replace("\n", " "), length)),
            text=None if is_short else marker.marked(text),
            is_cut=text != whole,
            direction=direction(f"{title} {text}"),
        )

    return {row: quote(row, marker) for row, marker in markers.items()}


def _label(label: str | list[str]) -> str:
    return label if isinstance(label, str) else ", ".join(label)


def _after_title(text: str, title: str) -> str:
    """A title that was read as part of the text is not shown twice."""
    rest = text.lstrip().removeprefix(title)
    return rest if rest.lstrip(" ")[:1] in ("", "\n", "\r") else text
