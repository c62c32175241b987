"""The end of a search: choosing a winner, and scoring it without the luck that made it win.

The best of many noisy trials is partly the luckiest. So the finalists and the defaults run again on
fresh seeds, and the winner of that runs on yet other seeds, which give the score that is reported.
"""

import json
from typing import Any, Literal

import numpy as np
import pandas as pd

from octis_atm.errors import InputError
from octis_atm.estimators.octis import repeat_seed
from octis_atm.experiments.evidence import SIGNIFICANCE, chance_of_lead, standard_error
from octis_atm.experiments.folders import read_json
from octis_atm.experiments.hyperparameters import reseeded
from octis_atm.experiments.runs import Run
from octis_atm.experiments.search.journal import Trial
from octis_atm.experiments.search.record import Record
from octis_atm.files import together, write_text
from octis_atm.fitted import storage
from octis_atm.formats.table_writing import write_table

Round = Literal["trials", "choice", "report"]
Candidate = int | None  # a trial's number, or None for the defaults

# Which of a seed's repeats each round uses. No round has this many runs, so they never overlap.
_FIRST_REPEAT = {"choice": 10_000, "report": 20_000}


class Finals:
    def __init__(self, record: Record) -> None:
        self.record, self.plan, self.config = record, record.plan, record.plan.config
        self._sign = 1 if self.plan.maximize else -1

    def seeds(self, round: Round) -> list[int]:
        if round == "trials" or not self.config.final_runs:
            repeats = range(self.config.runs)
        else:
            first = _FIRST_REPEAT[round]
            repeats = range(first, first + self.config.final_runs * (2 if round == "report" else 1))
        seeds = [repeat_seed(self.plan.seed, repeat) for repeat in repeats]
        # Our trials keep the seeds that they have in OCTIS's Optimizer. Other programs take only 32 bits.
        return seeds if self.plan.is_ours and repeats.start == 0 else [seed % 2**32 for seed in seeds]

    def hyperparameters(self, candidate: Candidate) -> dict[str, Any]:
        return self.plan.defaults if candidate is None else self.record.trials[candidate].hyperparameters

    def _key(self, round: Round, candidate: Candidate) -> str:
        """Reruns are found by what was run, so that they are reused only while they still apply."""
        return json.dumps([round, len(self.seeds(round)), self.hyperparameters(candidate)], sort_keys=True)

    def result(self, round: Round, candidate: Candidate) -> Trial | None:
        if round == "trials" and candidate is not None:
            return self.record.trials[candidate]
        return self.record.journal.reruns.get(self._key(round, candidate))

    def scores(self, round: Round, candidate: Candidate) -> list[float]:
        """Of the objective. There are none if the candidate failed, or has not run."""
        trial = self.result(round, candidate)
        return trial.scores[0] if trial and trial.scores else []

    def add(self, round: Round, candidate: Candidate, runs: list[Run]) -> None:
        trial = Trial.of(self.hyperparameters(candidate), runs, self.plan.job.metrics)
        self.record.journal.reruns[self._key(round, candidate)] = trial
        self.record.save()

    @property
    def finalists(self) -> list[int]:
        return self.record.ranking()[: self.config.finalists]

    def winner(self) -> Candidate:
        """The best finalist, if it clearly beat the defaults. Having several finalists raises the bar."""
        if not self.config.final_runs:
            return self.finalists[0]
        gains = {n: [self._sign * score for score in self.scores("choice", n)] for n in (None, *self.finalists)}
        best = max((n for n in self.finalists if gains[n]), key=lambda n: np.mean(gains[n]), default=None)
        if best is None or not gains[None]:
            return best
        return best if chance_of_lead(gains[best], gains[None]) < SIGNIFICANCE / len(self.finalists) else None

    def saved_best(self) -> dict[str, Any]:
        path = self.record.folder / "best.json"
        return read_json(path) if path.exists() else {}

    def is_reported(self, winner: Candidate) -> bool:
        scores = self.scores("report", winner)
        has_model = (self.record.folder / ("best.model" if self.plan.is_ours else "best.npz")).exists()
        return bool(scores) and has_model and self.saved_best().get("scores") == scores

    def report(self, winner: Candidate, runs: list[Run]) -> None:
        """Save the best of the winner's runs, with all that is needed to train it again."""
        sound = {seed: run for seed, run in zip(self.seeds("report"), runs, strict=True) if not run.error}
        if len(sound) < min(2, len(runs)):
            raise InputError(f"the best settings failed when run again, with {next(r.error for r in runs if r.error)}")
        with together():
            self.add("report", winner, list(sound.values()))
            scores = self.scores("report", winner)
            place = int(np.argmax(self._sign * np.array(scores)))
            seed, run = list(sound.items())[place]
            if run.model:
                storage.save(self.plan.for_the_source(run.model), self.record.folder / "best.model")
            else:
                self.record.write_bytes("best.npz", run.output)
            best = self._verdict(winner) | {"failed_runs": len(runs) - len(sound), "model_score": scores[place]}
            best |= self._recipe(winner, seed) | {"topics": run.topics}
            write_text(self.record.folder / "best.json", json.dumps(best, indent=1))

    def _verdict(self, winner: Candidate) -> dict[str, Any]:
        trial, defaults = self.result("report", winner), self.scores("choice", None)
        assert trial is not None
        is_checked = bool(self.config.final_runs)
        return {
            "trial": winner,
            "beat_defaults": winner is not None if is_checked else None,
            "objective": self.plan.metric_names[0],
            "score": float(np.mean(trial.scores[0])) if is_checked else trial.score,
            "standard_error": standard_error(trial.scores[0]) if is_checked else None,
            "defaults_score": float(np.mean(defaults)) if is_checked and defaults else None,
            "scores": trial.scores[0],
            "metrics": dict(zip(self.plan.metric_names[1:], map(_mean, trial.scores[1:]), strict=True)),
        }

    def _recipe(self, winner: Candidate, seed: int) -> dict[str, Any]:
        hyperparameters = reseeded(self.plan.fixed, seed) | self.hyperparameters(winner)
        if self.plan.is_ours and not self.config.use_partitions:
            hyperparameters["use_partitions"] = False
        return {
            "model": self.config.model,
            "dataset": self.plan.data.path,
            "seed": seed,
            "hyperparameters": hyperparameters,
        }

    def write_table(self, winner: Candidate) -> None:
        rows = []
        for candidate in (None, *self.finalists):
            trial, scores = self.result("choice", candidate), self.scores("choice", candidate)
            assert trial is not None
            in_search = self.scores("trials", candidate)
            rows.append(
                {
                    "trial": "defaults" if candidate is None else str(candidate),
                    "chosen": candidate == winner,
                    "score_in_search": np.median(in_search) if in_search else None,
                    "score_on_fresh_seeds": _mean(scores),
                    "standard_error": standard_error(scores) if scores else None,
                    **{name: trial.hyperparameters.get(name) for name in self.plan.space},
                    "error": trial.error,
                }
            )
        write_table(pd.DataFrame(rows), self.record.folder / "finalists.csv")


def _mean(scores: list[float]) -> float | None:
    return float(np.mean(scores)) if scores and np.isfinite(scores).all() else None
