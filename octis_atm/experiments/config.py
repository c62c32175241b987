"""What the configs of searches and comparisons share."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from octis_atm.errors import InputError
from octis_atm.files import expanded
from octis_atm.settings import TextSettings
from octis_atm.settings.base import first_problem, plain, unknown_name
from octis_atm.settings.reading import ReadingSettings

# Where OCTIS keeps a dataset that an experiment gives by name.
DATASETS_FOLDER = "preprocessed_datasets"
_KEYS_OF_FILES = ("embeddings", "embeddings_path", "encoder_cache", "reference", "word2vec_path")

Checked = TypeVar("Checked", bound=BaseModel)


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Choice(BaseModel):
    """Its first field with any options beside it, or that field's value alone."""

    model_config = ConfigDict(extra="allow")

    @model_validator(mode="before")
    @classmethod
    def _from_value(cls, value: Any) -> Any:
        given = value if isinstance(value, dict) else {next(iter(cls.model_fields)): value}
        return {name: plain(option) if isinstance(option, os.PathLike) else option for name, option in given.items()}

    @property
    def options(self) -> dict[str, Any]:
        assert self.model_extra is not None
        return self.model_extra


class MetricChoice(Choice):
    name: str


class DatasetChoice(Choice):
    """The options are for reading and preprocessing raw text."""

    path: str

    @model_validator(mode="after")
    def _check_options(self) -> "DatasetChoice":
        known = [*ReadingSettings.model_fields, *TextSettings.model_fields]
        for name in self.options:
            if name not in known:
                raise unknown_name("option", name, known)
        return self

    def options_of(self, settings: type[BaseModel]) -> dict[str, Any]:
        return {name: value for name, value in self.options.items() if name in settings.model_fields}

    def locate(self, folder: Path) -> None:
        """Look beside the config, then in the working folder, then among the corpora of OCTIS_ATM_DATA."""
        corpora = Path(os.environ.get("OCTIS_ATM_DATA", ""))
        homes = [folder, folder / DATASETS_FOLDER, Path(), Path(DATASETS_FOLDER), corpora]
        places = [home / expanded(self.path) for home in homes]
        self.path = str(next((place for place in places if place.exists()), places[0]).resolve())
        locate_files(self.options, folder)


def located(path: Any, folder: Path) -> str:
    return str((folder / expanded(str(path))).resolve())


def locate_files(options: dict[str, Any], folder: Path) -> None:
    """Make the options that name a file, or a list of files, start from `folder`."""
    for key in _KEYS_OF_FILES:
        if isinstance(value := options.get(key), list):
            options[key] = [located(path, folder) for path in value]
        elif value and not isinstance(value, dict):
            options[key] = located(value, folder)
    if isinstance(encoder := options.get("encoder"), str) and (folder / encoder).is_dir():  # or else it is a name
        options["encoder"] = located(encoder, folder)


def validated(config: type[Checked], values: Any, defaults: Mapping[str, Any]) -> Checked:
    if not isinstance(values, dict):
        raise InputError(f"a config is a mapping of keys to values, such as '{next(iter(config.model_fields))}: ...'")
    for key in values:
        if key not in config.model_fields:
            raise unknown_name("key", key, config.model_fields)
    try:
        return config.model_validate({**defaults, **values})
    except ValidationError as error:
        raise InputError(first_problem(error)) from None


@contextmanager
def blaming(key: str) -> Iterator[None]:
    """Name the config's key in any error about its value."""
    try:
        yield
    except (ValueError, TypeError, OSError, AssertionError) as error:
        raise InputError(f"{key}: {error}") from error
