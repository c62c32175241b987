"""A comparison's config."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, field_validator

from octis_atm.errors import InputError
from octis_atm.experiments.config import (
    Choice,
    DatasetChoice,
    MetricChoice,
    Section,
    locate_files,
    located,
    validated,
)
from octis_atm.experiments.config_files import read_values
from octis_atm.settings.base import plain
from octis_atm.settings.common import MOST_TOPICS

OWN_COLUMNS = {"dataset", "K", "model", "seed", "seeds", "seconds", "topics_found", "error", "wins"}
_MOST_SEEDS = 1000


def _as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple | range) else [value]


TopicCounts = Annotated[
    list[Annotated[int, Field(ge=1, le=MOST_TOPICS)]], BeforeValidator(_as_list), Field(min_length=1)
]


class ComparedDataset(DatasetChoice):
    path: Any  # from Python, also the documents themselves
    num_topics: TopicCounts | None = None
    reference: str | None = None

    @property
    def label(self) -> str:
        return Path(self.path).name if isinstance(self.path, str) else "dataset"


class ComparedModel(Choice):
    name: Any  # from Python, also a model

    @property
    def label(self) -> str:
        """OCTIS's LDA and NMF say whose they are, beside tomotopy's and scikit-learn's."""
        name = self.name if isinstance(self.name, str) else type(self.name).__name__
        name = {"lda": "octis.LDA", "nmf": "octis.NMF", "embeddedtopicmodel": "ETM"}.get(name.lower(), name)
        return _with_options(name, self.options)


class ComparedMetric(MetricChoice):
    lower_is_better: bool | None = None

    @property
    def label(self) -> str:
        return _with_options(self.name, self.options)


def _with_options(name: str, options: Mapping[str, Any]) -> str:
    return f"{name} ({', '.join(f'{key}={value}' for key, value in options.items())})" if options else name


_CHOICES: dict[str, Any] = {"datasets": ComparedDataset, "models": ComparedModel, "metrics": ComparedMetric}


class Config(Section):
    """Datasets, models and metrics are mappings from the label that the tables show, or lists."""

    datasets: dict[str, ComparedDataset] = Field(min_length=1)
    models: dict[str, ComparedModel] = Field(min_length=1)
    metrics: dict[str, ComparedMetric] | None = Field(None, min_length=1)
    num_topics: TopicCounts = Field(default_factory=lambda: [20])
    seeds: list[Annotated[int, Field(ge=0, lt=2**31 - 1)]] = Field([0, 1, 2, 3, 4], min_length=1)
    sample: float = Field(1.0, gt=0, le=1)
    threads: int = Field(1, ge=1, le=1024)
    top_words: int = Field(10, ge=2)
    use_partitions: bool = True
    output: Annotated[str | None, BeforeValidator(plain)]

    @field_validator(*_CHOICES, mode="before")
    @classmethod
    def _label(cls, choices: Any, info: Any) -> Any:
        if choices is None or isinstance(choices, Mapping):
            return choices and {str(label): choice for label, choice in choices.items()}
        labelled = {}
        for choice in map(_CHOICES[info.field_name].model_validate, _as_list(choices)):
            if choice.label in labelled:
                raise ValueError(f"two would be shown as {choice.label!r}; give a mapping from labels to them")
            labelled[choice.label] = choice
        return labelled

    @field_validator("seeds", mode="before")
    @classmethod
    def _count_seeds(cls, seeds: Any) -> Any:
        if not isinstance(seeds, int):
            return _as_list(seeds)
        if not 1 <= seeds <= _MOST_SEEDS:
            raise ValueError(f"give from 1 to {_MOST_SEEDS} seeds, or a list of them")
        return list(range(seeds))

    @field_validator("seeds")
    @classmethod
    def _check_seeds(cls, seeds: list[int]) -> list[int]:
        if len(set(seeds)) < len(seeds):
            raise ValueError("a repeated seed would hide the spread")
        return seeds


def read_config(source: Path | Mapping[str, Any], changes: dict[str, Any]) -> Config:
    """A file's relative paths start from its folder, and those of `changes` or a mapping from the working folder."""
    if isinstance(source, Path):
        values, folder, output = read_values(source), source.parent, f"{source.stem}-results"
    else:
        values, folder, output = dict(source), Path(), None
    config = validated(Config, values | changes if isinstance(values, dict) else values, {"output": output})

    def home(key: str) -> Path:
        return Path() if key in changes else folder

    config.output = config.output and located(config.output, home("output"))
    for dataset in config.datasets.values():
        dataset.reference = dataset.reference and located(dataset.reference, home("datasets"))
        if isinstance(dataset.path, str):
            dataset.locate(home("datasets"))
    for key, choices in ("models", config.models), ("metrics", config.metrics or {}):
        for choice in choices.values():
            locate_files(choice.options, home(key))
    for label in OWN_COLUMNS & (config.metrics or {}).keys():
        raise InputError(f"metrics: the tables have a column {label!r} of their own; choose another label")
    return config
