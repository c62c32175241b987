"""A trainer's state on disk, which only the same fit of the same corpus may resume."""

import time
from pathlib import Path

import torch

from octis_atm.corpus.encoded import Corpus
from octis_atm.counts import fingerprint
from octis_atm.errors import InputError
from octis_atm.formats.container import read_arrays, write_arrays
from octis_atm.training.trainer import Trainer, to_numpy

SECONDS_BETWEEN_CHECKPOINTS = 60.0


class Checkpoint:
    def __init__(self, path: Path, corpus: Corpus) -> None:
        partitions = [counts for counts in (corpus.train, corpus.validation) if counts is not None]
        self.corpus = fingerprint(*(a for part in partitions for a in (part.indptr, part.indices, part.data)))
        self.path = path.expanduser()
        self.manifest, self.arrays = read_arrays(path, "checkpoint") if self.path.exists() else ({}, {})
        self.saved_at = time.monotonic()

    def _identity(self, trainer: Trainer) -> dict[str, object]:
        return {"corpus": self.corpus, **trainer.settings.model_dump(exclude={"progress", "device"})}

    def restore(self, trainer: Trainer) -> None:
        if not self.manifest:
            return
        for name, value in self._identity(trainer).items():
            if self.manifest["fit"].get(name) != value:
                raise InputError(f"the checkpoint {self.path} is from a fit with another {name}")
        for name, tensor in trainer.state().items():
            tensor.detach().copy_(torch.from_numpy(self.arrays.pop(name)))
        trainer.steps_taken, trainer.finished = self.manifest["steps_taken"], self.manifest["finished"]

    def save(self, trainer: Trainer) -> None:
        manifest = {"fit": self._identity(trainer), "steps_taken": trainer.steps_taken, "finished": trainer.finished}
        write_arrays(self.path, "checkpoint", manifest, to_numpy(trainer.state()))
        self.saved_at = time.monotonic()

    def save_if_due(self, trainer: Trainer) -> None:
        if time.monotonic() - self.saved_at >= SECONDS_BETWEEN_CHECKPOINTS:
            self.save(trainer)
