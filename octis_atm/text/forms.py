"""A corpus's forms. "Bag" and "bag" are two spellings of one form, and "bag" and "bags" two forms of one word."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from octis_atm.text.characters import are_words, bare, holds, keys_of, with_dotless_i
from octis_atm.text.tokens import Tokens, numbered

# Languages, letter case and phrases are judged on at most this many tokens.
_SAMPLE_SIZE = 1_000_000


def best_of_each(groups: np.ndarray, scores: np.ndarray, words: list[str]) -> np.ndarray:
    """For groups 0, 1, 2..., the word with the highest score. In a tie, "bag" beats "Bag" and "bags"."""
    highest = np.zeros(groups.max(initial=-1) + 1)
    np.maximum.at(highest, groups, scores)
    leaders = np.flatnonzero(scores == highest[groups])
    best = np.empty(len(highest), np.int64)
    best[groups[leaders]] = leaders
    tied = leaders[np.bincount(groups[leaders])[groups[leaders]] > 1].tolist()
    for place in sorted(tied, key=lambda place: words[place].swapcase(), reverse=True):
        best[groups[place]] = place
    return best


@dataclass(eq=False)
class Spelt:
    """Documents as they were spelt. Fitting and counting both need each spelling's key, so it is kept."""

    tokens: Tokens
    # A lexicon, and its word for each spelling. One job asks for them several times.
    last_look_up: tuple[object, list[str]] | None = None

    @cached_property
    def spellings(self) -> list[str]:
        return bare(self.tokens.words)

    @cached_property
    def _keys(self) -> list[str]:
        return keys_of(self.spellings)

    def keys(self, known: Collection[str] | None = None) -> list[str]:
        """`known` are a model's keys, which settle how a capital I is read."""
        return with_dotless_i(self.spellings, self._keys, self._keys if known is None else known)


@dataclass(frozen=True)
class Forms:
    keys: list[str]
    spellings: list[str]  # each form's commonest
    totals: np.ndarray
    is_word: np.ndarray
    is_name: np.ndarray  # whether it nearly always has a capital, even within a sentence
    of_spelling: np.ndarray  # the form of each of the corpus's spellings
    sample: Tokens  # in spellings

    @classmethod
    def of(cls, spelt: Spelt) -> "Forms":
        spellings, totals, sample = spelt.spellings, spelt.tokens.totals, spelt.tokens.sample(_SAMPLE_SIZE)
        form, keys = numbered(spelt.keys())
        seen = np.bincount(sample.ids, minlength=len(spellings))
        is_title, is_lower = holds(str.istitle, spellings), holds(str.islower, spellings)
        # A capital that starts a sentence, or is beside another, speaks no more for "New" than for "new".
        has_capital, is_first = is_title[sample.ids], _starts_sentence(sample)
        is_in_run = np.zeros_like(has_capital)
        is_in_run[1:] = has_capital[:-1] & ~is_first[:-1]
        is_in_run[:-1] |= has_capital[1:] & ~is_first[1:]
        unclear = np.bincount(sample.ids[has_capital & (is_first | is_in_run)], minlength=len(spellings))
        votes = seen - unclear + (is_title | is_lower) * np.bincount(form, unclear)[form]
        best = best_of_each(form, votes + totals / (1 + totals.sum()), spellings)
        commonest = [spellings[number] for number in best.tolist()]
        form_totals = np.bincount(form, totals)
        is_within_a_sentence = seen > np.bincount(sample.ids[is_first], minlength=len(spellings))
        is_name = is_within_a_sentence[best] & (np.bincount(form, totals * is_lower) < 0.05 * form_totals)
        return cls(keys, commonest, form_totals, are_words(keys), is_name, form, sample)

    def commonest_first(self, wanted: np.ndarray) -> np.ndarray:
        """The numbers of the wanted forms."""
        return np.flatnonzero(wanted)[np.argsort(-self.totals[wanted], kind="stable")]

    def sample_in_forms(self) -> Tokens:
        return Tokens(self.of_spelling[self.sample.ids], self.sample.offsets, self.keys)


def _starts_sentence(tokens: Tokens) -> np.ndarray:
    full_stop = tokens.words.index(".") if "." in tokens.words else -1
    starts = np.concatenate([[True], tokens.ids == full_stop])
    starts[tokens.offsets] = True
    return starts[:-1]
