"""How far two runs of a model agree."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from octis_atm.errors import InputError
from octis_atm.metrics.documents import DocumentMetric


def agreement(first: np.ndarray, second: np.ndarray) -> float:
    """The share of documents with the same strongest topic in two runs, once the runs' topics are paired."""
    table = np.zeros((first.max() + 1, second.max() + 1))
    np.add.at(table, (first, second), 1)
    return float(table[linear_sum_assignment(table, maximize=True)].sum() / len(first))


def agreements(runs: Sequence[np.ndarray]) -> list[float]:
    """Each run's agreement with the one before it, and the first's with the last."""
    return [agreement(runs[number - 1], run) for number, run in enumerate(runs)] if len(runs) > 1 else [math.nan]


class Steadiness(DocumentMetric):
    """The share of documents that keep their strongest topic from one run to another.

    `score` compares an output with the one that it scored before, so the first gets NaN. Searches,
    comparisons and OCTIS's Optimizer compare only the runs of one trial, and the first of them with the last.
    """

    def __init__(self, dataset: Any) -> None:
        super().__init__(dataset)
        self._runs: list[np.ndarray] = []

    @staticmethod
    def check_runs(count: int) -> None:
        if count < 2:
            raise InputError("Steadiness compares a model's runs with each other, so it needs at least 2")

    def strongest(self, model_output: Mapping[str, Any]) -> np.ndarray:
        return self._found(model_output)[1].argmax(axis=1)

    def score(self, model_output: Mapping[str, Any]) -> float:
        self._runs.append(self.strongest(model_output))
        return agreements(self._runs[-2:])[-1]

    def finish_runs(self) -> list[float]:
        # The scores of the outputs since the last call, which are then forgotten.
        runs, self._runs = self._runs, []
        return agreements(runs)
