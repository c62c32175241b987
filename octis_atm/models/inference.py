"""Documents' topic proportions under a trained model."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from octis_atm.corpus.counts import Counts
from octis_atm.ops import sparse
from octis_atm.ops.batch import Batch, SparseCounts
from octis_atm.progress import tracked

# (counts, rows) to (rows, K) weights. A row's result must not depend on the other rows.
Inference = Callable[[SparseCounts, Tensor], Tensor]

_DOCUMENTS_AT_ONCE = 2048
# OCTIS rounds to seven decimals, and its classifiers can take logarithms.
_LEAST_PROPORTION = 1e-7


@torch.no_grad()
def infer(inference: Inference, counts: Counts, num_topics: int, device: torch.device) -> np.ndarray:
    """(documents, K), float64, each row summing to 1. A row of zero weights becomes uniform."""
    theta = np.empty((counts.shape[0], num_topics))
    for start in tracked(range(0, len(theta), _DOCUMENTS_AT_ONCE), "Inferring (batches)", every=16):
        block = theta[start : start + _DOCUMENTS_AT_ONCE]
        part = SparseCounts.from_matrix(counts[start : start + len(block)], device)
        block[:] = inference(part, torch.arange(len(block), device=device)).cpu().numpy()
        block += _LEAST_PROPORTION
        block /= block.sum(axis=1, keepdims=True)
    return theta


def expectation_maximization(batch: Batch, topics: Tensor, steps: int, prior: float = 0.0) -> Tensor:
    """Weights of fixed topics (V, K) in each document, from a uniform start.

    They sum to the document's total, plus `prior` for each topic.
    """
    theta = topics.new_ones(len(batch.rows), topics.shape[1])
    likelihood, grad = theta.new_empty(len(theta)), torch.empty_like(theta)
    for _ in range(steps):
        sparse.mixture_likelihood(batch, theta, topics, likelihood, grad)
        theta.mul_(grad).add_(prior)
    return theta
