"""search.json, the file that a search resumes from."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, ValidationError, model_validator

from octis_atm.errors import InputError
from octis_atm.experiments.config import MetricChoice, locate_files
from octis_atm.experiments.folders import damaged, read_json
from octis_atm.experiments.runs import Run, scores_of
from octis_atm.files import write_text
from octis_atm.settings.base import first_problem

FILE_NAME = "search.json"
FORMAT_VERSION = 2


class Trial(BaseModel):
    """The runs of one set of hyperparameters."""

    hyperparameters: dict[str, str | bool | int | float]
    scores: list[list[float]]  # by metric, the objective first, then by run; empty if it failed
    seconds: float
    training_seconds: float = 0.0
    error: str | None = None

    @model_validator(mode="after")
    def _check_scores(self) -> "Trial":
        if not (self.error or (self.scores and all(self.scores) and np.isfinite(self.scores[0]).all())):
            raise ValueError("it has neither scores nor an error")
        return self

    @classmethod
    def of(cls, hyperparameters: dict[str, Any], runs: list[Run], metrics: list[Any]) -> "Trial":
        error = next((run.error for run in runs if run.error), None)
        return cls(
            hyperparameters=hyperparameters,
            scores=[] if error else scores_of(runs, metrics),
            seconds=sum(run.seconds for run in runs),
            training_seconds=sum(run.training_seconds for run in runs),
            error=error,
        )

    @property
    def score(self) -> float:
        return float(np.median(self.scores[0]))


class Journal(BaseModel):
    format_version: int = FORMAT_VERSION
    config: dict[str, Any]  # all that a resumed search may not change
    search_space: dict[str, Any] | None = None  # as a config writes it, even if it was the model's own
    source: str | None = None  # the fingerprint of the raw text that dataset/ was made from
    trials: dict[int, Trial]
    reruns: dict[str, Trial] = {}  # of the defaults and the finalists

    @property
    def has_scores(self) -> bool:
        return any(not trial.error for trial in self.trials.values())

    @property
    def objective(self) -> MetricChoice:
        return MetricChoice.model_validate(self.config["objective"])

    def write(self, folder: Path) -> None:
        self.trials = dict(sorted(self.trials.items()))
        write_text(folder / FILE_NAME, json.dumps(self.model_dump()))


def read_journal(folder: Path) -> Journal | None:
    path = folder / FILE_NAME
    if not path.is_file():
        return None
    stored = read_json(path)
    if not isinstance(stored, dict) or "format_version" not in stored:
        raise InputError(f"output: {path} is not a search's record; choose another folder")
    if isinstance(stored["format_version"], int) and stored["format_version"] > FORMAT_VERSION:
        raise InputError(f"{path} is from a newer octis_atm; upgrade it")
    try:
        journal = Journal.model_validate(stored)
        MetricChoice.model_validate(journal.config.get("objective"))
        if journal.format_version == 1:
            _complete_format_1(journal, folder)
    except ValidationError as error:
        raise damaged(path, first_problem(error)) from None
    except (LookupError, TypeError, AttributeError) as error:
        raise damaged(path, repr(error)) from None
    return journal


def _complete_format_1(journal: Journal, folder: Path) -> None:
    """It recorded a model's own search space only in OCTIS's file, and word vectors by a relative path."""
    for metric in (journal.config["objective"], *journal.config["metrics"]):
        locate_files(metric, Path())
    result = folder / f"{journal.config['name']}.json"
    if result.is_file():
        journal.search_space = {
            name: values if kind == "Categorical" else {"low": values[0], "high": values[1], "log": "log" in prior}
            for name, (kind, values, prior) in read_json(result)["search_space"].items()
        }
