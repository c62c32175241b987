"""A config, checked in full and turned into what the search needs."""

import inspect
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from octis.configuration import defaults as octis_defaults

from octis_atm.corpus.documents import Documents
from octis_atm.errors import InputError
from octis_atm.estimators.octis import TopicModel
from octis_atm.experiments.config import Config, MetricChoice, Range
from octis_atm.experiments.runs import Job
from octis_atm.formats.octis_folder import read_octis_folder, write_octis_folder
from octis_atm.formats.reading import read
from octis_atm.metrics.index import CoherenceIndex
from octis_atm.metrics.perplexity import Perplexity
from octis_atm.plugin import names
from octis_atm.plugin.datasets import READ_BY_US, to_dataset
from octis_atm.settings import TextSettings
from octis_atm.settings.base import unknown_name
from octis_atm.settings.reading import ReadingSettings
from octis_atm.settings.search_space import default_space, dimension
from octis_atm.text.pipeline import TextPipeline
from octis_atm.training.devices import resolve_device

HELD_OUT_SHARE = 0.15


@contextmanager
def _blaming(key: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, OSError, AssertionError) as error:
        raise InputError(f"{key}: {error}") from error


class Plan:
    def __init__(self, config: Config, local: bool = True) -> None:
        self.config = config
        with _blaming("model"):
            self.model_class = names.find_model(config.model)
        self.is_ours = issubclass(self.model_class, TopicModel)
        with _blaming("hyperparameters"):
            self.fixed = self._checked(({"seed": config.seed} if self.is_ours else {}) | config.hyperparameters)
            if self.is_ours and local:
                resolve_device(self.fixed.get("device", "auto"))
        self.space = self._search_space()
        with _blaming("dataset"):
            self.documents, self.dataset = self._load_dataset()
        self._index = CoherenceIndex(self.documents.tokenized())
        self.objective = self._metric("objective", config.objective)
        self.metrics = [self._metric(f"metrics.{n}", choice) for n, choice in enumerate(config.metrics)]
        self.maximize = (
            config.direction == "maximize" if config.direction else not isinstance(self.objective, Perplexity)
        )

        data = self.documents.encode(TextSettings(), config.use_partitions) if self.is_ours else self.dataset
        self.job = Job(self.model_class, self.fixed, config.use_partitions, data, [self.objective, *self.metrics],
                       config.top_words, config.save_outputs, config.seed)  # fmt: skip
        if self.is_ours:
            files = getattr(self.space.get("embeddings_path"), "categories", ())
            with _blaming("hyperparameters"):
                for choice in [{"embeddings_path": file} for file in files] or [{}]:
                    self.job.prepare(choice)

    def _checked(self, values: dict[str, Any]) -> dict[str, Any]:
        """The values in their proper types."""
        if self.is_ours:
            parsed = self.model_class.Settings.parse(values)
            return {name: getattr(parsed, name) for name in values if name in parsed.model_fields_set}
        known = {*inspect.signature(self.model_class).parameters, *self.model_class().hyperparameters}
        for name in values.keys() - known:
            raise unknown_name("hyperparameter", name, sorted(known))
        return {name: _typed(value) for name, value in values.items()}

    def _is_real(self, name: str) -> bool:
        """A range of 0 to 1 is a real one if the hyperparameter is."""
        if self.is_ours:
            return self.model_class.Settings.model_fields[name].annotation is float
        described = octis_defaults.model_hyperparameters.get(self.model_class.__name__, {}).get(name, {})
        return described.get("type") == "Real" or isinstance(self.model_class().hyperparameters.get(name), float)

    def _search_space(self) -> dict[str, Any]:
        given = self.config.search_space
        if given is None and self.is_ours:
            space = default_space(self.model_class.Settings)
            return {name: dimension(space[name]) for name in sorted(space.keys() - self.config.hyperparameters.keys())}
        if not given:
            raise InputError("search_space: name at least one hyperparameter to search")
        space = {}
        for name, values in sorted(given.items()):
            with _blaming(f"search_space.{name}"):
                if name in self.config.hyperparameters:
                    raise InputError("it is also fixed in hyperparameters")
                if isinstance(values, list):
                    choices = [self._checked({name: value}).get(name, "auto") for value in values]
                    space[name] = dimension(list(dict.fromkeys(choices)))
                    continue
                limits = Range.model_validate(values)
                ends = [self._checked({name: end})[name] for end in (limits.low, limits.high)]
                space[name] = dimension((*map(float if self._is_real(name) else _typed, ends), *["log"] * limits.log))
        return space

    def _load_dataset(self) -> tuple[Documents, Any]:
        choice = self.config.dataset
        reading = choice.options(ReadingSettings)
        folder, documents = Path(choice.path), read(choice.path, **reading)
        self.prepared: tuple[Documents, TextPipeline] | None = None
        if not (folder / "corpus.tsv").exists():
            # OCTIS resumes only from one of its folders, so the results will get one.
            text = TextSettings.parse(choice.options(TextSettings))
            self.prepared = documents, documents.fit_pipeline(text)
            with tempfile.TemporaryDirectory() as scratch:
                self.write_prepared(Path(scratch))
                documents = read_octis_folder(Path(scratch))
            folder, reading = Path(self.config.output, "dataset"), {}
        dataset = to_dataset(documents, Path(choice.path).stem, str(folder))
        dataset.get_metadata()[READ_BY_US] = reading.get("encoding", "utf-8")
        return documents, dataset

    def write_prepared(self, folder: Path) -> None:
        if self.prepared:
            write_octis_folder(folder, *self.prepared, HELD_OUT_SHARE, HELD_OUT_SHARE, self.config.seed)

    def _metric(self, key: str, choice: MetricChoice) -> Any:
        with _blaming(key):
            metric = names.make_metric(
                names.find_metric(choice.name), choice.model_extra or {}, self.dataset, self._index
            )
            needed = max(getattr(metric, "topk", 0), getattr(metric, "diversity_topk", 0))
            if needed > self.config.top_words:
                raise InputError(f"it looks at {needed} words, so top_words must be at least that")
            if hasattr(metric, "_labels"):
                has_test = self.config.use_partitions and self.dataset.get_partitioned_corpus()[2]
                if not (self.dataset.get_labels() and has_test):
                    raise InputError("a classification score needs labels, a test partition and use_partitions")
            if getattr(metric, "measure", "c_v") not in ("c_v", "c_uci", "c_npmi", "u_mass") and choice.name.startswith(
                "octis."
            ):
                raise InputError(f"unknown measure {metric.measure!r}")
            return metric


def _typed(value: Any) -> Any:
    """The dashboard stores choices as strings."""
    if not isinstance(value, str):
        return value
    for kind in (int, float):
        with suppress(ValueError):
            return kind(value)
    return {"true": True, "false": False}.get(value.lower(), value)
