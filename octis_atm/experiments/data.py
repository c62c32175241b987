"""An experiment's dataset, and the metrics that are built on it."""

import tempfile
from functools import cached_property
from pathlib import Path
from typing import Any

from octis_atm.corpus.documents import Documents
from octis_atm.corpus.encoded import TEST
from octis_atm.counts import fingerprint
from octis_atm.errors import InputError
from octis_atm.experiments.config import DatasetChoice
from octis_atm.formats.octis_folder import dealt, read_octis_folder, write_octis_folder
from octis_atm.metrics.coherence import index_of
from octis_atm.metrics.index import CoherenceIndex
from octis_atm.metrics.labels import Unlabelled
from octis_atm.plugin import names
from octis_atm.plugin.datasets import to_dataset
from octis_atm.settings import TextSettings

_HELD_OUT_SHARE = 0.15


def prepare(source: Documents, choice: DatasetChoice, seed: int) -> tuple[Documents, dict[str, bytes]]:
    """The source preprocessed and split, as documents and as the files of an OCTIS folder."""
    pipeline = source.fit_pipeline(TextSettings.parse(choice.options_of(TextSettings)))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "dataset")
        write_octis_folder(folder, source, pipeline, _HELD_OUT_SHARE, _HELD_OUT_SHARE, seed)
        return read_octis_folder(folder), {file.name: file.read_bytes() for file in folder.iterdir()}


def in_prepared_order(source: Documents, choice: DatasetChoice, seed: int) -> Documents:
    """The source's own documents, one for each that `prepare` gives."""
    tokens = source.tokenized(source.fit_pipeline(TextSettings.parse(choice.options_of(TextSettings))))
    return source[dealt(source, tokens, _HELD_OUT_SHARE, _HELD_OUT_SHARE, seed)[0]]


class Data:
    """Preprocessed documents. What the metrics share is made once, when the first of them needs it."""

    def __init__(self, documents: Documents, name: str, path: str | None = None, reference: str | None = None) -> None:
        self.documents, self.name, self.path, self.reference = documents, name, path, reference

    @cached_property
    def index(self) -> CoherenceIndex:
        return index_of(self.reference or self.documents)

    @cached_property
    def octis_dataset(self) -> Any:
        return to_dataset(self.documents, self.name, self.path)

    def metric(self, name: str, arguments: dict[str, Any], top_words: int) -> Any:
        kind = names.find_metric(name)
        if names.is_our_metric(kind):
            metric = names.make_metric(kind, arguments, lambda: self.documents, lambda: self.index)
        else:
            metric = names.make_metric(kind, arguments, lambda: self.octis_dataset)
        needed = max(getattr(metric, "topk", 0), getattr(metric, "diversity_topk", 0))
        if needed > top_words:
            raise InputError(f"it looks at {needed} words, so top_words must be at least that")
        if hasattr(metric, "_labels") and not (self.documents.labels and self._has_test_partition):
            raise Unlabelled("it needs a dataset with labels and a test partition")  # OCTIS's classifiers do not check
        return metric

    @property
    def _has_test_partition(self) -> bool:
        return self.documents.partitions is not None and TEST in self.documents.partitions


def words_fingerprint(documents: Documents) -> str:
    if (counts := documents.counts) is not None:
        return fingerprint(counts.indptr, counts.indices, counts.data)
    return documents.tokenized().fingerprint()


def layout_fingerprint(documents: Documents) -> str:
    """Of all else that a score depends on."""
    partitions = "" if documents.partitions is None else documents.partitions.astype("int8")
    return fingerprint(partitions, repr(documents.labels), repr(documents.vocabulary))
