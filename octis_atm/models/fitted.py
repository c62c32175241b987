"""A trained model as plain arrays. Imports no torch, so that reading a saved one is quick."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from octis_atm import __version__
from octis_atm.corpus.tokens import Vocabulary, fold
from octis_atm.errors import InputError
from octis_atm.files import PathLike
from octis_atm.models.storage import read_arrays, write_arrays

# OCTIS rounds saved matrices to seven decimals, and its metrics take logarithms.
PROBABILITY_FLOOR = 1e-7
_MOST_MASS_IN_THE_FLOOR = 0.01


def largest(values: np.ndarray, count: int) -> np.ndarray:
    """The places of a vector's largest values, in order; of equal ones, the first."""
    if count < 1:
        raise InputError(f"the number of words or documents to list must be at least 1, not {count}")
    if count >= len(values):
        return np.argsort(-values, kind="stable")
    candidates = np.flatnonzero(values >= np.partition(values, -count)[-count])
    return candidates[np.argsort(-values[candidates], kind="stable")[:count]]


@dataclass
class Fitted:
    kind: str  # "atm", "etm" or "nvdm"
    hyperparameters: dict[str, Any]  # as the user gave them
    settings: dict[str, Any]  # the values used
    vocabulary: Vocabulary
    tokens: str  # see Corpus.tokens
    arrays: dict[str, np.ndarray]  # docs/file-format.md lists them
    history: dict[str, np.ndarray]

    @property
    def num_topics(self) -> int:
        return len(self.arrays["topics"])

    @cached_property
    def topic_words(self) -> np.ndarray:
        """(K, V), float64: each row is strictly positive and sums to 1."""
        topics = self.arrays["topics"].astype(np.float64)
        floor = min(PROBABILITY_FLOOR, _MOST_MASS_IN_THE_FLOOR / topics.shape[1])
        topics *= (1 - floor * topics.shape[1]) / topics.sum(axis=1, keepdims=True)
        # A word that training never saw ranks below every word that it did.
        topics += floor * (1 + 1e-9 * (self.arrays["word_counts"] > 0))
        return topics

    def top_columns(self, count: int) -> np.ndarray:
        return np.stack([largest(topic, count) for topic in self.topic_words])

    def top_words(self, count: int = 10) -> list[list[str]]:
        return [[self.vocabulary[column] for column in topic] for topic in self.top_columns(count)]

    def was_seen(self, words: list[str]) -> np.ndarray:
        """Which of the words occurred in training, in any letter case."""
        seen = {fold(word) for word, count in zip(self.vocabulary, self.arrays["word_counts"], strict=True) if count}
        return np.array([fold(word) in seen for word in words], dtype=bool)

    @property
    def diversity(self) -> float:
        """The share of distinct words among the topics' top ten."""
        top = self.top_columns(10)
        return len(np.unique(top)) / top.size

    @property
    def collapsed(self) -> bool:
        """Whether the topics have under a quarter of the distinct top words that they could have."""
        top = self.top_columns(10)
        possible = min(top.size, np.count_nonzero(self.arrays["word_counts"])) - top.shape[1]
        return bool(possible >= top.shape[1] and len(np.unique(top)) - top.shape[1] < possible / 4)

    def save(self, path: PathLike) -> None:
        manifest = {name: getattr(self, name) for name in ("kind", "hyperparameters", "settings", "tokens")}
        arrays = self.arrays | {f"history.{name}": values for name, values in self.history.items()}
        arrays["vocabulary"] = np.frombuffer(json.dumps(self.vocabulary).encode(), dtype=np.uint8)
        write_arrays(path, "model", {"written_by": __version__, **manifest}, arrays)

    @classmethod
    def load(cls, path: PathLike) -> "Fitted":
        manifest, arrays = read_arrays(path, "model")
        vocabulary = Vocabulary(json.loads(arrays.pop("vocabulary").tobytes()))
        history = {n.removeprefix("history."): arrays.pop(n) for n in list(arrays) if n.startswith("history.")}
        return cls(
            manifest["kind"], manifest["hyperparameters"], manifest["settings"], vocabulary,
            manifest["tokens"], arrays, history,
        )  # fmt: skip
