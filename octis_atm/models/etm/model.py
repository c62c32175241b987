"""The embedded topic model."""

import numpy as np
import torch

from octis_atm.errors import InputError
from octis_atm.models.encoder import encoder_inference
from octis_atm.models.estimator import TopicModel
from octis_atm.models.etm.trainer import ETMTrainer
from octis_atm.models.etm.vectors import read_vectors
from octis_atm.models.fitted import largest
from octis_atm.models.inference import Inference
from octis_atm.settings import ETMSettings


class EmbeddedTopicModel(TopicModel):
    """Dieng, Ruiz and Blei, Topic Modeling in Embedding Spaces, TACL 2020.

    Takes every argument of OCTIS's ETM; `hyperparameters_info()` lists them all.
    """

    kind = "etm"
    Settings = ETMSettings
    trainer = ETMTrainer

    def _make_inference(self, device: torch.device) -> Inference:
        return encoder_inference(self.fitted, device)

    @property
    def coverage_(self) -> dict[str, float] | None:
        """The shares of the training words and tokens that the given embeddings had."""
        coverage = self.fitted.arrays.get("coverage")
        return None if coverage is None else dict(zip(("words", "tokens"), coverage.tolist(), strict=True))

    def unseen_words(self, count: int = 10, candidates: list[str] | None = None) -> list[list[str]]:
        """For each topic, the best words that the training documents never used.

        They come from `candidates`, or from the whole embeddings file, which is read again.
        """
        if self.fitted.settings["embeddings_path"] is None:
            raise InputError("words outside the corpus need given embeddings: set embeddings_path")
        used = {name: self.fitted.hyperparameters[name] for name in ETMSettings.model_fields if "embeddings" in name}
        vectors = read_vectors(
            ETMSettings.parse(used | {"embeddings_path": self.embeddings_path or used["embeddings_path"]})
        )
        if vectors.matrix.shape[1] != self.topic_embeddings_.shape[1]:
            raise InputError("the embeddings file is not the one that the model was trained with")
        if candidates is None:
            words, matrix, usable = list(vectors.words), vectors.matrix, vectors.matrix.any(axis=1)
        else:
            words, (matrix, usable) = candidates, vectors.lookup(candidates)
        places = np.flatnonzero(usable & ~self.fitted.was_seen(words))
        scores = (matrix @ self.topic_embeddings_.T)[places].T
        return [[words[places[at]] for at in largest(topic, count)] for topic in scores]


# OCTIS resumes a search by class name, and under "ETM" would load its own.
ETM = EmbeddedTopicModel
