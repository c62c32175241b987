"""ATM's critic, and the gradient of its loss:

    mean D(fake) − mean D(real) + λ mean (‖∇D(x̂)‖ − 1)²,    x̂ = ε real + (1 − ε) fake

The score has no bias, since it would cancel. Fake batches are (V, m), one document a column.
"""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import leaky_relu

from octis_atm.models.layers import linear, uniform
from octis_atm.ops import dense, sparse, tfidf_batch, tfidf_interpolate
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

    def _score(self, documents: Tensor, parameters: dict[str, Tensor]) -> Tensor:
        for layer in range(self.settings.critic_layers):
            documents = documents @ parameters[f"{layer}.weight"] + parameters[f"{layer}.bias"]
            documents = leaky_relu(documents, self.settings.leak)
        return documents @ parameters["score"]

    @torch.enable_grad()
    def gradients(self, real: Batch, fake: Tensor, epsilon: Tensor) -> tuple[dict[str, Tensor], Tensor]:
        """The loss's gradients, and its two terms: mean D(real) − mean D(fake), and the penalty."""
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
        return dict(zip(parameters, gradients, strict=True)), torch.stack([distance, penalty]).detach()

    @torch.enable_grad()
    def judge(self, fake: Tensor) -> tuple[Tensor, Tensor]:
        """The generator's loss, −mean D(fake), and its gradient in `fake`."""
        fake = fake.detach().requires_grad_()
        loss = -self._score(fake.T, self.parameters).mean()
        return loss.detach(), torch.autograd.grad(loss, fake)[0].contiguous()


class FusedCritic(Critic):
    """One hidden layer, in closed form: no dense real batch, no x̂ and no double backward."""

    def __init__(self, num_words: int, settings: ATMSettings, rng: np.random.Generator, device: torch.device) -> None:
        super().__init__(num_words, settings, rng, device)
        self._gradients = {name: torch.empty_like(value) for name, value in self.parameters.items()}
        self._fake_grad = torch.empty(num_words, settings.batch_size, device=device)

    def _project(self, fake: Tensor) -> Tensor:
        return dense.product(self.parameters["0.weight"].T, fake).T.contiguous()

    def gradients(self, real: Batch, fake: Tensor, epsilon: Tensor) -> tuple[dict[str, Tensor], Tensor]:
        weight, bias, score = (self.parameters[name] for name in ("0.weight", "0.bias", "score"))
        weight_grad, bias_grad, score_grad = (self._gradients[name] for name in ("0.weight", "0.bias", "score"))
        real_product = weight.new_empty(len(real.rows), len(bias))
        sparse.sparse_linear(real, weight, real_product)
        fake_product, gram = self._project(fake), dense.product(weight.T, weight)

        real_grad, fake_grad, penalty_map = map(torch.empty_like, (real_product, fake_product, gram))
        losses = weight.new_empty(2)
        dense.critic_head(
            real_product, fake_product, bias, score, gram, epsilon,
            self.settings.leak, self.settings.gradient_penalty,
            real_grad, fake_grad, penalty_map, bias_grad, score_grad, losses,
        )  # fmt: skip
        dense.matmul(fake, fake_grad, weight_grad, False)
        dense.matmul(weight, penalty_map, weight_grad, True)
        sparse.sparse_linear_backward(real, real_grad, weight_grad)
        return self._gradients, losses

    def judge(self, fake: Tensor) -> tuple[Tensor, Tensor]:
        activation = self._project(fake).add_(self.parameters["0.bias"])
        grad = torch.where(activation > 0, 1.0, self.settings.leak) * (self.parameters["score"] / -len(activation))
        dense.matmul(self.parameters["0.weight"], grad.T, self._fake_grad, False)
        return (grad * activation).sum(0).sum(), self._fake_grad
