"""The two public operators: dense TF-IDF batches for critics written with autograd."""

from typing import Any

import torch
from torch import Tensor

from octis_atm.ops.backend import require_one_device
from octis_atm.ops.batch import Batch, SparseCounts
from octis_atm.ops.sparse import tfidf_batch_into, tfidf_interpolate_into


def tfidf_batch(counts: SparseCounts, idf: Tensor, rows: Tensor) -> Tensor:
    """The chosen documents as distributions over words: count × idf, divided by the row's total.

    idf is float32 (V,) and rows is int64 (m,). The result is float32 (m, V); a document that weighs
    nothing gives a row of zeros.
    """
    return _tfidf_batch(*_arguments(counts, idf, rows))


def tfidf_interpolate(
    counts: SparseCounts, idf: Tensor, rows: Tensor, fake: Tensor, epsilon: Tensor
) -> tuple[Tensor, Tensor]:
    """`tfidf_batch`, and the gradient penalty's x̂ = ε real + (1 − ε) fake, in one pass.

    fake is float32 (m, V) and epsilon float32 (m,). x̂ is differentiable in both.
    """
    return _tfidf_interpolate(*_arguments(counts, idf, rows), fake, epsilon)


def _arguments(counts: SparseCounts, idf: Tensor, rows: Tensor) -> tuple[Tensor, ...]:
    if idf.shape != (counts.num_words,):
        raise RuntimeError(f"idf must have shape ({counts.num_words},), not {tuple(idf.shape)}")
    return counts.indptr, counts.indices, counts.counts.detach(), idf.detach(), rows


def _empty_batch(*arguments: Tensor) -> Tensor:
    require_one_device(*arguments)
    idf, rows = arguments[3:5]
    return idf.new_empty(rows.numel(), idf.numel(), dtype=torch.float32)


@torch.library.custom_op("octis_atm::tfidf_batch", mutates_args=())
def _tfidf_batch(indptr: Tensor, indices: Tensor, counts: Tensor, idf: Tensor, rows: Tensor) -> Tensor:
    real = _empty_batch(indptr, indices, counts, idf, rows)
    tfidf_batch_into(Batch(indptr, indices, counts, idf, rows, True), real)
    return real


@torch.library.custom_op("octis_atm::tfidf_interpolate", mutates_args=())
def _tfidf_interpolate(
    indptr: Tensor, indices: Tensor, counts: Tensor, idf: Tensor, rows: Tensor, fake: Tensor, epsilon: Tensor
) -> tuple[Tensor, Tensor]:
    real = _empty_batch(indptr, indices, counts, idf, rows)
    between = torch.empty_like(real)
    tfidf_interpolate_into(Batch(indptr, indices, counts, idf, rows, True), fake, epsilon, real, between)
    return real, between


def _remember(ctx: Any, inputs: tuple[Tensor, ...], output: tuple[Tensor, Tensor]) -> None:
    ctx.mark_non_differentiable(output[0])
    ctx.save_for_backward(output[0], *inputs[5:])


def _interpolation_gradients(ctx: Any, _: Tensor, grad: Tensor) -> tuple[Tensor | None, ...]:
    real, fake, epsilon = ctx.saved_tensors
    epsilon_grad = (grad * (real - fake)).sum(1) if ctx.needs_input_grad[6] else None
    return *[None] * 5, grad * (1 - epsilon[:, None]), epsilon_grad


_tfidf_batch.register_fake(_empty_batch)
_tfidf_interpolate.register_fake(lambda *arguments: (_empty_batch(*arguments), _empty_batch(*arguments)))
_tfidf_interpolate.register_autograd(_interpolation_gradients, setup_context=_remember)
