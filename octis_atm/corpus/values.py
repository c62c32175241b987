"""Documents from Python's own values: strings, token lists, matrices and OCTIS's datasets."""

import itertools
from array import array
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from octis_atm.corpus.columns import is_list, whole_characters
from octis_atm.corpus.documents import Documents
from octis_atm.corpus.vocabularies import word_list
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


def _is_matrix(values: Any) -> bool:
    is_numeric_array = isinstance(values, np.ndarray) and values.dtype.kind in "biuf"
    return is_numeric_array or sparse.issparse(values) or hasattr(values, "detach")  # the last is torch's


def peek(values: Any) -> tuple[Any, Any]:
    """The first document that is not empty, and the documents with none used up."""
    if _is_matrix(values) or isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        return None, values
    remaining, leading = iter(values), []
    for value in remaining:
        leading.append(value)
        if not (is_missing(value) or (is_list(value) and not len(value))):
            break
    first = next((value for value in reversed(leading) if not is_missing(value)), None)
    return first, values if isinstance(values, list | np.ndarray) else itertools.chain(leading, remaining)


def _from_pairs(documents: Iterable[Any]) -> Documents:
    """gensim's bag of words: each document is a list of (word number, count)."""
    columns, counts, offsets = array("q"), array("f"), [0]
    try:
        for document in documents:
            for column, count in () if is_missing(document) else document:
                columns.append(column)
                counts.append(count)
            offsets.append(len(columns))
        matrix = sparse.csr_matrix((counts, columns, offsets), shape=(len(offsets) - 1, max(columns) + 1))
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(
            f"document {len(offsets) - 1}: expected pairs of a word's number and count ({error})"
        ) from None
    if min(columns) < 0:
        raise InputError("a word's number cannot be negative")
    return Documents(counts=matrix, may_lack_last_words=True)


def from_values(values: Any) -> Documents:
    """From strings, token lists, gensim's bags of words or a count matrix."""
    if _is_matrix(values):
        return Documents(counts=values.detach().cpu().to_dense().numpy() if hasattr(values, "detach") else values)
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise InputError(
            f"expected a list of documents or a count matrix, not one {type(values).__name__}; "
            "for a file, pass octis_atm.read(path)"
        )
    if isinstance(values, np.ndarray) and values.shape[1:] == (1,):  # one column of a table
        values = values[:, 0]
    first, documents = peek(values)
    if first is None or isinstance(first, str | bytes):
        return Documents(texts=list(map(whole_characters, as_strings(documents))))
    if is_list(first) and len(first) and is_list(first[0]) and len(first[0]) == 2 and not isinstance(first[0][0], str):
        return _from_pairs(documents)
    return Documents(tokens=Tokens.from_lists([] if is_missing(value) else value for value in documents))


def with_vocabulary(documents: Documents, vocabulary: Iterable[str] | Mapping[Any, Any] | None) -> Documents:
    if vocabulary is None:
        return documents
    named = word_list(vocabulary, names_columns=documents.counts is not None)
    return replace(documents, vocabulary=named, counts=documents.counts_of_width(len(named)))
