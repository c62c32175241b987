"""An ATM fit: several short adversarial runs on the commoner words, whose topics are then settled."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from octis_atm.corpus.encoded import Corpus
from octis_atm.counts import Counts
from octis_atm.fitted.model import Learned
from octis_atm.models.atm.embeddings import word_embeddings
from octis_atm.models.atm.reals import RealDocuments
from octis_atm.models.atm.recipe import adapt, adapt_networks
from octis_atm.models.atm.run import LOSSES, Run
from octis_atm.models.settling.selection import core_words, documents_to_learn_from
from octis_atm.models.settling.short import are_short
from octis_atm.models.settling.steps import Found, Settled, explain, settle
from octis_atm.models.spectral import one_blas_thread
from octis_atm.settings import ATMSettings
from octis_atm.settings.settling import EVERY
from octis_atm.training.together import replayed
from octis_atm.training.trainer import Trainer, prefixed, to_numpy


class ATMTrainer(Trainer):
    """A step is one iteration of every run."""

    settings: ATMSettings

    def __init__(self, corpus: Corpus, settings: ATMSettings, device: torch.device) -> None:
        settings = adapt_networks(settings, are_short(corpus.train))
        self.counts = self.counts_to_learn_from(corpus, settings)
        self.columns, core = core_words(self.counts, settings.core_words)
        super().__init__(corpus, settings := adapt(settings, core), device)
        rng, each = (
            np.random.default_rng(settings.seed),
            settings.model_copy(update={"num_topics": settings.trained_topics}),
        )
        self.reals = RealDocuments(core, each, rng, device)
        seeds = [
            settings.seed,
            *np.random.default_rng([settings.seed, 1]).integers(2**63, size=settings.runs - 1).tolist(),
        ]
        self.runs = [Run(self.reals, each.model_copy(update={"seed": seed}), rng) for seed in seeds]
        self._iterate_all = replayed([run.iterate for run in self.runs], device, settings.critic_layers == 1)
        self.total_steps = settings.num_iterations

    def counts_to_learn_from(self, corpus: Corpus, settings: ATMSettings) -> Counts:
        return documents_to_learn_from(corpus.train, settings)

    @classmethod
    def memory_needed(cls, num_words: int, settings: ATMSettings) -> int:
        s = adapt_networks(settings)
        dense_rows = 12 * max(s.batch_size, s.real_batch_size) * (s.critic_layers > 1)
        columns = 5 * (s.generator_size + s.critic_size) + 2 * s.batch_size + dense_rows + 3 * s.trained_topics
        pooling = 3 * (s.runs * s.trained_topics) ** 2 * (s.runs > 1)
        return 4 * (s.runs * min(num_words, s.core_words) * columns + 12 * num_words * s.trained_topics + pooling)

    @classmethod
    def as_in_format_1(cls) -> dict[str, Any]:
        return {"runs": 1, "oversampling": 1.0, "skip_copies": False, "max_documents": EVERY, "core_words": EVERY}

    def same_on_any_threads(self) -> bool:
        return self.settings.critic_layers == 1

    def step(self) -> None:
        for run in self.runs:
            run.start_step(self.steps_taken)
        self._iterate_all()
        if not all([run.end_step(self.steps_taken) for run in self.runs]):  # noqa: C419
            self.stop_diverged()

    def state(self) -> dict[str, Tensor]:
        first, *others = (run.state() for run in self.runs)
        for number, state in enumerate(others, 1):
            first |= prefixed(f"run{number}", state)
        return first

    def found(self) -> Found:
        topics = [run.reading["topics"].cpu().numpy() for run in self.runs]
        return Found(topics, self.columns, self.reals.word_weights.cpu().numpy())

    def result(self) -> Learned:
        settings = self.settings
        with one_blas_thread():
            if settings.settle:
                return self.learned(settle(self.found(), self.counts, settings.num_topics, settings.sharpness))
            return self.learned(explain(self.found(), self.counts, settings.num_topics))

    def learned(self, settled: Settled) -> Learned:
        """The final topics, with the runs' embeddings and losses."""
        settings, readings = self.settings, [to_numpy(run.reading) for run in self.runs]
        losses = torch.stack([run.losses[: self.steps_taken] for run in self.runs]).mean(0)
        embeddings = word_embeddings([reading["word_embeddings"] for reading in readings], self.columns, self.counts)
        as_trained = not settings.settle and len(readings) * settings.trained_topics == settings.num_topics
        topic_embeddings = readings[0]["topic_embeddings"] if as_trained else settled.word_weights @ embeddings
        return Learned(
            topics=settled.word_weights,
            word_embeddings=embeddings,
            topic_embeddings=topic_embeddings,
            mixture=settled.mixture,
            steadiness=settled.steadiness,
            history=to_numpy(dict(zip(LOSSES, losses[losses.isfinite().all(1)].T, strict=True))),
        )
