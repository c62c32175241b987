"""Each language's function words, and which languages a corpus is in."""

import functools
import math
from importlib import resources

import numpy as np

from octis_atm.text.characters import holds, unaccented_fold
from octis_atm.text.forms import Forms

# Running text is about a third function words. A language that has less of the text needs more kinds of them.
_LARGE_SHARE = 0.08
_SMALL_SHARE = 0.02
_MANY_KINDS = 8
_FORMS_CONSULTED = 500


@functools.cache
def _paragraphs() -> dict[str, tuple[str, str]]:
    text = resources.files(__package__).joinpath("function_words.txt").read_text(encoding="utf-8")
    rows = (paragraph.split(maxsplit=2) for paragraph in text.split("\n\n")[1:])
    return {code: (name, words) for code, name, words in rows}


def language_codes() -> list[str]:
    return list(_paragraphs())


def code_of(language: str) -> str | None:
    """From a code or an English name."""
    return next((code for code, (name, _) in _paragraphs().items() if language.lower() in (code, name)), None)


@functools.cache
def _as_written(*languages: str) -> frozenset[str]:
    return frozenset(" ".join(_paragraphs()[language][1] for language in languages).split())


@functools.cache
def function_words(language: str) -> frozenset[str]:
    """As keys. The words of a phrase are joined by "_"."""
    return frozenset(unaccented_fold(_paragraphs()[language][1]).split())


@functools.cache
def all_function_words() -> frozenset[str]:
    return frozenset().union(*map(function_words, language_codes()))


def detect_languages(forms: Forms) -> list[str]:
    """The languages whose function words make up a good share of the text, the largest first."""
    commonest = forms.commonest_first(forms.is_word)[:_FORMS_CONSULTED]
    spellings = [forms.spellings[number].lower() for number in commonest.tolist()]
    shares = dict(zip(spellings, (forms.totals[commonest] / forms.totals[forms.is_word].sum()).tolist(), strict=True))
    unexplained, candidates = (
        shares.keys() & _as_written(*language_codes()),
        ["en", *language_codes()],
    )  # English wins a tie
    found: list[str] = []
    while True:
        plausible = {}
        for language in candidates:
            matches = _as_written(language) & unexplained
            share = math.fsum(map(shares.__getitem__, matches))
            if len(matches) >= (2 if share >= _LARGE_SHARE else _MANY_KINDS) and share >= _SMALL_SHARE:
                plausible[language] = share
        if not plausible:
            return found
        candidates = list(plausible)
        found.append(max(candidates, key=plausible.__getitem__))
        unexplained -= _as_written(found[-1])


def language_of_each(forms: Forms, languages: list[str]) -> np.ndarray:
    """For each form, the language of most of the documents that hold it. English "war" is then not German."""
    if len(languages) == 1:
        return np.full(len(forms.keys), languages[0])
    counts = forms.sample_in_forms().count()
    is_listed = np.array([holds(function_words(language).__contains__, forms.keys) for language in languages])
    of_document = (counts @ is_listed.T.astype(np.float32)).argmax(axis=1)
    holders = counts.sign().T @ np.eye(len(languages))[of_document]
    return np.array(languages)[holders.argmax(axis=1)]
