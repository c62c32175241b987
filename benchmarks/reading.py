"""Reading a table, beside pandas: the least time of three runs, and the memory that it adds.

    python benchmarks/reading.py [--rows 1000000] [--sheet-rows 30000]

Our time includes making each document's text, and pandas' includes `frame["text"].tolist()`.
Each reader runs in a process of its own, and imports are not timed.
"""

import argparse
import importlib
import multiprocessing
import resource
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from octis_atm import read

REPEATS = 3
PANDAS = {
    ".csv": pd.read_csv,
    ".parquet": pd.read_parquet,
    ".xlsx": lambda path: pd.read_excel(path, engine="openpyxl"),
}


def write_tables(folder: Path, rows: int, sheet_rows: int) -> None:
    """Texts of 25 words. Many hold a comma, a quote or a line break, and so need quoting."""
    rng = np.random.default_rng(0)
    words = np.array([*(f"word{number}" for number in range(300)), "café", "well,", '"so"', "end\n"], dtype=object)
    table = pd.DataFrame(
        {
            "id": np.arange(rows),
            "text": list(map(" ".join, rng.choice(words, (rows, 25)))),
            "label": rng.choice(["sport", "art", "trade"], rows),
            "stars": rng.integers(1, 6, rows),
        }
    )
    table.to_csv(folder / "table.csv", index=False)
    table.to_parquet(folder / "table.parquet")
    table[:sheet_rows].to_excel(folder / "table.xlsx", index=False)


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def measure(reader: str, path: Path) -> tuple[float, float]:
    for module in ("openpyxl", "pyarrow.dataset", "pyarrow.parquet"):
        importlib.import_module(module)
    before, seconds = peak_megabytes(), []
    for _ in range(REPEATS):
        start = time.perf_counter()
        list(read(path)) if reader == "ours" else PANDAS[path.suffix](path)["text"].tolist()
        seconds.append(time.perf_counter() - start)
    return min(seconds), peak_megabytes() - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--sheet-rows", type=int, default=30_000)
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool,
    ):
        pool.apply(write_tables, (Path(folder), options.rows, options.sheet_rows))
        print("| Format | Ours, s | pandas, s | Ours, MB | pandas, MB |\n| --- | --- | --- | --- | --- |")
        for suffix in PANDAS:
            ours, theirs = (pool.apply(measure, (name, Path(folder, f"table{suffix}"))) for name in ("ours", "pandas"))
            print(f"| {suffix} | {ours[0]:.2f} | {theirs[0]:.2f} | {ours[1]:,.0f} | {theirs[1]:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
