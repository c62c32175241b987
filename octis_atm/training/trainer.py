"""What a model implements to be trained."""

import warnings
from abc import ABC, abstractmethod
from typing import Any

import numpy as np
import torch
from torch import Tensor

from octis_atm.corpus.encoded import Corpus
from octis_atm.errors import TrainingWarning
from octis_atm.fitted.model import Learned

Arrays = dict[str, np.ndarray]


class Trainer(ABC):
    """One fit in progress. All that changes is in `state`, and draws depend only on the step.

    The corpus holds no empty document, and only the words that occur in its training partition.
    """

    total_steps: int
    steps_taken = 0
    finished = False  # set to stop before `total_steps`

    def __init__(self, corpus: Corpus, settings: Any, device: torch.device) -> None:
        self.settings = settings  # a subclass fills in the adaptive values
        self.device = device

    @classmethod
    @abstractmethod
    def memory_needed(cls, num_words: int, settings: Any) -> int:
        """Roughly, in bytes."""

    @classmethod
    def as_in_format_1(cls) -> dict[str, Any]:
        """Values of settings that a checkpoint of format 1 lacks, under which its training goes on unchanged."""
        return {}

    @classmethod  # noqa: B027
    def read_files(cls, corpus: Corpus, settings: Any) -> None:
        """Put all that training needs from the disk into `corpus.derived`."""

    @abstractmethod
    def step(self) -> None: ...

    @abstractmethod
    def state(self) -> dict[str, Tensor]:
        """The live tensors, so that writing to them restores a checkpoint."""

    @abstractmethod
    def result(self) -> Learned:
        """The model so far."""

    def same_on_any_threads(self) -> bool:
        """Whether a step leaves no rounding to torch's own threads, so that their number may change."""
        return False

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def stop_diverged(self) -> None:
        self.finished = True
        message = (
            f"training diverged at step {self.steps_taken + 1}; keeping the last sound state (lower the learning rate)"
        )
        warnings.warn(message, TrainingWarning, stacklevel=2)


def to_numpy(tensors: dict[str, Tensor]) -> Arrays:
    return {name: tensor.detach().cpu().contiguous().numpy() for name, tensor in tensors.items()}


def prefixed(prefix: str, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {f"{prefix}.{name}": tensor for name, tensor in tensors.items()}
