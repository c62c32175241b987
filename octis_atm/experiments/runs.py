"""One run of one trial, on a worker. Everything comes and goes by value: no disk is shared."""

import contextlib
import inspect
import io
import math
import os
import random
import tempfile
import time
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch

from octis_atm.estimators.octis import TopicModel, repeat_seed
from octis_atm.fitted.model import Fitted
from octis_atm.models import fitting
from octis_atm.progress import silenced

_OCTIS_DECIMALS = 7


@dataclass
class Run:
    scores: list[float] = field(default_factory=list)  # the objective's, then the other metrics'
    seconds: float = 0.0
    training_seconds: float = 0.0
    topics: list[list[str]] | None = None
    output: bytes | None = None  # an .npz file, as OCTIS saves it
    columns: list[str] | None = None  # of the topic-word matrix, if not in the dataset's order
    model: Fitted | None = None
    error: str | None = None


@dataclass
class Job:
    """What all runs of a search share."""

    model_class: Any
    fixed: dict[str, Any]
    use_partitions: bool
    data: Any  # a Corpus for our models, a Dataset for OCTIS's
    metrics: list[Any]
    top_words: int
    save_outputs: bool
    seed: int

    def make_model(self) -> Any:
        accepted = inspect.signature(self.model_class).parameters
        model = self.model_class(**{name: value for name, value in self.fixed.items() if name in accepted})
        model.hyperparameters.update({name: value for name, value in self.fixed.items() if name not in accepted})
        model.use_partitions = self.use_partitions
        return model

    def prepare(self, hyperparameters: dict[str, Any]) -> None:
        """Read any files that one of our models needs, so that a worker needs no disk."""
        fitting.prepare(self.data, self.model_class.Settings.parse(self.fixed | hyperparameters))

    def run(self, hyperparameters: dict[str, Any], repeat: int) -> Run:
        run, start = Run(), time.perf_counter()
        try:
            with silenced(), warnings.catch_warnings(), contextlib.redirect_stdout(io.StringIO()):
                warnings.simplefilter("ignore")
                output = self._train(hyperparameters, repeat, run)
                run.training_seconds = time.perf_counter() - start
                run.scores = [float(metric.score(output)) for metric in self.metrics]
            if not math.isfinite(run.scores[0]):
                raise ValueError(f"the objective is {run.scores[0]}")
            run.topics = output["topics"] and [list(map(str, topic)) for topic in output["topics"]]
            run.output = _as_npz(output) if self.save_outputs or run.model is None else None
        except Exception as error:
            run = Run(error=f"{type(error).__name__}: {error}")
        run.seconds = time.perf_counter() - start
        return run

    def _train(self, hyperparameters: dict[str, Any], repeat: int, run: Run) -> dict[str, Any]:
        model = self.make_model()
        if isinstance(model, TopicModel):
            output = model.train_corpus(self.data, hyperparameters, repeat, self.top_words)
            run.model = model.fitted
            return output
        seed = repeat_seed(self.seed, repeat) % 2**32
        for set_seed in (random.seed, np.random.seed, torch.manual_seed):
            set_seed(seed)
        with scratch_folder():
            output = model.train_model(self.data, dict(hyperparameters), self.top_words)
        if getattr(model, "id2word", None):
            run.columns = [model.id2word[column] for column in range(len(model.id2word))]
        return output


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


def _as_npz(output: dict[str, Any]) -> bytes:
    """What OCTIS's save_model_output writes, at a compression level that is several times quicker."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, value in output.items():
            array = np.asarray(value)
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                np.save(file, array.round(_OCTIS_DECIMALS) if array.dtype.kind == "f" else array)
    return buffer.getvalue()
