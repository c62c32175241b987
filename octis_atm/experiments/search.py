"""Bayesian search with several trials in flight.

Trial n is proposed from the results of the trials up to n − parallel_trials, whatever else has
finished. The search is then the same on any number of workers, and after any interruption.
"""

import fcntl
import warnings
from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from skopt import Optimizer, Space
from skopt.utils import cook_estimator

from octis_atm.errors import InputError
from octis_atm.experiments.config import Config
from octis_atm.experiments.plan import Plan
from octis_atm.experiments.pools import Pool, open_pool
from octis_atm.experiments.record import Record
from octis_atm.experiments.runs import Run
from octis_atm.files import replacing
from octis_atm.models.spectral import one_blas_thread
from octis_atm.progress import progress
from octis_atm.report.plots import convergence
from octis_atm.settings.base import plain

_CANDIDATES = 1000
_TRIES_AFTER_A_DEATH = 2


class Search:
    def __init__(self, plan: Plan, record: Record, pool: Pool) -> None:
        self.plan, self.config, self.record, self.pool = plan, plan.config, record, pool
        self.points = {number: trial.hyperparameters for number, trial in record.trials.items()}
        self.unproposed = deque(number for number in range(self.config.trials) if number not in record.trials)
        self.waiting: deque[tuple[int, int]] = deque()
        self.running: dict[Future[Run], tuple[int, int]] = {}
        self.runs: dict[int, dict[int, Run]] = {}
        self.deaths: Counter[tuple[int, int]] = Counter()

    def _results_needed(self, number: int) -> int:
        if number < self.config.random_trials or self.config.surrogate == "RS":
            return 0
        return max(1, number - self.config.parallel_trials + 1)

    def propose(self, number: int) -> dict[str, Any]:
        dimensions = list(self.plan.space.values())
        seed = int(np.random.default_rng([self.config.seed, number]).integers(2**31))
        losses = self.record.losses(self._results_needed(number))
        if losses:
            one_fit = {"n_restarts_optimizer": 0} if self.config.surrogate == "GP" else {}
            surrogate = cook_estimator(self.config.surrogate, dimensions, random_state=seed, **one_fit)
            optimizer = Optimizer(
                dimensions, surrogate, n_initial_points=1, acq_func=self.config.acquisition,
                acq_optimizer="sampling", acq_optimizer_kwargs={"n_points": _CANDIDATES}, random_state=seed,
            )  # fmt: skip
            # Trials in flight count as average, which sends the proposal elsewhere.
            losses += [float(np.mean(losses))] * (number - len(losses))
            with warnings.catch_warnings(), one_blas_thread():
                warnings.simplefilter("ignore")
                optimizer.tell([[self.points[n][name] for name in self.plan.space] for n in range(number)], losses)
                values = optimizer.ask()
        else:
            (values,) = Space(dimensions).rvs(random_state=seed)
        return dict(zip(self.plan.space, map(plain, values), strict=True))

    def _fill(self) -> None:
        """Keep every worker busy, and one more run ready."""
        while True:
            while self.waiting and len(self.running) < self.pool.size:
                number, repeat = self.waiting.popleft()
                self.running[self.pool.submit(self.points[number], repeat)] = number, repeat
            if self.waiting or not self.unproposed:
                return
            if self._results_needed(self.unproposed[0]) > self.record.finished_in_order:
                return
            number = self.unproposed.popleft()
            self.points[number] = self.propose(number)
            self._enqueue(number)

    def _enqueue(self, number: int) -> None:
        self.runs[number] = {}
        self.waiting.extend((number, repeat) for repeat in range(self.config.runs))

    def _collect(self) -> None:
        for future in wait(self.running, return_when=FIRST_COMPLETED).done:
            number, repeat = task = self.running.pop(future)
            try:
                self.runs[number][repeat] = future.result()
            except self.pool.deaths as error:
                self.deaths[task] += 1
                if self.deaths[task] <= _TRIES_AFTER_A_DEATH:
                    self.waiting.appendleft(task)
                else:
                    self.runs[number][repeat] = Run(error=f"its worker died {self.deaths[task]} times: {error}")

    def _record_finished(self) -> None:
        for number in [number for number, runs in self.runs.items() if len(runs) == self.config.runs]:
            runs = [run for _, run in sorted(self.runs.pop(number).items())]
            if number not in self.record.trials:
                self.record.add(number, self.points[number], runs)
            elif number == self.record.best and not any(run.error for run in runs):
                self.record.save_best(runs)

    def run(self) -> None:
        best = self.record.best
        if best is not None and self.record.saved_best.get("trial") != best:  # OCTIS ran it, or a kill came between
            self._enqueue(best)
        with progress("Trials", self.config.trials) as report:
            self._fill()
            while self.running:
                self._collect()
                self._fill()  # before any writing, during which the workers would idle
                self._record_finished()
                self._fill()
                report(len(self.record.trials))


@contextmanager
def _only_search_in(folder: Path) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / ".lock").open("w") as lock:
        try:
            fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            raise InputError(f"another search is running in {folder}") from None
        for leftover in folder.rglob(f".{'[0-9a-f]' * 12}.partial*"):
            leftover.unlink()
        yield


def run_search(config: Config, workers: int | None = None, ray_address: str | None = None) -> Record:
    """Run the search, or what is left of it."""
    plan = Plan(config, local=ray_address is None)
    with _only_search_in(Path(config.output)):
        record = Record(plan)
        most_runs = config.runs * min(config.trials, max(config.parallel_trials, config.random_trials))
        pool = open_pool(plan.job.run, most_runs, workers, plan.fixed.get("device") != "cpu", ray_address)
        with closing(pool):
            Search(plan, record, pool).run()
        record.write_summaries()
        if record.best is None:
            raise InputError(f"every trial failed; the first with {record.trials[0].error}")
        with replacing(record.folder / "convergence.png") as temporary:
            scores = {number: trial.scores[0] for number, trial in record.trials.items() if not trial.error}
            convergence(scores, record.metric_names[0], plan.maximize).savefig(temporary)
    return record
