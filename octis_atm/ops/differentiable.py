"""The operators as autograd functions."""

from typing import Any

import torch
from torch import Tensor
from torch.autograd import Function

from octis_atm.ops import dense, sparse
from octis_atm.ops.batch import Batch


class Linear(Function):
    """inputs (m, I) @ weight (I, O) + bias."""

    @staticmethod
    def forward(ctx: Any, inputs: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        ctx.save_for_backward(inputs, weight)
        return dense.product(inputs, weight).add_(bias)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, Tensor, Tensor]:  # type: ignore[override]
        inputs, weight = ctx.saved_tensors
        # Transposed twice, so that the operand which the kernel must copy is the batch.
        inputs_grad = dense.product(weight, grad.T).T.contiguous() if ctx.needs_input_grad[0] else None
        return inputs_grad, dense.product(inputs.T, grad), grad.sum(0)


class Gram(Function):
    """matrixᵀ @ matrix."""

    @staticmethod
    def forward(ctx: Any, matrix: Tensor) -> Tensor:
        ctx.save_for_backward(matrix)
        return dense.product(matrix.T, matrix)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Tensor:  # type: ignore[override]
        return dense.product(ctx.saved_tensors[0], grad + grad.T)


class WordSoftmax(Function):
    """softmax(hidden @ embeddingsᵀ + bias), transposed to (V, m)."""

    @staticmethod
    def forward(ctx: Any, hidden: Tensor, embeddings: Tensor, bias: Tensor) -> Tensor:
        probabilities = hidden.new_empty(len(embeddings), len(hidden))
        dense.word_softmax(hidden, embeddings, bias, probabilities)
        ctx.save_for_backward(hidden, embeddings, probabilities)
        return probabilities

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor | None, Tensor]:  # type: ignore[override]
        hidden, embeddings, probabilities = ctx.saved_tensors
        grad = grad.clone(memory_format=torch.contiguous_format)
        return word_softmax_gradients(hidden, embeddings, probabilities, grad, ctx.needs_input_grad[1])


def word_softmax_gradients(
    hidden: Tensor, embeddings: Tensor, probabilities: Tensor, grad: Tensor, for_embeddings: bool = True
) -> tuple[Tensor, Tensor | None, Tensor]:
    """The gradients of hidden, embeddings and bias. Overwrites grad (V, m)."""
    bias_grad = grad.new_empty(len(grad))
    dense.word_softmax_backward(probabilities, grad, bias_grad)
    return dense.product(grad.T, embeddings), dense.product(grad, hidden) if for_embeddings else None, bias_grad


class MixtureLikelihood(Function):
    """Each document's log-likelihood under theta (m, K) and topics (V, K)."""

    @staticmethod
    def forward(ctx: Any, batch: Batch, theta: Tensor, topics: Tensor) -> Tensor:
        likelihood, theta_grad = theta.new_empty(len(theta)), theta.new_empty(theta.shape)
        sparse.mixture_likelihood(batch, theta, topics, likelihood, theta_grad)
        ctx.batch = batch
        ctx.save_for_backward(theta, topics, theta_grad)
        return likelihood

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[None, Tensor, Tensor]:  # type: ignore[override]
        theta, topics, theta_grad = ctx.saved_tensors
        topics_grad = topics.new_empty(topics.shape)
        sparse.mixture_likelihood_backward(ctx.batch, theta, topics, grad, topics_grad)
        return None, grad[:, None] * theta_grad, topics_grad
