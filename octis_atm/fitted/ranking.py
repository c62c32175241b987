"""Ranking words."""

from collections.abc import Sequence

import numpy as np

from octis_atm.errors import InputError

# OCTIS rounds saved matrices to seven decimals, and its metrics take logarithms.
PROBABILITY_FLOOR = 1e-7
_MOST_MASS_IN_THE_FLOOR = 0.01


def floored(topics: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """(K, V), float64: each row strictly positive and summing to 1."""
    topics = topics.astype(np.float64)
    floor = min(PROBABILITY_FLOOR, _MOST_MASS_IN_THE_FLOOR / topics.shape[1])
    topics *= (1 - floor * topics.shape[1]) / topics.sum(axis=1, keepdims=True)
    # A word that training never saw ranks below every word that it did.
    topics += floor * (1 + 1e-9 * seen)
    return topics


def largest(values: np.ndarray, count: int) -> np.ndarray:
    """The places of a vector's largest values, in order; of equal ones, the first."""
    if count < 1:
        raise InputError(f"the number of words or documents to list must be at least 1, not {count}")
    if count >= len(values):
        return np.argsort(-values, kind="stable")
    candidates = np.flatnonzero(values >= np.partition(values, -count)[-count])
    return candidates[np.argsort(-values[candidates], kind="stable")[:count]]


def diversity(topics: Sequence[Sequence[str]], topk: int = 10) -> float:
    """The share of distinct words among the topics' first `topk`."""
    words = [word for topic in topics for word in topic[:topk]]
    return len(set(words)) / len(words)


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30)
