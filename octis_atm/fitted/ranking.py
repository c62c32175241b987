"""The top of a list of scores."""

from collections.abc import Sequence

import numpy as np

from octis_atm.errors import InputError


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
