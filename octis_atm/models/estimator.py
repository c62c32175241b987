"""What every model shows its users: OCTIS's interface and scikit-learn's, over one store."""

import inspect
import warnings
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from inspect import Parameter
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import numpy as np
import torch
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.exceptions import NotFittedError

from octis_atm.corpus.counts import Corpus, Counts, row_totals
from octis_atm.corpus.documents import from_dataset, with_vocabulary
from octis_atm.corpus.reading import as_documents
from octis_atm.corpus.tokens import Vocabulary
from octis_atm.errors import InputError, TrainingWarning
from octis_atm.files import PathLike
from octis_atm.models.devices import resolve_device
from octis_atm.models.fitted import Fitted
from octis_atm.models.inference import Inference, infer
from octis_atm.models.trainer import Trainer
from octis_atm.models.training import seen_in_training, train
from octis_atm.models.views import Views
from octis_atm.progress import silenced
from octis_atm.settings import ModelSettings
from octis_atm.settings.base import plain

Model = TypeVar("Model", bound="TopicModel")

_DOCUMENTS_FOR_A_QUICK_ESTIMATE = 5_000


def repeat_seed(seed: int, repeat: int) -> int:
    """The seed of a trial's n-th run. The first is `fit`'s."""
    return int(np.random.default_rng([seed, 0, repeat]).integers(2**63)) if repeat else seed


def _stored(name: str) -> property:
    return property(lambda model: model.hyperparameters[name], lambda model, value: model.set_params(**{name: value}))


