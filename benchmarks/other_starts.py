"""ATM's pooling, settling and merging, started from NMF or k-means in place of the adversarial runs.

    python benchmarks/other_starts.py nmf|k-means

It uses the datasets and metrics of yardstick.yaml.
"""

import sys
from typing import Any
from unittest import mock

import numpy as np
import yaml
import yardstick
from sklearn.cluster import KMeans
from sklearn.decomposition import NMF
from sklearn.feature_extraction.text import TfidfTransformer

import octis_atm
from octis_atm.models.atm.trainer import ATMTrainer
from octis_atm.models.settling.steps import Found


def nmf(vectors: Any, count: int, seed: int) -> list[np.ndarray]:
    """One run, since its start does not depend on the seed."""
    return [NMF(count, init="nndsvda", random_state=seed).fit(vectors).components_]


def k_means(vectors: Any, count: int, seed: int) -> list[np.ndarray]:
    return [KMeans(count, n_init=1, random_state=seed + 100 * run).fit(vectors).cluster_centers_ for run in range(4)]


STARTS = {"nmf": nmf, "k-means": k_means}
START = sys.argv[1]


class PeerTrainer(ATMTrainer):
    def step(self) -> None:
        self.finished = True

    def found(self) -> Found:
        tfidf = TfidfTransformer().fit(self.counts)
        runs = STARTS[START](tfidf.transform(self.counts), self.settings.trained_topics, self.settings.seed % 2**31)
        topics = [(run / (run.sum(axis=1, keepdims=True) + 1e-30)).T.astype(np.float32) + 1e-12 for run in runs]
        return Found(topics, np.arange(self.counts.shape[1]), tfidf.idf_.astype(np.float32))


class Started(octis_atm.ATM):
    def fit(self, *arguments: Any, **options: Any) -> "Started":
        from octis_atm.models.catalog import TRAINERS  # the worker's own, not a copy sent with this class

        with mock.patch.dict(TRAINERS, atm=PeerTrainer):
            return super().fit(*arguments, **options)


if __name__ == "__main__":
    yardstick.build()
    config, folder = yaml.safe_load(yardstick.CONFIG.read_text()), yardstick.CONFIG.parent
    entries = {
        name: entry if isinstance(entry, dict) else {"path": entry} for name, entry in config["datasets"].items()
    }
    config["datasets"] = {name: entry | {"path": str(folder / entry["path"])} for name, entry in entries.items()}
    config["models"] = {f"From {START}": Started()}
    print(octis_atm.compare(**config | {"threads": 1, "output": f"results/from-{START}"}))
