"""One training run and its scores, on a worker. Everything comes and goes by value: no disk is shared."""

import contextlib
import io
import os
import random
import tempfile
import time
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch

import octis_atm.estimators.catalog
import octis_atm.models.fitting  # noqa: F401  Workers are forked with these loaded.
from octis_atm.fitted.model import Fitted
from octis_atm.metrics.perplexity import COLUMNS_KEY
from octis_atm.metrics.steadiness import Steadiness, agreements
from octis_atm.progress import silenced

Output = dict[str, Any]  # as OCTIS's train_model returns it


@dataclass
class Run:
    scores: list[float] = field(default_factory=list)  # by metric
    seconds: float = 0.0
    training_seconds: float = 0.0
    topics: list[list[str]] | None = None
    topic_scores: list[float] | None = None
    strongest: list[int] | None = None  # each document's topic, for Steadiness
    output: bytes | None = None  # an .npz file, as OCTIS saves it
    columns: list[str] | None = None  # of the topic-word matrix, if not in the dataset's order
    model: Fitted | None = None
    error: str | None = None

    @contextlib.contextmanager
    def attempt(self) -> Iterator[None]:
        """The block is timed and kept quiet, and if it fails the run has an error."""
        start = time.perf_counter()
        try:
            with silenced(), warnings.catch_warnings(), contextlib.redirect_stdout(io.StringIO()):
                warnings.simplefilter("ignore")
                yield
        except Exception as error:
            self.error = f"{type(error).__name__}: {error}"
        self.seconds = time.perf_counter() - start

    def score(self, output: Output, metrics: Sequence[Any]) -> None:
        """Steadiness needs the other runs, so `scores_of` fills it in."""
        if self.columns:
            output = output | {COLUMNS_KEY: self.columns}
        for metric in metrics:
            if isinstance(metric, Steadiness):
                self.strongest = metric.strongest(output).tolist()
            self.scores.append(0.0 if isinstance(metric, Steadiness) else float(metric.score(output)))
        if output["topics"] is not None:
            self.topics = [list(map(str, topic)) for topic in output["topics"]]


def scores_of(runs: Sequence[Run], metrics: Sequence[Any]) -> list[list[float]]:
    """By metric, and then by run."""
    return [
        agreements([np.array(run.strongest) for run in runs])
        if isinstance(metric, Steadiness)
        else [run.scores[place] for run in runs]
        for place, metric in enumerate(metrics)
    ]


def train_foreign(model: Any, dataset: Any, hyperparameters: Mapping[str, Any], top_words: int, seed: int) -> Output:
    """Train one of OCTIS's models, which draw from the global generators."""
    for set_seed in (random.seed, np.random.seed, torch.manual_seed):
        set_seed(seed)
    with scratch_folder():
        return model.train_model(dataset, dict(hyperparameters), top_words)


def columns_of(model: Any) -> list[str] | None:
    """The words of a trained model's topic-word matrix, if it keeps its own list, as gensim's do."""
    words = getattr(model, "id2word", None)
    return [words[column] for column in range(len(words))] if words else None


@contextlib.contextmanager
def scratch_folder() -> Iterator[None]:
    """OCTIS's models write checkpoint.pt in the working folder."""
    home = Path.cwd()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        try:
            yield
        finally:
            os.chdir(home)
