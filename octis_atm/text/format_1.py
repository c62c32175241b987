"""The vocabulary that version 0.1 chose from raw text. Its checkpoints resume only on exactly those counts."""

from pathlib import Path

import numpy as np

from octis_atm.errors import InputError
from octis_atm.settings import TextSettings
from octis_atm.text.languages import code_of, language_codes
from octis_atm.text.pipeline import FoldedWords, Texts
from octis_atm.text.tokens import Tokens, Vocabulary
from octis_atm.text.vocabulary import most_widespread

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


def fit_as_format_1(texts: Texts, settings: TextSettings) -> FoldedWords:
    tokens = texts.split
    size = np.count_nonzero(np.diff(tokens.offsets))
    settings = settings.adapted(min_df=1) if size < 50 else settings.adapted(max_df=0.5)
    stopped = _stop_words(str(settings.stop_words), tokens)
    holders = tokens.frequencies[1] * np.array([word not in stopped and _is_word(word) for word in tokens.words])
    return FoldedWords(Vocabulary(sorted(most_widespread(tokens.words, holders, tokens, settings))))


def _is_word(token: str) -> bool:
    if len(token) == 1:
        return token.isalpha() and token >= "\u2e80"
    return len(token) <= 50 and any(map(str.isalpha, token))


def _stop_words(choice: str, tokens: Tokens) -> set[str]:
    entries: list[str] = []
    for item in (part.strip() for part in choice.split(",")):
        if item.lower() == "auto" or code_of(item):
            languages = _detect_languages(tokens) if item.lower() == "auto" else [str(code_of(item))]
            entries += [word for language in languages for word in _listed(language) if " " not in word]
        elif item.lower() != "none":
            entries.append(Path(item).expanduser().read_text(encoding="utf-8-sig"))
    return set(Tokens.from_texts(entries).words)


def _listed(language: str) -> set[str]:
    if language == "en":
        return set(_ENGLISH.split())
    try:
        import stopwordsiso
    except ImportError:
        raise InputError("this checkpoint is from version 0.1, and needs: pip install stopwordsiso") from None
    return stopwordsiso.stopwords(language)


def _detect_languages(tokens: Tokens) -> list[str]:
    totals = tokens.frequencies[0]
    commonest = {tokens.words[number]: totals[number] for number in np.argsort(-totals, kind="stable")[:2000]}
    lists = {language: _listed(language) for language in language_codes()}
    found: list[str] = []
    while True:
        matches = {name: [commonest[word] for word in commonest.keys() & lists[name]] for name in lists}
        shares = {name: sum(matches[name]) * (len(matches[name]) > 4 or not found) for name in lists}
        best = max(shares, key=shares.__getitem__)
        if shares[best] <= 0.08 * totals.sum():
            return found
        found.append(best)
        commonest = {word: total for word, total in commonest.items() if word not in lists[best]}
