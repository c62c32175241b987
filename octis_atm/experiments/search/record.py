"""A search's output folder. Every file is replaced whole, and the journal is the one that counts."""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from octis_atm.errors import InputError
from octis_atm.experiments.folders import check_unused, damaged
from octis_atm.experiments.runs import Run
from octis_atm.experiments.search import octis_result
from octis_atm.experiments.search.journal import FILE_NAME, Journal, Trial, read_journal
from octis_atm.experiments.search.plan import Plan
from octis_atm.files import replacing, together, write_text
from octis_atm.formats.table_writing import write_table

_WRITTEN = (FILE_NAME, "best.json", "best.model", "best.npz", "trials.csv", "finalists.csv", "convergence.png")


class Record:
    """Opening it writes nothing, and refuses a folder that holds another search or someone's own files."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.folder = plan, plan.folder
        self.result_path = self.folder / f"{plan.config.name}.json"
        self.journal = Journal(config=plan.identity, search_space=plan.written_space, source=plan.source, trials={})
        earlier = read_journal(self.folder)
        self.is_in_format_1 = earlier is not None and earlier.format_version == 1
        if earlier and earlier.has_scores:
            self._resume(earlier)
        if self.result_path.exists():
            self._take_over_octis_trials()
        if earlier is None:
            folders = ["dataset"] * (Path(plan.config.dataset.path) != self.folder / "dataset")
            folders += ["models"] * (not self.trials)  # or else they are OCTIS's, of the trials taken over
            check_unused(self.folder, (*_WRITTEN, *folders), "search")

    @property
    def trials(self) -> dict[int, Trial]:
        return self.journal.trials

    def _resume(self, earlier: Journal) -> None:
        for key, value in earlier.config.items():
            if self.plan.identity.get(key) != value:
                raise InputError(
                    f"{key}: differs from the search already in {self.folder}; choose another output folder"
                )
        for number, trial in earlier.trials.items():
            if self._belongs(trial) and number >= 0:
                self.trials[number] = trial
            elif earlier.search_space:  # format 1 has none until trial 0 ends, and its few trials are run anew
                raise damaged(self.folder / FILE_NAME, f"trial {number} does not fit the search space or the metrics")
        self.journal.reruns = earlier.reruns

    def _belongs(self, trial: Trial) -> bool:
        def allows(values: Any, value: Any) -> bool:
            if isinstance(values, list):
                return value in values
            return not isinstance(value, str) and values[0] <= value <= values[1]

        return (
            trial.hyperparameters.keys() == self.plan.space.keys()
            and all(allows(self.plan.space[name], value) for name, value in trial.hyperparameters.items())
            and len(trial.scores) in (0, len(self.plan.metric_names))
        )

    def _take_over_octis_trials(self) -> None:
        for number, trial in enumerate(octis_result.read_trials(self.result_path, self.plan, self.trials)):
            if not self._belongs(trial):
                raise damaged(self.result_path, f"trial {number} does not fit the search space or the metrics")
            if number not in self.trials or self.trials[number].hyperparameters != trial.hyperparameters:
                self.trials[number] = trial

    def loss(self, trial: Trial) -> float:
        return math.inf if trial.error else -trial.score if self.plan.maximize else trial.score

    def losses(self, count: int) -> list[float]:
        """Of the first trials. A failed one counts as a little worse than any other; none, if all failed."""
        losses = [self.loss(self.trials[number]) for number in range(count)]
        if not any(map(math.isfinite, losses)):
            return []
        worst = max(filter(math.isfinite, losses))
        return [min(loss, worst + abs(worst) / 100 + 1e-6) for loss in losses]

    @property
    def finished_in_order(self) -> int:
        return next(number for number in range(len(self.trials) + 1) if number not in self.trials)

    def ranking(self) -> list[int]:
        """The trials that did not fail, the best first, and only the first of any that are alike."""
        distinct: dict[str, int] = {}
        for number, trial in sorted(self.trials.items()):
            if not trial.error:
                distinct.setdefault(json.dumps(trial.hyperparameters, sort_keys=True), number)
        return sorted(distinct.values(), key=lambda number: self.loss(self.trials[number]))

    def begin(self) -> None:
        """The journal goes first, since it is what marks the other files as the search's."""
        with together():
            self.save()
            for name, content in self.plan.prepared_files.items():
                self.write_bytes(f"dataset/{name}", content)

    def save(self) -> None:
        self.journal.write(self.folder)

    def add(self, number: int, hyperparameters: dict[str, Any], runs: list[Run]) -> None:
        self.trials[number] = trial = Trial.of(hyperparameters, runs, self.plan.job.metrics)
        if not trial.error and self.plan.config.save_outputs:
            self._save_outputs(number, runs)
        self.save()
        self.write_summaries()

    def write_bytes(self, name: str, data: bytes | None) -> None:
        with replacing(self.folder / name) as temporary:
            temporary.write_bytes(data or b"")

    def _save_outputs(self, number: int, runs: list[Run]) -> None:
        if not (self.folder / "models/vocabulary.json").exists():
            columns = runs[0].columns or self.plan.data.octis_dataset.get_vocabulary()
            write_text(self.folder / "models/vocabulary.json", json.dumps(dict(enumerate(columns))))
        for repeat, run in enumerate(runs):
            self.write_bytes(f"models/{number}_{repeat}.npz", run.output)

    def write_summaries(self) -> None:
        write_table(self.table(), self.folder / "trials.csv")
        if losses := self.losses(self.finished_in_order):
            trials = [self.trials[number] for number in range(len(losses))]
            octis_result.evaluation(self.plan, trials, losses).save(self.result_path)

    def table(self) -> pd.DataFrame:
        names, about = self.plan.metric_names, ["seconds", "training_seconds", "error"]
        rows = []
        for number, trial in sorted(self.trials.items()):
            row: dict[str, Any] = {
                "trial": number,
                "status": "failed" if trial.error else "ok",
                **trial.hyperparameters,
            }
            row |= {name: np.median(runs) for name, runs in zip(names, trial.scores, strict=False)}
            row["spread"] = None if trial.error else np.std(trial.scores[0])
            rows.append(row | trial.model_dump(include=set(about)))
        return pd.DataFrame(rows, columns=["trial", "status", *self.plan.space, *names, "spread", *about])
