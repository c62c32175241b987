"""The network that maps a sparse batch to a Gaussian, for the variational models."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from octis_atm.fitted.encoder import RRELU_SLOPES
from octis_atm.models.layers import linear
from octis_atm.ops import sparse
from octis_atm.ops.batch import Batch
from octis_atm.ops.differentiable import Linear
from octis_atm.ops.draws import Draws

# exp of a log-variance beyond this overflows long before it could be of use.
_LARGEST_LOG_VARIANCE = 30.0
_ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "relu": functional.relu,
    "tanh": torch.tanh,
    "sigmoid": torch.sigmoid,
    "softplus": functional.softplus,
    "leakyrelu": functional.leaky_relu,
    "rrelu": functional.rrelu,
    "elu": functional.elu,
    "selu": functional.selu,
    "glu": functional.glu,
}


def encoder_parameters(
    num_words: int, size: int, num_topics: int, activation: str, rng: np.random.Generator
) -> dict[str, Tensor]:
    outputs = 2 * size if activation == "glu" else size  # half of them are gates
    return {
        **linear(rng, "input", num_words, outputs),
        **linear(rng, "hidden", size, outputs),
        **linear(rng, "gaussian", size, 2 * num_topics),
    }


class Posterior(NamedTuple):
    mean: Tensor
    log_variance: Tensor
    # The sparse layer's output. Autograd stops here, since that layer has its own gradient kernels.
    projection: Tensor

    def divergence(self) -> Tensor:
        """Each document's KL divergence from the standard normal."""
        return 0.5 * (self.mean.square() + self.log_variance.exp() - self.log_variance - 1).sum(1)


def encode(
    parameters: Mapping[str, Tensor],
    batch: Batch,
    activation: str,
    dropout: float = 0.0,
    draws: Draws | None = None,
) -> Posterior:
    """Dropout and rrelu's slopes are random only with `draws`."""

    def activate(values: Tensor) -> Tensor:
        if activation == "rrelu" and draws:
            low, high = RRELU_SLOPES
            return torch.where(values >= 0, values, values * (low + (high - low) * draws.uniform(*values.shape)))
        return _ACTIVATIONS[activation](values)

    weight = parameters["input.weight"]
    projection = weight.new_empty(len(batch.rows), weight.shape[1])
    sparse.sparse_linear(batch, weight.detach(), projection)
    hidden = activate(projection.requires_grad_(torch.is_grad_enabled()) + parameters["input.bias"])
    hidden = activate(Linear.apply(hidden, parameters["hidden.weight"], parameters["hidden.bias"]))
    if dropout and draws:
        hidden = hidden * ((draws.uniform(*hidden.shape) >= dropout) / (1 - dropout))
    mean, log_variance = Linear.apply(hidden, parameters["gaussian.weight"], parameters["gaussian.bias"]).chunk(2, 1)
    return Posterior(mean, log_variance.clamp(max=_LARGEST_LOG_VARIANCE), projection)
