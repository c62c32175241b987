"""What kind each character is, and which spellings are the same word."""

import functools
import re
import unicodedata
from collections.abc import Callable, Collection

import numpy as np

from octis_atm._text import Character

_JOINERS = "-_"
_ZERO_WIDTH_JOINERS = "\u200c\u200d"
_UNSPACED_SCRIPTS = ("CJK ", "IDEOGRAPHIC ", "THAI ", "LAO ", "KHMER ", "MYANMAR ")
_KANA = ("HIRAGANA", "KATAKANA", "HALFWIDTH KATAKANA")
_LONGEST_WORD = 50
_LETTER = re.compile(r"[^\W\d_]")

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
    places, words = np.flatnonzero(~holds(str.isascii, words)).tolist(), words.copy()
    for place, word in zip(places, change("\n".join(words[place] for place in places)).split("\n"), strict=False):
        words[place] = word
    return words


def bare(spellings: list[str]) -> list[str]:
    """Without what an apostrophe attaches, as in "NASA's", "l'eau" and "Ankara'da". "Won't" is a form of "not"."""
    return [_without_clitics(spelling) if "'" in spelling else spelling for spelling in _beyond_ascii(tidy, spellings)]


def _without_clitics(spelling: str) -> str:
    return "not" if spelling[-3:].lower() == "n't" else _CLITIC.sub("", _ELISION.sub("", spelling))


def keys_of(bare_spellings: list[str]) -> list[str]:
    """What all the spellings of one form of a word share."""
    lines = "\n".join([*bare_spellings, ""]).lower().replace(".\n", "\n")
    keys = _beyond_ascii(unaccented_fold, lines.split("\n")[:-1])
    for place in np.flatnonzero(holds(ACRONYMS.__contains__, bare_spellings)).tolist():
        keys[place] = bare_spellings[place]
    return keys


def with_dotless_i(bare_spellings: list[str], keys: list[str], known: Collection[str]) -> list[str]:
    """A capital I is Turkish, and stands for ı, where that makes one of the known keys."""
    if "ı" not in "".join(known):
        return keys
    places = [place for place, spelling in enumerate(bare_spellings) if "I" in spelling]
    dotless = keys_of([bare_spellings[place].replace("I", "ı") for place in places])
    keys, turkish = keys.copy(), set(dotless).intersection(known)
    for place, key in zip(places, dotless, strict=True):
        if key in turkish:
            keys[place] = key
    return keys


def are_words(keys: list[str]) -> np.ndarray:
    """False for numbers, stray letters, laughter in Korean letters and blobs of encoded data."""
    # Nearly all are ASCII letters alone or digits alone, and need no call of Python's each.
    lengths, is_ascii = np.fromiter(map(len, keys), np.int64, len(keys)), holds(str.isascii, keys)
    is_plain = is_ascii & holds(str.isalpha, keys)
    found = is_plain & (lengths > 1) & (lengths <= _LONGEST_WORD)
    others = np.flatnonzero(~is_plain & ~(is_ascii & holds(str.isdigit, keys)))
    found[others] = holds(_is_word, list(map(keys.__getitem__, others.tolist())))
    return found


def _is_word(key: str) -> bool:
    if len(key) == 1:
        return key >= "\u3400" and key.isalpha() and not key.isnumeric()  # one Chinese or Korean character is a word
    if key.isnumeric() or len(key) > _LONGEST_WORD or "\u1100" <= key < "\u1200":
        return False
    return key.isalpha() or _LETTER.search(key) is not None


def holds(test: Callable[[str], bool], words: list[str]) -> np.ndarray:
    return np.frombuffer(bytearray(map(test, words)), bool)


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
