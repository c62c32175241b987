"""Sequences of word numbers that are far commoner than chance would make them."""

from collections.abc import Iterator

import numpy as np

_LONGEST = 4
_LEAST_COUNT = 5
_LEAST_NPMI = 0.6
_LEAST_SHARE_OF_AN_INNER_PHRASE = 0.75


def collocations(ids: np.ndarray, is_content: np.ndarray, is_link: np.ndarray) -> Iterator[tuple[float, np.ndarray]]:
    """Each one's strength and positions, (length, occurrences). It has content words at its ends, and links between.

    The last word number must stand before each document in `ids`.
    """
    contents = _contents(ids, is_content)
    # counts[n][i] is how often the n words from position i occur. numbers[i] tells the longest so far apart.
    counts = {1: (np.bincount(ids) * (is_content | is_link)).astype(np.int32)[ids]}
    numbers = ids.astype(np.int64)
    for length in range(2, _LONGEST + 1):
        is_common = counts[length - 1] >= _LEAST_COUNT
        starts = np.flatnonzero(is_common[:-1] & is_common[1:])
        codes = numbers[starts] * len(is_content) + ids[starts + length - 1]
        codes, sequence, totals = np.unique(codes, return_inverse=True, return_counts=True)
        numbers[starts] = sequence
        counts[length] = np.zeros(len(ids), np.int32)
        counts[length][starts] = totals[sequence]

        example = np.zeros(len(codes), np.int64)
        example[sequence] = starts
        # Copies of one document are no evidence.
        is_varied = np.bincount(sequence, contents[starts] != contents[example[sequence]]) > 0
        kept = np.flatnonzero(is_varied & (totals >= _LEAST_COUNT))
        strength = _npmi(example[kept], length, counts)
        is_phrase = (strength >= _LEAST_NPMI) & _is_whole(example[kept], length, counts, ids, is_content)
        if length == 2:
            is_phrase &= _has_one_order(kept, codes, totals, len(is_content))

        occurs = np.isin(sequence, kept[is_phrase])
        groups = np.split(starts[occurs][np.argsort(sequence[occurs])], np.cumsum(totals[kept[is_phrase]]))
        for npmi, group in zip(strength[is_phrase].tolist(), groups, strict=False):
            yield npmi, group + np.arange(length)[:, None]
        if not len(kept):
            return


def _contents(ids: np.ndarray, is_content: np.ndarray) -> np.ndarray:
    """For each position, a number that documents share only if they have the same content words."""
    starts = np.flatnonzero(ids == len(is_content) - 1)
    weights = np.random.default_rng(0).integers(1 << 62, size=len(is_content)) * is_content
    return np.repeat(np.add.reduceat(weights[ids], starts), np.diff(starts, append=len(ids)))


def _npmi(at: np.ndarray, length: int, counts: dict[int, np.ndarray]) -> np.ndarray:
    """Normalised pointwise mutual information, between the two parts that hold together least."""
    size, count = len(counts[1]), counts[length][at]
    by_chance = np.max([counts[cut][at] / size * counts[length - cut][at + cut] for cut in range(1, length)], axis=0)
    return np.log(count / by_chance) / np.log(size / count)


def _is_whole(
    at: np.ndarray, length: int, counts: dict[int, np.ndarray], ids: np.ndarray, is_content: np.ndarray
) -> np.ndarray:
    """It ends in content words, and is how any shorter phrase in it is mostly used: not "leader Yasser Arafat"."""

    def has_content_at_ends(start: np.ndarray, size: int) -> np.ndarray:
        return is_content[ids[start]] & is_content[ids[start + size - 1]]

    is_whole = has_content_at_ends(at, length)
    for size in range(2, length):
        for skip in range(length - size + 1):
            inner = counts[size][at + skip] * has_content_at_ends(at + skip, size)
            is_whole &= counts[length][at] >= _LEAST_SHARE_OF_AN_INNER_PHRASE * inner
    return is_whole


def _has_one_order(pairs: np.ndarray, codes: np.ndarray, totals: np.ndarray, num_words: int) -> np.ndarray:
    """Words that come in either order, as in a list of keywords, are no phrase."""
    first, second = np.divmod(codes[pairs], num_words)
    backwards = second * num_words + first
    places = np.minimum(np.searchsorted(codes, backwards), len(codes) - 1)
    return totals[pairs] > 2 * totals[places] * (codes[places] == backwards)