class TopicModel(Views, TransformerMixin, BaseEstimator, ABC):
    kind: ClassVar[str]
    Settings: ClassVar[type[ModelSettings]]
    trainer: ClassVar[type[Trainer]]

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        defaults = cls.Settings.defaults() | {"use_partitions": True}
        kinds: dict[str, Any] = dict.fromkeys(cls.Settings.POSITIONAL, Parameter.POSITIONAL_OR_KEYWORD)
        kinds |= {name: Parameter.KEYWORD_ONLY for name in defaults if name not in kinds}
        cls.__signature__ = inspect.Signature([Parameter(n, kind, default=defaults[n]) for n, kind in kinds.items()])
        for name in cls.Settings.model_fields:
            setattr(cls, name, _stored(name))

    def __init__(self, *positional: Any, **named: Any) -> None:
        self.hyperparameters = self.Settings.defaults()
        self.use_partitions = True
        self._fitted: Fitted | None = None
        self._inference: tuple[torch.device, Inference] | None = None
        self._repeats: Counter[str] = Counter()
        self._corpora: dict[tuple[int, bool], Corpus] | None = None
        self.set_params(**inspect.signature(type(self)).bind(*positional).arguments, **named)

    @abstractmethod
    def _make_inference(self, device: torch.device) -> Inference: ...

    # scikit-learn's interface

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {**self.hyperparameters, "use_partitions": self.use_partitions}

    def set_params(self: Model, **parameters: Any) -> Model:
        self.Settings.check_names(parameters.keys() - {"use_partitions"})
        self.use_partitions = parameters.pop("use_partitions", self.use_partitions)
        self.hyperparameters.update({name: plain(value) for name, value in parameters.items()})
        return self

    def fit(
        self: Model,
        documents: Any,
        y: Any = None,
        *,
        vocabulary: Iterable[str] | None = None,
        checkpoint: PathLike | None = None,
    ) -> Model:
        """Train on strings, token lists, a count matrix, an OCTIS dataset or `octis_atm.read`'s result.

        `vocabulary` names a count matrix's columns, or fixes the words to use. `y` is ignored.
        With `checkpoint`, the state is saved to that file every minute, and a fit that finds it
        there carries on to the same result. Ctrl-C leaves the model as trained so far.
        """
        settings = self._parse({})
        with silenced(not settings.progress):
            documents = with_vocabulary(as_documents(documents), vocabulary)
            corpus, counts = documents.encode(settings, self.use_partitions)
            self._train(corpus, {}, 0, counts, None if checkpoint is None else Path(checkpoint))
        return self

    def transform(self, documents: Any) -> np.ndarray:
        """Each document's topic proportions, (documents, topics). One with no known word gets the prior."""
        with silenced(not self._parse({}).progress):
            return self._infer(self.count(documents))

    def fit_transform(self, documents: Any, y: Any = None, **options: Any) -> np.ndarray:
        return self.fit(documents, **options).document_topics_

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return np.array([f"topic_{topic}" for topic in range(self.fitted.num_topics)], dtype=object)

    def __sklearn_is_fitted__(self) -> bool:
        return self._fitted is not None

    def __repr__(self, N_CHAR_MAX: int = 0) -> str:
        defaults = self.Settings.defaults() | {"use_partitions": True}
        changed = (f"{name}={value!r}" for name, value in self.get_params().items() if value != defaults.get(name))
        return f"{self.kind.upper()}({', '.join(changed)})"

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_inference": None, "_corpora": None}

    # OCTIS's interface

    def info(self) -> dict[str, str]:
        return {"name": self.kind.upper(), "citation": (type(self).__doc__ or "").partition("\n")[0]}

    def hyperparameters_info(self) -> str:
        return "\n".join(f"{name}: {field.description}" for name, field in self.Settings.model_fields.items())

    def set_hyperparameters(self, **hyperparameters: Any) -> None:
        self.set_params(**hyperparameters)

    def partitioning(self, use_partitions: bool = False) -> None:
        self.use_partitions = use_partitions

    @classmethod
    def search_space(cls) -> dict[str, Any]:
        """The hyperparameters most worth searching, as scikit-optimize dimensions."""
        from octis_atm.settings.search_space import default_space, dimension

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
        """`train_model` for a corpus that is already encoded, and a chosen run of the trial."""
        self._train(corpus, hyperparameters, repeat, corpus.train)
        output = {
            "topics": self.fitted.top_words(int(top_words)),
            "topic-word-matrix": self.fitted.topic_words.copy(),
            "topic-document-matrix": self.document_topics_.T.copy(),
        }
        if corpus.test is not None:
            output["test-topic-document-matrix"] = self._infer(corpus.test).T
        return output

    def prepare(self, corpus: Corpus, hyperparameters: Mapping[str, Any]) -> None:
        """Read any files into the corpus, so that a worker can train on it without this disk."""
        self.trainer.read_files(seen_in_training(corpus)[0], self._parse(hyperparameters))

    @contextmanager
    def trial(self, corpora: dict[tuple[int, bool], Corpus]) -> Iterator[None]:
        """One trial of a search: quiet, its runs counted from the first, its corpus kept in `corpora`."""
        self.hyperparameters.update({name: plain(value) for name, value in self.hyperparameters.items()})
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
            corpora[key] = from_dataset(dataset).encode(self.Settings(), key[1])[0]
        return corpora[key]

    # Storage

    def save(self, path: PathLike) -> None:
        """Write one file, which `octis_atm.load` reads. It holds no document and no code."""
        self.fitted.save(path)

    @classmethod
    def from_fitted(cls: type[Model], fitted: Fitted) -> Model:
        if fitted.kind != cls.kind:
            raise InputError(f"the model is an {fitted.kind.upper()}, not an {cls.kind.upper()}")
        # The device belongs to the machine, not to the model. Another release's settings stay in `settings_`.
        known = cls().get_params().keys() - {"device"}
        model = cls(**{name: value for name, value in fitted.hyperparameters.items() if name in known})
        model._fitted = fitted
        return model

    @classmethod
    def load(cls: type[Model], path: PathLike) -> Model:
        return cls.from_fitted(Fitted.load(path))

    # Shared by both

    @property
    def fitted(self) -> Fitted:
        if self._fitted is None:
            raise NotFittedError(f"this {self.kind.upper()} is not trained yet: call fit or train_model")
        return self._fitted

    def _parse(self, overrides: Mapping[str, Any]) -> ModelSettings:
        return self.Settings.parse({**self.hyperparameters, **overrides})

    def _train(
        self, corpus: Corpus, overrides: Mapping[str, Any], repeat: int, counts: Counts, checkpoint: Path | None = None
    ) -> None:
        """Fit the corpus, and find the topics of the documents in `counts`."""
        settings = self._parse(overrides)
        if "seed" in settings.model_fields_set:
            settings = settings.model_copy(update={"seed": repeat_seed(settings.seed, repeat)})
        result = train(self.trainer, corpus, settings, self.kind.upper(), checkpoint)
        given = {name: plain(value) for name, value in {**self.get_params(), **overrides}.items()}
        given["device"] = str(given["device"])
        self._fitted = Fitted(
            self.kind, given, result.settings.model_dump(), Vocabulary(corpus.vocabulary), corpus.tokens,
            result.arrays, result.history,
        )  # fmt: skip
        self._inference = None
        self.__dict__.pop("document_topics_", None)
        # A sample first, so that the model is whole if Ctrl-C comes now or has come already.
        stride = 1 + counts.shape[0] // _DOCUMENTS_FOR_A_QUICK_ESTIMATE
        found = self._record_shares(counts[::stride])
        if result.interrupted:
            raise KeyboardInterrupt
        self.document_topics_, self.document_lengths_ = found if stride == 1 else self._record_shares(counts)
        self.num_training_documents_ = corpus.train.shape[0]
        if self.fitted.collapsed:
            message = f"the model collapsed: its topics repeat the same words (diversity {self.fitted.diversity:.2f})"
            warnings.warn(message, TrainingWarning, stacklevel=3)

    def _record_shares(self, counts: Counts) -> tuple[np.ndarray, np.ndarray]:
        """Returns the documents' topics and lengths."""
        theta, lengths = self._infer(counts), row_totals(counts)
        shares = np.einsum("d,dk->k", lengths, theta) + 1e-12
        self.fitted.arrays["topic_shares"] = shares / shares.sum()
        return theta, lengths

    def _infer(self, counts: Counts) -> np.ndarray:
        device = resolve_device(self._parse({}).device)
        if self._inference is None or self._inference[0] != device:
            self._inference = device, self._make_inference(device)
        return infer(self._inference[1], counts, self.fitted.num_topics, device)
