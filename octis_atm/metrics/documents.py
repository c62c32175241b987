"""What the metrics of documents' topics share: matching a model's matrices with its dataset."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from octis_atm.corpus.documents import Documents
from octis_atm.corpus.encoded import TEST, TRAIN
from octis_atm.counts import Counts, row_totals
from octis_atm.errors import InputError
from octis_atm.formats.reading import as_documents
from octis_atm.metrics.base import Metric
from octis_atm.text.tokens import Vocabulary


def as_proportions(matrix: Any) -> np.ndarray:
    """(documents, topics) with rows that sum to 1, from any model's (topics, documents) weights."""
    weights = np.maximum(np.nan_to_num(np.asarray(matrix, dtype=np.float64).T), 0) + 1e-12
    return weights / weights.sum(axis=1, keepdims=True)


def counted(documents: Documents) -> tuple[Counts, Vocabulary]:
    """The documents' counts, and the words of their columns."""
    if documents.counts is not None:
        return documents.counts, Vocabulary(documents.vocabulary or [])
    vocabulary = Vocabulary(documents.vocabulary or sorted(documents.tokenized().words))
    return documents.tokenized().count(vocabulary), vocabulary


class DocumentMetric(Metric):
    """A metric of the topic proportions that a model gives to the documents of `dataset`."""

    def __init__(self, dataset: Any) -> None:
        documents = as_documents(dataset)
        self._lengths = row_totals(counted(documents)[0])
        self._partitions = np.full(len(documents), TRAIN) if documents.partitions is None else documents.partitions

    def _found(self, model_output: Mapping[str, Any]) -> tuple[np.ndarray, np.ndarray]:
        """The rows of the documents that the output covers and that have words, and their proportions."""
        if model_output.get("topic-document-matrix") is None:
            raise InputError(f"{type(self).__name__} needs the model's topic-document-matrix")
        theta = as_proportions(model_output["topic-document-matrix"])
        rows = self._rows_trained_on(len(theta))
        if len(rows) < len(self._partitions) and np.size(model_output.get("test-topic-document-matrix", ())):
            rows = np.concatenate([rows, np.flatnonzero(self._partitions == TEST)])
            theta = np.concatenate([theta, as_proportions(model_output["test-topic-document-matrix"])])
        if len(rows) != len(theta):
            raise InputError("the test-topic-document-matrix does not have one column for each test document")
        has_words = self._lengths[rows] > 0
        return rows[has_words], theta[has_words]

    def _rows_trained_on(self, count: int) -> np.ndarray:
        """A model trains on the training partition, on that and the validation one, or on everything."""
        for last_partition in range(TRAIN, TEST + 1):
            if len(rows := np.flatnonzero(self._partitions <= last_partition)) == count:
                return rows
        raise InputError(f"the topic-document-matrix has {count:,} documents, which fits no part of the dataset")
