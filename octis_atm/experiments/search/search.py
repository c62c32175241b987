"""Runs a search: its trials, several at a time, and then its finals."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import Any, NamedTuple

import numpy as np

from octis_atm.errors import InputError
from octis_atm.experiments.folders import locked
from octis_atm.experiments.pools import Pool, open_pool
from octis_atm.experiments.runs import Run
from octis_atm.experiments.schedule import Schedule
from octis_atm.experiments.search.config import Config
from octis_atm.experiments.search.finals import Candidate, Finals, Round
from octis_atm.experiments.search.job import Keep
from octis_atm.experiments.search.plan import Plan
from octis_atm.experiments.search.proposals import Proposer
from octis_atm.experiments.search.record import Record
from octis_atm.files import replacing
from octis_atm.progress import notify, progress
from octis_atm.report.plot_style import MUTED
from octis_atm.report.plots import convergence


class Outcome(NamedTuple):
    record: Record
    best: dict[str, Any]  # as in best.json


class Search:
    def __init__(self, record: Record, pool: Pool) -> None:
        self.record, self.config = record, record.plan.config
        self.finals, self.proposer = Finals(record), Proposer(record.plan.space, self.config)
        self.schedule: Schedule[Candidate] = Schedule(pool)
        self.points = {number: trial.hyperparameters for number, trial in record.trials.items()}
        self.unproposed = deque(number for number in range(self.config.trials) if number not in record.trials)

    def _start(self, round: Round, candidate: Candidate, keep: Keep) -> None:
        hyperparameters = self.record.plan.defaults if candidate is None else self.points[candidate]
        self.schedule.add(candidate, [(hyperparameters, seed, keep) for seed in self.finals.seeds(round)])

    def _propose_trials(self) -> None:
        """Keep every worker busy, and one more run ready."""
        while self.schedule.wants_more and self.unproposed:
            needed = self.proposer.results_needed(self.unproposed[0])
            if needed > self.record.finished_in_order:
                return
            number = self.unproposed.popleft()
            point = self.proposer.propose([self.points[n] for n in range(number)], self.record.losses(needed))
            if point is None:
                return self.unproposed.clear()
            self.points[number] = point
            self._start("trials", number, "output" if self.config.save_outputs else "scores")

    def run_trials(self) -> None:
        if self.config.final_runs and self.finals.result("trials", None) is None:
            self._start("trials", None, "scores")
        with progress("Trials", int(min(self.config.trials, self.proposer.size))) as report:
            self._propose_trials()
            while self.schedule.is_busy:
                for number, runs in self.schedule.collect().items():
                    if number is None:
                        self.finals.add("trials", None, runs)
                    else:
                        self.record.add(number, self.points[number], runs)
                self._propose_trials()
                report(len(self.record.trials))
        self.record.write_summaries()
        if len(self.record.trials) < self.config.trials:
            notify("The search space has no more choices, so the trials end early.")
        if not self.record.ranking():
            raise InputError(f"every trial failed; the first with {self.record.trials[0].error}")

    def _rerun(self, task: str, round: Round, candidates: Iterable[Candidate]) -> Iterator[tuple[Candidate, list[Run]]]:
        left = list(candidates)
        total = len(left)
        for candidate in left:
            self._start(round, candidate, "model" if round == "report" else "scores")
        with progress(task, total) as report:
            while self.schedule.is_busy:
                for candidate, runs in self.schedule.collect().items():
                    left.remove(candidate)
                    yield candidate, runs
                report(total - len(left))

    def run_finals(self) -> None:
        finals = self.finals
        if self.config.final_runs:
            missing = (candidate for candidate in (None, *finals.finalists) if not finals.result("choice", candidate))
            for candidate, runs in self._rerun("Finalists on fresh seeds", "choice", missing):
                finals.add("choice", candidate, runs)
            finals.write_table(finals.winner())
        winner = finals.winner()
        for _, runs in self._rerun("Scoring the winner", "report", [] if finals.is_reported(winner) else [winner]):
            finals.report(winner, runs)

    def plot(self) -> None:
        plan = self.record.plan
        scores = {number: trial.scores[0] for number, trial in self.record.trials.items() if not trial.error}
        figure = convergence(scores, plan.metric_names[0], plan.maximize)
        if defaults := self.finals.scores("trials", None):
            figure.axes[0].axhline(float(np.median(defaults)), color=MUTED, linestyle="--", label="Defaults")
            figure.axes[0].legend(frameon=False, fontsize=9)
        with replacing(plan.folder / "convergence.png") as temporary:
            figure.savefig(temporary)


def check_search(config: Config, local: bool = True) -> Plan:
    """Refuse a bad config, or a folder that the search may not use. Nothing is written."""
    plan = Plan(config, local)
    Record(plan)
    return plan


def _is_left_as_it_ended(record: Record) -> bool:
    """A finished search in format 1 had no finals. It keeps its best model, unless the config asks for them."""
    config = record.plan.config
    is_finished = record.finished_in_order >= config.trials and (record.folder / "best.json").exists()
    return record.is_in_format_1 and is_finished and "final_runs" not in config.model_fields_set


def run_search(config: Config, workers: int | None = None, ray_address: str | None = None) -> Outcome:
    """Run the search, or what is left of it."""
    plan = check_search(config, local=ray_address is None)
    with locked(plan.folder, "search"):
        record = Record(plan)
        if not _is_left_as_it_ended(record):
            record.begin()
            most_runs = config.runs * min(config.trials, max(config.parallel_trials, config.random_trials))
            pool = open_pool(plan.job.run, most_runs, workers, plan.gpus, ray_address)
            with closing(pool):
                search = Search(record, pool)
                search.run_trials()
                search.run_finals()
            search.plot()
        return Outcome(record, Finals(record).saved_best())
