"""A config, checked in full and turned into what the search needs."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from octis_atm.corpus.documents import Documents
from octis_atm.corpus.encoded import Corpus
from octis_atm.corpus.values import from_dataset
from octis_atm.counts import fingerprint
from octis_atm.errors import InputError
from octis_atm.estimators.octis import TopicModel
from octis_atm.experiments.config import MetricChoice, blaming
from octis_atm.experiments.data import Data, in_prepared_order, layout_fingerprint, prepare, words_fingerprint
from octis_atm.experiments.hyperparameters import SEED_NAMES, checked, gpus_wanted, make_model, typed
from octis_atm.experiments.search.config import Config, Range
from octis_atm.experiments.search.job import Job
from octis_atm.experiments.search.journal import read_journal
from octis_atm.fitted.model import Fitted
from octis_atm.formats.octis_folder import read_octis_folder
from octis_atm.formats.reading import read
from octis_atm.metrics.labels import HeldOutLabelMetric, MixError
from octis_atm.metrics.steadiness import Steadiness
from octis_atm.plugin import names
from octis_atm.plugin.datasets import READ_BY_US, to_dataset
from octis_atm.settings import TextSettings
from octis_atm.settings.base import AUTO
from octis_atm.settings.reading import ReadingSettings
from octis_atm.settings.search_space import Values, default_space
from octis_atm.text.tokens import fold

# What a resumed search may change.
_ADJUSTABLE = {"trials", "finalists", "final_runs", "output", "parallel_trials", "save_outputs"}
_NAMES_OF_FILES = ("embeddings_path", "encoder")


class Plan:
    """A resumed search keeps the objective, search space and preprocessed text that it began with."""

    def __init__(self, config: Config, local: bool = True) -> None:
        self.config, self.folder = config, Path(config.output)
        journal = read_journal(self.folder)
        self._begun = journal if journal and journal.has_scores else None
        if self._begun and "objective" not in config.model_fields_set:
            config.objective = self._begun.objective

        with blaming("model"):
            self.model_class = names.find_model(config.model)
        self.is_ours = issubclass(self.model_class, TopicModel)
        with blaming("hyperparameters"):
            self.fixed = checked(self.model_class, config.hyperparameters)
            if self.is_ours:
                self.fixed.setdefault("seed", config.seed)
            self.gpus = gpus_wanted(make_model(self.model_class, self.fixed), local)
        self.seed = next((self.fixed[name] for name in SEED_NAMES if self.fixed.get(name) is not None), config.seed)
        self.written_space = self._written_space()
        self.space = {name: self._values(name, values) for name, values in sorted(self.written_space.items())}

        self.source: str | None = None
        self.prepared_files: dict[str, bytes] = {}
        with blaming("dataset"):
            source = read(config.dataset.path, **config.dataset.options_of(ReadingSettings))
            documents, path, encoding = self._load_documents(source)
        self.identity = config.model_dump(mode="json", exclude=_ADJUSTABLE)
        self.identity["dataset"] = words_fingerprint(documents)
        self.identity["dataset's partitions, labels or vocabulary"] = layout_fingerprint(documents)
        if source.vectors is not None:
            self.identity["dataset's embeddings"] = fingerprint(source.vectors)
        self.data = Data(_in_octis_order(documents), Path(config.dataset.path).stem, str(path))
        self.data.octis_dataset.get_metadata()[READ_BY_US] = encoding

        self.objective = self._metric("objective", config.objective)
        self.metrics = [self._metric(f"metrics.{n}", choice) for n, choice in enumerate(config.metrics)]
        self.metric_names = [type(self.objective).__name__]
        self.metric_names += [f"{n}_{type(metric).__name__}" for n, metric in enumerate(self.metrics)]
        lower_is_better = getattr(self.objective, "lower_is_better", False)
        self.maximize = config.direction == "maximize" if config.direction else not lower_is_better
        self.job = self._job(source)
        self._raw = source if self.source else None

    def _written_space(self) -> dict[str, Any]:
        space = self.config.search_space
        if space is None and self._begun and self._begun.search_space:
            return self._begun.search_space
        if space is None and self.is_ours:
            space = {
                name: values
                if isinstance(values, list)
                else {"low": values[0], "high": values[1], "log": "log" in values}
                for name, values in default_space(self.model_class.Settings).items()
                if name not in self.config.hyperparameters
            }
        if not space:
            raise InputError("search_space: name at least one hyperparameter to search")
        return space

    def _values(self, name: str, written: Any) -> Values:
        with blaming(f"search_space.{name}"):
            if name in self.config.hyperparameters:
                raise InputError("it is also fixed in hyperparameters")
            if name in SEED_NAMES and not self._begun:  # a stored search goes on as it began
                raise InputError("the best seed is luck, and says nothing about the next; raise runs instead")
            if isinstance(written, list):
                return list(dict.fromkeys(checked(self.model_class, {name: v}).get(name, AUTO) for v in written))
            limits = Range.model_validate(written)
            ends = [checked(self.model_class, {name: end})[name] for end in (limits.low, limits.high)]
            return (*map(float if self._is_real(name) else typed, ends), *["log"] * limits.log)

    def _is_real(self, name: str) -> bool:
        """A range of 0 to 1 is a real one if the hyperparameter is."""
        if self.is_ours:
            return self.model_class.Settings.model_fields[name].annotation is float
        from octis.configuration.defaults import model_hyperparameters

        described = model_hyperparameters.get(self.model_class.__name__, {}).get(name, {})
        return described.get("type") == "Real" or isinstance(self.model_class().hyperparameters.get(name), float)

    def _load_documents(self, source: Documents) -> tuple[Documents, Path, str]:
        """With their OCTIS folder and its encoding. OCTIS resumes only from such a folder, so raw text gets one."""
        choice, saved = self.config.dataset, self.folder / "dataset"
        if Path(choice.path, "corpus.tsv").exists():
            return source, Path(choice.path), choice.options.get("encoding", "utf-8")
        self.source = fingerprint(*source, repr(source.labels), repr(sorted(choice.options.items())))
        if self._begun and (saved / "corpus.tsv").exists():
            documents = read_octis_folder(saved)
            if self._begun.source == self.source or (not self._begun.source and _is_made_from(documents, source)):
                return documents, saved, "utf-8"
        documents, self.prepared_files = prepare(source, choice, self.config.seed)
        return documents, saved, "utf-8"

    def _metric(self, key: str, choice: MetricChoice) -> Any:
        with blaming(key):
            metric = self.data.metric(choice.name, choice.options, self.config.top_words)
            if isinstance(metric, MixError):
                raise InputError("MixError asks a model about new texts, which only a comparison does")
            if isinstance(metric, Steadiness):
                metric.check_runs(self.config.runs)
            if not self.config.use_partitions and (
                hasattr(metric, "_labels") or isinstance(metric, HeldOutLabelMetric)
            ):
                raise InputError("it needs the test partition, so use_partitions must be true")
            return metric

    def _corpus(self, source: Documents) -> Corpus:
        """An encoder reads the source's own text, and not its preprocessed words."""
        config = self.config
        corpus = self.data.documents.encode(TextSettings(), config.use_partitions)
        if source.vectors is None and "encoder" not in self.fixed | self.space:
            return corpus
        if self.source is not None:
            source = in_prepared_order(source, config.dataset, config.seed)
        elif source.partitions is not None:
            source = source[np.argsort(source.partitions, kind="stable")]
        return replace(corpus, vectors=source.vectors, texts=source.prose)

    def _job(self, source: Documents) -> Job:
        config = self.config
        data = self._corpus(source) if self.is_ours else self.data.octis_dataset
        job = Job(
            self.model_class, self.fixed, config.use_partitions, data, [self.objective, *self.metrics], config.top_words
        )
        if self.is_ours:
            with blaming("hyperparameters"):
                for choice in [{}, *({name: value} for name in _NAMES_OF_FILES for value in self.space.get(name, ()))]:
                    job.prepare(choice)
            data.texts = None  # they are encoded, so the workers need none
        return job

    def for_the_source(self, model: Fitted) -> Fitted:
        """A model of the prepared words, with what a fit on the raw text would have learnt about reading it."""
        if self._raw is None or (unknown := self._raw.unknown(model.text)) is None:
            return model
        share = float(unknown.sum() / max(1, unknown.sum() + self._raw.count(model.text).sum()))
        return replace(model, text_columns=tuple(self._raw.columns.text), unknown_share=share)

    @property
    def defaults(self) -> dict[str, Any]:
        """What a trial must beat: nothing set, except that a searched number of topics stays within its range."""
        if "num_topics" not in self.space:
            return {}
        values, usual = self.space["num_topics"], self.model_class().hyperparameters["num_topics"]
        if isinstance(values, tuple):
            return {"num_topics": min(max(usual, values[0]), values[1])}
        return {"num_topics": min(values, key=lambda count: abs(count - usual) if count != AUTO else 0)}


def _in_octis_order(documents: Documents) -> Documents:
    """Train, validation and then test, since OCTIS's metrics match documents with labels by position."""
    if documents.partitions is None or (np.diff(documents.partitions) >= 0).all():
        return documents
    return from_dataset(to_dataset(documents, "", None))


def _is_made_from(prepared: Documents, source: Documents) -> bool:
    """Format 1 kept no fingerprint of the raw text, and preprocessed it differently, so the words must tell."""
    texts = {" ".join(name.split()): text for name, text in zip(source.names(), source, strict=True)}
    rows = zip(prepared.names(), prepared.tokenized(), strict=True)
    return bool(np.mean([words[-1] in fold(texts.get(name, "")) for name, words in rows]) > 0.9)
