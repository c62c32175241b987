"""Word embeddings that the user gave."""

import numpy as np

from octis_atm.corpus.encoded import Corpus
from octis_atm.errors import InputError
from octis_atm.formats.vectors import format_options, read_vectors
from octis_atm.settings import ETMSettings


def given_embeddings(corpus: Corpus, settings: ETMSettings) -> tuple[np.ndarray, np.ndarray]:
    """The vectors of the corpus's words, and which words have one."""
    key = settings.embeddings_path, *format_options(settings)
    if key not in corpus.derived:
        vectors, found = read_vectors(settings).lookup(corpus.vocabulary)
        if not found.any():
            examples = ", ".join(corpus.vocabulary[:3])
            raise InputError(f"embeddings_path: {key[0]} has none of the corpus's words, such as {examples}")
        corpus.derived[key] = vectors, found
    return corpus.derived[key]
