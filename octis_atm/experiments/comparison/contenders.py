"""Our models, the peers and OCTIS's models, behind one call."""

import copy
import importlib
import importlib.util
import time
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np

from octis_atm.corpus.documents import Documents
from octis_atm.corpus.encoded import TEST, TRAIN, VALIDATION
from octis_atm.counts import Counts
from octis_atm.errors import InputError
from octis_atm.estimators.octis import TopicModel
from octis_atm.experiments.comparison.config import ComparedModel
from octis_atm.experiments.comparison.peers import PEERS, Peer, bags_of_words
from octis_atm.experiments.hyperparameters import SEED_NAMES, checked, gpus_wanted, is_network, make_model, reseeded
from octis_atm.experiments.runs import columns_of, train_foreign
from octis_atm.plugin import names
from octis_atm.plugin.datasets import to_dataset
from octis_atm.text.tokens import Tokens


class Task(NamedTuple):
    """One model to train. It learns from the rows of `train`, and may use those of `validation` to stop."""

    counts: Counts
    vocabulary: list[str]
    tokens: Tokens | None  # the same documents, if their words' order is known
    train: np.ndarray
    validation: np.ndarray
    new_texts: Counts | None  # more documents to find the topics of
    num_topics: int
    seed: int
    top_words: int


class Found(NamedTuple):
    topics: list[list[str]]
    topic_words: np.ndarray | None
    columns: list[str]  # of `topic_words`
    proportions: np.ndarray | None  # (documents, topics), for every row of the counts
    new_proportions: np.ndarray | None
    seconds: float
    word_probabilities: np.ndarray | None = None  # if `topic_words` is not that


class Contender(Protocol):
    def describe(self) -> Any:
        """All that its results depend on, as JSON."""

    def gpus_wanted(self, local: bool) -> set[str]: ...
    def train(self, task: Task) -> Found: ...


@dataclass
class OurModel:
    kind: type[TopicModel]
    hyperparameters: dict[str, Any]

    def describe(self) -> Any:
        file = self.hyperparameters.get("embeddings_path")
        version = [Path(file).stat().st_size, Path(file).stat().st_mtime] if file else []
        return [self.kind.__name__, self.hyperparameters, *version]

    def gpus_wanted(self, local: bool) -> set[str]:
        return gpus_wanted(self.kind(**self.hyperparameters), local)

    def train(self, task: Task) -> Found:
        rows = task.train | task.validation
        partitions = np.where(task.validation, VALIDATION, TRAIN)[rows] if task.validation.any() else None
        documents = Documents(counts=task.counts[rows], vocabulary=task.vocabulary, partitions=partitions)
        start = time.perf_counter()
        model = self.kind(num_topics=task.num_topics, seed=task.seed, **self.hyperparameters).fit(documents)
        seconds = time.perf_counter() - start
        new = None if task.new_texts is None else model.transform(task.new_texts)
        topics, proportions = model.top_words(task.top_words), model.transform(task.counts)
        probabilities = model.fitted.word_probabilities()
        return Found(topics, model.components_, task.vocabulary, proportions, new, seconds, probabilities)


@dataclass
class PeerModel:
    peer: Peer

    def describe(self) -> Any:
        return [type(self.peer).__name__, self.peer.model_dump(), metadata.version(self.peer.PACKAGE)]

    def gpus_wanted(self, local: bool) -> set[str]:
        return set()

    def train(self, task: Task) -> Found:
        importlib.import_module(self.peer.MODULE)
        counts, start = task.counts[task.train], time.perf_counter()
        matrix, transform = self.peer.fit(counts, task.num_topics, task.seed)
        topics = [[task.vocabulary[c] for c in top] for top in self.peer.top_columns(matrix, counts, task.top_words)]
        seconds, proportions = time.perf_counter() - start, transform(task.counts)
        new = None if task.new_texts is None else transform(task.new_texts)
        return Found(topics, matrix, task.vocabulary, proportions, new, seconds)


