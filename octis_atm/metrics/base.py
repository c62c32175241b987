"""OCTIS's interface for a metric."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any


class Metric(ABC):
    @abstractmethod
    def score(self, model_output: Mapping[str, Any]) -> float: ...

    def info(self) -> dict[str, str]:
        return {"name": type(self).__name__}

    def get_params(self) -> list[str]:
        """The attributes that OCTIS records, and passes to the constructor on resume."""
        return [name for name in vars(self) if not name.startswith("_")]
