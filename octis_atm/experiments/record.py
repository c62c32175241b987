"""A search's output folder. Every file is replaced whole, and search.json is the one that counts."""

import json
import math
from dataclasses import asdict, dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
from octis.optimization.optimizer_evaluation import OptimizerEvaluation

from octis_atm.errors import InputError
from octis_atm.experiments.plan import Plan
from octis_atm.experiments.runs import Run
from octis_atm.files import replacing, write_text
from octis_atm.fitted import storage
from octis_atm.formats.table_writing import write_table

FORMAT_VERSION = 1
# What a resumed search may change.
_ADJUSTABLE = {"trials", "output", "parallel_trials", "save_outputs"}
_OCTIS_KERNEL = "1**2 * Matern(length_scale=1, nu=1.5)"


@dataclass
class Trial:
    hyperparameters: dict[str, Any]
    scores: list[list[float]]  # by metric, the objective first, then by run; empty if it failed
    seconds: float
    training_seconds: float = 0.0
    error: str | None = None

    @property
    def score(self) -> float:
        return float(np.median(self.scores[0]))


class Record:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.folder = plan, Path(plan.config.output)
        self.result_path, self._journal_path = self.folder / f"{plan.config.name}.json", self.folder / "search.json"
        self.metric_names = [type(plan.objective).__name__] + [
            f"{n}_{type(m).__name__}" for n, m in enumerate(plan.metrics)
        ]
        self._identity = plan.config.model_dump(mode="json", exclude=_ADJUSTABLE)
        self._identity["dataset"] = plan.documents.tokenized().fingerprint()
        self._model = plan.job.make_model()
        self.trials: dict[int, Trial] = {}
        self._read_journal()
        self._read_result()
        plan.write_prepared(self.folder / "dataset")

    def _refuse(self, key: str) -> InputError:
        return InputError(f"{key}: differs from the search already in {self.folder}; choose another output folder")

    def _read_journal(self) -> None:
        if not self._journal_path.exists():
            return
        journal = json.loads(self._journal_path.read_text(encoding="utf-8"))
        if "format_version" not in journal:
            raise InputError(f"output: {self._journal_path} is not a search's record; choose another folder")
        if journal["format_version"] > FORMAT_VERSION:
            raise InputError(f"{self._journal_path} is from a newer octis_atm; upgrade it")
        for key, value in journal["config"].items():
            if self._identity[key] != value:
                raise self._refuse(key)
        self.trials = {int(number): Trial(**trial) for number, trial in journal["trials"].items()}

    def _read_result(self) -> None:
        """Take over the trials that OCTIS's own Optimizer added."""
        if not self.result_path.exists():
            return
        result = json.loads(self.result_path.read_text(encoding="utf-8"))
        recorded_metrics = [name.replace("Indexed", "") for name in result.get("dict_model_runs", {})]
        for key, same in (
            ("model", result.get("model_name") == self.plan.model_class.__name__),
            ("search_space", sorted(result.get("x_iters", {})) == list(self.plan.space)),
            ("objective", recorded_metrics == [name.replace("Indexed", "") for name in self.metric_names]),
        ):
            if not same:
                raise self._refuse(key)
        for number, seconds in enumerate(result["time_eval"]):
            values = {name: values[number] for name, values in result["x_iters"].items()}
            if number not in self.trials or self.trials[number].hyperparameters != values:
                scores = [runs[f"iteration_{number}"] for runs in result["dict_model_runs"].values()]
                self.trials[number] = Trial(values, scores, seconds)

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

    @property
    def best(self) -> int | None:
        sound = [number for number in sorted(self.trials) if not self.trials[number].error]
        return min(sound, key=lambda number: self.loss(self.trials[number]), default=None)

    @property
    def saved_best(self) -> dict[str, Any]:
        path = self.folder / "best.json"
        return json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}

    def add(self, number: int, hyperparameters: dict[str, Any], runs: list[Run]) -> None:
        error = next((run.error for run in runs if run.error), None)
        scores = [] if error else [list(values) for values in zip(*(run.scores for run in runs), strict=True)]
        seconds = sum(run.seconds for run in runs), sum(run.training_seconds for run in runs)
        self.trials[number] = Trial(hyperparameters, scores, *seconds, error)
        if not error and self.plan.config.save_outputs:
            self._save_outputs(number, runs)
        if number == self.best:
            self.save_best(runs)
        trials = {number: asdict(trial) for number, trial in sorted(self.trials.items())}
        write_text(
            self._journal_path,
            json.dumps({"format_version": FORMAT_VERSION, "config": self._identity, "trials": trials}),
        )
        self.write_summaries()

    def _write_bytes(self, name: str, data: bytes | None) -> None:
        with replacing(self.folder / name) as temporary:
            temporary.write_bytes(data or b"")

    def _save_outputs(self, number: int, runs: list[Run]) -> None:
        if not (self.folder / "models/vocabulary.json").exists():
            columns = runs[0].columns or self.plan.dataset.get_vocabulary()
            write_text(self.folder / "models/vocabulary.json", json.dumps(dict(enumerate(columns))))
        for repeat, run in enumerate(runs):
            self._write_bytes(f"models/{number}_{repeat}.npz", run.output)

    def save_best(self, runs: list[Run]) -> None:
        """The best run of the best trial."""
        assert self.best is not None
        trial = self.trials[self.best]
        repeat = (max if self.plan.maximize else min)(range(len(runs)), key=lambda at: runs[at].scores[0])
        run = runs[repeat]
        if run.model:
            storage.save(run.model, self.folder / "best.model")
        else:
            self._write_bytes("best.npz", run.output)
        best = {"trial": self.best, "run": repeat, "objective": self.metric_names[0], "score": trial.score}
        best |= {"hyperparameters": self.plan.fixed | trial.hyperparameters, "topics": run.topics}
        write_text(self.folder / "best.json", json.dumps(best, indent=1))

    def write_summaries(self) -> None:
        write_table(self.table(), self.folder / "trials.csv")
        if losses := self.losses(self.finished_in_order):
            self._evaluation(losses).save(self.result_path)

    def table(self) -> pd.DataFrame:
        rows = []
        for number, trial in sorted(self.trials.items()):
            row = {"trial": number, "status": "failed" if trial.error else "ok", **trial.hyperparameters}
            row |= {name: np.median(runs) for name, runs in zip(self.metric_names, trial.scores, strict=False)}
            row["spread"] = None if trial.error else np.std(trial.scores[0])
            rows.append(
                row | {"seconds": trial.seconds, "training_seconds": trial.training_seconds, "error": trial.error}
            )
        columns = [
            "trial",
            "status",
            *self.plan.space,
            *self.metric_names,
            "spread",
            "seconds",
            "training_seconds",
            "error",
        ]
        return pd.DataFrame(rows, columns=columns)

    def _evaluation(self, losses: list[float]) -> Any:
        """The finished trials as OCTIS's Optimizer would have recorded them."""
        plan, config = self.plan, self.plan.config
        trials = [self.trials[number] for number in range(len(losses))]
        runs: dict[str, dict[str, list[float]]] = {name: {} for name in self.metric_names}
        for number, (trial, loss) in enumerate(zip(trials, losses, strict=True)):
            stand_in = [[-loss if plan.maximize else loss] * config.runs] + [[0.0] * config.runs] * len(plan.metrics)
            for name, scores in zip(self.metric_names, trial.scores or stand_in, strict=True):
                runs[name][f"iteration_{number}"] = scores
        optimizer = SimpleNamespace(
            model=self._model, dataset=plan.dataset, search_space=plan.space, topk=config.top_words,
            metric=plan.objective, name_optimized_metric=self.metric_names[0],
            extra_metrics=plan.metrics, extra_metric_names=self.metric_names[1:],
            optimization_type="Maximize" if plan.maximize else "Minimize",
            surrogate_model=config.surrogate, acq_func=config.acquisition, kernel=_OCTIS_KERNEL,
            number_of_call=max(config.trials, len(trials)), current_call=len(trials) - 1, model_runs=config.runs,
            n_random_starts=config.random_trials, initial_point_generator="random", x0={}, y0=[],
            # Not the search's seed, from which OCTIS would draw the first random trials again.
            random_state=(config.seed + len(trials)) % 2**32,
            save_models=config.save_outputs, save_step=1, save_name=config.name, save_path=f"{self.folder}/",
            early_stop=False, early_step=5, plot_model=False, plot_best_seen=False, plot_name="B0_plot",
            log_scale_plot=False, time_eval=[trial.seconds for trial in trials], dict_model_runs=runs,
        )  # fmt: skip
        points = [[trial.hyperparameters[name] for name in plan.space] for trial in trials]
        return OptimizerEvaluation(optimizer, SimpleNamespace(func_vals=losses, fun=min(losses), x_iters=points))
