"""An OCTIS search over ATM that is killed half way, and resumed in another process.

python examples/octis_search.py [DATASET_FOLDER]

Without a folder, OCTIS downloads BBC_News.
"""

import json
import multiprocessing
import sys
import tempfile
import time
from pathlib import Path

from octis.dataset.dataset import Dataset
from octis.optimization.optimizer import Optimizer

from octis_atm import ATM, ops
from octis_atm.metrics import TopicQuality

TRIALS = 6


def search(folder: str | None, results: str) -> None:
    dataset = Dataset()
    if folder:
        dataset.load_custom_dataset_from_folder(folder)
    else:
        dataset.fetch_dataset("BBC_News")
    Optimizer().optimize(
        ATM(num_topics=20, seed=0),
        dataset,
        TopicQuality(dataset.get_corpus()),
        ATM.search_space(),
        number_of_call=TRIALS,
        n_random_starts=3,
        model_runs=2,
        save_path=results,
    )


def trials_done(result: Path) -> int:
    return len(json.loads(result.read_text())["f_val"]) if result.exists() else 0


if __name__ == "__main__":
    print(f"Kernels: {ops.active_kernels()}")
    with tempfile.TemporaryDirectory() as results:
        result = Path(results, "result.json")
        folder = sys.argv[1] if len(sys.argv) > 1 else None
        first_half = multiprocessing.get_context("spawn").Process(target=search, args=(folder, results))
        first_half.start()
        while first_half.is_alive() and trials_done(result) < TRIALS // 2:
            time.sleep(0.1)
        first_half.kill()
        first_half.join()
        print(f"Killed after {trials_done(result)} trials.")

        scores = Optimizer().resume_optimization(str(result)).func_vals
        print(f"Resumed to {len(scores)} trials; the best quality is {max(scores):.3f}.")
