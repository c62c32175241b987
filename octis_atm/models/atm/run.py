"""A run of ATM's training: a Wasserstein GAN with gradient penalty over documents' word distributions."""

import numpy as np
import torch
from torch import Tensor

from octis_atm.models.atm.critic import Critic, FusedCritic
from octis_atm.models.atm.generator import Generator
from octis_atm.models.atm.reals import RealDocuments
from octis_atm.models.atm.start import spectral_start
from octis_atm.ops.batch import Batch
from octis_atm.ops.draws import Draws
from octis_atm.settings import ATMSettings
from octis_atm.training.adam import Adam
from octis_atm.training.trainer import prefixed

LOSSES = ("wasserstein_distance", "gradient_penalty", "generator_loss")
_READINGS = 80  # how often at most in a run the topics are read from the generator
_FEWEST_STEPS_BETWEEN_READINGS = 3


class Run:
    """One generator and its critic. `settings` has this run's seed and number of topics."""

    def __init__(self, reals: RealDocuments, settings: ATMSettings, rng: np.random.Generator) -> None:
        num_words, device = reals.counts.num_words, reals.word_weights.device
        self.reals, self.settings, self.draws = reals, settings, Draws(settings.seed, device)
        self.generator = Generator(num_words, settings, rng, device)
        self.critic = (FusedCritic if settings.critic_layers == 1 else Critic)(num_words, settings, rng, device)
        if settings.start == "spectral":
            spectral_start(self.generator, self.critic, self.reals, rng)

        betas, decays = (settings.beta1, settings.beta2), {"0.weight": settings.critic_decay}
        self.critic_adam = Adam(self.critic.parameters, settings.critic_lr, betas, decays=decays)
        self.generator_adam = Adam(self.generator.parameters, settings.generator_lr, betas, settings.generator_epsilon)
        self.losses = torch.zeros(settings.num_iterations, len(LOSSES), device=device)
        self.reading = {name: value.clone() for name, value in self._read_generator().items()}

    def iterate(self) -> Tensor:
        """One iteration of the paper's Algorithm 1. Returns LOSSES. It may be replayed, so it calls only operators."""
        fakes = self.generator(self.draw_theta())
        for _ in range(self.settings.critic_steps):
            real, epsilon = self.draw_real(), self.draw_epsilon()
            self.critic_adam.step(self.critic.gradients(real, fakes.words, epsilon))
            if self.settings.fakes == "independent":
                fakes = self.generator(self.draw_theta())
        self.generator_adam.step(self.generator.gradients(fakes, self.critic.judge(fakes.words)))
        return self.critic.losses

    def draw_theta(self) -> Tensor:
        s = self.settings
        return self.draws.dirichlet(s.alpha, s.batch_size, s.num_topics, s.fakes == "balanced")

    def draw_real(self) -> Batch:
        return self.reals.batch(self.draws.choices(self.reals.bounds, self.settings.real_batch_size))

    def draw_epsilon(self) -> Tensor:
        return self.draws.uniform(self.settings.batch_size)

    def start_step(self, number: int) -> None:
        self.generator_adam.rate_factor.fill_(1 - self.settings.lr_decay * number / self.settings.num_iterations)
        self.draws.start_step(number)

    def end_step(self, number: int) -> bool:
        """After `iterate`. Returns whether the run is still sound."""
        self.losses[number], total = self.critic.losses, self.settings.num_iterations
        interval = max(_FEWEST_STEPS_BETWEEN_READINGS, total // _READINGS)
        return (total - 1 - number) % interval != 0 or self._take_reading(number, interval)

    def _read_generator(self) -> dict[str, Tensor]:
        return {
            "topics": self.generator.topics(),
            "topic_embeddings": self.generator.topic_embeddings(),
            "word_embeddings": self.generator.parameters["embeddings"],
        }

    def _take_reading(self, number: int, interval: int) -> bool:
        current = self._read_generator()
        if not all(value.sum().isfinite() for value in (current["topics"], self.losses[number])):
            return False
        weight = interval / max(interval, self.settings.averaging * (number + 1))
        current["topics"].mul_(weight).add_(self.reading["topics"].mul_(1 - weight))
        for name, value in current.items():
            self.reading[name].copy_(value)
        return True

    def state(self) -> dict[str, Tensor]:
        return {
            **prefixed("generator", self.generator_adam.state()),
            **prefixed("critic", self.critic_adam.state()),
            **prefixed("reading", self.reading),
            "running_mean": self.generator.running_mean,
            "running_variance": self.generator.running_variance,
            "losses": self.losses,
        }
