"""Documents that are nearly the same: reprints, retweets, forms with little filled in."""

import numpy as np
from scipy import sparse

from octis_atm import _mixture
from octis_atm.counts import Counts, document_frequencies, row_totals

# Texts with few or common words are often alike by chance, so they must be more alike to be copies.
_SLIGHT, _SUBSTANTIAL = 25.0, 100.0  # the total IDF of a document's words
_COSINE_IF_SLIGHT, _COSINE_IF_SUBSTANTIAL = 0.98, 0.65
_FEWEST_WORDS = 5  # many people give the same short answer, and each of them counts


def rarities(counts: Counts) -> np.ndarray:
    """Each word's IDF."""
    return np.log1p(counts.shape[0] / np.maximum(1, document_frequencies(counts))).astype(np.float32)


def _with_values(counts: Counts, values: np.ndarray) -> Counts:
    return sparse.csr_matrix((values, counts.indices, counts.indptr), shape=counts.shape)


def unit_tfidf(counts: Counts) -> Counts:
    """Each document's counts times IDF, scaled to length 1."""
    weights = _with_values(counts, counts.data * rarities(counts)[counts.indices])
    norms = np.sqrt(row_totals(weights.power(2))).astype(np.float32)
    return _with_values(counts, weights.data / np.repeat(norms, np.diff(counts.indptr)))


def _least_cosines(counts: Counts, idf: np.ndarray) -> np.ndarray:
    information = row_totals(_with_values(counts, idf[counts.indices]))
    return np.interp(information, [_SLIGHT, _SUBSTANTIAL], [_COSINE_IF_SLIGHT, _COSINE_IF_SUBSTANTIAL])


def originals(counts: Counts) -> np.ndarray:
    """The rows that are not near-copies of an earlier one. Its time is linear, and it may miss a distant copy."""
    idf = rarities(counts)
    least = np.where(np.diff(counts.indptr) < _FEWEST_WORDS, 1, _least_cosines(counts, idf)).astype(np.float32)
    found = _mixture.originals(counts.indptr, counts.indices, np.sqrt(counts.data), idf, least)
    return np.flatnonzero(found == np.arange(len(found)))


def first_distinct(counts: Counts, idf: np.ndarray, count: int) -> list[int]:
    """The first `count` rows that are not near-copies of each other, by exact comparison. None may be empty."""
    vectors = _with_values(counts, np.sqrt(counts.data, dtype=np.float64) * idf[counts.indices])
    norms, least = np.sqrt(row_totals(vectors.power(2))), _least_cosines(counts, idf)
    chosen: list[int] = []
    is_new = np.ones(counts.shape[0], dtype=bool)
    while len(chosen) < count and is_new.any():
        chosen.append(row := int(is_new.argmax()))
        is_new &= vectors @ vectors[row].toarray()[0] < np.minimum(least, least[row]) * norms * norms[row]
    return chosen
