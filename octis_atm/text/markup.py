"""HTML left in text that was exported from a web page or a form."""

import html
import re

# By name, because plain text has angle brackets too: <Standard Oil Co>, or a < b.
_TAGS = "a b blockquote body br code div em font h[1-6] hr html i img li ol p pre span strong table tbody td th tr u ul"
_TAG = re.compile(rf"</?(?:{_TAGS.replace(' ', '|')})(?:\s+[\w:-]+=[^<>]*|\s*/?)>", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{1,8};")


def without_markup(text: str) -> str:
    if "<" in text:
        text = _TAG.sub(" ", text)
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text
