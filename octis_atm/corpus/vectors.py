"""Vectors that the user gives for the documents."""

import os
from dataclasses import replace
from typing import Any

import numpy as np

from octis_atm.corpus.documents import Documents
from octis_atm.errors import InputError
from octis_atm.files import expanded


def _as_array(embeddings: Any) -> np.ndarray:
    try:
        if isinstance(embeddings, str | os.PathLike):
            with expanded(embeddings).open("rb") as file:
                embeddings = np.lib.format.read_array(file, allow_pickle=False)
        elif hasattr(embeddings, "detach"):  # a torch tensor
            embeddings = embeddings.detach().cpu().float()
        elif getattr(embeddings, "ndim", 2) == 1:  # a table's column of vectors
            embeddings = list(embeddings)
        return np.ascontiguousarray(embeddings, dtype=np.float32)
    except (OSError, TypeError, ValueError) as error:
        raise InputError(f"embeddings: expected a dense array of numbers, or an .npy file of one ({error})") from None


def with_embeddings(documents: Documents, embeddings: Any) -> Documents:
    """The documents with a vector for each, from an array or an .npy file. None leaves them as they are."""
    if embeddings is None:
        return documents
    vectors = _as_array(embeddings)
    if vectors.ndim != 2 or len(vectors) != len(documents) or vectors.shape[1] < 2:
        raise InputError(
            f"embeddings: expected a row of numbers for each of the {len(documents):,} documents, "
            f"not an array of shape {vectors.shape}"
        )
    if not (is_finite := np.isfinite(vectors).all(axis=1)).all():
        raise InputError(f"embeddings: the vector of document {is_finite.argmin() + 1} holds NaN or infinity")
    return replace(documents, vectors=vectors)
