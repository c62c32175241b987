"""Which words are common enough, and rare enough, for a model."""

import math
from collections.abc import Callable

import numpy as np

from octis_atm.errors import InputError
from octis_atm.settings import TextSettings
from octis_atm.text.tokens import Tokens

_FEW = 10


def document_limits(tokens: Tokens, settings: TextSettings) -> tuple[int, float]:
    """The fewest and the most documents that may hold a word."""
    size = int(np.count_nonzero(np.diff(tokens.offsets)))
    least = settings.adapted(min_df=1 if size < _FEW else 2 if size < 200 else 3 if size < 2000 else 5).min_df
    return math.ceil(round(least * size, 6) if least < 1 else least), settings.max_df * size


def most_widespread(words: list[str], holders: np.ndarray, tokens: Tokens, settings: TextSettings) -> list[str]:
    """Those within the limits. In alphabetical order, so that the order of the documents does not matter."""
    least, most = document_limits(tokens, settings)
    in_range = np.flatnonzero((holders >= least) & (holders <= most)).tolist()
    if not in_range:
        raise InputError(
            f"no word is left in the {len(tokens):,} documents after removing stop words, numbers and words "
            f"outside min_df={least} and max_df={settings.max_df}"
        )
    if len(in_range) > settings.max_words:
        in_range.sort(key=words.__getitem__)
        in_range.sort(key=holders.tolist().__getitem__, reverse=True)
    return sorted(sorted(map(words.__getitem__, in_range[: settings.max_words])), key=str.casefold)


def is_safe_to_keep(words: list[str], totals: np.ndarray) -> np.ndarray:
    """A word seen once may be a password. Only text that has too few others keeps any, and then only plain ones."""
    is_repeated = totals > 1
    if np.count_nonzero(is_repeated) >= _FEW:
        return is_repeated
    return is_repeated | np.array([word.isalpha() and word[1:] == word[1:].lower() for word in words], bool)


def within_limits(tokens: Tokens, settings: TextSettings, is_wanted: Callable[[str], bool]) -> list[str]:
    holders = tokens.frequencies[1] * np.array([is_wanted(word) for word in tokens.words], bool)
    return sorted(most_widespread(tokens.words, holders, tokens, settings))
