"""A search's config."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field, ValidationError, field_validator, model_validator

from octis_atm.errors import InputError
from octis_atm.experiments.config import DatasetChoice, MetricChoice, Section, locate_files, located, validated
from octis_atm.experiments.config_files import read_values
from octis_atm.settings.base import first_problem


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


class Config(Section):
    dataset: DatasetChoice
    model: str = "ATM"
    hyperparameters: dict[str, str | int | float | bool | None] = Field(default_factory=dict)
    search_space: dict[str, Any] | None = None
    objective: MetricChoice = MetricChoice(name="BackedQuality")
    direction: Literal["maximize", "minimize"] | None = None
    metrics: list[MetricChoice] = Field(default_factory=list)
    trials: int = Field(20, ge=1, le=100_000)
    runs: int = Field(3, ge=1, le=1000)
    finalists: int = Field(3, ge=1, le=100)
    final_runs: int = Field(5, ge=0, le=1000)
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

    @field_validator("final_runs")
    @classmethod
    def _check_final_runs(cls, count: int) -> int:
        if count == 1:
            raise ValueError("one run cannot tell skill from luck; give at least 2, or 0 for none")
        return count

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
    if isinstance(values, dict) and "optimize_metrics" in values:
        values = from_experiment(values)
    config = validated(Config, values, {"output": default_output})
    config.output = located(config.output, folder)
    config.dataset.locate(folder)
    metrics = (config.objective, *config.metrics)
    for options in (config.hyperparameters, config.search_space or {}, *(metric.options for metric in metrics)):
        locate_files(options, folder)
    return config


def read_config(path: Path) -> Config:
    return parse_config(read_values(path), path.parent, f"{path.stem}-results")
