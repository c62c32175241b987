"""OCTIS's interface for a metric."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

from octis_atm.errors import InputError


class Metric(ABC):
    lower_is_better = False

    @abstractmethod
    def score(self, model_output: Mapping[str, Any]) -> float: ...

    def info(self) -> dict[str, str]:
        return {"name": type(self).__name__}

    def get_params(self) -> list[str]:
        """The attributes that OCTIS records, and passes to the constructor on resume."""
        return [name for name in vars(self) if not name.startswith("_")]


def top_words(model_output: Mapping[str, Any], needed: int) -> list[list[str]]:
    """The output's topics, each with at least this many words."""
    topics = [list(topic) for topic in model_output["topics"]]
    if not topics or needed > len(topics[0]):
        raise InputError(f"the metric needs topics of {needed} words, and they have fewer")
    return topics
