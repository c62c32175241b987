"""Topic quality (OCTIS's c_npmi × diversity) and classification accuracy, beside the peers.

python benchmarks/quality.py
python benchmarks/quality.py --rows BBC_News:20 20ng:50 --models ATM BERTopic FASTopic
"""

import functools
from typing import Any

import common
import numpy as np
import pandas as pd
from contenders import ON_COUNTS, ON_TEXTS
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from octis_atm.fitted.ranking import diversity
from octis_atm.metrics.coherence import Coherence, index_of
from octis_atm.metrics.measures import PALMETTO, quality
from octis_atm.settings import TextSettings

ROWS = ["BBC_News:20", "20ng:20", "20ng:50", "20ng:100", "reuters:50", "wiki:50", "DBPedia_IT:20", "M10:20", "DBLP:20"]


@functools.cache
def prepared(name: str) -> tuple[Any, ...]:
    documents = common.corpus(name)
    test = [
        words for words, partition in zip(documents.tokenized(), documents.partitions, strict=True) if partition == 2
    ]
    return documents, documents.encode(TextSettings()), Coherence(documents), index_of(test)


def accuracy(features: tuple[np.ndarray, np.ndarray], documents: Any) -> float:
    """Of a linear SVM on standardised features, as in OCTIS's classification metrics."""
    labels = [np.array(documents.labels)[documents.partitions == partition] for partition in (0, 2)]
    train, test = ((x[y != "none"], y[y != "none"]) for x, y in zip(features, labels, strict=True))
    return make_pipeline(StandardScaler(), LinearSVC(dual=False, tol=1e-3)).fit(*train).score(*test)


def measure(name: str, topics: int, model: str, seed: int) -> common.Task:
    documents, corpus, coherence, test_index = prepared(name)
    if model in ON_TEXTS:
        fit = ON_TEXTS[model](
            [text for text, p in zip(documents, documents.partitions, strict=True) if p == 0], topics, seed
        )
    else:
        fit = ON_COUNTS[model](corpus, topics, seed)
    npmi, distinct = coherence.score({"topics": fit.topics}), diversity(fit.topics)
    return {
        "quality": quality(npmi, distinct),
        "npmi": npmi,
        "diversity": distinct,
        # Palmetto's NPMI, since a word may be missing from the test partition.
        "test quality": quality(float(PALMETTO["NPMI"].per_topic(test_index, fit.topics).mean()), distinct),
        "accuracy": accuracy(fit.features(), documents) if fit.features and documents.labels else None,
        "seconds": fit.seconds,
        "words": fit.topics,
    }


def main() -> None:
    parser = common.parser(__doc__, "quality")
    parser.add_argument("--rows", nargs="+", default=ROWS, metavar="CORPUS:K")
    parser.add_argument(
        "--models", nargs="+", choices=[*ON_COUNTS, *ON_TEXTS], default=["ATM", "ETM", "LDA", "NMF", "k-means"]
    )
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    tasks = (
        {"name": row.rpartition(":")[0], "topics": int(row.rpartition(":")[2]), "model": model, "seed": seed}
        for row in arguments.rows
        for model in arguments.models
        for seed in range(arguments.seeds)
    )
    runs = pd.DataFrame(common.run_all(measure, tasks, arguments.output, arguments.jobs))
    runs["Corpus, K"] = runs["name"] + ", " + runs["topics"].astype(str)
    for column in ("quality", "npmi", "diversity", "test quality", "accuracy", "seconds"):
        summary = "min" if column == "diversity" else "mean"
        table = runs.astype({column: float}).pivot_table(column, "Corpus, K", "model", summary, sort=False)
        print(f"## {column} ({summary} over seeds)\n")
        print(common.markdown(table.reset_index(), 1 if column == "seconds" else 3))


if __name__ == "__main__":
    main()
