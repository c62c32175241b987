"""A trainer's state on disk, which only the same fit of the same corpus may resume."""

import time
import warnings
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch

from octis_atm.corpus.encoded import Corpus
from octis_atm.counts import fingerprint
from octis_atm.errors import InputError
from octis_atm.files import check_output, expanded
from octis_atm.formats.container import read_arrays, write_arrays
from octis_atm.settings import AUTO, ModelSettings, TextSettings
from octis_atm.training.trainer import Trainer, to_numpy

SECONDS_BETWEEN_CHECKPOINTS = 60.0


class Checkpoint:
    def __init__(self, path: Path, corpus: Corpus, given: Iterable[np.ndarray]) -> None:
        """`given` is all else that the fit starts from, such as the user's word embeddings."""
        check_output(path, force=True)
        partitions = [counts for counts in (corpus.train, corpus.validation) if counts is not None]
        self.corpus = fingerprint(*(a for part in partitions for a in (part.indptr, part.indices, part.data)))
        self.given = fingerprint(*given)
        self.path = expanded(path)
        self.manifest, self.arrays = read_arrays(path, "checkpoint") if self.path.exists() else ({}, {})
        self.saved_at = time.monotonic()

    def _identity(self, trainer: Trainer) -> dict[str, object]:
        # The corpus already shows all that the text settings did.
        settings = trainer.settings.model_dump(exclude={"progress", "device", *TextSettings.model_fields})
        return {"corpus": self.corpus, **settings}

    def continued(self, settings: ModelSettings, trainer: type[Trainer]) -> ModelSettings:
        """For a checkpoint of format 1, the settings with that release's defaults."""
        if self.manifest.get("format_version") != 1:
            return settings
        stored, defaults = self.manifest["fit"], settings.defaults()
        decided = {name: value for name, value in stored.items() if defaults.get(name) == AUTO}
        return settings.adapted(**decided, **trainer.as_in_format_1())

    def restore(self, trainer: Trainer) -> None:
        if not self.manifest:
            return
        for name, value in self._identity(trainer).items():
            if self.manifest["fit"].get(name, value) != value:
                raise InputError(f"the checkpoint {self.path} is from a fit with another {name}")
        if self.manifest.get("given", self.given) != self.given:  # format 1 did not record it
            raise InputError(f"the checkpoint {self.path} is from a fit with other embeddings")
        if {name: tuple(t.shape) for name, t in trainer.state().items()} != {
            n: a.shape for n, a in self.arrays.items()
        }:
            raise InputError(f"the checkpoint {self.path} is from a fit with other settings")
        for name, tensor in trainer.state().items():
            tensor.detach().copy_(torch.from_numpy(self.arrays.pop(name)))
        trainer.steps_taken, trainer.finished = self.manifest["steps_taken"], self.manifest["finished"]

    def save(self, trainer: Trainer) -> None:
        """A checkpoint only protects the fit, so its failure must not end it."""
        place = {"steps_taken": trainer.steps_taken, "finished": trainer.finished}
        manifest = {"fit": self._identity(trainer), "given": self.given, **place}
        try:
            write_arrays(self.path, "checkpoint", manifest, to_numpy(trainer.state()))
        except OSError as error:
            warnings.warn(f"the checkpoint {self.path} was not saved ({error.strerror}); the fit goes on", stacklevel=2)
        self.saved_at = time.monotonic()

    def save_if_due(self, trainer: Trainer) -> None:
        if time.monotonic() - self.saved_at >= SECONDS_BETWEEN_CHECKPOINTS:
            self.save(trainer)
