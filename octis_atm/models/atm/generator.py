"""ATM's generator: θ → linear → LeakyReLU → BatchNorm → linear → softmax over words."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import leaky_relu

from octis_atm.models.layers import linear, uniform
from octis_atm.ops import dense, layers
from octis_atm.ops.differentiable import word_softmax_gradients
from octis_atm.settings import ATMSettings

# torch's defaults for BatchNorm.
NORM_EPSILON, NORM_MOMENTUM = 1e-5, 0.1


class Fakes(NamedTuple):
    """A fake batch, with what its gradient needs."""

    words: Tensor  # (V, m): one distribution a column
    theta: Tensor
    activation: Tensor
    normalized: Tensor
    inverse_deviation: Tensor
    hidden: Tensor


class Generator:
    def __init__(self, num_words: int, settings: ATMSettings, rng: np.random.Generator, device: torch.device) -> None:
        size = settings.generator_size
        parameters = {
            **linear(rng, "topics", settings.num_topics, size),
            "norm.weight": torch.ones(size),
            "norm.bias": torch.zeros(size),
            "embeddings": uniform(rng, size, num_words, size),
            "word_bias": uniform(rng, size, num_words),
        }
        self.parameters = {name: value.to(device) for name, value in parameters.items()}
        self.leak = settings.leak
        self.running_mean = torch.zeros(size, device=device)
        self.running_variance = torch.ones(size, device=device)
        self._words = torch.empty(num_words, settings.batch_size, device=device)

    def __call__(self, theta: Tensor) -> Fakes:
        """Fake documents for theta (m, K). The next call overwrites them."""
        p = self.parameters
        activation = dense.product(theta, p["topics.weight"])
        inverse_deviation, normalized, hidden = map(torch.empty_like, (self.running_mean, activation, activation))
        layers.normalized_layer(
            activation, p["topics.bias"], p["norm.weight"], p["norm.bias"], self.leak, NORM_MOMENTUM, NORM_EPSILON,
            self.running_mean, self.running_variance, inverse_deviation, normalized, hidden,
        )  # fmt: skip
        dense.word_softmax(hidden, p["embeddings"], p["word_bias"], self._words)
        return Fakes(self._words, theta, activation, normalized, inverse_deviation, hidden)

    def gradients(self, fakes: Fakes, words_grad: Tensor) -> dict[str, Tensor]:
        """Backpropagate words_grad (V, m), which is overwritten."""
        p = self.parameters
        grad, embeddings_grad, word_bias_grad = word_softmax_gradients(
            fakes.hidden, p["embeddings"], fakes.words, words_grad
        )
        assert embeddings_grad is not None
        bias_grad, scale_grad, shift_grad = grad.new_empty(3, grad.shape[1])
        layers.normalized_layer_backward(
            fakes.activation, fakes.normalized, fakes.inverse_deviation, p["norm.weight"], self.leak,
            grad, bias_grad, scale_grad, shift_grad,
        )  # fmt: skip
        return {
            "topics.weight": dense.product(fakes.theta.T, grad),
            "topics.bias": bias_grad,
            "norm.weight": scale_grad,
            "norm.bias": shift_grad,
            "embeddings": embeddings_grad,
            "word_bias": word_bias_grad,
        }

    def topic_embeddings(self) -> Tensor:
        """(K, S): the hidden layer for each one-hot θ, with BatchNorm on its running statistics."""
        p = self.parameters
        activation = leaky_relu(p["topics.weight"] + p["topics.bias"], self.leak)
        normalized = (activation - self.running_mean) * (self.running_variance + NORM_EPSILON).rsqrt()
        return normalized * p["norm.weight"] + p["norm.bias"]

    def topics(self) -> Tensor:
        """(V, K): the output for each one-hot θ."""
        p = self.parameters
        topics = p["embeddings"].new_empty(len(p["embeddings"]), len(p["topics.weight"]))
        dense.word_softmax(self.topic_embeddings(), p["embeddings"], p["word_bias"], topics)
        return topics
