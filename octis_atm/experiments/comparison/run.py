"""Runs a comparison."""

import warnings
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import pandas as pd

from octis_atm.errors import InputError
from octis_atm.experiments.comparison.config import Config
from octis_atm.experiments.comparison.plan import Cell, Plan
from octis_atm.experiments.comparison.record import Record
from octis_atm.experiments.comparison.results import CELL, Comparison
from octis_atm.experiments.folders import locked
from octis_atm.experiments.pools import open_pool
from octis_atm.experiments.runs import Run, scores_of
from octis_atm.experiments.schedule import Schedule
from octis_atm.progress import progress

Runs = dict[tuple[Cell, int], Run]  # by cell and seed


def check_comparison(config: Config, local: bool = True) -> Plan:
    """Refuse a bad config, or a folder that the comparison may not use. Nothing is written."""
    plan = Plan(config, local)
    if config.output:
        Record(plan, Path(config.output))
    return plan


def run_comparison(config: Config, workers: int | None = None, ray_address: str | None = None) -> Comparison:
    plan = check_comparison(config, local=ray_address is None)
    if not config.output:
        return _results(plan, _train(plan, {}, lambda *_: None, workers, ray_address))
    with locked(Path(config.output), "comparison"):
        record = Record(plan, Path(config.output))
        finished = record.finished()
        record.begin()
        comparison = _results(plan, _train(plan, finished, record.add, workers, ray_address))
        record.write_results(comparison)
    return comparison


def _train(
    plan: Plan, finished: Runs, save: Callable[[Cell, int, Run], None], workers: int | None, ray_address: str | None
) -> Runs:
    """A failed run is not saved, so that the next attempt tries it again."""
    runs, seeds = dict(finished), plan.config.seeds
    left = [(cell, seed) for cell in plan.cells for seed in seeds if (cell, seed) not in runs]
    if not left:
        return runs
    pool = open_pool(plan.job.run, len(left), workers, plan.gpus, ray_address, plan.config.threads)
    with closing(pool), progress("Runs", len(plan.cells) * len(seeds)) as report:
        schedule: Schedule[tuple[Cell, int]] = Schedule(pool)
        for cell, seed in left:
            schedule.add((cell, seed), [(*cell, seed)])
        while schedule.is_busy:
            for task, (run,) in schedule.collect().items():
                runs[task] = run
                if not run.error:
                    save(*task, run)
            report(len(runs))
    return runs


def _results(plan: Plan, runs: Runs) -> Comparison:
    rows, topics = [], []
    for cell in plan.cells:
        metrics = plan.job.benches[cell.dataset].metrics
        sound = {seed: runs[cell, seed] for seed in plan.config.seeds if not runs[cell, seed].error}
        scores = pd.DataFrame(scores_of([*sound.values()], [*metrics.values()]), [*metrics], [*sound]) if sound else {}
        for seed in plan.config.seeds:
            run, about = runs[cell, seed], dict(zip(CELL, cell, strict=True), seed=seed)
            if run.error:
                rows.append(about | {"error": run.error})
                continue
            rows.append(about | dict(scores[seed], seconds=run.training_seconds, topics_found=len(run.topics or [])))
            for number, words in enumerate(run.topics or []):
                score = run.topic_scores[number] if run.topic_scores else None
                topics.append(about | {"topic": number, "score": score, "words": " ".join(words)})

    columns = plan.lower_is_better | {"seconds": True}
    table = pd.DataFrame(rows, columns=[*CELL, "seed", *columns, "topics_found", "error"])
    if failed := [row for row in rows if "error" in row]:
        first = "the first, of {model} on {dataset}, with {error}".format_map(failed[0])
        if len(failed) == len(rows):
            raise InputError(f"every run failed; {first}")
        warnings.warn(f"{len(failed)} of {len(rows)} runs failed; {first}", stacklevel=4)
    return Comparison(table, pd.DataFrame(topics, columns=[*CELL, "seed", "topic", "score", "words"]), columns)
