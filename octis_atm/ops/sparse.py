"""The operators on sparse batches, each written as its PyTorch twin. V words, m rows, K topics."""

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from octis_atm.ops.backend import operator
from octis_atm.ops.batch import Batch, sum_into
from octis_atm.ops.dense import adam

PROBABILITY_FLOOR = 1e-12


def _sum_rows(size: int, targets: Tensor, table: Tensor, sources: Tensor, values: Tensor) -> Tensor:
    """out[targets[i]] += values[i] × table[sources[i]], without an (entries, width) array."""
    targets, order = torch.sort(targets, stable=True)
    offsets = torch.searchsorted(targets, torch.arange(size, device=targets.device))
    return embedding_bag(sources[order], table, offsets, mode="sum", per_sample_weights=values[order])


@operator
def tfidf_batch_into(batch: Batch, real: Tensor) -> None:
    """real (m, V) = the batch."""
    places, words, values = batch.entries()
    real.copy_(sum_into(real.numel(), places * real.shape[1] + words, values).view_as(real))


@operator
def tfidf_interpolate_into(batch: Batch, fake: Tensor, epsilon: Tensor, real: Tensor, between: Tensor) -> None:
    """real (m, V) = the batch, and between = ε real + (1 − ε) fake with one ε a row."""
    for name, tensor, shape in ("fake", fake, real.shape), ("epsilon", epsilon, real.shape[:1]):
        if tensor.dtype != torch.float32 or tensor.shape != shape:
            raise RuntimeError(f"{name} must be float32, of shape {tuple(shape)}")
    tfidf_batch_into(batch, real)
    between.copy_(epsilon[:, None] * real + (1 - epsilon[:, None]) * fake)


@operator
def sparse_linear(batch: Batch, weight: Tensor, out: Tensor) -> None:
    """out (m, H) = batch @ weight (V, H)."""
    places, words, values = batch.entries()
    out.copy_(_sum_rows(len(out), places, weight, words, values))


@operator
def sparse_linear_backward(batch: Batch, grad: Tensor, weight_grad: Tensor) -> None:
    """weight_grad (V, H) += batchᵀ @ grad (m, H)."""
    places, words, values = batch.entries()
    weight_grad.add_(_sum_rows(len(weight_grad), words, grad, places, values))


@operator
def sparse_linear_adam(
    batch: Batch,
    grad: Tensor,
    parameter: Tensor,
    mean: Tensor,
    square: Tensor,
    clock: Tensor,
    rate: float,
    beta1: float,
    beta2: float,
    epsilon: float,
    l2: float,
    decay: float,
) -> None:
    """Adam on the gradient batchᵀ @ grad, for the rows of parameter (V, H) that the batch uses."""
    places, words, values = batch.entries()
    used, targets = torch.unique(words, return_inverse=True)
    used_grad = _sum_rows(len(used), targets, grad, places, values)
    state = parameter[used].flatten(), mean[used].flatten(), square[used].flatten()
    adam(used_grad.flatten(), *state, clock, rate, beta1, beta2, epsilon, l2, decay)
    for table, rows in zip((parameter, mean, square), state, strict=True):
        table[used] = rows.view_as(used_grad)


def _word_probabilities(theta: Tensor, topics: Tensor, places: Tensor, words: Tensor) -> Tensor:
    return (theta[places] * topics[words]).sum(1) + PROBABILITY_FLOOR


@operator
def mixture_likelihood(batch: Batch, theta: Tensor, topics: Tensor, likelihood: Tensor, theta_grad: Tensor) -> None:
    """likelihood (m,) = Σ_v value_v ln(θ · topics_v), and its gradient in theta (m, K).

    topics is (V, K).
    """
    places, words, values = batch.entries()
    probabilities = _word_probabilities(theta, topics, places, words)
    likelihood.copy_(sum_into(len(theta), places, values * probabilities.log()))
    theta_grad.copy_(_sum_rows(len(theta), places, topics, words, values / probabilities))


@operator
def mixture_likelihood_backward(batch: Batch, theta: Tensor, topics: Tensor, grad: Tensor, topics_grad: Tensor) -> None:
    """topics_grad (V, K) = the gradient of grad · likelihood in topics."""
    places, words, values = batch.entries()
    values = values * grad[places] / _word_probabilities(theta, topics, places, words)
    topics_grad.copy_(_sum_rows(len(topics), words, theta, places, values))


def word_totals(batch: Batch, weights: Tensor) -> Tensor:
    """batchᵀ @ weights, for a batch as large as the corpus."""
    totals = weights.new_zeros(len(batch.word_weights), weights.shape[1])
    for rows, part in zip(batch.rows.split(65_536), weights.split(65_536), strict=True):
        sparse_linear_backward(batch._replace(rows=rows), part, totals)
    return totals


def expectation_maximization(batch: Batch, topics: Tensor, steps: int, prior: float = 0.0) -> Tensor:
    """Weights of fixed topics (V, K) in each document, from a uniform start.

    They sum to the document's total, plus `prior` for each topic.
    """
    theta = topics.new_ones(len(batch.rows), topics.shape[1])
    likelihood, grad = theta.new_empty(len(theta)), torch.empty_like(theta)
    for _ in range(steps):
        mixture_likelihood(batch, theta, topics, likelihood, grad)
        theta.mul_(grad).add_(prior)
    return theta
