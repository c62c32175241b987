"""Training a variational autoencoder over documents, for ETM and NVDM."""

import functools
import math
from abc import abstractmethod
from typing import Any

import numpy as np
import torch
from torch import Tensor

from octis_atm.corpus.encoded import Corpus
from octis_atm.fitted.encoder import Encoder
from octis_atm.fitted.mixture import Mixture
from octis_atm.fitted.model import Learned
from octis_atm.models.encoder import Posterior, encode
from octis_atm.ops import sparse
from octis_atm.ops.batch import Batch, SparseCounts
from octis_atm.ops.draws import Draws
from octis_atm.settings.variational import VariationalSettings
from octis_atm.training.adam import Adam
from octis_atm.training.replay import Replay
from octis_atm.training.trainer import Trainer, prefixed, to_numpy

LOSSES = ("reconstruction_loss", "kl_divergence", "validation_loss")
_ROWS_AT_ONCE = 2048
_TORCH_GRAIN = 32_768  # torch gives a smaller array to one thread
_ROWS_TO_WATCH = 256  # training documents that stand in for a validation set, only to notice divergence
_OTHER_OPTIMIZERS: dict[str, Any] = {
    "adagrad": torch.optim.Adagrad,
    "adadelta": torch.optim.Adadelta,
    "rmsprop": torch.optim.RMSprop,
    "asgd": functools.partial(torch.optim.ASGD, t0=0, lambd=0.0),
    "sgd": torch.optim.SGD,
}


