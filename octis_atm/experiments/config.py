"""A search's config file. See docs/search.md."""

import json
from pathlib import Path
from typing import Any, Literal

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from octis_atm.errors import InputError
from octis_atm.settings import TextSettings
from octis_atm.settings.base import first_problem, unknown_name
from octis_atm.settings.reading import ReadingSettings

# Where OCTIS keeps a dataset that an experiment gives by name.
DATASETS_FOLDER = "preprocessed_datasets"


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Range(Section):
    low: int | float
    high: int | float
    log: bool = False

    @field_validator("low", "high", mode="before")
    @classmethod
    def _read_number(cls, value: Any) -> Any:
        return float(value) if isinstance(value, str) else value  # YAML reads 1e-4 as a string

    @model_validator(mode="after")
    def _check_order(self) -> "Range":
        if self.low >= self.high or (self.log and self.low <= 0):
            raise ValueError("low must be under high, and above 0 on a log scale")
        return self


class _Choice(BaseModel):
    """One declared field with any options beside it, or that field's value alone."""

    model_config = ConfigDict(extra="allow")

    @model_validator(mode="before")
    @classmethod
    def _from_value(cls, value: Any) -> Any:
        return dict.fromkeys(cls.model_fields, value) if isinstance(value, str) else value


class MetricChoice(_Choice):
    name: str


class DatasetChoice(_Choice):
    """The options are for reading and preprocessing raw text."""

    path: str

    @model_validator(mode="after")
    def _check_options(self) -> "DatasetChoice":
        known = [*ReadingSettings.model_fields, *TextSettings.model_fields]
        for name in self.model_extra or {}:
            if name not in known:
                raise unknown_name("option", name, known)
        return self

    def options(self, settings: type[BaseModel]) -> dict[str, Any]:
        return {name: value for name, value in (self.model_extra or {}).items() if name in settings.model_fields}


class Config(Section):
    dataset: DatasetChoice
    model: str = "ATM"
    hyperparameters: dict[str, str | int | float | bool | None] = {}
    search_space: dict[str, Any] | None = None
    objective: MetricChoice = MetricChoice(name="TopicQuality")
    direction: Literal["maximize", "minimize"] | None = None
    metrics: list[MetricChoice] = []
    trials: int = Field(20, ge=1, le=100_000)
    runs: int = Field(3, ge=1, le=1000)
    random_trials: int = Field(5, ge=1)
    parallel_trials: int = Field(3, ge=1, le=1000)
    surrogate: Literal["GP", "RF", "ET", "RS"] = "GP"
    acquisition: Literal["LCB", "EI", "PI"] = "LCB"
    seed: int = Field(0, ge=0, lt=2**32)
    top_words: int = Field(10, ge=1)
    use_partitions: bool = True
    save_outputs: bool = True
    output: str
    name: str = Field("result", pattern=r"^[^/\\]+$")

    @field_validator("name")
    @classmethod
    def _check_name(cls, name: str) -> str:
        if name.lower() in ("search", "best"):
            raise ValueError(f"{name}.json is a file that the search itself writes")
        return name

    @field_validator("search_space")
    @classmethod
    def _read_dimensions(cls, space: dict[str, Any] | None) -> dict[str, Any] | None:
        for name, values in (space or {}).items():
            if isinstance(values, dict):
                try:
                    Range.model_validate(values)
                except ValidationError as error:
                    raise ValueError(f"{name}: {first_problem(error)}") from None
            elif not (isinstance(values, list) and values and all(isinstance(v, str | int | float) for v in values)):
                raise ValueError(f"{name}: give a list of choices, or low and high")
        return space


def from_experiment(experiment: dict[str, Any]) -> dict[str, Any]:
    """An experiment as OCTIS's dashboard stores it, where ETM and Coherence mean OCTIS's own."""

    def metric(stored: dict[str, Any]) -> dict[str, Any]:
        arguments = {
            # Ours gives the same values as OCTIS's Coherence, and takes another corpus as a path.
            "reference" if name == "texts" else name: value
            for name, value in stored.get("parameters", {}).items()
            if value not in ("use dataset texts", "use selected dataset")
        }
        return {"name": stored["name"], **arguments}

    try:
        optimization, model = experiment["optimization"], experiment["model"]
        return {
            "dataset": experiment["dataset"],
            "model": "octis.ETM" if model["name"] == "ETM" else model["name"],
            "hyperparameters": model.get("parameters", {}),
            "search_space": optimization["search_spaces"],
            "objective": metric(experiment["optimize_metrics"][0]),
            "metrics": [metric(stored) for stored in experiment.get("track_metrics", [])],
            "trials": optimization["iterations"],
            "runs": optimization["model_runs"],
            "random_trials": optimization["n_random_starts"],
            "surrogate": optimization["surrogate_model"],
            "acquisition": optimization["acquisition_function"],
            "use_partitions": experiment["partitioning"],
            "output": str(Path(experiment["path"], experiment["experimentId"])),
            "name": experiment["experimentId"],
        }
    except (KeyError, IndexError, TypeError) as error:
        raise InputError(f"the dashboard experiment lacks {error}") from None


def parse_config(values: Any, folder: Path, default_output: str = "results") -> Config:
    """Relative paths start from `folder`."""
    if not isinstance(values, dict):
        raise InputError("a config is a mapping of keys to values, such as 'dataset: my_folder'")
    values = from_experiment(values) if "optimize_metrics" in values else {"output": default_output, **values}
    for key in values:
        if key not in Config.model_fields:
            raise unknown_name("key", key, Config.model_fields)
    try:
        config = Config.model_validate(values)
    except ValidationError as error:
        raise InputError(first_problem(error)) from None

    def located(path: Any) -> str:
        return str((folder / Path(str(path)).expanduser()).resolve())

    name, config.output = config.dataset.path, located(config.output)
    places = (
        folder / Path(name).expanduser(),
        folder / DATASETS_FOLDER / name,
        Path(name),
        Path(DATASETS_FOLDER, name),
    )
    config.dataset.path = str(next((place for place in places if place.exists()), places[0]).resolve())
    if config.hyperparameters.get("embeddings_path"):
        config.hyperparameters["embeddings_path"] = located(config.hyperparameters["embeddings_path"])
    if config.search_space and isinstance(config.search_space.get("embeddings_path"), list):
        config.search_space["embeddings_path"] = list(map(located, config.search_space["embeddings_path"]))
    for arguments in (metric.model_extra or {} for metric in (config.objective, *config.metrics)):
        if arguments.get("reference"):
            arguments["reference"] = located(arguments["reference"])
    return config


def read_config(path: Path) -> Config:
    try:
        text = path.read_text(encoding="utf-8-sig")
        values = json.loads(text) if path.suffix.lower() == ".json" else yaml.safe_load(text)
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{path} is not valid YAML or JSON: {error}") from None
    return parse_config(values, path.parent, f"{path.stem}-results")
