"""ATM's critic, and the gradient of its loss:

    mean D(fake) − mean D(real) + λ mean (‖∇D(x̂)‖ − 1)²,    x̂ = ε real + (1 − ε) fake

The score has no bias, since it would cancel. Fake batches are (V, m), one document a column.
"""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import leaky_relu

from octis_atm.models.layers import linear, uniform
from octis_atm.ops import dense, layers, sparse, tfidf_batch, tfidf_interpolate
from octis_atm.ops.batch import Batch, SparseCounts
from octis_atm.settings import ATMSettings


class Critic:
    """Any number of hidden layers, by autograd on dense batches."""

    def __init__(self, num_words: int, settings: ATMSettings, rng: np.random.Generator, device: torch.device) -> None:
        size = settings.critic_size
        parameters = {"score": uniform(rng, size, size)}
        for layer in range(settings.critic_layers):
            parameters |= linear(rng, str(layer), size if layer else num_words, size)
        self.parameters = {name: value.to(device) for name, value in parameters.items()}
        self.settings = settings
        # The latest: mean D(real) − mean D(fake), the penalty, and the generator's −mean D(fake).
        self.losses = torch.zeros(3, device=device)

    def _score(self, documents: Tensor, parameters: dict[str, Tensor]) -> Tensor:
        for layer in range(self.settings.critic_layers):
            documents = documents @ parameters[f"{layer}.weight"] + parameters[f"{layer}.bias"]
            documents = leaky_relu(documents, self.settings.leak)
        return documents @ parameters["score"]

    @torch.enable_grad()
    def gradients(self, real: Batch, fake: Tensor, epsilon: Tensor) -> dict[str, Tensor]:
        parameters = {name: value.detach().requires_grad_() for name, value in self.parameters.items()}
        counts, idf, fake = SparseCounts(*real[:3], len(fake)), real.word_weights, fake.T.contiguous()
        partners = real.rows[torch.arange(len(fake), device=fake.device) % len(real.rows)]
        documents, between = tfidf_interpolate(counts, idf, partners, fake, epsilon)
        if len(real.rows) != len(fake):
            documents = tfidf_batch(counts, idf, real.rows)
        between.requires_grad_()
        (slope,) = torch.autograd.grad(self._score(between, parameters).sum(), between, create_graph=True)
        penalty = ((slope.norm(dim=1) - 1) ** 2).mean()
        distance = self._score(documents, parameters).mean() - self._score(fake, parameters).mean()
        loss = self.settings.gradient_penalty * penalty - distance
        gradients = torch.autograd.grad(loss, list(parameters.values()))
        self.losses[:2] = torch.stack([distance, penalty]).detach()
        return dict(zip(parameters, gradients, strict=True))

    @torch.enable_grad()
    def judge(self, fake: Tensor) -> Tensor:
        """The gradient of the generator's loss in `fake`."""
        fake = fake.detach().requires_grad_()
        loss = -self._score(fake.T, self.parameters).mean()
        self.losses[2] = loss.detach()
        return torch.autograd.grad(loss, fake)[0].contiguous()


class FusedCritic(Critic):
    """One hidden layer, in closed form: no dense real batch, no x̂ and no double backward."""

    def __init__(self, num_words: int, settings: ATMSettings, rng: np.random.Generator, device: torch.device) -> None:
        super().__init__(num_words, settings, rng, device)
        self._gradients = {name: torch.empty_like(value) for name, value in self.parameters.items()}
        self._fake_grad = torch.empty(num_words, settings.batch_size, device=device)

    def _project(self, fake: Tensor) -> Tensor:
        # This way round, the product reads the long rows of `fake` in order.
        transposed = dense.product(self.parameters["0.weight"].T, fake)
        product = transposed.new_empty(transposed.T.shape)
        layers.copy(transposed.T, product)
        return product

    def gradients(self, real: Batch, fake: Tensor, epsilon: Tensor) -> dict[str, Tensor]:
        weight, bias, score = (self.parameters[name] for name in ("0.weight", "0.bias", "score"))
        weight_grad, bias_grad, score_grad = (self._gradients[name] for name in ("0.weight", "0.bias", "score"))
        real_product = weight.new_empty(len(real.rows), len(bias))
        sparse.sparse_linear(real, weight, real_product)
        fake_product, gram = self._project(fake), dense.product(weight.T, weight)

        real_grad, fake_grad, penalty_map = map(torch.empty_like, (real_product, fake_product, gram))
        dense.critic_head(
            real_product, fake_product, bias, score, gram, epsilon,
            self.settings.leak, self.settings.gradient_penalty,
            real_grad, fake_grad, penalty_map, bias_grad, score_grad, self.losses[:2],
        )  # fmt: skip
        dense.matmul(fake, fake_grad, weight_grad, False)
        dense.matmul(weight, penalty_map, weight_grad, True)
        sparse.sparse_linear_backward(real, real_grad, weight_grad)
        return self._gradients

    def judge(self, fake: Tensor) -> Tensor:
        p, product = self.parameters, self._project(fake)
        grad = torch.empty_like(product)
        layers.generator_loss(product, p["0.bias"], p["score"], self.settings.leak, grad, self.losses[2:])
        dense.matmul(p["0.weight"], grad.T, self._fake_grad, False)
        return self._fake_grad
