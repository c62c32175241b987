"""Documents from Python's own values: strings, token lists, matrices and OCTIS's datasets."""

import itertools
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from octis_atm.corpus.documents import Documents
from octis_atm.counts import as_counts
from octis_atm.errors import InputError
from octis_atm.text.tokens import Tokens, as_strings, is_missing


def from_dataset(dataset: Any) -> Documents:
    """From an OCTIS Dataset, whose documents are in the order train, validation, test."""
    if dataset.get_corpus() is None:
        raise InputError("the dataset is empty: load it first")
    tokens, metadata = Tokens.from_lists(dataset.get_corpus()), dataset.get_metadata() or {}
    end_of_training = metadata.get("last-training-doc", len(tokens))
    end_of_validation = max(end_of_training, metadata.get("last-validation-doc", 0))
    partitions = np.searchsorted([end_of_training, end_of_validation], np.arange(len(tokens)), side="right")
    vocabulary = dataset.get_vocabulary()
    documents = Documents(
        tokens=tokens, vocabulary=None if vocabulary is None else list(vocabulary), partitions=partitions
    )
    return documents.described(label=dataset.get_labels() or None)


def from_values(values: Any) -> Documents:
    """From strings, token lists or a count matrix."""
    if hasattr(values, "detach"):  # a torch tensor
        values = values.detach().cpu().to_dense().numpy()
    if sparse.issparse(values) or (isinstance(values, np.ndarray) and values.dtype.kind in "biuf"):
        return Documents(counts=as_counts(values))
    if isinstance(values, str | bytes | dict) or not isinstance(values, Iterable):
        raise InputError(
            f"expected a list of documents or a count matrix, not one {type(values).__name__}; "
            "for a file, pass octis_atm.read(path)"
        )
    if isinstance(values, np.ndarray) and values.shape[1:] == (1,):  # one column of a table
        values = values[:, 0]
    remaining, leading = iter(values), []
    for value in remaining:
        leading.append(value)
        if not is_missing(value):
            break
    documents = itertools.chain(leading, remaining)
    if not leading or isinstance(leading[-1], str | bytes) or is_missing(leading[-1]):
        return Documents(texts=list(as_strings(documents)))
    return Documents(tokens=Tokens.from_lists([] if is_missing(value) else value for value in documents))


def with_vocabulary(documents: Documents, vocabulary: Iterable[str] | None) -> Documents:
    if vocabulary is None:
        return documents
    if isinstance(vocabulary, dict):  # scikit-learn's vocabulary_
        vocabulary = sorted(vocabulary, key=vocabulary.__getitem__)
    return replace(documents, vocabulary=[str(word) for word in vocabulary])
