"""Whether a search's reported score holds: its winner, and the defaults, are scored again on ten new seeds.

python benchmarks/search_truth.py
"""

from pathlib import Path

import common
import numpy as np

import octis_atm
from octis_atm.experiments.evidence import standard_error
from octis_atm.experiments.search.config import parse_config
from octis_atm.experiments.search.search import run_search
from octis_atm.files import write_text

CORPORA = {"BBC_News": "ATM", "20ng": "ATM", "reuters": "ATM", "DBPedia_IT": "ETM", "M10": "ATM"}
DOCUMENTS, TOPICS, TRIALS, RUNS = 1500, 10, 8, 2
NEW_SEEDS = range(100, 110)


def sample(name: str, folder: Path) -> str:
    lines = (common.data_path(name) / "corpus.tsv").read_text(encoding="utf-8").splitlines(keepends=True)
    rows = np.sort(np.random.default_rng(0).permutation(len(lines))[:DOCUMENTS])
    write_text(folder / "corpus.tsv", "".join(lines[row] for row in rows))
    return str(folder.absolute())


def check(name: str, model: str, folder: Path) -> common.Task:
    dataset = sample(name, folder / "sample")
    values = {"dataset": dataset, "model": model, "hyperparameters": {"num_topics": TOPICS}, "save_outputs": False}
    record, best = run_search(parse_config(values | {"trials": TRIALS, "runs": RUNS}, folder, "search"))
    chosen = {key: value for key, value in best["hyperparameters"].items() if key not in ("num_topics", "seed")}
    models = {"defaults": model} | ({"winner": {"name": model, **chosen}} if chosen else {})
    runs = octis_atm.compare(
        datasets=[dataset], models=models, num_topics=TOPICS, seeds=NEW_SEEDS, metrics=["BackedQuality"],
        output=folder / "new-seeds",
    ).runs  # fmt: skip
    defaults, winner = (runs["BackedQuality"][runs["model"] == label] for label in ("defaults", list(models)[-1]))
    return {
        "Corpus": name,
        "Model": model,
        "Winner": f"trial {best['trial']}" if chosen else "defaults",
        "Best trial's score": record.trials[record.ranking()[0]].score,
        "Reported": f"{best['score']:.4f} ± {best['standard_error']:.4f}",
        "On new seeds": f"{winner.mean():.4f} ± {standard_error(winner):.4f}",
        "Defaults on them": f"{defaults.mean():.4f} ± {standard_error(defaults):.4f}",
    }


if __name__ == "__main__":
    rows = [check(name, model, Path("results/search-truth", name)) for name, model in CORPORA.items()]
    print(common.markdown(rows, 4))
