"""How the page writes numbers, and which way users' text runs."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

_LETTERS_CONSULTED = 1000


def percent(share: float) -> str:
    """Only none is 0%, and only all is 100%."""
    if share in (0, 1):
        return f"{share:.0%}"
    return "<0.1%" if share < 0.0005 else ">99.9%" if 0.9995 <= share < 1 else f"{share:.1%}"


def counted(count: int, singular: str, plural: str | None = None) -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def split_at(text: str, parts: Iterable[str | None]) -> list[str]:
    """The text in pieces, of which every second is one of the parts. Only parts that run right to left count."""
    found = sorted((part for part in parts if part and direction(part) == "rtl"), key=len, reverse=True)
    return re.split(f"({'|'.join(map(re.escape, found))})", text) if found else [text]


def direction(text: str) -> str:
    """That of most of the words. A browser goes by the first letter, which may be in a tag or a handle."""
    words = text[:_LETTERS_CONSULTED].split()
    kinds = Counter(unicodedata.bidirectional(word[len(word) // 2]) for word in words if "/" not in word)
    return "rtl" if kinds["R"] + kinds["AL"] >= max(1, kinds["L"]) else "ltr"
