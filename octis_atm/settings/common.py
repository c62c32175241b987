"""The hyperparameters that every model has."""

from typing import Any, ClassVar

from pydantic import field_validator

from octis_atm.settings.base import Settings, setting

MOST_TOPICS = 5_000
WIDEST_LAYER = 16_384
LARGEST_BATCH = 65_536
MOST_STEPS = 10_000_000


class TextSettings(Settings):
    """Applied to raw text only. Token lists, datasets and count matrices are used as they are."""

    stop_words: str = setting(
        "auto",
        "Raw text: words to drop. Any of auto (by the languages found), none, a language such as en "
        "or german, and a file of words, separated by commas.",
    )
    min_df: int = setting(
        5, "Raw text: keep words found in at least this many documents. Auto: 1 to 5, by corpus size.",
        adaptive=True, ge=1,
    )  # fmt: skip
    max_df: float = setting(
        0.5, "Raw text: keep words found in at most this share of the documents. Auto: 0.5, or 1 under 50.",
        adaptive=True, gt=0, le=1,
    )  # fmt: skip
    max_words: int = setting(20_000, "Raw text: keep at most this many words, the most widespread.", ge=2)


class ModelSettings(TextSettings):
    num_topics: int = setting(10, "Number of topics.", ge=1, le=MOST_TOPICS)
    seed: int = setting(0, "The same seed gives the same model. Auto: a new one.", adaptive=True, ge=0, lt=2**63)
    device: str = setting("auto", "cpu, cuda or cuda:N. Auto: a CUDA GPU if there is one.")
    progress: bool = setting(True, "Show progress on standard error. Searches never show a model's.")

    POSITIONAL: ClassVar[tuple[str, ...]] = ("num_topics",)

    @field_validator("device", mode="before")
    @classmethod
    def _name_device(cls, device: Any) -> str:
        return str(device)
