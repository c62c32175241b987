"""Word embeddings that the user gave, as a file or as an encoder."""

import numpy as np
from scipy.special import entr, log_softmax
from torch import Tensor

from octis_atm.corpus.encoded import Corpus
from octis_atm.corpus.encoders import open_encoder
from octis_atm.errors import InputError
from octis_atm.formats.vectors import format_options, read_vectors
from octis_atm.models.etm.start import EMBEDDING_LENGTH, fit_topic_embeddings
from octis_atm.models.spectral import one_blas_thread
from octis_atm.settings import ETMSettings


def _from_file(corpus: Corpus, settings: ETMSettings) -> tuple[np.ndarray, np.ndarray]:
    vectors, found = read_vectors(settings).lookup(corpus.vocabulary)
    if not found.any():
        path, examples = settings.embeddings_path, ", ".join(corpus.vocabulary[:3])
        raise InputError(f"embeddings_path: {path} has none of the corpus's words, such as {examples}")
    return vectors, found


def _from_encoder(corpus: Corpus, name: str, cache: str | None) -> tuple[np.ndarray, np.ndarray]:
    """As long as the corpus's own embeddings, which the learning rate suits."""
    vectors = open_encoder(name, download=True).encode((word.replace("_", " ") for word in corpus.vocabulary), cache)
    centred = vectors - vectors.mean(axis=0)
    scale = EMBEDDING_LENGTH / (np.linalg.norm(centred, axis=1).mean() + 1e-9)
    return centred * scale, np.count_nonzero(vectors, axis=1) > 0


def given_embeddings(corpus: Corpus, settings: ETMSettings) -> tuple[np.ndarray, np.ndarray] | None:
    """The vectors of the corpus's words, and which words have one."""
    if settings.encoder is None and settings.embeddings_path is None:
        return None
    if (key := (settings.encoder, settings.embeddings_path, *format_options(settings))) not in corpus.derived:
        corpus.derived[key] = (
            _from_encoder(corpus, settings.encoder, settings.encoder_cache)
            if settings.encoder
            else _from_file(corpus, settings)
        )
    return corpus.derived[key]


def expressiveness(embeddings: Tensor, topics: Tensor) -> float:
    """How much of what sets these topics, (V, K), apart from each other the embeddings can express. At most 1."""
    topic_embeddings, wanted = fit_topic_embeddings(embeddings, topics).cpu().numpy(), topics.cpu().numpy()
    with one_blas_thread():
        logs = log_softmax(embeddings.cpu().numpy() @ topic_embeddings.T, axis=0)
    alike, exact = entr(wanted.mean(axis=1)).sum(), entr(wanted).sum(axis=0).mean()
    return float((alike + (wanted * logs).sum(axis=0).mean()) / max(alike - exact, 1e-9))