class VariationalTrainer(Trainer):
    settings: VariationalSettings

    def __init__(self, corpus: Corpus, settings: VariationalSettings, device: torch.device) -> None:
        self.num_documents, steps = corpus.train.shape[0], self.default_steps(settings)
        # An automatic fit of a huge corpus is over before it has seen every document.
        self.epoch_size = self.num_documents
        if "num_epochs" not in settings.model_fields_set:
            self.epoch_size = min(self.num_documents, steps * settings.batch_size)
        self.steps_per_epoch = math.ceil(self.epoch_size / settings.batch_size)
        super().__init__(corpus, settings.adapted(num_epochs=math.ceil(steps / self.steps_per_epoch)), device)
        self.counts, self.draws = SparseCounts.from_matrix(corpus.train, device), Draws(settings.seed, device)
        self.word_counts = corpus.word_counts
        self.validates = corpus.validation is not None and corpus.validation.nnz > 0
        watched: Any = corpus.validation if self.validates else corpus.train[:_ROWS_TO_WATCH]
        self.watched = SparseCounts.from_matrix(watched, device)
        self.ones = torch.ones(self.counts.num_words, device=device)

        parameters, fixed = self.starting_parameters(corpus, np.random.default_rng(settings.seed))
        self.parameters = {name: value.to(device).contiguous() for name, value in parameters.items()}
        self.trained = {name: value.requires_grad_() for name, value in self.parameters.items() if name not in fixed}
        if settings.optimizer == "adam":
            self.optimizer: Any = Adam(self.trained, settings.lr, l2=settings.wdecay)
        else:
            make = _OTHER_OPTIMIZERS[settings.optimizer]
            self.optimizer = make(self.trained.values(), lr=settings.lr, weight_decay=settings.wdecay)

        self.total_steps = self.settings.num_epochs * self.steps_per_epoch
        self.losses = torch.zeros(self.settings.num_epochs, len(LOSSES), device=device)
        self.best = {name: value.detach().clone() for name, value in self.trained.items()}
        self.best_loss = torch.tensor(self.watched_loss())
        self.best_epoch = torch.tensor(-1)
        self._order: tuple[int, Tensor] | None = None
        # A step's inputs stay in one place, where a replayed graph finds them.
        self._rows = torch.empty(settings.batch_size, dtype=torch.int64, device=device)
        self._kl_weight = torch.zeros((), device=device)
        self.replay = Replay(device, settings.optimizer == "adam" and not settings.clip)

    @abstractmethod
    def default_steps(self, settings: Any) -> int: ...

    @abstractmethod
    def starting_parameters(self, corpus: Corpus, rng: np.random.Generator) -> tuple[dict[str, Tensor], set[str]]:
        """The encoder's and the decoder's, and the names of those that stay fixed."""

    @abstractmethod
    def decode(self, latent: Tensor, batch: Batch) -> tuple[Tensor, Tensor | float]:
        """Each document's log-likelihood, and any penalty on the decoder."""

    @abstractmethod
    def topics(self, parameters: dict[str, Tensor]) -> Tensor:
        """(V, K)"""

    def same_on_any_threads(self) -> bool:
        s = self.settings
        largest_array = max(s.batch_size, s.num_topics) * max(s.t_hidden_size, 2 * s.num_topics)
        return s.optimizer == "adam" and not s.clip and s.activation != "glu" and largest_array < _TORCH_GRAIN

    def posterior(self, batch: Batch, draws: Draws | None = None) -> Posterior:
        inputs = batch._replace(normalize=self.settings.bow_norm)
        return encode(self.parameters, inputs, self.settings.activation, self.settings.dropout, draws)

    @torch.enable_grad()
    def gradients(self, batch: Batch, kl_weight: Tensor | float) -> tuple[dict[str, Tensor], Tensor]:
        """The gradients of the negative ELBO, and its two terms.

        For "input.weight" it is the gradient of that layer's output.
        """
        posterior = self.posterior(batch, self.draws)
        noise = self.draws.normal(*posterior.mean.shape)
        latent = torch.addcmul(posterior.mean, noise, (posterior.log_variance / 2).exp())
        likelihood, penalty = self.decode(latent, batch)
        reconstruction, divergence = -likelihood.mean(), posterior.divergence().mean()
        sources = self.trained | {"input.weight": posterior.projection}
        gradients = torch.autograd.grad(reconstruction + kl_weight * divergence + penalty, list(sources.values()))
        return dict(zip(sources, gradients, strict=True)), torch.stack([reconstruction, divergence]).detach()

    def update(self, gradients: dict[str, Tensor], batch: Batch) -> None:
        batch, output_grad = batch._replace(normalize=self.settings.bow_norm), gradients.pop("input.weight")
        if self.settings.optimizer == "adam" and not self.settings.clip:
            self.optimizer.step(gradients)
            self.optimizer.step_used_rows("input.weight", batch, output_grad)
            return
        gradients["input.weight"] = torch.zeros_like(self.trained["input.weight"])
        sparse.sparse_linear_backward(batch, output_grad, gradients["input.weight"])
        for name, grad in gradients.items():
            self.trained[name].grad = grad
        if self.settings.clip:
            torch.nn.utils.clip_grad_norm_(self.trained.values(), self.settings.clip)
        self.optimizer.step(*[gradients] if self.settings.optimizer == "adam" else [])

    def _learn_from(self, batch: Batch) -> Tensor:
        gradients, losses = self.gradients(batch, self._kl_weight)
        self.update(gradients, batch)
        return losses

    def step(self) -> None:
        epoch, place = divmod(self.steps_taken, self.steps_per_epoch)
        if self._order is None or self._order[0] != epoch:
            shuffler = np.random.default_rng([self.settings.seed, 0, 0, 1 + epoch])
            self._order = epoch, self.tensor(shuffler.permutation(self.num_documents))
        size = self.settings.batch_size
        rows = self._order[1][place * size : (place + 1) * size]
        batch = self.counts.batch(self._rows[: len(rows)].copy_(rows), self.ones, False)
        warmup = self.settings.kl_warmup * self.total_steps
        self.draws.start_step(self.steps_taken)
        self._kl_weight.fill_(min(1.0, (self.steps_taken + 1) / max(1.0, warmup)))
        losses = self.replay(functools.partial(self._learn_from, batch), len(rows))
        self.losses[epoch, :2] += losses * (len(batch.rows) / self.epoch_size)
        if place + 1 == self.steps_per_epoch:
            self._end_epoch(epoch, warming_up=self.steps_taken + 1 < warmup)

    @torch.no_grad()
    def watched_loss(self) -> float:
        """The loss at the posterior's mean, for each document on average."""
        total = 0.0
        for rows in torch.arange(self.watched.num_documents, device=self.device).split(_ROWS_AT_ONCE):
            batch = self.watched.batch(rows, self.ones, False)
            posterior = self.posterior(batch)
            likelihood, penalty = self.decode(posterior.mean, batch)
            total += float((posterior.divergence() - likelihood + penalty).double().sum())
        return total / self.watched.num_documents

    def _is_sound(self, loss: float) -> bool:
        return loss < 2 * float(self.best_loss) and all(value.sum().isfinite() for value in self.trained.values())

    def _keep(self, loss: float, epoch: int) -> None:
        for name, value in self.trained.items():
            self.best[name].copy_(value.detach())
        self.best_loss.fill_(loss)
        self.best_epoch.fill_(epoch)

    def _end_epoch(self, epoch: int, warming_up: bool) -> None:
        self.losses[epoch, 2] = loss = self.watched_loss()
        if not self._is_sound(loss):
            # While the KL term is held back it may be large; only overflow is final.
            if not (warming_up and math.isfinite(loss)):
                self.stop_diverged()
        elif not self.validates or loss < self.best_loss:
            self._keep(loss, epoch)
        elif not warming_up and epoch - self.best_epoch >= self.settings.patience:
            self.finished = True

    def state(self) -> dict[str, Tensor]:
        if self.settings.optimizer == "adam":
            optimizer = self.optimizer.state()
        else:
            optimizer = self.trained | self._state_of_other_optimizer()
        kept = {"losses": self.losses, "best_loss": self.best_loss, "best_epoch": self.best_epoch}
        return prefixed("optimizer", optimizer) | prefixed("best", self.best) | kept

    def _state_of_other_optimizer(self) -> dict[str, Tensor]:
        if self.steps_taken == 0:  # torch makes the state in the first step; a checkpoint will overwrite it
            for value in self.trained.values():
                value.grad = torch.zeros_like(value)
            self.optimizer.step()
        return {
            f"{name}.{key}": tensor
            for name, value in self.trained.items()
            for key, tensor in self.optimizer.state[value].items()
            if isinstance(tensor, Tensor)
        }

    @torch.no_grad()
    def result(self) -> Learned:
        epochs, part = divmod(self.steps_taken, self.steps_per_epoch)
        if part and self._is_sound(loss := self.watched_loss()):  # stopped by Ctrl-C
            only_the_start_is_kept = self.best_epoch < 0
            if not self.validates or loss < self.best_loss or only_the_start_is_kept:
                self._keep(loss, epochs)
        parameters = self.parameters | self.best
        losses = self.losses[:epochs, : len(LOSSES) - (not self.validates)]
        history = dict(zip(LOSSES, losses[losses.isfinite().all(1)].T, strict=False))
        arrays = to_numpy(parameters | {"topics": self.topics(parameters).T})
        layers = {name.replace(".", "_"): arrays.pop(name) for name in list(arrays) if "." in name}
        arrays.setdefault("topic_embeddings", np.eye(self.settings.num_topics, dtype=np.float32))
        encoder = Encoder(**layers, activation=self.settings.activation, bow_norm=self.settings.bow_norm)
        mixture = Mixture.of(arrays["topics"], self.word_counts, np.ones(self.settings.num_topics))
        return Learned(**arrays, mixture=mixture, inference=encoder, meaning=None, history=to_numpy(history))
