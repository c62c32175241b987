"""Giving a corpus the vectors that its settings ask for."""

import itertools
from dataclasses import replace

import numpy as np

from octis_atm.corpus.encoded import Corpus
from octis_atm.corpus.encoders import SentenceEncoder, open_encoder
from octis_atm.errors import InputError
from octis_atm.fitted.ranking import unit_rows
from octis_atm.settings import ATMSettings, ModelSettings

_TEXTS_TO_CHECK, _LEAST_AGREEMENT = 9, 0.8


def _check_made_by(encoder: SentenceEncoder, corpus: Corpus, vectors: np.ndarray) -> None:
    """With both, the given vectors save the time of encoding, and the encoder reads later documents."""
    agrees = vectors.shape[1] == len(encoder.identity.probe)
    if agrees and corpus.texts is not None:
        own = encoder.encode(itertools.islice(corpus.texts, _TEXTS_TO_CHECK))
        cosines = (unit_rows(own) * unit_rows(vectors[: len(own)])).sum(axis=1)[own.any(axis=1)]
        agrees = not len(cosines) or np.median(cosines) >= _LEAST_AGREEMENT
    if not agrees:
        raise InputError(f"the embeddings are not those that {encoder.identity.name} gives these documents")


def with_meaning(corpus: Corpus, settings: ModelSettings) -> Corpus:
    """It is kept in the corpus, so that a search encodes the documents once."""
    if not isinstance(settings, ATMSettings):
        if corpus.vectors is not None:
            raise InputError(f"only ATM uses the documents' embeddings, and this model is {settings.KIND.upper()}")
        return corpus
    if settings.encoder is None:
        return corpus
    if (key := ("encoded by", settings.encoder)) not in corpus.derived:
        if corpus.vectors is None and corpus.texts is None:
            raise InputError("an encoder needs the documents' text, which a count matrix has lost; give embeddings")
        encoder, vectors = open_encoder(settings.encoder, download=True), corpus.vectors
        if vectors is None:
            vectors = encoder.encode(corpus.texts or (), settings.encoder_cache)
        else:
            _check_made_by(encoder, corpus, vectors)
        corpus.derived[key] = replace(corpus, vectors=vectors, encoder=encoder.identity, texts=None, derived={})
    return corpus.derived[key]
