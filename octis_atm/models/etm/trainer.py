"""ETM's decoder: topic k is softmax(ρ α_k) over the words, and a document mixes the topics."""

from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from octis_atm.corpus.encoded import Corpus
from octis_atm.fitted.model import Learned
from octis_atm.models.encoder import encoder_parameters
from octis_atm.models.etm.given import expressiveness, given_embeddings
from octis_atm.models.etm.start import CorpusStart, fit_topic_embeddings
from octis_atm.models.layers import uniform, whole_vectors
from octis_atm.models.settling.selection import documents_to_learn_from
from octis_atm.models.settling.steps import refine
from octis_atm.models.spectral import fill_missing, one_blas_thread
from octis_atm.models.variational import VariationalTrainer
from octis_atm.ops.batch import Batch
from octis_atm.ops.differentiable import Gram, MixtureLikelihood, WordSoftmax
from octis_atm.progress import notify
from octis_atm.settings import ETMSettings

# An automatic fit takes about this many steps for each topic, within these limits.
_STEPS_PER_TOPIC, _FEWEST_STEPS, _MOST_STEPS = 15, 250, 2000
_LEAST_EXPRESSIVENESS = 0.75  # of given embeddings, beside the corpus's own


def overlap(topics: Tensor) -> Tensor:
    """The mean cosine between two different topics of (V, K)."""
    gram, count = Gram.apply(topics), topics.shape[1]
    inverse_norms = gram.diagonal().rsqrt()
    return ((gram * inverse_norms).sum(1).mul(inverse_norms).sum() - count) / max(1, count * (count - 1))


def _embedding_width(settings: ETMSettings) -> int:
    return whole_vectors(1.5 * settings.num_topics, least=64)


class ETMTrainer(VariationalTrainer):
    settings: ETMSettings
    coverage: np.ndarray | None = None

    def __init__(self, corpus: Corpus, settings: ETMSettings, device: torch.device) -> None:
        settings = settings.adapted(
            rho_size=_embedding_width(settings),
            # Topics that start alike would part at random, to escape the penalty.
            overlap_penalty=settings.overlap_penalty if settings.start == "corpus" else 0.0,
        )
        super().__init__(corpus, settings, device)
        self.train = corpus.train

    @classmethod
    def memory_needed(cls, num_words: int, settings: ETMSettings) -> int:
        width = settings.adapted(rho_size=_embedding_width(settings)).rho_size
        columns = 5 * settings.t_hidden_size + 8 * width + 16 * settings.num_topics
        return 4 * (num_words * columns + 5 * settings.t_hidden_size**2)

    @classmethod
    def as_in_format_1(cls) -> dict[str, Any]:
        return {"supplement_embeddings": False}

    @classmethod
    def read_files(cls, corpus: Corpus, settings: ETMSettings) -> None:
        given_embeddings(corpus, settings)

    def default_steps(self, settings: ETMSettings) -> int:
        steps = min(max(_STEPS_PER_TOPIC * settings.num_topics, _FEWEST_STEPS), _MOST_STEPS)
        return steps * (1 if settings.start == "corpus" else 4)

    def starting_parameters(self, corpus: Corpus, rng: np.random.Generator) -> tuple[dict[str, Tensor], set[str]]:
        settings, num_words = self.settings, len(corpus.vocabulary)
        parameters = encoder_parameters(
            num_words, settings.t_hidden_size, settings.num_topics, settings.activation, rng
        )
        given = self._given_embeddings(corpus)
        if settings.start == "corpus":
            start = CorpusStart.of(corpus, self.counts, max(settings.rho_size, 2 * settings.num_topics))
            embeddings, clusters = start.embeddings(settings.rho_size, rng), start.clusters(settings.num_topics, rng)
            if given:
                embeddings = self._supplemented(given, embeddings, clusters)
            topic_embeddings = fit_topic_embeddings(embeddings, clusters)
            parameters["input.weight"] = start.encoder_input(
                parameters["input.weight"].shape[1], settings.bow_norm, rng
            )
        else:
            embeddings = uniform(rng, settings.rho_size, num_words, settings.rho_size)
            if given:
                embeddings = self.tensor(fill_missing(*given, np.empty((num_words, 0))))
            topic_embeddings = uniform(rng, embeddings.shape[1], settings.num_topics, embeddings.shape[1])

        width = (given[0] if given else embeddings).shape[1]
        self.settings = settings.adapted(train_embeddings=given is None).model_copy(
            update={"embedding_size": width, "supplement_embeddings": embeddings.shape[1] > width}
        )
        self.no_bias = torch.zeros(num_words, device=self.device)
        self.penalty_weight = settings.overlap_penalty * corpus.train.data.sum(dtype=np.float64) / self.num_documents
        parameters |= {"word_embeddings": embeddings, "topic_embeddings": topic_embeddings}
        return parameters, set() if self.settings.train_embeddings else {"word_embeddings"}

    def _given_embeddings(self, corpus: Corpus) -> tuple[np.ndarray, np.ndarray] | None:
        if (given := given_embeddings(corpus, self.settings)) is None:
            return None
        path, found = self.settings.embeddings_path, given[1]
        self.coverage = np.array([found.mean(), np.average(found[corpus.train.indices], weights=corpus.train.data)])
        if path is not None:
            notify(f"{path} covers {self.coverage[0]:.1%} of the words and {self.coverage[1]:.1%} of the tokens")
        return given

    def _supplemented(self, given: tuple[np.ndarray, np.ndarray], own: Tensor, clusters: Tensor) -> Tensor:
        """The given embeddings, followed by the corpus's own if they cannot tell its themes apart alone."""
        embeddings, supplement = (
            self.tensor(fill_missing(*given, own.cpu().numpy())),
            self.settings.supplement_embeddings,
        )
        if "supplement_embeddings" not in self.settings.model_fields_set:
            supplement = expressiveness(embeddings, clusters) < _LEAST_EXPRESSIVENESS * expressiveness(own, clusters)
            if supplement:
                notify("The given embeddings cannot tell this corpus's themes apart, so its own were added to them.")
        return torch.cat([embeddings, own], dim=1) if supplement else embeddings

    def topics(self, parameters: dict[str, Tensor]) -> Tensor:
        return WordSoftmax.apply(parameters["topic_embeddings"], parameters["word_embeddings"], self.no_bias)

    def decode(self, latent: Tensor, batch: Batch) -> tuple[Tensor, Tensor | float]:
        topics = self.topics(self.parameters)
        penalty = self.penalty_weight * overlap(topics) if self.penalty_weight else 0.0
        # Spelt out, because torch's softmax gradient rounds differently on each number of threads.
        weights = (latent - latent.detach().amax(1, keepdim=True)).exp()
        return MixtureLikelihood.apply(batch, weights / weights.sum(1, keepdim=True), topics), penalty

    def result(self) -> Learned:
        learned = replace(super().result(), coverage=self.coverage)
        if not self.settings.settle:
            return learned
        with one_blas_thread():
            return refine(learned, documents_to_learn_from(self.train, self.settings), self.settings.sharpness)
