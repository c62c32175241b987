"""The directions in which documents differ most (latent semantic analysis), for starting weights."""

import functools
from typing import Any, NamedTuple

import numpy as np
import torch
from threadpoolctl import ThreadpoolController
from torch import Tensor

from octis_atm.counts import Counts
from octis_atm.fitted.ranking import unit_rows
from octis_atm.models.layers import normal
from octis_atm.ops import dense, sparse
from octis_atm.ops.batch import SparseCounts

_POWER_ITERATIONS = 4
_ENTRIES_OF_CONTEXT = 1_000_000
_DOCUMENTS_AT_ONCE = 32_768
_thread_pools = functools.cache(ThreadpoolController)


def one_blas_thread() -> Any:
    """BLAS rounds differently on each number of threads, which would change a seeded model."""
    return _thread_pools().limit(limits=1, user_api="blas")


def whitening(matrix: Tensor) -> tuple[Tensor, Tensor]:
    """A map that makes the columns orthonormal, the strongest first, and their singular values.

    Directions that the matrix lacks map to zero.
    """
    with one_blas_thread():
        squares, vectors = np.linalg.eigh(dense.product(matrix.T, matrix).double().cpu().numpy())
    squares, vectors = squares[::-1], vectors[:, ::-1]
    present = squares > 1e-6 * squares[0]
    values = np.sqrt(np.where(present, squares, 0))
    transform = np.divide(vectors, values, out=np.zeros_like(vectors), where=present)
    return matrix.new_tensor(transform), matrix.new_tensor(values)


class Directions(NamedTuple):
    words: Tensor  # (V, rank), orthonormal columns
    strengths: Tensor  # (rank,) singular values


class UnitDocuments:
    """Documents as vectors of count × word weight, scaled to length 1."""

    def __init__(self, counts: SparseCounts, word_weights: Tensor) -> None:
        self.counts, self.word_weights = counts, word_weights
        self.all_rows = torch.arange(counts.num_documents, device=word_weights.device)
        ones = torch.ones_like(word_weights)[:, None]
        norms = self._times(counts.raised(2), word_weights.square(), self.all_rows, ones).sqrt()
        self.scales = torch.where(norms > 0, 1 / norms, 0.0)

    @staticmethod
    def _times(counts: SparseCounts, word_weights: Tensor, rows: Tensor, table: Tensor) -> Tensor:
        out = table.new_empty(len(rows), table.shape[1])
        sparse.sparse_linear(counts.batch(rows, word_weights, False), table, out)
        return out

    def project(self, rows: Tensor, table: Tensor) -> Tensor:
        return self._times(self.counts, self.word_weights, rows, table).mul_(self.scales[rows])

    def directions(self, rank: int, rng: np.random.Generator, chances: np.ndarray | None = None) -> Directions:
        """By subspace iteration. `chances` weighs the documents; a large corpus is sampled."""
        size, device = self.counts.num_documents, self.word_weights.device
        chances = np.full(size, 1 / size) if chances is None else chances
        if size > _DOCUMENTS_AT_ONCE:
            chosen, times = np.unique(rng.choice(size, _DOCUMENTS_AT_ONCE, p=chances), return_counts=True)
            rows, chances = torch.from_numpy(chosen).to(device), times / _DOCUMENTS_AT_ONCE
        else:
            rows = self.all_rows
        weights = self.scales[rows] * self.scales.new_tensor(chances)[:, None]
        batch = self.counts.batch(rows, self.word_weights, False)
        basis = normal(rng, self.counts.num_words, rank).to(device)
        for _ in range(_POWER_ITERATIONS):
            image = torch.zeros_like(basis)
            sparse.sparse_linear_backward(batch, self.project(rows, basis).mul_(weights), image)
            transform, squared_strengths = whitening(image)
            basis = dense.product(image, transform)
        return Directions(basis, squared_strengths.sqrt())

    def leverages(self, directions: Directions) -> np.ndarray:
        """How much each document contributes to the directions, when each direction counts alike."""
        table = directions.words * torch.where(directions.strengths > 0, 1 / directions.strengths, 0.0)
        parts = (self.project(rows, table).cpu().numpy() for rows in self.all_rows.split(_DOCUMENTS_AT_ONCE))
        return np.concatenate([np.square(part).sum(axis=1, dtype=np.float64) for part in parts])


def fill_missing(given: np.ndarray, found: np.ndarray, from_corpus: np.ndarray) -> np.ndarray:
    """Give each word without a vector the one that its use in the corpus predicts, by ridge regression."""
    features = np.column_stack([from_corpus, np.ones(len(given))]).astype(np.float64)
    known = features[found]
    with one_blas_thread():
        weights = np.linalg.solve(
            known.T @ known + np.diag([1.0] * from_corpus.shape[1] + [0.0]), known.T @ given[found]
        )
        return np.where(found[:, None], given, features @ weights).astype(np.float32)


def vectors_from_context(vectors: np.ndarray, known: np.ndarray, counts: Counts) -> np.ndarray:
    """Give each word that is not `known` the vector that the known words in its documents predict."""
    if known.all():
        return vectors
    holding = counts[:: 1 + counts.nnz // _ENTRIES_OF_CONTEXT].sign()
    documents = unit_rows(holding @ vectors)
    contexts = unit_rows(holding.T @ (documents - documents.mean(axis=0)))
    return fill_missing(vectors, known, contexts)
