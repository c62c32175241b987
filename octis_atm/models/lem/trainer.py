"""The latent event model, the ATM paper's baseline for events."""

import math

import numpy as np
import torch
from scipy.special import gammaln
from torch import Tensor

from octis_atm.corpus.encoded import Corpus
from octis_atm.fitted.events import EventMixture
from octis_atm.fitted.mixture import Mixture
from octis_atm.fitted.model import Learned
from octis_atm.settings import LEMSettings
from octis_atm.text.word_sets import word_set
from octis_atm.training.trainer import Trainer

_DOCUMENTS_IN_A_STEP = 128


class LEMTrainer(Trainer):
    """Collapsed Gibbs sampling. A document is one event, which has a distribution for each word set."""

    settings: LEMSettings

    def __init__(self, corpus: Corpus, settings: LEMSettings, device: torch.device) -> None:
        super().__init__(corpus, settings, device)
        self.counts, events = corpus.train, settings.num_topics
        _, self.sets, set_sizes = np.unique(
            list(map(word_set, corpus.vocabulary)), return_inverse=True, return_counts=True
        )
        self.set_priors = settings.word_prior * set_sizes[:, None]
        self.order = np.random.default_rng(settings.seed).permutation(self.counts.shape[0])
        self.steps_per_sweep = math.ceil(len(self.order) / _DOCUMENTS_IN_A_STEP)
        self.total_steps = settings.num_sweeps * self.steps_per_sweep
        # The first sweep seats documents one by one, which mixes far better than a random start.
        self.events = np.full(self.counts.shape[0], -1)
        self.sizes = np.zeros(events)
        self.word_counts, self.set_counts = np.zeros((len(self.sets), events)), np.zeros((len(set_sizes), events))
        self.likelihood = np.zeros(settings.num_sweeps)

    @classmethod
    def memory_needed(cls, num_words: int, settings: LEMSettings) -> int:
        return 48 * num_words * settings.num_topics

    def resample(self, document: int, rng: np.random.Generator) -> float:
        entries = slice(*self.counts.indptr[document : document + 2])
        words, counts = self.counts.indices[entries], self.counts.data[entries].astype(np.float64)
        totals = np.bincount(self.sets[words], counts, len(self.set_counts))

        def seat(event: int, sign: int) -> None:
            self.sizes[event] += sign
            self.word_counts[words, event] += sign * counts
            self.set_counts[:, event] += sign * totals

        def log_rising(start: np.ndarray, steps: np.ndarray) -> np.ndarray:
            once = steps == 1
            return np.log(start[once]).sum(0) + (
                gammaln(start[~once] + steps[~once, None]) - gammaln(start[~once])
            ).sum(0)

        if self.events[document] >= 0:
            seat(self.events[document], -1)
        likelihood = log_rising(self.word_counts[words] + self.settings.word_prior, counts)
        likelihood -= log_rising(self.set_counts + self.set_priors, totals)
        posterior = likelihood + np.log(self.sizes + self.settings.event_prior)
        self.events[document] = event = int(np.argmax(posterior + rng.gumbel(size=len(posterior))))
        seat(event, 1)
        return likelihood[event]

    def step(self) -> None:
        sweep, place = divmod(self.steps_taken, self.steps_per_sweep)
        rng = np.random.default_rng([self.settings.seed, 1 + self.steps_taken])
        documents = self.order[place * _DOCUMENTS_IN_A_STEP :][:_DOCUMENTS_IN_A_STEP]
        self.likelihood[sweep] += sum(self.resample(document, rng) for document in documents) / len(self.order)

    def state(self) -> dict[str, Tensor]:
        names = ("events", "sizes", "word_counts", "set_counts", "likelihood")
        return {name: torch.from_numpy(getattr(self, name)) for name in names}

    def result(self) -> Learned:
        within_set = (self.word_counts + self.settings.word_prior) / (self.set_counts + self.set_priors)[self.sets]
        set_totals = self.set_counts.sum(axis=1) + 1
        logs = np.log(within_set)
        topics = np.ascontiguousarray((within_set * (set_totals / set_totals.sum())[self.sets, None]).T, np.float32)
        return Learned(
            topics=topics,
            word_embeddings=(logs - logs.mean(axis=1, keepdims=True)).astype(np.float32),
            topic_embeddings=np.eye(len(self.sizes), dtype=np.float32),
            mixture=Mixture.of(topics, self.word_counts.sum(axis=1) + 1e-3, self.set_counts.sum(axis=0)),
            inference=EventMixture(words=topics, sizes=(self.sizes + self.settings.event_prior).astype(np.float32)),
            history={"log_likelihood": self.likelihood[: self.steps_taken // self.steps_per_sweep]},
        )
