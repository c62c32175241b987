"""The neural variational document model, one of the ATM paper's baselines."""

import numpy as np
import torch
from torch import Tensor

from octis_atm.corpus.encoded import Corpus
from octis_atm.models.encoder import encoder_parameters
from octis_atm.models.layers import uniform
from octis_atm.models.variational import VariationalTrainer
from octis_atm.ops.batch import Batch
from octis_atm.ops.differentiable import MixtureLikelihood, WordSoftmax
from octis_atm.settings import VariationalSettings

_STEPS = 1500


class NVDMTrainer(VariationalTrainer):
    """A document's words come from softmax(W z + b), and topic k is column k of W."""

    @classmethod
    def memory_needed(cls, num_words: int, settings: VariationalSettings) -> int:
        columns = 5 * settings.t_hidden_size + 10 * settings.num_topics + 3 * settings.batch_size
        return 4 * (num_words * columns + 5 * settings.t_hidden_size**2 + settings.batch_size**2)

    def default_steps(self, settings: VariationalSettings) -> int:
        return _STEPS

    def starting_parameters(self, corpus: Corpus, rng: np.random.Generator) -> tuple[dict[str, Tensor], set[str]]:
        num_words, topics = len(corpus.vocabulary), self.settings.num_topics
        parameters = encoder_parameters(num_words, self.settings.t_hidden_size, topics, self.settings.activation, rng)
        parameters["word_embeddings"] = uniform(rng, topics, num_words, topics)
        parameters["word_bias"] = torch.tensor(np.log(corpus.word_counts)).float()
        return parameters, set()

    def decode(self, latent: Tensor, batch: Batch) -> tuple[Tensor, float]:
        # Each document is the only one drawn from its own distribution. In blocks, as the cost is quadratic.
        parts = []
        for rows, codes in zip(batch.rows.split(128), latent.split(128), strict=True):
            words = WordSoftmax.apply(codes, self.parameters["word_embeddings"], self.parameters["word_bias"])
            parts.append(
                MixtureLikelihood.apply(batch._replace(rows=rows), torch.eye(len(rows), device=self.device), words)
            )
        return torch.cat(parts), 0.0

    def topics(self, parameters: dict[str, Tensor]) -> Tensor:
        one_hot = torch.eye(self.settings.num_topics, device=self.device)
        return WordSoftmax.apply(one_hot, parameters["word_embeddings"], torch.zeros_like(self.ones))
