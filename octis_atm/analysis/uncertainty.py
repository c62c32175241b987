"""How far a topic's share of some documents could be off by chance. docs/findings.md gives the reasons."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse, special

_Z = 1.959964  # for 95%
_DOCUMENTS_LENT = 3.0  # the corpus's spread counts as much as this many of a group's own documents on the topic
_LENGTHS_BY_CHANCE = 4.0  # standard errors of a set's words
_TINY = 1e-12


def _over(top: np.ndarray, bottom: np.ndarray | float) -> np.ndarray:
    return top / np.maximum(bottom, 1e-300)


class Sums(NamedTuple):
    """A row for each set of documents: sums of products of their lengths, w, and their proportions, p."""

    documents: np.ndarray  # (sets, 1), as are the next three
    w: np.ndarray
    ww: np.ndarray
    www: np.ndarray
    wp: np.ndarray  # (sets, topics), as are the rest
    wpp: np.ndarray
    wppp: np.ndarray
    wwp: np.ndarray
    wwpp: np.ndarray

    @classmethod
    def of(cls, members: sparse.csr_matrix, lengths: np.ndarray, proportions: np.ndarray) -> "Sums":
        """`members` is (sets, documents)."""
        w, ww, www = (members @ sparse.diags(lengths**power) for power in (1, 2, 3))
        ones, squares = np.ones((len(lengths), 1)), proportions * proportions
        return cls(
            members @ (lengths[:, None] > 0), w @ ones, ww @ ones, www @ ones,
            w @ proportions, w @ squares, w @ (squares * proportions), ww @ proportions, ww @ squares,
        )  # fmt: skip

    def each(self, change: Callable[[np.ndarray], np.ndarray]) -> "Sums":
        return Sums(*map(change, self))

    def without(self, part: "Sums") -> "Sums":
        return Sums(*((whole - some).clip(0) for whole, some in zip(self, part, strict=True)))

    @property
    def share(self) -> np.ndarray:
        return _over(self.wp, self.w).clip(0, 1)

    @property
    def size(self) -> np.ndarray:
        """How many documents of one length would tell as much. A few long ones among short ones lower it."""
        return _over(self.w**2, self.ww)

    @property
    def variance(self) -> np.ndarray:
        """Of the share, judged from the set's own documents."""
        squares = (self.wwpp - 2 * self.share * self.wwp + self.share**2 * self.ww).clip(0)
        return _over(squares, self.w**2) * self.size / np.maximum(self.size - 1, 0.5)

    @property
    def spread(self) -> np.ndarray:
        """The variance of one document's proportion."""
        return np.maximum(_over(self.wpp, self.w) - self.share**2, _TINY)

    @property
    def purity(self) -> np.ndarray:
        """1 if every document is wholly on one topic, and less the more that documents mix topics."""
        return _over(self.spread.sum(axis=1), (self.share * (1 - self.share)).sum(axis=1) + 1e-6)[:, None]

    def usual_spread(self, whole: "Sums") -> np.ndarray:
        """What it would be if these documents were like all, but perhaps purer, as short ones are."""
        purer = np.maximum(1, _over(self.purity, whole.purity))
        return np.minimum(whole.spread * purer, whole.share * (1 - whole.share) + _TINY)

    @property
    def third_moment(self) -> np.ndarray:
        return _over(self.wppp, self.w) - 3 * self.share * self.spread - self.share**3


def intervals(sets: Sums, whole: Sums) -> tuple[np.ndarray, np.ndarray]:
    """Wilson's 95% interval, for as many yes-or-no answers as would have the share's variance."""
    share = sets.share.clip(_TINY, 1 - _TINY)
    # Dispersions: the variance of one document's proportion over that of one such answer.
    usual = sets.usual_spread(whole) / np.maximum(whole.share * (1 - whole.share), _TINY)
    usual += (1 - usual) / np.maximum(whole.size, 1)  # a handful of documents cannot show that it is low
    own = sets.variance * sets.size / (share * (1 - share))
    evidence = (sets.size - 1).clip(0) * np.minimum(share, 1 - share) / usual
    dispersion = (evidence * own + _DOCUMENTS_LENT * usual) / (evidence + _DOCUMENTS_LENT)
    pull = _Z**2 * dispersion / np.maximum(sets.size, _TINY)
    centre, reach = share + pull / 2, np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    low, high = (centre - reach) / (1 + pull), (centre + reach) / (1 + pull)
    return low.clip(0, sets.share), high.clip(sets.share, 1)


def _error_of_dealing_whole_documents(sets: Sums, whole: Sums) -> np.ndarray:
    """Of a set's difference from the rest. A topic's text may be in a few very long documents, which a set can lack.

    It is 0 for a set whose documents are plainly longer or shorter than the rest, since no dealing made that set.
    """
    part = _over(sets.documents, whole.documents)
    evenness = np.maximum(part * (1 - part), _TINY)
    is_by_chance = (sets.w - part * whole.w) ** 2 < _LENGTHS_BY_CHANCE**2 * evenness * whole.ww
    return np.sqrt(whole.variance / evenness) * is_by_chance


def chances(sets: Sums, whole: Sums) -> np.ndarray:
    """Two-sided p-values for each set's share against the rest's: the larger of two tests'.

    One asks how often dealing the proportions out at random would give such a difference. It allows for
    skew, and so is safe for small sets. The other is Welch's, which is safe when spreads differ.
    """
    rest = whole.without(sets)
    has_both = (sets.w > 0) & (rest.w > _TINY * whole.w)
    difference = np.where(has_both, sets.share - rest.share, 0)
    dealt = np.sqrt(sum(side.usual_spread(whole) * _over(side.ww, side.w**2) for side in (sets, rest)))
    dealt = np.maximum(dealt, _error_of_dealing_whole_documents(sets, whole))
    third = whole.third_moment * (_over(sets.www, sets.w**3) - _over(rest.www, rest.w**3))
    # A gamma distribution with the same skew has the longer tail. The normal stands in for the shorter.
    shape = 4 / (np.sign(difference) * _over(third, dealt**3)).clip(1e-2, 1e6) ** 2
    by_dealing = special.gammaincc(shape, shape + np.sqrt(shape) * _over(abs(difference), dealt))
    by_welch = special.ndtr(-abs(difference) / np.sqrt(sets.variance + rest.variance + _TINY))
    return np.where(difference == 0, 1, 2 * np.maximum(by_dealing, by_welch)).clip(0, 1)
