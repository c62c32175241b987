"""From a corpus's spellings to its vocabulary: languages, stop words, lemmas, phrases and limits, in that order."""

from collections.abc import Iterable
from itertools import compress
from typing import NamedTuple

import numpy as np

from octis_atm.errors import InputError
from octis_atm.progress import notify
from octis_atm.settings import TextSettings
from octis_atm.text.characters import holds
from octis_atm.text.forms import Forms, Spelt
from octis_atm.text.languages import code_of, detect_languages, language_codes, language_of_each
from octis_atm.text.lemmas import Inflections, find_lemmas
from octis_atm.text.lexicon import Lexicon, words_of
from octis_atm.text.phrases import find_phrases, tried_on
from octis_atm.text.segmenting import Segmenter
from octis_atm.text.stop_words import StopWords
from octis_atm.text.tokens import Phrase, Phrases, Tokens, Vocabulary
from octis_atm.text.vocabulary import document_limits, is_safe_to_keep, most_widespread

_WORDS_NAMED = 10


class Choice(NamedTuple):
    vocabulary: Vocabulary
    lexicon: Lexicon
    phrases: Phrases
    ignored: frozenset[str]  # the keys of the function words, and of the words that `max_df` dropped


def choose_words(spelt: Spelt, segmenter: Segmenter, stop_words: StopWords, settings: TextSettings) -> Choice:
    forms = Forms.of(spelt)
    languages = _languages(forms, segmenter, stop_words, settings)
    of_form = language_of_each(forms, languages)
    stopped = stop_words.function_words_among(forms, languages, of_form)

    lemmas, inflections = find_lemmas(forms, languages, of_form, stopped) if settings.lemmas else ({}, Inflections())
    word_of_form, words = words_of(forms, lemmas, settings.keep_case)
    lexicon = Lexicon.of(forms.keys, [words[number] for number in word_of_form.tolist()], lemmas, inflections)
    word_of = word_of_form[forms.of_spelling]
    tokens = spelt.tokens.respelt([words[number] for number in word_of.tolist()])

    fixed_phrases = [key.replace("_", " ") for key in sorted(stopped) if "_" in key]
    unwanted = _words_of_entries(stop_words.own + fixed_phrases, segmenter, lexicon)
    is_content = np.zeros(len(words), bool)
    is_content[word_of_form] = forms.is_word & ~holds(stopped.__contains__, forms.keys)
    is_content &= ~holds({entry[0] for entry in unwanted if len(entry) == 1}.__contains__, words)

    # A phrase with no name is in no vocabulary, so its words go with it.
    phrases = [Phrase("", entry) for entry in unwanted if len(entry) > 1]
    if settings.phrases:
        found = find_phrases(forms.sample, word_of, words, is_content, settings.keep_case)
        sample = forms.sample.respelt(tokens.words)
        wanted = [phrase for phrase in found if phrase.words not in unwanted]
        phrases += tried_on(sample, wanted, document_limits(sample, settings)[0])

    # To save time: a word with fewer tokens than `min_df` is in fewer documents too.
    is_content &= np.bincount(word_of_form, forms.totals) >= document_limits(tokens, settings)[0]
    vocabulary, phrases, too_common = _within_limits(tokens, compress(words, is_content.tolist()), phrases, settings)

    needed = {*vocabulary, *(word for phrase in phrases for word in phrase.words)}
    repeated = compress(forms.keys, (forms.totals > 1).tolist())
    ignored = stopped.union(key for key, word in lexicon.words.items() if word in too_common) if too_common else stopped
    return Choice(vocabulary, lexicon.narrowed(needed, {*repeated, *stopped}), Phrases(phrases), frozenset(ignored))


def _languages(forms: Forms, segmenter: Segmenter, stop_words: StopWords, settings: TextSettings) -> list[str]:
    """Text with too few function words to tell, such as a list of keywords, is taken for English."""
    if settings.language == "auto":
        found = [*detect_languages(forms), *segmenter.languages]
        return list(dict.fromkeys(found or stop_words.languages or ["en"]))
    codes = [code_of(name.strip()) for name in settings.language.split(",")]
    if None in codes:
        raise InputError(f"language: {settings.language!r} is not auto or among {' '.join(language_codes())}")
    return [code for code in codes if code]


def _words_of_entries(entries: list[str], segmenter: Segmenter, lexicon: Lexicon) -> list[list[str]]:
    """The words of each entry of a stop list, if the corpus has them all."""
    if not entries:
        return []
    spelt = segmenter.segment(Tokens.from_prose(entries, clean=False))
    spelt = spelt.restricted_to([spelling for spelling in spelt.words if spelling not in (".", ",")])
    return [words for words in spelt.respelt(lexicon.look_up(Spelt(spelt))) if words and all(words)]


def _within_limits(
    tokens: Tokens, words: Iterable[str], phrases: list[Phrase], settings: TextSettings
) -> tuple[Vocabulary, list[Phrase], set[str]]:
    """The vocabulary, the phrases that it has, and the words that are too common for it."""
    candidates = Vocabulary(dict.fromkeys([*words, *(phrase.name for phrase in phrases if phrase.name)]))
    while True:
        totals, holders = tokens.frequencies_of(candidates, Phrases(phrases))
        if "min_df" not in settings.model_fields_set:
            holders *= is_safe_to_keep(candidates, totals)
        vocabulary = Vocabulary(most_widespread(candidates, holders, tokens, settings))
        kept = [phrase for phrase in phrases if not phrase.name or phrase.name in vocabulary.places]
        if len(kept) == len(phrases):
            break
        phrases = kept  # the others give their words back, so count again
    places = np.flatnonzero(holders > document_limits(tokens, settings)[1])
    too_common = [candidates[place] for place in places[np.argsort(-holders[places], kind="stable")]]
    if too_common:
        more = f" and {len(too_common) - _WORDS_NAMED:,} more" if len(too_common) > _WORDS_NAMED else ""
        notify(f"max_df={settings.max_df} drops {', '.join(too_common[:_WORDS_NAMED])}{more}.")
    return vocabulary, phrases, set(too_common)
