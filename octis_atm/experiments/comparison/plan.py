"""A config, checked in full and turned into the runs of a comparison."""

import json
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from octis_atm._version import __version__
from octis_atm.corpus.documents import Documents
from octis_atm.corpus.encoded import TRAIN
from octis_atm.counts import fingerprint
from octis_atm.errors import InputError
from octis_atm.experiments.comparison.config import ComparedDataset, ComparedMetric, Config
from octis_atm.experiments.comparison.contenders import Contender, contender
from octis_atm.experiments.comparison.job import Bench, Job
from octis_atm.experiments.config import blaming
from octis_atm.experiments.data import Data, layout_fingerprint, prepare, words_fingerprint
from octis_atm.formats.reading import as_documents, read
from octis_atm.metrics.coherence import IndexedMetric
from octis_atm.metrics.documents import counted
from octis_atm.metrics.labels import MixError, Unlabelled
from octis_atm.metrics.steadiness import Steadiness
from octis_atm.settings.reading import ReadingSettings

_DEFAULT_METRICS = ("TopicQuality", "Backing", "LabelAgreement", "Steadiness")
_SPLITTING_SEED = 0


class Cell(NamedTuple):
    """One row of the tables."""

    dataset: str
    num_topics: int
    model: str


class Plan:
    def __init__(self, config: Config, local: bool = True) -> None:
        self.config, self._local = config, local
        self.gpus: set[str] = set()
        usual = (name for name in _DEFAULT_METRICS if name != "Steadiness" or len(config.seeds) > 1)
        self._choices = config.metrics or {name: ComparedMetric(name=name) for name in usual}
        self._models: dict[str, Any] = {}  # descriptions, by label
        contenders = {label: self._contender(label) for label in config.models}
        self._unlabelled: dict[str, Unlabelled] = {}
        self._datasets: dict[str, Any] = {}
        benches = {label: self._bench(label, choice) for label, choice in config.datasets.items()}
        self.job = Job(benches, contenders, config.sample, config.top_words)

        # A metric that needs labels is left blank where there are none, but must apply somewhere.
        built = {label: metric for bench in benches.values() for label, metric in bench.metrics.items()}
        for label in (config.metrics or {}).keys() - built.keys():
            raise InputError(f"metrics.{label}: {self._unlabelled[label]}")
        self.lower_is_better = {
            label: _lower_is_better(built[label]) if choice.lower_is_better is None else choice.lower_is_better
            for label, choice in self._choices.items()
            if label in built
        }
        self.cells = [
            Cell(dataset, num_topics, model)
            for dataset, choice in config.datasets.items()
            for num_topics in dict.fromkeys(choice.num_topics or config.num_topics)
            for model in contenders
        ]

    def _contender(self, label: str) -> Contender:
        with blaming(f"models.{label}"):
            model = contender(self.config.models[label])
            self.gpus |= model.gpus_wanted(self._local)
            self._models[label] = model.describe()
            return model

    def _bench(self, label: str, choice: ComparedDataset) -> Bench:
        with blaming(f"datasets.{label}"):
            documents = _preprocessed(choice)
            if not self.config.use_partitions:
                documents = replace(documents, partitions=None)
            counts, vocabulary = counted(documents)
            if len(vocabulary) != counts.shape[1]:
                raise InputError("a count matrix needs its words: pass octis_atm.Documents(counts=..., vocabulary=...)")
        data, metrics = Data(documents, label, reference=choice.reference), {}
        for name, metric in self._choices.items():
            with blaming(f"metrics.{name}, on {label}"):
                try:
                    metrics[name] = self._metric(data, metric)
                except Unlabelled as error:
                    self._unlabelled[name] = error
        if sum(isinstance(metric, MixError) for metric in metrics.values()) > 1:
            raise InputError("metrics: a comparison takes one MixError")
        described = [self._choices[name].model_dump(exclude={"lower_is_better"}) for name in metrics]
        self._datasets[label] = (
            words_fingerprint(documents),
            layout_fingerprint(documents),
            choice.reference and data.index.tokens.fingerprint(),
            described,
        )
        partitions = np.full(len(documents), TRAIN) if documents.partitions is None else documents.partitions
        return Bench(counts, list(vocabulary), documents.tokens, partitions, metrics)

    def _metric(self, data: Data, choice: ComparedMetric) -> Any:
        metric = data.metric(choice.name, choice.options, self.config.top_words)
        if isinstance(metric, Steadiness):
            metric.check_runs(len(self.config.seeds))
        if isinstance(metric, IndexedMetric):
            metric.check_corpus()
        return metric

    def key(self, cell: Cell, seed: int) -> str:
        """A fingerprint of all that a run's result depends on, and of no label."""
        run = [self._datasets[cell.dataset], self._models[cell.model], cell.num_topics, seed]
        shared = [self.config.sample, self.config.threads, self.config.top_words, __version__]
        return fingerprint(json.dumps([run, shared], sort_keys=True, default=repr))[:16]


def _preprocessed(choice: ComparedDataset) -> Documents:
    """Raw text is preprocessed and split as a search does it. Tokens and counts are used as they are."""
    is_path = isinstance(choice.path, str)
    source = read(choice.path, **choice.options_of(ReadingSettings)) if is_path else as_documents(choice.path)
    if source.vectors is not None:
        raise InputError("a comparison gives every model the same counts, so it cannot use embeddings")
    return source if source.texts is None else prepare(source, choice, _SPLITTING_SEED)[0]


def _lower_is_better(metric: Any) -> bool:
    """OCTIS's metrics do not say. Those of its similarity module measure how alike the topics are."""
    return getattr(metric, "lower_is_better", type(metric).__module__.endswith(".similarity_metrics"))
