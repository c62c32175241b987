"""Documents' topics under a trained model."""

import math
from collections.abc import Callable

import numpy as np
from scipy import sparse

from octis_atm.corpus.documents import Documents
from octis_atm.counts import Counts, row_totals
from octis_atm.errors import InputError
from octis_atm.fitted.documents import DocumentTopics
from octis_atm.fitted.mixture import BACKGROUND
from octis_atm.fitted.model import DROPPED, Fitted
from octis_atm.parallel import in_threads, threads
from octis_atm.progress import tracked

STEPS = 30
_WEIGHT_OF_TYPICALITY = 0.1
_TOLERATED_UNKNOWN = 0.4  # share of a document's words
_FIT_OF_NO_WORDS = -1.0
_NUMBERS_AT_ONCE = 1 << 20
# OCTIS rounds to seven decimals, and its classifiers can take logarithms.
_LEAST_PROPORTION = 1e-7


def _each_block(fitted: Fitted, counts: Counts, work: Callable[[slice, Counts], None]) -> None:
    """Calls `work` on some rows at a time, without the words that training never saw."""
    size = max(256, _NUMBERS_AT_ONCE // max(64, len(fitted.topic_of_part)))
    if counts.shape[0] > size:  # as many blocks for each thread, so that none idles at the end
        size = math.ceil(counts.shape[0] / (threads() * math.ceil(counts.shape[0] / (threads() * size))))

    def on_block(start: int) -> None:
        block = counts[start : start + size]
        if not fitted.seen.all():
            block = block.copy()
            block.data *= fitted.seen[block.indices]
            block.eliminate_zeros()
        work(slice(start, start + size), block)

    starts = range(0, counts.shape[0], size)
    # The E step has threads of its own, but what surrounds it does not.
    list(in_threads(on_block, tracked(starts, "Inferring (batches)", every=8)))


def _of_parts(fitted: Fitted, weights: np.ndarray, block: Counts, vectors: np.ndarray | None) -> np.ndarray:
    """From the parts' weights by words. A row sums to 1, or to 0 if the document has no known word and no vector."""
    weights = weights / np.maximum(weights.sum(axis=1, keepdims=True, dtype=np.float64), 1e-300)
    weights *= (np.diff(block.indptr) > 0)[:, None]
    if fitted.meaning is None or vectors is None:
        return weights
    return fitted.meaning.proportions(vectors, weights, row_totals(block))


def _of_topics(fitted: Fitted, weights: np.ndarray) -> np.ndarray:
    """From the proportions of the parts. A row of zeros gets even proportions."""
    if not np.array_equal(fitted.topic_of_part, np.arange(fitted.num_topics)):
        weights = weights @ sparse.csr_matrix(np.equal.outer(fitted.topic_of_part, np.arange(fitted.num_topics)))
        weights = np.ascontiguousarray(weights)
    weights = weights + _LEAST_PROPORTION
    return weights / weights.sum(axis=1, keepdims=True)


def proportions(fitted: Fitted, counts: Counts, vectors: np.ndarray | None = None) -> np.ndarray:
    """(documents, topics), each row summing to 1. Without `vectors`, from the words alone."""
    theta = np.empty((counts.shape[0], fitted.num_topics))

    def fill(rows: slice, block: Counts) -> None:
        weights = fitted.inference.weights(block) if fitted.inference else fitted.mixture.estimate(block, STEPS).tokens
        theta[rows] = _of_topics(fitted, _of_parts(fitted, weights, block, None if vectors is None else vectors[rows]))

    _each_block(fitted, counts, fill)
    return theta


def _fit(fitted: Fitted, block: Counts, gains: np.ndarray, unknown: np.ndarray) -> np.ndarray:
    """docs/models.md explains the three terms."""
    known = row_totals(block)
    typicality = gains[:, 1] + block @ fitted.mixture.commonness
    usual_unknown = 0.5 + (known + unknown) * max(_TOLERATED_UNKNOWN, (1 + 2 * fitted.unknown_share) / 3)
    total = gains[:, 0] + _WEIGHT_OF_TYPICALITY * typicality + np.log(BACKGROUND) * (unknown - usual_unknown).clip(0)
    return np.divide(total, known + unknown, out=np.full(len(known), _FIT_OF_NO_WORDS), where=known > 0)


def infer(
    fitted: Fitted, counts: Counts, unknown: np.ndarray | None = None, vectors: np.ndarray | None = None
) -> DocumentTopics:
    """The proportions, and how well they explain each document.

    `unknown` counts each document's words that are outside the vocabulary, stop words aside.
    `vectors` is what `vectors_of` gives.
    """
    assert (vectors is None) == (fitted.meaning is None)
    size, dropped, lengths = counts.shape[0], fitted.topic_of_part == DROPPED, row_totals(counts)
    theta, fit, kept = np.empty((size, fitted.num_topics)), np.empty(size), np.ones(size)

    def fill(rows: slice, block: Counts) -> None:
        weights, gains = fitted.mixture.estimate(block, STEPS, gains=True)
        assert gains is not None
        weights = fitted.inference.weights(block) if fitted.inference else weights
        weights = _of_parts(fitted, weights, block, None if vectors is None else vectors[rows])
        theta[rows] = _of_topics(fitted, weights)
        unseen = lengths[rows] - row_totals(block)
        fit[rows] = _fit(fitted, block, gains, unseen if unknown is None else unseen + unknown[rows])
        if fitted.meaning and vectors is not None:
            fit[rows] = fitted.meaning.fit(vectors[rows], fit[rows])
        kept[rows] -= weights[:, dropped].sum(axis=1)

    _each_block(fitted, counts, fill)
    return DocumentTopics(counts, lengths, theta, fit, kept.clip(0))


def vectors_of(fitted: Fitted, documents: Documents) -> np.ndarray | None:
    """The documents' vectors, if the model uses any."""
    if fitted.meaning is None and documents.vectors is not None:
        raise InputError("the model was fitted without the documents' embeddings, so it cannot use any")
    return None if fitted.meaning is None else fitted.meaning.vectors_of(documents)


def topics_of(fitted: Fitted, documents: Documents) -> DocumentTopics:
    return infer(fitted, documents.count(fitted.text), documents.unknown(fitted.text), vectors_of(fitted, documents))
