"""The operators on sparse batches, each written as its PyTorch twin. V words, m rows, K topics."""

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from octis_atm.ops.backend import operator
from octis_atm.ops.batch import Batch, Entries
from octis_atm.ops.dense import adam

PROBABILITY_FLOOR = 1e-12
_NUMBERS_AT_ONCE = 1 << 24


def _times(entries: Entries, values: Tensor, table: Tensor) -> Tensor:
    """The batch, with these values, @ table (V, width). It makes no (entries, width) array."""
    return embedding_bag(entries.words, table, entries.offsets[:-1], mode="sum", per_sample_weights=values)


def _transposed_times(entries: Entries, values: Tensor, table: Tensor, num_words: int) -> Tensor:
    """The same for its transpose, and table (m, width)."""
    words, order = torch.sort(entries.words, stable=True)
    offsets = torch.searchsorted(words, torch.arange(num_words, device=words.device))
    return embedding_bag(entries.places[order], table, offsets, mode="sum", per_sample_weights=values[order])


@operator
def tfidf_batch_into(batch: Batch, real: Tensor) -> None:
    """real (m, V) = the batch."""
    entries = batch.entries()
    real.zero_().view(-1).index_add_(0, entries.places * real.shape[1] + entries.words, entries.values)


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
    entries = batch.entries()
    out.copy_(_times(entries, entries.values, weight))


@operator
def sparse_linear_backward(batch: Batch, grad: Tensor, weight_grad: Tensor) -> None:
    """weight_grad (V, H) += batchᵀ @ grad (m, H)."""
    entries = batch.entries()
    weight_grad.add_(_transposed_times(entries, entries.values, grad, len(weight_grad)))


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
    entries = batch.entries()
    uses = entries.words.new_zeros(len(parameter)).index_add_(0, entries.words, entries.is_real.long())
    whole_grad = _transposed_times(entries, entries.values, grad, len(parameter))
    stepped = [table.flatten().clone() for table in (parameter, mean, square)]
    adam(whole_grad.flatten(), stepped[0], stepped[1], stepped[2], clock, rate, beta1, beta2, epsilon, l2, decay)
    for table, after in zip((parameter, mean, square), stepped, strict=True):
        torch.where(uses[:, None] > 0, after.view_as(table), table, out=table)


def _word_probabilities(entries: Entries, theta: Tensor, topics: Tensor) -> Tensor:
    """In pieces, since (entries, K) arrays would take gigabytes."""
    size = max(1, _NUMBERS_AT_ONCE // max(1, theta.shape[1]))
    pieces = zip(entries.places.split(size), entries.words.split(size), strict=True)
    return torch.cat([theta[places].mul_(topics[words]).sum(1) for places, words in pieces]) + PROBABILITY_FLOOR


@operator
def mixture_likelihood(batch: Batch, theta: Tensor, topics: Tensor, likelihood: Tensor, theta_grad: Tensor) -> None:
    """likelihood (m,) = Σ_v value_v ln(θ · topics_v), and its gradient in theta (m, K).

    topics is (V, K).
    """
    entries = batch.entries()
    probabilities = _word_probabilities(entries, theta, topics)
    likelihood.copy_(entries.row_sums(entries.values * probabilities.log()))
    theta_grad.copy_(_times(entries, entries.values / probabilities, topics))


@operator
def mixture_likelihood_backward(batch: Batch, theta: Tensor, topics: Tensor, grad: Tensor, topics_grad: Tensor) -> None:
    """topics_grad (V, K) = the gradient of grad · likelihood in topics."""
    entries = batch.entries()
    values = entries.values * grad[entries.places] / _word_probabilities(entries, theta, topics)
    topics_grad.copy_(_transposed_times(entries, values, theta, len(topics)))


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
