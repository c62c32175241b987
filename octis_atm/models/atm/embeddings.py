"""One vector for every word, from the runs' vectors of the core words."""

import numpy as np

from octis_atm.counts import Counts
from octis_atm.models.spectral import vectors_from_context


def _joined(runs: list[np.ndarray]) -> np.ndarray:
    """The main directions of all the runs' vectors, as wide as one run's."""
    together = np.concatenate(runs, axis=1)
    together = together - together.mean(axis=0)
    directions = np.linalg.eigh((together.T @ together).astype(np.float64))[1][:, ::-1][:, : runs[0].shape[1]]
    return together @ directions.astype(np.float32)


def word_embeddings(runs: list[np.ndarray], columns: np.ndarray, counts: Counts) -> np.ndarray:
    """A word outside the core gets the vector that the core words in its documents predict."""
    vectors = np.zeros((counts.shape[1], runs[0].shape[1]), np.float32)
    vectors[columns] = runs[0] if len(runs) == 1 else _joined(runs)
    return vectors_from_context(vectors, np.isin(np.arange(len(vectors)), columns), counts)
