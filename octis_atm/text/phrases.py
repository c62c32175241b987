"""Words that belong together: "interest rate", "New York", "tasa de interés"."""

from collections import Counter
from itertools import chain, compress, pairwise

import numpy as np

from octis_atm.text.characters import bare, holds, is_unspaced
from octis_atm.text.collocations import collocations
from octis_atm.text.tokens import Phrase, Phrases, Tokens, Vocabulary

# The only stop words that a phrase may have, and never at an end.
_LINKS = frozenset(["of", "de", "del", "della", "di", "da", "do", "dos", "das", "du", "des", "von", "van", "der"])
_LEAST_LIFT_OF_A_SHORT_FORM = 2


def find_phrases(
    spelt: Tokens, word_of: np.ndarray, words: list[str], is_content: np.ndarray, keep_case: bool
) -> list[Phrase]:
    """The strongest first. Spelling s of `spelt` is a form of words[word_of[s]]."""
    # One more word, which is in no phrase, keeps documents apart.
    spellings = np.insert(spelt.ids, spelt.offsets, len(word_of))
    ids = np.append(word_of, np.int32(len(words))).astype(np.int32, copy=False)[spellings]
    is_link = holds(_LINKS.__contains__, words)
    ranked = []
    for npmi, positions in collocations(ids, np.append(is_content, False), np.append(is_link, False)):
        name = _commonest_spelling(spellings[positions], spelt.words)
        ranked.append((-npmi, name, [words[number] for number in ids[positions[:, 0]].tolist()]))
    ranked.sort()
    names = bare([name if keep_case else name.lower() for _, name, _ in ranked])
    return [Phrase(name, parts) for name, (_, _, parts) in zip(names, ranked, strict=True)]


def _commonest_spelling(occurrences: np.ndarray, spellings: list[str]) -> str:
    uses = Counter(zip(*occurrences.tolist(), strict=True))
    most = max(uses.values())
    return min((_joined([spellings[number] for number in use]) for use in uses if uses[use] == most), key=str.swapcase)


def _joined(spellings: list[str]) -> str:
    name = spellings[0]
    for before, spelling in pairwise(spellings):
        name += spelling if is_unspaced(before[0]) and is_unspaced(spelling[0]) else " " + spelling
    return name


def tried_on(tokens: Tokens, phrases: list[Phrase], least_holders: int) -> list[Phrase]:
    """Those that enough documents hold once all are joined, each with its short forms.

    A word is a phrase's short form if, on its own, it is much commoner in the documents that have the phrase.
    It would otherwise sit beside the phrase among a topic's words: "rate" beside "interest rate".
    But a word that outnumbers the phrase there is the subject itself: "oil" does not stand for "crude oil".
    """
    if not phrases:
        return []
    pairs = [(phrase.name, word) for phrase in phrases for word in phrase.words]
    vocabulary = Vocabulary(dict.fromkeys(chain.from_iterable(pairs)))
    counts = tokens.count(vocabulary, Phrases(phrases)).tocsc()
    of_phrase, of_word = (counts[:, [vocabulary.places[word] for word in side]] for side in zip(*pairs, strict=True))
    has_phrase, lengths = of_phrase.sign(), np.diff(tokens.offsets)
    expected = (has_phrase.T @ lengths) / lengths.sum() * np.ravel(of_word.sum(axis=0))
    together = np.ravel(has_phrase.multiply(of_word).sum(axis=0))
    is_short_form = together > _LEAST_LIFT_OF_A_SHORT_FORM * expected
    is_short_form &= together <= np.ravel(of_phrase.sum(axis=0))
    short_forms, holders = set(compress(pairs, is_short_form)), np.diff(counts.indptr)
    return [
        Phrase(name, words, [word for word in words if (name, word) in short_forms and word not in _LINKS])
        for name, words, _ in phrases
        if holders[vocabulary.places[name]] >= least_holders
    ]
