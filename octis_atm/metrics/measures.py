"""Coherence measures, from joint[topic, i, j] = P(word i, word j), whose diagonal is P(word i)."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from octis_atm.errors import InputError
from octis_atm.metrics.index import WHOLE_DOCUMENT, CoherenceIndex

EPSILON = 1e-12


def _marginals(joint: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    single = np.diagonal(joint, axis1=1, axis2=2)
    return single[:, :, None], single[:, None, :]


def _divide(numerator: np.ndarray, denominator: np.ndarray, otherwise: float = 0.0) -> np.ndarray:
    out = np.full(np.broadcast_shapes(numerator.shape, denominator.shape), otherwise)
    return np.divide(numerator, denominator, out=out, where=denominator != 0)


def _pmi(joint: np.ndarray) -> np.ndarray:
    p_i, p_j = _marginals(joint)
    return np.log(_divide(joint + EPSILON, p_i * p_j, otherwise=1.0))


def _npmi(joint: np.ndarray) -> np.ndarray:
    return _divide(_pmi(joint), -np.log(joint + EPSILON))


def _with_higher_ranked(scores: np.ndarray) -> np.ndarray:
    """The mean over each word i and every j above it, which for a symmetric score is over all pairs."""
    i, j = np.tril_indices(scores.shape[1], -1)
    return scores[:, i, j].mean(axis=1)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return _divide(vectors, np.linalg.norm(vectors, axis=-1, keepdims=True))


def umass(joint: np.ndarray, gamma: float) -> np.ndarray:
    p_i, p_j = _marginals(joint)
    return _with_higher_ranked(np.log(_divide(joint + EPSILON, p_j * (p_i > 0), otherwise=1.0)))


def uci(joint: np.ndarray, gamma: float) -> np.ndarray:
    return _with_higher_ranked(_pmi(joint))


def npmi(joint: np.ndarray, gamma: float) -> np.ndarray:
    return _with_higher_ranked(_npmi(joint))


def c_p(joint: np.ndarray, gamma: float) -> np.ndarray:
    p_i, p_j = _marginals(joint)
    with_j, without_j = _divide(joint, p_j), _divide(p_i - joint, 1 - p_j)
    return _with_higher_ranked(_divide(with_j - without_j, with_j + without_j))


def c_v(joint: np.ndarray, gamma: float) -> np.ndarray:
    vectors = _npmi(joint) ** gamma
    return (_unit(vectors) * _unit(vectors.sum(axis=1, keepdims=True))).sum(axis=2).mean(axis=1)


def c_a(joint: np.ndarray, gamma: float) -> np.ndarray:
    vectors = _unit(_npmi(joint) ** gamma)
    return _with_higher_ranked(vectors @ vectors.transpose(0, 2, 1))


class Measure(NamedTuple):
    score: Callable[[np.ndarray, float], np.ndarray]
    window: int
    counting: str = "windows"  # or "gensim", or "contexts"

    def scored_words(self, index: CoherenceIndex, topic: Sequence[str], topk: int | None = None) -> list[str]:
        """gensim passes over the words that the corpus lacks, and Palmetto does not."""
        return [word for word in topic if self.counting != "gensim" or word in index][:topk]

    def can_score(self, index: CoherenceIndex, topics: Sequence[Sequence[str]]) -> bool:
        index = index.including(topics)
        has_windows = index.ordered or self.window == WHOLE_DOCUMENT
        has_pairs = self.counting != "gensim" or all(len(self.scored_words(index, topic)) > 1 for topic in topics)
        return has_windows and has_pairs

    def per_topic(
        self,
        index: CoherenceIndex,
        topics: Sequence[Sequence[str]],
        topk: int | None = None,
        gamma: float = 1,
        min_count: int = 0,
    ) -> np.ndarray:
        index = index.including(topics)
        topics = [self.scored_words(index, topic, topk) for topic in topics]
        by_length = defaultdict(list)
        for number, topic in enumerate(topics):
            if len(topic) < 2:
                raise InputError(f"topic {number} has fewer than two words that can be scored")
            by_length[len(topic)].append(number)
        scores = np.empty(len(topics))
        for numbers in by_length.values():
            group = [topics[number] for number in numbers]
            if self.counting == "contexts":
                counts, total = index.in_contexts(group, self.window)
            else:
                counts, total = index.in_windows(group, self.window, self.counting == "gensim")
            scores[numbers] = self.score(np.where(counts >= min_count, counts, 0) / total, gamma)
        return scores


GENSIM = {
    "c_npmi": Measure(npmi, 10, "gensim"),
    "c_uci": Measure(uci, 10, "gensim"),
    "c_v": Measure(c_v, 110, "gensim"),
    "u_mass": Measure(umass, WHOLE_DOCUMENT, "gensim"),
}
PALMETTO = {
    "C_P": Measure(c_p, 70),
    "C_A": Measure(c_a, 5, "contexts"),
    "NPMI": Measure(npmi, 10),
    "UCI": Measure(uci, 10),
    "UMass": Measure(umass, WHOLE_DOCUMENT),
    "C_V": Measure(c_v, 110),
}
PAPER_MEASURES = ("C_P", "C_A", "NPMI", "UCI", "UMass")


def quality(coherence: float, distinct_share: float) -> float:
    """Their product, except that a negative coherence grows with repetition instead of shrinking."""
    return coherence * (distinct_share if coherence >= 0 else 2 - distinct_share)
