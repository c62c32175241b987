"""Which forms are one word: "bag" and "bags", "trabajo" and "trabajos"."""

from collections import Counter
from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from functools import cached_property, reduce
from itertools import chain, compress, takewhile
from operator import eq

import numpy as np

from octis_atm.text import english
from octis_atm.text.characters import holds, keys_of
from octis_atm.text.forms import Forms
from octis_atm.text.segmenting import SEGMENTED

_DICTIONARY_NAMES = {"no": "nb", "hr": "hbs"}
_ATTACH_PARTICLES = ("ar", "he")  # they write "and", "the" and prepositions as part of the next word
# Looking a form up is slow beside the rest, so rarer forms go by the endings that the commonest have shown.
_FORMS_LOOKED_UP = 10_000
_LONGEST_ENDING = 4
_SHORTEST_STEM = 4
_LEAST_SHARE_FOR_AN_ENDING = 0.004


@dataclass(frozen=True)
class Inflections:
    """Guesses what a form is an inflection of, without a dictionary."""

    english: bool = False
    endings: Mapping[str, list[str]] = field(default_factory=dict)  # each with what may replace it

    @cached_property
    def suffixes(self) -> tuple[str, ...]:
        """What an inflected form ends with."""
        return (*self.endings, *english.ENDINGS * self.english)

    def base_among(self, known: Container[str], form: str) -> str | None:
        is_regular = self.english and form.endswith(english.ENDINGS) and form not in english.listed_lemmas()
        bases = english.regular_bases(form) if is_regular else []
        for cut in range(max(_SHORTEST_STEM, len(form) - _LONGEST_ENDING), len(form)) if self.endings else ():
            if replacements := self.endings.get(form[cut:]):
                bases += [form[:cut] + replacement for replacement in replacements]
        for base in bases:
            if base in known:
                return base
        return None


def find_lemmas(
    forms: Forms, languages: list[str], of_form: np.ndarray, stopped: set[str]
) -> tuple[dict[str, str], Inflections]:
    """The lemma of each inflected form, both as keys. `of_form` has the language of each form."""
    lemmas: dict[str, str] = {}
    endings: dict[str, list[str]] = {}
    names = set(compress(forms.keys, (forms.is_name & (of_form != "de")).tolist()))  # any German noun has a capital
    is_content = forms.is_word & ~holds(stopped.__contains__, forms.keys)
    if len(forms.keys) > _FORMS_LOOKED_UP:  # a form seen once is left to `Inflections`, as a new one would be
        is_content &= forms.totals > 1
    for language in languages:
        numbers = forms.commonest_first(is_content & (of_form == language)).tolist()
        keys = [forms.keys[number] for number in numbers]
        if language == "en":
            lemmas |= _english_lemmas(keys)
        elif keys and language not in SEGMENTED:
            found = _look_up({forms.keys[at]: forms.spellings[at] for at in numbers[:_FORMS_LOOKED_UP]}, language)
            inflections, bases = Inflections(endings=_common_endings(found)), {*keys, *found.values()}
            lemmas |= {key: base for key in keys if (base := found.get(key) or inflections.base_among(bases, key))}
            endings |= inflections.endings
    # "Estados" shows that "estado" is a word, and not only a form of "estar".
    own_words, present = {lemma for key, lemma in lemmas.items() if lemma != key}, set(forms.keys)
    return {
        key: lemma
        for key, lemma in lemmas.items()
        if key != lemma
        and key not in own_words
        and lemma not in stopped
        # A name is no form of a common word, nor the reverse: "Gates" and "gate".
        and (lemma not in present or (key in names) == (lemma in names))
    }, Inflections("en" in languages, endings)


def _english_lemmas(keys: list[str]) -> dict[str, str]:
    listed, present = english.listed_lemmas(), set(keys)
    options = {key: bases for key in keys if key.endswith(english.ENDINGS) and (bases := english.regular_bases(key))}
    # "Charges" and "charged" agree on "charge", even where the corpus lacks it.
    support = Counter(chain.from_iterable(options.values()))

    def likelier(first: str, second: str) -> str:
        return second if (second in present, support[second]) > (first in present, support[first]) else first

    lemmas = {key: reduce(likelier, bases) for key, bases in options.items()}
    return lemmas | {key: listed[key] for key in listed.keys() & present}


def _look_up(spellings: dict[str, str], language: str) -> dict[str, str]:
    from simplemma.strategies import DefaultStrategy, DictionaryLookupStrategy
    from simplemma.strategies.dictionaries import LOW_MEMORY_DICTIONARY_FACTORY
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    name = _DICTIONARY_NAMES.get(language, language)
    if name not in SUPPORTED_LANGUAGES:
        return {}
    # The default strategy also takes words apart, which elsewhere makes "Jacksonville" a form of "Jackson".
    strategy = DefaultStrategy if language in _ATTACH_PARTICLES else DictionaryLookupStrategy
    lemma_of = strategy(dictionary_factory=LOW_MEMORY_DICTIONARY_FACTORY).get_lemma
    found = {key: lemma for key, spelling in spellings.items() if (lemma := lemma_of(spelling, name))}
    return dict(zip(found, keys_of(list(found.values())), strict=True))


def _common_endings(lemmas: Mapping[str, str]) -> dict[str, list[str]]:
    changes: Counter[tuple[str, str]] = Counter()
    for form, lemma in lemmas.items():
        stem = sum(takewhile(bool, map(eq, form, lemma)))  # the letters that both begin with
        if stem >= _SHORTEST_STEM and 0 < len(form) - stem <= _LONGEST_ENDING:
            changes[form[stem:], lemma[stem:]] += 1
    least = max(2, _LEAST_SHARE_FOR_AN_ENDING * changes.total())
    endings: dict[str, list[str]] = {}
    for (ending, replacement), count in sorted(changes.items(), key=lambda item: (-item[1], item[0])):
        if count >= least:
            endings.setdefault(ending, []).append(replacement)
    return endings
