"""Articles grouped by their strongest event, against the gold events. Every method is told their number."""

import functools

import common
import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer, TfidfVectorizer
from sklearn.metrics import normalized_mutual_info_score
from sklearn.metrics.cluster import contingency_matrix

from octis_atm import EventExtractor

CORPORA = ["events_ecbplus", "events_newscluster"]
EXTRACTORS = {
    "ATM": {},
    "ATM, no merging": {"oversampling": 1},
    # The baseline gets its best of three priors, chosen on the gold events.
    **{f"LEM, word prior {prior}": {"model": "lem", "word_prior": prior} for prior in (0.002, 0.01, 0.05)},
}
METHODS = [*EXTRACTORS, "k-means, tagged words", "k-means, raw text"]


@functools.cache
def articles(name: str):
    return common.corpus(f"{name}/articles.jsonl")


def b_cubed_f1(gold, found) -> float:
    table = contingency_matrix(gold, found)
    precision, recall = ((table**2 / table.sum(axis, keepdims=True)).sum() / table.sum() for axis in (0, 1))
    return 2 * precision * recall / (precision + recall)


def measure(name: str, method: str, seed: int) -> common.Task:
    documents = articles(name)
    count = len(set(documents.labels))
    if method in EXTRACTORS:
        found = EventExtractor(count, seed=seed, progress=False, **EXTRACTORS[method]).fit(documents).labels_
    else:
        if method.endswith("raw text"):
            vectors = TfidfVectorizer(stop_words="english", min_df=2).fit_transform(documents)
        else:
            tagged = EventExtractor(progress=False).tag(documents).tokenized()
            vectors = TfidfTransformer().fit_transform(CountVectorizer(analyzer=list, min_df=2).fit_transform(tagged))
        found = KMeans(count, n_init=3, random_state=seed).fit_predict(vectors)
    gold, found = documents.labels, np.asarray(found)
    return {"NMI": normalized_mutual_info_score(gold, found), "B-cubed F1": b_cubed_f1(gold, found)}


if __name__ == "__main__":
    arguments = common.parser(__doc__, "events").parse_args()
    tasks = (
        {"name": name, "method": method, "seed": seed} for name in CORPORA for method in METHODS for seed in range(3)
    )
    runs = pd.DataFrame(common.run_all(measure, tasks, arguments.output, arguments.jobs))
    print(common.markdown(runs.groupby(["name", "method"], sort=False)[["NMI", "B-cubed F1"]].mean().reset_index()))
