"""OCTIS's interface: train_model, and what its Optimizer asks of a model. It needs no OCTIS."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from octis_atm.corpus.encoded import TEST, TRAIN, Corpus
from octis_atm.corpus.values import from_dataset
from octis_atm.estimators.scikit import Transformer
from octis_atm.metrics.perplexity import PROBABILITIES_KEY
from octis_atm.progress import silenced
from octis_atm.settings.base import plain
from octis_atm.settings.search_space import default_space, dimension


def repeat_seed(seed: int, repeat: int) -> int:
    """The seed of a trial's n-th run. The first is `fit`'s."""
    return int(np.random.default_rng([seed, 0, repeat]).integers(2**63)) if repeat else seed


class TopicModel(Transformer):
    """The base of every model."""

    def __init__(self, *positional: Any, **named: Any) -> None:
        super().__init__(*positional, **named)
        self._repeats: Counter[str] = Counter()
        self._corpora: dict[tuple[int, bool], Corpus] | None = None

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_corpora": None}

    def info(self) -> dict[str, str]:
        """The model's name and citation."""
        return {"name": self.Settings.KIND.upper(), "citation": (type(self).__doc__ or "").partition("\n")[0]}

    def hyperparameters_info(self) -> str:
        """A line about each hyperparameter."""
        return "\n".join(f"{name}: {field.description}" for name, field in self.Settings.model_fields.items())

    def set_hyperparameters(self, **hyperparameters: Any) -> None:
        """OCTIS's name for `set_params`."""
        self.set_params(**hyperparameters)

    def partitioning(self, use_partitions: bool = False) -> None:
        """Choose whether to train on the training partition only, or on every document."""
        self.use_partitions = use_partitions

    @classmethod
    def search_space(cls) -> dict[str, Any]:
        """The hyperparameters most worth searching, as scikit-optimize dimensions."""
        return {name: dimension(values) for name, values in default_space(cls.Settings).items()}

    def train_model(
        self, dataset: Any, hyperparameters: Mapping[str, Any] | None = None, top_words: int = 10
    ) -> dict[str, Any]:
        """Train with these hyperparameters over the model's own, for this call only.

        With a seed, calls with the same hyperparameters differ from each other, but the series repeats.
        """
        settings = self._parse(hyperparameters or {})
        trial = settings.model_dump_json(exclude={"progress"})
        with silenced(not settings.progress):
            output = self.train_corpus(self._encode(dataset), hyperparameters or {}, self._repeats[trial], top_words)
        self._repeats[trial] += 1
        return output

    def train_corpus(
        self, corpus: Corpus, hyperparameters: Mapping[str, Any], repeat: int, top_words: int
    ) -> dict[str, Any]:
        # `train_model` for a corpus that is already encoded, and a chosen run of the trial.
        settings = self._parse(hyperparameters)
        if "seed" in settings.model_fields_set:
            settings = settings.model_copy(update={"seed": repeat_seed(settings.seed, repeat)})
        self._train(corpus, settings, hyperparameters)
        every_document, trained = self.document_topics_, corpus.in_partition(TRAIN)
        self.document_topics_, self.document_lengths_ = every_document[trained], self.document_lengths_[trained]
        output = {
            "topics": self.fitted.top_words(int(top_words)),
            "topic-word-matrix": self.fitted.topic_words.copy(),
            PROBABILITIES_KEY: self.fitted.word_probabilities(),
            "topic-document-matrix": self.document_topics_.T.copy(),
        }
        if corpus.partitions is not None:
            output["test-topic-document-matrix"] = every_document[corpus.in_partition(TEST)].T
        return output

    @contextmanager
    def trial(self, corpora: dict[tuple[int, bool], Corpus]) -> Iterator[None]:
        # One trial of a search: quiet, its runs counted from the first, its corpus kept in `corpora`.
        self.hyperparameters.update({name: plain(value) for name, value in self._seeded().items()})
        self._repeats.clear()
        self._corpora = corpora
        try:
            with silenced():
                yield
        finally:
            self._corpora = None
            self._repeats.clear()

    def _encode(self, dataset: Any) -> Corpus:
        corpora = {} if self._corpora is None else self._corpora
        key = id(dataset), bool(self.use_partitions)
        if key not in corpora:
            corpora[key] = from_dataset(dataset).encode(self.Settings(), key[1])
        return corpora[key]
