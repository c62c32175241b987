"""ATM's training: a Wasserstein GAN with gradient penalty over documents' word distributions."""

import numpy as np
import torch
from torch import Tensor

from octis_atm.corpus.encoded import Corpus
from octis_atm.fitted.inference import WordVotes
from octis_atm.fitted.model import Learned
from octis_atm.models.atm.critic import Critic, FusedCritic
from octis_atm.models.atm.generator import Generator
from octis_atm.models.atm.reals import RealDocuments
from octis_atm.models.atm.recipe import adapt
from octis_atm.models.atm.start import spectral_start
from octis_atm.models.atm.votes import word_votes
from octis_atm.ops.batch import Batch
from octis_atm.settings import ATMSettings
from octis_atm.training.adam import Adam
from octis_atm.training.replay import Replay
from octis_atm.training.trainer import Trainer, prefixed, to_numpy

LOSSES = ("wasserstein_distance", "gradient_penalty", "generator_loss")
_READINGS = 80  # how often in a fit the topics are read from the generator


class ATMTrainer(Trainer):
    settings: ATMSettings

    def __init__(self, corpus: Corpus, settings: ATMSettings, device: torch.device) -> None:
        super().__init__(corpus, settings := adapt(settings, corpus.train), device)
        rng, num_words = np.random.default_rng(settings.seed), len(corpus.vocabulary)
        self.reals = RealDocuments(corpus.train, settings, rng, device)
        self.generator = Generator(num_words, settings, rng, device)
        self.critic = (FusedCritic if settings.critic_layers == 1 else Critic)(num_words, settings, rng, device)
        if settings.start == "spectral":
            spectral_start(self.generator, self.critic, self.reals, rng)

        betas, decays = (settings.beta1, settings.beta2), {"0.weight": settings.critic_decay}
        self.critic_adam = Adam(self.critic.parameters, settings.critic_lr, betas, decays=decays)
        self.generator_adam = Adam(self.generator.parameters, settings.generator_lr, betas, settings.generator_epsilon)
        self.replay = Replay(device, settings.critic_layers == 1)
        self.total_steps = settings.num_iterations
        self.losses = torch.zeros(self.total_steps, len(LOSSES), device=device)
        self.reading = {name: value.clone() for name, value in self._read_generator().items()}

    @classmethod
    def memory_needed(cls, num_words: int, settings: ATMSettings) -> int:
        dense_rows = 12 * max(settings.batch_size, settings.real_batch_size) * (settings.critic_layers > 1)
        columns = 5 * (settings.generator_size + settings.critic_size) + 2 * settings.batch_size + dense_rows
        return 4 * num_words * (columns + 8 * settings.num_topics)

    def same_on_any_threads(self) -> bool:
        return self.settings.critic_layers == 1

    def iterate(self) -> Tensor:
        """One iteration of the paper's Algorithm 1. Returns LOSSES."""
        fakes = self.generator(self.draw_theta())
        for _ in range(self.settings.critic_steps):
            real, epsilon = self.draw_real(), self.draw_epsilon()
            gradients, critic_losses = self.critic.gradients(real, fakes.words, epsilon)
            self.critic_adam.step(gradients)
            if self.settings.fakes == "independent":
                fakes = self.generator(self.draw_theta())
        generator_loss, fake_grad = self.critic.judge(fakes.words)
        self.generator_adam.step(self.generator.gradients(fakes, fake_grad))
        return torch.cat([critic_losses, generator_loss[None]])

    def draw_theta(self) -> Tensor:
        s = self.settings
        return self.draws.dirichlet(s.alpha, s.batch_size, s.num_topics, s.fakes == "balanced")

    def draw_real(self) -> Batch:
        return self.reals.batch(self.draws.choices(self.reals.bounds, self.settings.real_batch_size))

    def draw_epsilon(self) -> Tensor:
        return self.draws.uniform(self.settings.batch_size)

    def step(self) -> None:
        self.generator_adam.rate_factor.fill_(1 - self.settings.lr_decay * self.steps_taken / self.total_steps)
        self.draws.start_step(self.steps_taken)
        self.losses[self.steps_taken] = self.replay(self.iterate)
        interval = max(1, self.total_steps // _READINGS)
        if (self.total_steps - 1 - self.steps_taken) % interval == 0:
            self._take_reading(interval)

    def _read_generator(self) -> dict[str, Tensor]:
        return {
            "topics": self.generator.topics(),
            "topic_embeddings": self.generator.topic_embeddings(),
            "word_embeddings": self.generator.parameters["embeddings"],
        }

    def _take_reading(self, interval: int) -> None:
        current = self._read_generator()
        if not all(value.sum().isfinite() for value in (current["topics"], self.losses[self.steps_taken])):
            return self.stop_diverged()
        weight = interval / max(interval, self.settings.averaging * (self.steps_taken + 1))
        current["topics"].mul_(weight).add_(self.reading["topics"].mul_(1 - weight))
        for name, value in current.items():
            self.reading[name].copy_(value)

    def state(self) -> dict[str, Tensor]:
        return {
            **prefixed("generator", self.generator_adam.state()),
            **prefixed("critic", self.critic_adam.state()),
            **prefixed("reading", self.reading),
            "running_mean": self.generator.running_mean,
            "running_variance": self.generator.running_variance,
            "losses": self.losses,
        }

    def result(self) -> Learned:
        losses = self.losses[: self.steps_taken]
        losses = losses[losses.isfinite().all(1)]
        votes = word_votes(self.reals.counts, self.reading["topics"], self.settings.vote_prior)
        return Learned(
            **to_numpy(self.reading | {"topics": self.reading["topics"].T}),
            inference=WordVotes(votes=votes.cpu().numpy(), tf_power=self.settings.tf_power),
            history=to_numpy(dict(zip(LOSSES, losses.T, strict=True))),
        )
