"""The dense operators, each written as its PyTorch twin. V words, m rows, H hidden units."""

import torch
from torch import Tensor

from octis_atm.ops.backend import operator


@operator
def matmul(a: Tensor, b: Tensor, out: Tensor, accumulate: bool) -> None:
    """out (+)= a @ b. Unlike BLAS, the kernel rounds alike for any number of threads or rows."""
    out.addmm_(a, b, beta=int(accumulate))


def product(a: Tensor, b: Tensor) -> Tensor:
    out = a.new_empty(len(a), b.shape[1])
    matmul(a, b, out, False)
    return out


def column_sums(matrix: Tensor) -> Tensor:
    """(1, columns). Unlike torch's sum, the same on any number of threads."""
    return product(matrix.new_ones(1, len(matrix)), matrix)


@operator
def word_softmax(hidden: Tensor, embeddings: Tensor, bias: Tensor, out: Tensor) -> None:
    """A distribution over words for each row of hidden (m, S), as the columns of out (V, m)."""
    out.copy_(torch.softmax(hidden @ embeddings.T + bias, dim=1).T)


@operator
def word_softmax_backward(probabilities: Tensor, grad: Tensor, bias_grad: Tensor) -> None:
    """Turn grad (V, m) from the probabilities' gradient into the logits'; bias_grad is (V,)."""
    grad.sub_((probabilities * grad).sum(0)).mul_(probabilities)
    bias_grad.copy_(grad.sum(1))


@operator
def critic_head(
    real: Tensor,
    fake: Tensor,
    bias: Tensor,
    weight: Tensor,
    gram: Tensor,
    epsilon: Tensor,
    leak: float,
    penalty: float,
    real_grad: Tensor,
    fake_grad: Tensor,
    penalty_map: Tensor,
    bias_grad: Tensor,
    weight_grad: Tensor,
    losses: Tensor,
) -> None:
    """The gradient of the critic's loss, for D(x) = weight · LeakyReLU(x W + bias).

    Takes real = R W (r, H), fake = F W (m, H), gram = WᵀW and epsilon (m,). The gradient of W is
    then Rᵀ real_grad + Fᵀ fake_grad + W penalty_map. losses receives mean D(R) − mean D(F) and the
    mean of (‖∇D(x̂)‖ − 1)². docs/operators.md has the derivation.
    """

    def slope(activation: Tensor) -> Tensor:
        return torch.where(activation > 0, 1.0, leak)

    real, fake, share = real + bias, fake + bias, epsilon[:, None]
    partners = torch.arange(len(fake), device=fake.device) % len(real)
    slopes = slope(share * real[partners] + (1 - share) * fake)
    u = slopes * weight
    ug = u @ gram
    norm = (u * ug).sum(1, keepdim=True).clamp_min(0).sqrt()
    c = torch.where(norm > 0, 2 * penalty * (norm - 1) / (len(fake) * norm), 0.0)
    output_gap = (slope(fake) * fake).mean(0) - (slope(real) * real).mean(0)

    real_grad.copy_(-slope(real) * weight / len(real))
    fake_grad.copy_(slope(fake) * weight / len(fake))
    penalty_map.copy_(u.T @ (c * u))
    # From counts, so that it is exactly zero when it should be: Adam would enlarge a rounding error.
    bias_grad.copy_((1 - leak) * ((fake > 0).sum(0) / len(fake) - (real > 0).sum(0) / len(real)) * weight)
    weight_grad.copy_(output_gap + (c * slopes * ug).sum(0))
    losses.copy_(torch.stack([-output_gap @ weight, ((norm - 1) ** 2).mean()]))


@operator
def adam(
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
    """One Adam step on flat tensors. `l2` is Adam's weight decay and `decay` is AdamW's.

    clock holds the number of this step, from 1, and a factor on the rate.
    """
    steps, scaled_rate = clock[0].double(), rate * clock[1].double()
    grad = grad + l2 * parameter
    mean.mul_(beta1).add_(grad, alpha=1 - beta1)
    square.mul_(beta2).addcmul_(grad, grad, value=1 - beta2)
    denominator = square.sqrt() / (1 - beta2**steps).sqrt() + epsilon
    parameter.mul_(1 - scaled_rate * decay).sub_(scaled_rate / (1 - beta1**steps) * mean / denominator)