@dataclass
class ForeignModel:
    """Anything with OCTIS's `train_model`. Every text that it does not train on goes in its test partition."""

    model: Any  # copied for each run

    def describe(self) -> Any:
        return [type(self.model).__module__, type(self.model).__qualname__, self.model.hyperparameters]

    def gpus_wanted(self, local: bool) -> set[str]:
        return gpus_wanted(self.model, local)

    def train(self, task: Task) -> Found:
        model, texts = copy.deepcopy(self.model), self._texts(task)
        model.hyperparameters, model.use_partitions = reseeded(model.hyperparameters, task.seed), True
        count = {"num_topics": task.num_topics} if "num_topics" in model.hyperparameters else {}
        train, validation, test = self._partitions(task, texts)
        documents = Documents(
            tokens=Tokens.from_lists(texts[row] for row in np.concatenate([train, validation, test])),
            vocabulary=task.vocabulary,
            partitions=np.repeat([TRAIN, VALIDATION, TEST], [len(train), len(validation), len(test)]),
        )
        dataset, start = to_dataset(documents, "dataset", None), time.perf_counter()
        output = train_foreign(model, dataset, count, task.top_words, task.seed)
        seconds = time.perf_counter() - start

        proportions = new = None
        if "test-topic-document-matrix" in output:
            theta = np.zeros((len(texts), len(output["topic-document-matrix"])))
            theta[test] = np.transpose(output["test-topic-document-matrix"])
            theta[train] = np.transpose(output["topic-document-matrix"])
            proportions, new = np.split(theta, [task.counts.shape[0]])
        columns = columns_of(model) or task.vocabulary
        return Found(output["topics"], output.get("topic-word-matrix"), columns, proportions, new, seconds)

    def _partitions(self, task: Task, texts: list[list[str]]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Without the empty documents, which make OCTIS's neural models return NaN."""
        with_words = np.flatnonzero(list(map(len, texts)))
        train, validation = (np.intersect1d(with_words, np.flatnonzero(r)) for r in (task.train, task.validation))
        if not len(validation) and is_network(self.model):  # it needs some, to stop early
            train, validation = np.setdiff1d(train, train[::10]), train[::10]
        test = np.setdiff1d(with_words, train)
        return train, validation, test if len(test) > 1 else np.append(test, train[:2])

    @staticmethod
    def _texts(task: Task) -> list[list[str]]:
        new = [] if task.new_texts is None else bags_of_words(task.new_texts, task.vocabulary)
        if task.tokens is None:
            return bags_of_words(task.counts, task.vocabulary) + new
        return list(task.tokens.restricted_to(task.vocabulary)) + new


def contender(choice: ComparedModel) -> Contender:
    name, options = choice.name, choice.options
    for key in {"num_topics", *SEED_NAMES} & options.keys():
        raise InputError(f"the comparison sets {key} for every model; use its num_topics and seeds")
    if isinstance(name, TopicModel):
        given = {key: value for key, value in name.hyperparameters.items() if key not in ("num_topics", "seed")}
        return OurModel(type(name), checked(type(name), given | options))
    if not isinstance(name, str):
        if isinstance(name, type) or options or not (hasattr(name, "train_model") and hasattr(name, "hyperparameters")):
            raise InputError("give a model's name, or an object with OCTIS's train_model and hyperparameters")
        model = copy.copy(name)
        model.hyperparameters = dict(name.hyperparameters)
        return ForeignModel(model)
    if peer := {known.lower(): kind for known, kind in PEERS.items()}.get(name.lower()):
        if not importlib.util.find_spec(peer.MODULE):
            raise InputError(f"{name} needs {peer.PACKAGE}; install it with: pip install {peer.PACKAGE}")
        return PeerModel(peer.parse(options))
    kind = names.find_model(name, others=PEERS)
    values = checked(kind, options)
    return OurModel(kind, values) if issubclass(kind, TopicModel) else ForeignModel(make_model(kind, values))
