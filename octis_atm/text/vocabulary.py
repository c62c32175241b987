"""Which of raw text's words a model gets: stop words and frequency limits."""

import functools
from collections.abc import Callable
from pathlib import Path

import numpy as np
import stopwordsiso

from octis_atm.errors import InputError
from octis_atm.settings import TextSettings
from octis_atm.text.tokens import Tokens

# The published English lists drop words such as "computer" and "fire", so this one is ours. It
# includes what is left of a contraction once it is split at the apostrophe.
_ENGLISH = """
    a about above across after afterwards again against ago ain all almost along already also although
    always am among amongst an and another any anybody anyone anything anyway anywhere are aren around as
    at away back be became because become becomes becoming been before behind being below beside besides
    between beyond both but by came can cannot come comes could couldn did didn do does doesn doing don done
    down during each eg eight either else elsewhere enough etc even ever every everybody everyone everything
    everywhere except few first five for four from further get gets getting give given go goes going gone
    got had hadn has hasn have haven having he hence her here hers herself him himself his how however i ie
    if in indeed instead into is isn it its itself just last least less let like ll made make makes many may
    maybe me meanwhile might more moreover most mostly mr mrs ms much must mustn my myself namely neither
    never nevertheless next nine no nobody none nor not nothing now nowhere of off often on once one only
    onto or other others otherwise our ours ourselves out over own per perhaps please put quite rather re
    really said same say saying says second see seem seemed seems seven several shall she should shouldn
    since six so some somebody somehow someone something sometimes somewhere still such take ten than that
    the their theirs them themselves then there thereafter thereby therefore these they this those though
    three through throughout thus to together told too toward towards two under unless until up upon us ve
    very via was wasn we well went were weren what whatever when whenever where whereas whereby wherever
    whether which while who whoever whole whom whose why will with within without would wouldn yes yet you
    your yours yourself yourselves
"""
_LANGUAGE_NAMES = {
    "arabic": "ar", "chinese": "zh", "czech": "cs", "danish": "da", "dutch": "nl", "english": "en",
    "finnish": "fi", "french": "fr", "german": "de", "greek": "el", "hebrew": "he", "hindi": "hi",
    "hungarian": "hu", "indonesian": "id", "italian": "it", "japanese": "ja", "korean": "ko",
    "norwegian": "no", "persian": "fa", "polish": "pl", "portuguese": "pt", "romanian": "ro",
    "russian": "ru", "spanish": "es", "swedish": "sv", "thai": "th", "turkish": "tr", "ukrainian": "uk",
}  # fmt: skip
# Running text is about a third stop words; another language's list matches a few hundredths.
_LEAST_SHARE_FOR_A_LANGUAGE = 0.08
_LONGEST_WORD = 50


def _listed(language: str) -> set[str]:
    return set(_ENGLISH.split()) if language == "en" else stopwordsiso.stopwords(language)


@functools.cache
def _stop_list(language: str) -> frozenset[str]:
    # A listed phrase's words are not stop words on their own.
    return frozenset(Tokens.from_texts([word for word in _listed(language) if " " not in word]).words)


def detect_languages(words: list[str], totals: np.ndarray) -> list[str]:
    """The languages whose stop words make up a good share of the text, the largest first."""
    commonest = {words[number]: totals[number] for number in np.argsort(-totals, kind="stable")[:2000]}
    lists = {language: _listed(language) for language in sorted(stopwordsiso.langs())}
    found: list[str] = []
    while True:
        matches = {name: [commonest[word] for word in commonest.keys() & lists[name]] for name in lists}
        # Only the main language may rest on a handful of words.
        shares = {name: sum(matches[name]) * (len(matches[name]) > 4 or not found) for name in lists}
        best = max(shares, key=shares.__getitem__)
        if shares[best] <= _LEAST_SHARE_FOR_A_LANGUAGE * totals.sum():
            return found
        found.append(best)
        commonest = {word: total for word, total in commonest.items() if word not in lists[best]}


def stop_words(choice: str, words: list[str], totals: np.ndarray) -> set[str]:
    """`choice` is a comma-separated list of "auto", "none", languages and files."""
    chosen: set[str] = set()
    for item in (part.strip() for part in choice.split(",")):
        language = _LANGUAGE_NAMES.get(item.lower(), item.lower())
        if language == "auto":
            chosen.update(*map(_stop_list, detect_languages(words, totals)))
        elif language in stopwordsiso.langs():
            chosen |= _stop_list(language)
        elif Path(item).expanduser().is_file():
            chosen.update(Tokens.from_texts([Path(item).expanduser().read_text(encoding="utf-8-sig")]).words)
        elif language != "none":
            codes = " ".join(sorted(stopwordsiso.langs()))
            raise InputError(f"stop_words: {item!r} is not auto, none, a file or a language ({codes})")
    return chosen


def _is_word(token: str) -> bool:
    """Not a number, a stray letter or a blob of encoded data."""
    if len(token) == 1:
        return token.isalpha() and token >= "\u2e80"  # one Chinese or Korean character can be a word
    return len(token) <= _LONGEST_WORD and any(map(str.isalpha, token))


def within_limits(tokens: Tokens, settings: TextSettings, is_wanted: Callable[[str], bool]) -> list[str]:
    """In alphabetical order, so that the order of the documents does not matter."""
    holders, size = tokens.frequencies[1], np.count_nonzero(np.diff(tokens.offsets))
    settings = settings.adapted(
        min_df=1 if size < 50 else 2 if size < 200 else 3 if size < 2000 else 5,
        max_df=1.0 if size < 50 else 0.5,
    )
    in_range = np.flatnonzero((holders >= settings.min_df) & (holders <= settings.max_df * size))
    ranked = sorted(zip((-holders[in_range]).tolist(), map(tokens.words.__getitem__, in_range), strict=True))
    kept = [word for _, word in ranked if is_wanted(word)]
    if not kept:
        raise InputError(
            f"no word is left in the {len(tokens):,} documents after removing stop words, numbers and words "
            f"outside min_df={settings.min_df} and max_df={settings.max_df}"
        )
    return sorted(kept[: settings.max_words])


def choose_vocabulary(tokens: Tokens, settings: TextSettings) -> list[str]:
    stopped = stop_words(settings.stop_words, tokens.words, tokens.frequencies[0])
    return within_limits(tokens, settings, lambda word: word not in stopped and _is_word(word))
