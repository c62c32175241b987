"""How often words occur together in a corpus, from a positional index built once."""

from collections.abc import Sequence

import numpy as np

from octis_atm import _text
from octis_atm.counts import Counts
from octis_atm.errors import InputError
from octis_atm.text.given import locate
from octis_atm.text.tokens import Tokens, Vocabulary

WHOLE_DOCUMENT = 2**31 - 1


class CoherenceIndex:
    def __init__(self, tokens: Tokens, ordered: bool = True) -> None:
        self.tokens, self.ordered = tokens, ordered
        self._places = Vocabulary(tokens.words).places
        self._present = np.zeros(len(tokens.words), dtype=bool)
        self._present[tokens.ids] = True
        self._lengths = np.diff(tokens.offsets)
        self._positions = _text.PositionIndex(tokens.ids, tokens.offsets, len(tokens.words))

    @classmethod
    def from_counts(cls, counts: Counts, vocabulary: Sequence[str]) -> "CoherenceIndex":
        """Counts have no word order, so only whole documents can serve as windows."""
        tokens = Tokens(counts.indices.astype(np.int32), counts.indptr.astype(np.int64), list(vocabulary))
        return cls(tokens, ordered=False)

    def __reduce__(self) -> tuple[type, tuple[Tokens, bool]]:
        return type(self), (self.tokens, self.ordered)

    def __contains__(self, word: str) -> bool:
        return word in self._places and bool(self._present[self._places[word]])

    def including(self, topics: Sequence[Sequence[str]]) -> "CoherenceIndex":
        """An index that also has those of the topics' words and phrases that this corpus spells otherwise."""
        absent = sorted({word for topic in topics for word in topic}.difference(self._places))
        if not absent:
            return self
        tokens, found = locate(absent, self.tokens, self.ordered)
        if not found:
            return self
        index = CoherenceIndex(tokens, self.ordered)
        index._places = index._places | {word: index._places[token] for word, token in found.items()}
        return index

    def _numbers(self, topics: Sequence[Sequence[str]], window: int) -> np.ndarray:
        if not self.ordered and window != WHOLE_DOCUMENT:
            raise InputError("this measure needs word order, which a bag of words has lost; give a reference corpus")
        return np.array([[self._places.get(word, -1) for word in topic] for topic in topics], dtype=np.int32)

    def in_windows(
        self, topics: Sequence[Sequence[str]], window: int, forget_repeats: bool = False
    ) -> tuple[np.ndarray, int]:
        """counts[topic, i, j] of the sliding windows that hold both words, and the number of windows.

        The topics are equally long. gensim forgets a word when its oldest copy leaves the window.
        """
        counts = self._positions.window_counts(self._numbers(topics, window), window, forget_repeats)
        return counts, int(np.maximum(1, self._lengths - window + 1).sum())

    def in_contexts(self, topics: Sequence[Sequence[str]], reach: int) -> tuple[np.ndarray, int]:
        """counts[topic, i, j] of the pairs at most `reach` apart (for i = j, of tokens), and their divisor."""
        counts = self._positions.context_counts(self._numbers(topics, reach), reach)
        return counts, int(np.maximum(1, self._lengths - reach + 1).sum())
