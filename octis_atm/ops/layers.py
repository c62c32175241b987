"""The small steps of an ATM iteration, each written as its PyTorch twin. With these, all of it is operators."""

import torch
from torch import Tensor
from torch.nn.functional import leaky_relu

from octis_atm.ops.backend import operator


@operator
def normalized_layer(
    activation: Tensor,
    bias: Tensor,
    scale: Tensor,
    shift: Tensor,
    leak: float,
    momentum: float,
    epsilon: float,
    running_mean: Tensor,
    running_variance: Tensor,
    inverse_deviation: Tensor,
    normalized: Tensor,
    hidden: Tensor,
) -> None:
    """A linear layer's bias, LeakyReLU and BatchNorm. activation (m, S) arrives as the layer's product."""
    size = len(activation)
    activation.copy_(leaky_relu(activation + bias, leak))
    mean = activation.mean(0)
    variance = (activation - mean).square().mean(0)
    running_mean.lerp_(mean, momentum)
    running_variance.lerp_(variance * (size / max(1, size - 1)), momentum)
    inverse_deviation.copy_((variance + epsilon).rsqrt())
    normalized.copy_((activation - mean) * inverse_deviation)
    hidden.copy_(normalized * scale + shift)


@operator
def normalized_layer_backward(
    activation: Tensor,
    normalized: Tensor,
    inverse_deviation: Tensor,
    scale: Tensor,
    leak: float,
    grad: Tensor,
    bias_grad: Tensor,
    scale_grad: Tensor,
    shift_grad: Tensor,
) -> None:
    """Turn grad (m, S) from the gradient of `hidden` into that of the layer's product."""
    scale_grad.copy_((grad * normalized).sum(0))
    shift_grad.copy_(grad.sum(0))
    grad.sub_((normalized * scale_grad + shift_grad) / len(grad)).mul_(scale * inverse_deviation)
    grad.mul_(torch.where(activation > 0, 1.0, leak))
    bias_grad.copy_(grad.sum(0))


@operator
def generator_loss(fake: Tensor, bias: Tensor, weight: Tensor, leak: float, grad: Tensor, loss: Tensor) -> None:
    """loss (1,) = −mean D(F), and its gradient in fake = F W (m, H). The names are `critic_head`'s."""
    activation = fake + bias
    grad.copy_(torch.where(activation > 0, 1.0, leak) * (weight / -len(fake)))
    loss.copy_((grad * activation).sum(0).sum())


@operator
def copy(matrix: Tensor, out: Tensor) -> None:
    """From any strides."""
    out.copy_(matrix)


@operator
def count_step(clock: Tensor) -> None:
    """Add one to the steps on Adam's clock."""
    clock[0].add_(1)
