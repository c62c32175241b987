"""The hyperparameters that every model has."""

from collections.abc import Mapping
from typing import Any, ClassVar, TypeVar

from pydantic import field_serializer, field_validator

from octis_atm.settings.base import AUTO, setting
from octis_atm.settings.text import TextSettings

Self = TypeVar("Self", bound="ModelSettings")

MOST_TOPICS = 5_000
WIDEST_LAYER = 16_384
LARGEST_BATCH = 65_536
MOST_STEPS = 10_000_000


class ModelSettings(TextSettings):
    num_topics: int = setting(10, "Number of topics, or auto to choose it from the documents.", ge=1, le=MOST_TOPICS)
    seed: int = setting(0, "The same seed gives the same model. Auto: a new one.", adaptive=True, ge=0, lt=2**63)
    device: str = setting("auto", "cpu, cuda or cuda:N. Auto: the CPU.")
    progress: bool = setting(True, "Show progress on standard error. Searches never show a model's.")

    KIND: ClassVar[str]
    POSITIONAL: ClassVar[tuple[str, ...]] = ("num_topics",)

    @classmethod
    def parse(cls: type[Self], values: Mapping[str, Any]) -> Self:
        settings = super().parse(values)
        # It stays "auto" until `fit` has chosen.
        return settings.model_copy(update={"num_topics": AUTO}) if values.get("num_topics") == AUTO else settings

    @property
    def chooses_num_topics(self) -> bool:
        return isinstance(self.num_topics, str)

    @field_serializer("num_topics")
    def _number_or_auto(self, num_topics: Any) -> Any:
        return num_topics

    @field_validator("device", mode="before")
    @classmethod
    def _name_device(cls, device: Any) -> str:
        return str(device)
