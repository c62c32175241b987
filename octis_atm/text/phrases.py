"""Words that belong together: "interest rate", "New York", "tasa de interés"."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, compress, pairwise
from typing import NamedTuple

import numpy as np

from octis_atm.text.characters import bare, holds, is_unspaced
from octis_atm.text.tokens import Phrase, Phrases, Tokens, Vocabulary

# The only stop words that a phrase may have, and never at an end.
_LINKS = frozenset(["of", "de", "del", "della", "di", "da", "do", "dos", "das", "du", "des", "von", "van", "der"])
_LONGEST = 4
_LEAST_COUNT = 5
_LEAST_NPMI = 0.6
_LEAST_SHARE_OF_AN_INNER_PHRASE = 0.75
_LEAST_LIFT_OF_A_SHORT_FORM = 2


class _Found(NamedTuple):
    npmi: float
    starts: np.ndarray
    length: int


def find_phrases(
    spelt: Tokens, word_of: np.ndarray, words: list[str], is_content: np.ndarray, keep_case: bool
) -> list[Phrase]:
    """The strongest first. Spelling s of `spelt` is a form of words[word_of[s]]."""
    # One more word, which is in no phrase, keeps documents apart.
    spellings = np.insert(spelt.ids, spelt.offsets, len(word_of))
    ids = np.append(word_of, len(words)).astype(np.int32)[spellings]
    is_link = np.append(holds(_LINKS.__contains__, list(map(str.lower, words))), False)
    ranked = []
    for npmi, starts, length in _collocations(ids, np.append(is_content, False), is_link):
        uses = Counter(zip(*(spellings[starts + step].tolist() for step in range(length)), strict=True))
        most = max(uses.values())
        names = [_joined([spelt.words[number] for number in use]) for use, count in uses.items() if count == most]
        name = min(bare(names), key=str.swapcase)
        parts = [words[number] for number in ids[starts[0] : starts[0] + length].tolist()]
        ranked.append((-npmi, Phrase(name if keep_case else name.lower(), parts)))
    return [phrase for _, phrase in sorted(ranked)]


def _joined(spellings: list[str]) -> str:
    name = spellings[0]
    for before, spelling in pairwise(spellings):
        name += spelling if is_unspaced(before[0]) and is_unspaced(spelling[0]) else " " + spelling
    return name


def _collocations(ids: np.ndarray, is_content: np.ndarray, is_link: np.ndarray) -> Iterator[_Found]:
    """Sequences that are far commoner than chance would make them, wherever they are cut in two."""
    size, contents = len(ids), _contents(ids, is_content)
    # counts[n][i] is how often the n words from position i occur, and gram[i] numbers them.
    counts = {1: (np.bincount(ids) * (is_content | is_link))[ids]}
    gram = ids.astype(np.int64)
    for length in range(2, _LONGEST + 1):
        is_common = counts[length - 1] >= _LEAST_COUNT
        starts = np.flatnonzero(is_common[:-1] & is_common[1:])
        codes, which, count = np.unique(
            gram[starts] * len(is_content) + ids[starts + length - 1], return_inverse=True, return_counts=True
        )
        gram[starts] = which
        counts[length] = np.zeros(size, np.int64)
        counts[length][starts] = count[which]
        at = np.zeros(len(codes), np.int64)  # one occurrence of each
        at[which] = starts

        chance = np.max([counts[cut][at] * counts[length - cut][at + cut] for cut in range(1, length)], axis=0) / size
        npmi = np.log(count / chance) / np.log(size / count)
        is_phrase = (
            (count >= _LEAST_COUNT) & (npmi >= _LEAST_NPMI) & is_content[ids[at]] & is_content[ids[at + length - 1]]
        )
        if length == 2:  # words that come in either order, as in a list of keywords, are no phrase
            is_phrase &= count > 2 * _count_of(ids[at + 1] * np.int64(len(is_content)) + ids[at], codes, count)
        for inner in range(2, length):  # a longer phrase must be how the shorter ones in it are mostly used
            for first in range(length - inner + 1):
                is_whole = is_content[ids[at + first]] & is_content[ids[at + first + inner - 1]]
                is_phrase &= count >= _LEAST_SHARE_OF_AN_INNER_PHRASE * counts[inner][at + first] * is_whole

        starts, which = starts[is_phrase[which]], which[is_phrase[which]]
        differs = contents[starts] != contents[at[which]]  # copies of one document are no evidence
        in_order, ends = starts[np.argsort(which, kind="stable")], np.cumsum(count * is_phrase)
        for number in np.unique(which[differs]).tolist():
            yield _Found(npmi[number], in_order[ends[number] - count[number] : ends[number]], length)


def _contents(ids: np.ndarray, is_content: np.ndarray) -> np.ndarray:
    """For each position, a number that documents share only if they have the same content words."""
    starts = np.flatnonzero(ids == len(is_content) - 1)
    weights = np.random.default_rng(0).integers(1 << 62, size=len(is_content)) * is_content
    return np.repeat(np.add.reduceat(weights[ids], starts), np.diff(starts, append=len(ids)))


def _count_of(wanted: np.ndarray, codes: np.ndarray, counts: np.ndarray) -> np.ndarray:
    places = np.searchsorted(codes, wanted) % max(1, len(codes))
    return counts[places] * (codes[places] == wanted)


def tried_on(tokens: Tokens, phrases: list[Phrase], least_holders: int) -> list[Phrase]:
    """Those that enough documents hold once all are joined, each with its short forms.

    A word is a phrase's short form if, on its own, it is much commoner in the documents that have the phrase.
    It would otherwise sit beside the phrase among a topic's words: "rate" beside "interest rate".
    """
    if not phrases:
        return []
    pairs = [(phrase.name, word) for phrase in phrases for word in phrase.words]
    vocabulary = Vocabulary(dict.fromkeys(chain.from_iterable(pairs)))
    counts = tokens.count(vocabulary, Phrases(phrases)).tocsc()
    of_phrase, of_word = (counts[:, [vocabulary.places[word] for word in side]] for side in zip(*pairs, strict=True))
    has_phrase, lengths = of_phrase.sign(), np.diff(tokens.offsets)
    expected = (has_phrase.T @ lengths) / lengths.sum() * np.ravel(of_word.sum(axis=0))
    is_short_form = np.ravel(has_phrase.multiply(of_word).sum(axis=0)) > _LEAST_LIFT_OF_A_SHORT_FORM * expected
    short_forms, holders = set(compress(pairs, is_short_form)), np.diff(counts.indptr)
    return [
        Phrase(name, words, [word for word in words if (name, word) in short_forms and word.lower() not in _LINKS])
        for name, words, _ in phrases
        if holders[vocabulary.places[name]] >= least_holders
    ]
