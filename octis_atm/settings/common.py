"""The hyperparameters that every model has."""

from typing import Any, ClassVar

from pydantic import field_validator

from octis_atm.settings.base import setting
from octis_atm.settings.text import TextSettings

MOST_TOPICS = 5_000
WIDEST_LAYER = 16_384
LARGEST_BATCH = 65_536
MOST_STEPS = 10_000_000


class ModelSettings(TextSettings):
    num_topics: int = setting(10, "Number of topics.", ge=1, le=MOST_TOPICS)
    seed: int = setting(0, "The same seed gives the same model. Auto: a new one.", adaptive=True, ge=0, lt=2**63)
    device: str = setting("auto", "cpu, cuda or cuda:N. Auto: a CUDA GPU if there is one.")
    progress: bool = setting(True, "Show progress on standard error. Searches never show a model's.")

    KIND: ClassVar[str]
    POSITIONAL: ClassVar[tuple[str, ...]] = ("num_topics",)

    @field_validator("device", mode="before")
    @classmethod
    def _name_device(cls, device: Any) -> str:
        return str(device)
