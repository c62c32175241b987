"""What the benchmarks share: corpora, timing, tables, and results that survive an interruption."""

import argparse
import functools
import json
import multiprocessing
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from octis_atm.corpus.documents import Documents
from octis_atm.files import write_text
from octis_atm.formats.reading import read

Task = dict[str, Any]
COMMAND = [sys.executable, "-m", "octis_atm"]


def data_path(name: str) -> Path:
    """A path as it is, or a corpus in the folder that OCTIS_ATM_DATA names."""
    return Path(name) if Path(name).exists() else Path(os.environ.get("OCTIS_ATM_DATA", "."), name)


@functools.cache
def corpus(name: str) -> Documents:
    return read(data_path(name))


def command(*arguments: object) -> Callable[[], Any]:
    return lambda: subprocess.run([*COMMAND, *map(str, arguments)], check=True, capture_output=True)


def timed(action: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = action()
    return time.perf_counter() - start, result


def side_by_side(rounds: int, *actions: Callable[[], Any]) -> list[float]:
    """Each action's median seconds, taking turns so that all meet the same conditions."""
    return pd.DataFrame([[timed(action)[0] for action in actions] for _ in range(rounds)]).median().tolist()


def compare(job: str, ours: float, peer: str, theirs: float, **more) -> Task:
    return {"Job": job, "Ours, s": ours, "Peer": peer, "Peer, s": theirs, "Ratio": theirs / ours, **more}


def markdown(table: pd.DataFrame | list[dict[str, Any]], digits: int = 3) -> str:
    table = pd.DataFrame(table)

    def cell(value: Any) -> str:
        if not isinstance(value, float):
            return str(value)
        return "" if value != value else f"{value:,.0f}" if abs(value) >= 100 else f"{value:.{digits}f}"

    rows = [map(str, table.columns), ["---"] * table.shape[1], *(map(cell, row) for row in table.itertuples(False))]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def parser(description: str | None, output: str) -> argparse.ArgumentParser:
    result = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    result.add_argument("--output", type=Path, default=Path("results", output), help="finished runs here are reused")
    result.add_argument("--jobs", type=int, default=1, help="runs at once, each on one thread; 1 uses every thread")
    return result


def _one_thread() -> None:
    import torch
    from threadpoolctl import threadpool_limits

    torch.set_num_threads(1)
    threadpool_limits(1)


def _path(folder: Path, task: Task) -> Path:
    return folder / "runs" / ("-".join(Path(str(value)).name for value in task.values()) + ".json")


def _run(function: Callable[..., Task], folder: Path, task: Task) -> None:
    if not _path(folder, task).exists():
        write_text(_path(folder, task), json.dumps(task | function(**task)))
        print("finished", *task.values(), flush=True)


def run_all(function: Callable[..., Task], tasks: Iterable[Task], folder: Path, jobs: int) -> list[Task]:
    """Each task with its function's results. Every one is saved as it ends, and never run twice."""
    tasks, run = list(tasks), functools.partial(_run, function, folder)
    if jobs > 1:
        with multiprocessing.get_context("spawn").Pool(jobs, _one_thread) as pool:
            pool.map(run, tasks, chunksize=1)
    else:
        list(map(run, tasks))
    return [json.loads(_path(folder, task).read_text()) for task in tasks]
