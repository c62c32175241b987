"""What kind each character is, and which spellings are the same word."""

import functools
import re
import unicodedata
from collections.abc import Callable, Collection
from itertools import filterfalse

import numpy as np

from octis_atm._text import Character

_JOINERS = "-_"
_ZERO_WIDTH_JOINERS = "\u200c\u200d"
_UNSPACED_SCRIPTS = ("CJK ", "IDEOGRAPHIC ", "THAI ", "LAO ", "KHMER ", "MYANMAR ")
_KANA = ("HIRAGANA", "KATAKANA", "HALFWIDTH KATAKANA")
# From 2 to 50 characters with a letter among them, or one Chinese or Korean character.
_WORD = re.compile(r"(?![\u1100-\u11ff])(?=[\W\d_]{0,49}[^\W\d_])(?:.{2,50}|[\u3400-\U0003ffff])")

# Normalising sorts each run of combining marks in quadratic time, so long runs are divided, as Unicode's
# "stream-safe" format prescribes.
_MANY_MARKS = re.compile(r"(?:[^\w\x00-\x7f]|[\uff9e\uff9f]){30}")

_ELISION = re.compile(
    r"^(?:[cdjlmnst]|qu|jusqu|lorsqu|puisqu|quelqu|un|[dn]ell|d?all|sull|quest|quell|anch|com|dov|cos|senz)'"
    r"(?=[aeiouhyàâèéêëîïôœùûíóú])",
    re.IGNORECASE,
)
_ENGLISH_CLITIC = "(?i:s|re|ve|ll|d|m)"
_TURKISH_CASE = "[ny]?[ıiuü]n?|[ny]?[ae]|n?[dt][ae](?:n|ki)?|y?l[ae]|[dt][ıiuü]r|l[ae]r[a-zı]{0,5}"
_CLITIC = re.compile(f"'(?:{_ENGLISH_CLITIC}|{_TURKISH_CASE})$")

# What writers of Greek, Russian, Romanian, Hebrew and Arabic put in or leave out as they please.
_PLAINER = dict(zip("άέήίόύώёşţأإآ", "αεηιουωеșțااا", strict=True))
_OPTIONAL = re.compile(f"[{''.join(_PLAINER)}\u0591-\u05bd\u05c1\u05c2\u0640\u064b-\u0652\u200c\u200d]")

# In capitals these are names, and not the stop words "us", "it" and "who".
ACRONYMS = frozenset(["US", "IT", "WHO"])


def normalized(text: str) -> str:
    """One spelling for all that differs only in how it is encoded."""
    text = text.replace("\u00ad", "").replace("™", " ")
    if not unicodedata.is_normalized("NFKC", text):
        text = unicodedata.normalize("NFKC", _MANY_MARKS.sub("\\g<0>\u034f", text))
    return text.replace("\u2010", "-")


def fold(text: str) -> str:
    """One spelling for all that differs only in case or in how it is encoded."""
    if text.isascii():
        return text.lower()
    # Turkish İ would otherwise keep a second dot.
    return unicodedata.normalize("NFC", normalized(text).casefold().replace("i\u0307", "i"))


def unaccented_fold(text: str) -> str:
    """Folded, and without the accents and vowel signs that are optional."""
    return text.lower() if text.isascii() else _OPTIONAL.sub(lambda sign: _PLAINER.get(sign[0], ""), fold(text))


def underscored(phrase: str) -> str:
    return "_".join(phrase.split())


def tidy(text: str) -> str:
    """Normalised for showing. That splits the vowel "am" of Thai and Lao, which is written whole."""
    return normalized(text).replace("’", "'").replace("\u0e4d\u0e32", "\u0e33").replace("\u0ecd\u0eb2", "\u0eb3")


def _beyond_ascii(change: Callable[[str], str], words: list[str]) -> list[str]:
    """Change the words that are not ASCII, all in one call, which is many times faster."""
    others = list(filterfalse(str.isascii, words))
    if not others:
        return words
    changed = iter(change("\n".join(others)).split("\n"))
    return [word if word.isascii() else next(changed) for word in words]


def bare(spellings: list[str]) -> list[str]:
    """Without what an apostrophe attaches, as in "NASA's", "l'eau" and "Ankara'da". "Won't" is a form of "not"."""
    return [_without_clitics(spelling) if "'" in spelling else spelling for spelling in _beyond_ascii(tidy, spellings)]


def _without_clitics(spelling: str) -> str:
    return "not" if spelling[-3:].lower() == "n't" else _CLITIC.sub("", _ELISION.sub("", spelling))


def keys_of(bare_spellings: list[str]) -> list[str]:
    """What all the spellings of one form of a word share."""
    keys = [spelling if spelling in ACRONYMS else spelling.lower().rstrip(".") for spelling in bare_spellings]
    return _beyond_ascii(unaccented_fold, keys)


def with_dotless_i(bare_spellings: list[str], keys: list[str], known: Collection[str]) -> list[str]:
    """A capital I is Turkish, and stands for ı, where that makes one of the known keys."""
    if "ı" not in "".join(known):
        return keys
    turkish = {key for key in known if "ı" in key}
    dotless = keys_of([spelling.replace("I", "ı") for spelling in bare_spellings])
    return [other if other in turkish else key for key, other in zip(keys, dotless, strict=True)]


def are_words(keys: list[str]) -> np.ndarray:
    """False for numbers, stray letters, laughter in Korean letters and blobs of encoded data."""
    return holds(_WORD.fullmatch, keys) & ~holds(str.isnumeric, keys)


def holds(test: Callable[[str], object], words: list[str]) -> np.ndarray:
    return np.fromiter(map(test, words), bool, len(words))


@functools.cache
def classify_plain(code: int) -> Character:
    """For `Tokens.from_texts`, which sees folded text."""
    character = chr(code)
    category, name = unicodedata.category(character), unicodedata.name(character, "")
    if character in _JOINERS:
        return Character.JOINER
    if character in _ZERO_WIDTH_JOINERS or (category[0] == "M" and "VARIATION SELECTOR" not in name):
        return Character.MARK
    if category[0] != "L":
        return Character.LETTER if category == "Nd" else Character.SEPARATOR
    if name.startswith(_UNSPACED_SCRIPTS):
        return Character.UNSPACED
    return Character.SYLLABLE if name.startswith("HIRAGANA") else Character.LETTER


@functools.cache
def classify_prose(code: int) -> Character:
    """For `Tokens.from_prose`, which sees text as it was written."""
    character, kind = chr(code), classify_plain(code)
    name = unicodedata.name(character, "")
    if character in "'’\u2010\u2011\u05f4":
        return Character.JOINER
    if character == "\u00ad":
        return Character.MARK
    if kind == Character.SEPARATOR and not (character.isspace() or character == "\u200b"):
        return Character.STOP if character in ".!?:…。！？：।؟¡¿•#*|" else Character.PAUSE
    if character.isalpha() and name.startswith(_KANA):
        return Character.UNSPACED
    return Character.SYLLABLE if name.startswith("HANGUL") else kind


def is_unspaced(character: str) -> bool:
    return classify_prose(ord(character)) == Character.UNSPACED
