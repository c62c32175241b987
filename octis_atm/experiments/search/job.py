"""What a worker does for a search."""

import io
import math
import time
import zipfile
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from octis_atm.estimators.octis import TopicModel
from octis_atm.experiments.hyperparameters import make_model, reseeded
from octis_atm.experiments.runs import Output, Run, columns_of, train_foreign
from octis_atm.metrics.perplexity import PROBABILITIES_KEY
from octis_atm.models import fitting

Keep = Literal["scores", "output", "model"]

_OCTIS_DECIMALS = 7


@dataclass
class Job:
    """What all runs of a search share."""

    model_class: Any
    fixed: dict[str, Any]
    use_partitions: bool
    data: Any  # a Corpus for our models, a Dataset for OCTIS's
    metrics: list[Any]  # the objective first
    top_words: int

    def make_model(self) -> Any:
        return make_model(self.model_class, self.fixed, self.use_partitions)

    def prepare(self, hyperparameters: dict[str, Any]) -> None:
        """Read any files that one of our models needs, so that a worker needs no disk."""
        fitting.prepare(self.data, self.model_class.Settings.parse(self.fixed | hyperparameters))

    def run(self, hyperparameters: dict[str, Any], seed: int, keep: Keep) -> Run:
        run, start = Run(), time.perf_counter()
        with run.attempt():
            model = make_model(self.model_class, reseeded(self.fixed, seed), self.use_partitions)
            if isinstance(model, TopicModel):
                output = model.train_corpus(self.data, hyperparameters, 0, self.top_words)
                run.model = model.fitted if keep == "model" else None
            else:
                output = train_foreign(model, self.data, hyperparameters, self.top_words, seed)
                run.columns = columns_of(model)
            run.training_seconds = time.perf_counter() - start
            run.score(output, self.metrics)
            if not math.isfinite(run.scores[0]):
                raise ValueError(f"the objective is {run.scores[0]}")
            if keep != "scores" and run.model is None:
                run.output = _as_npz({name: output[name] for name in output if name != PROBABILITIES_KEY})
        return run


def _as_npz(output: Output) -> bytes:
    """What OCTIS's save_model_output writes, at a compression level that is several times quicker."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, value in output.items():
            array = np.asarray(value)
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                np.save(file, array.round(_OCTIS_DECIMALS) if array.dtype.kind == "f" else array)
    return buffer.getvalue()
