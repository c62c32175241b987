"""A variational model's trained encoder. models/encoder.py is the same network in training."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from octis_atm.counts import Counts, row_totals
from octis_atm.fitted.axes import Record, array

RRELU_SLOPES = 1 / 8, 1 / 3
_SELU_ALPHA, _SELU_SCALE = 1.6732632423543772, 1.0507009873554805


def _sigmoid(values: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(values / 2)) / 2


def _elu(values: np.ndarray, alpha: float = 1.0) -> np.ndarray:
    return np.maximum(values, 0) + alpha * np.expm1(np.minimum(values, 0))


ACTIVATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "relu": lambda values: np.maximum(values, 0),
    "tanh": np.tanh,
    "sigmoid": _sigmoid,
    "softplus": lambda values: np.logaddexp(values, 0),
    "leakyrelu": lambda values: np.maximum(values, 0.01 * values),
    "rrelu": lambda values: np.maximum(values, sum(RRELU_SLOPES) / 2 * values),
    "elu": _elu,
    "selu": lambda values: _SELU_SCALE * _elu(values, _SELU_ALPHA),
    "glu": lambda values: np.hsplit(values, 2)[0] * _sigmoid(np.hsplit(values, 2)[1]),
}


def softmax(scores: np.ndarray) -> np.ndarray:
    weights = np.exp(scores - scores.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)


def _product(inputs: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """BLAS rounds by the shape of the batch, which does not show in float32 if it works in float64."""
    return np.matmul(inputs, weight, dtype=np.float64).astype(np.float32)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Encoder(Record):
    """Weights are (inputs, outputs)."""

    input_weight: np.ndarray = array("word", "other")
    input_bias: np.ndarray = array("other")
    hidden_weight: np.ndarray = array("other", "other")
    hidden_bias: np.ndarray = array("other")
    gaussian_weight: np.ndarray = array("other", "other")
    gaussian_bias: np.ndarray = array("other")
    activation: str
    bow_norm: bool

    def weights(self, counts: Counts) -> np.ndarray:
        """The softmax of the posterior's mean."""
        activate, hidden = ACTIVATIONS[self.activation], counts @ self.input_weight
        if self.bow_norm:
            hidden /= np.maximum(row_totals(counts), 1e-30)[:, None]
        hidden = activate(_product(activate(hidden + self.input_bias), self.hidden_weight) + self.hidden_bias)
        means = slice(len(self.gaussian_bias) // 2)
        return softmax(_product(hidden, self.gaussian_weight[:, means]) + self.gaussian_bias[means])
