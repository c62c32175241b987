"""How raw text becomes words."""

from pathlib import Path
from typing import Any

from pydantic import field_validator

from octis_atm.settings.base import Settings, setting


class TextSettings(Settings):
    """Applied to raw text only. Token lists, datasets and count matrices are used as they are."""

    language: str = setting(
        "auto", "Raw text: its languages, such as en or german, separated by commas. Auto: found from the text."
    )
    stop_words: str | list[str] = setting(
        "auto",
        "Raw text: words to drop. Any of auto (the function words of its languages), none, a language, a file of "
        "words and a +word, separated by commas. In Python or YAML, also a list of words.",
    )
    lemmas: bool = setting(True, "Raw text: count a word's forms, such as bag and bags, as one.")
    phrases: bool = setting(True, "Raw text: count words that belong together, such as interest rate, as one.")
    keep_case: bool = setting(True, "Raw text: show each word in its commonest letter case, and not in lower case.")
    segment: bool = setting(True, "Raw text: find the words of Chinese, Japanese, Korean and Thai.")
    strip_markup: bool = setting(True, "Raw text: drop HTML, Markdown, reStructuredText, links and handles.")
    min_df: float = setting(
        5, "Raw text: keep words found in at least this many documents or, below 1, this share of them. "
        "Auto: 1 to 5, by corpus size.", adaptive=True,
    )  # fmt: skip
    max_df: float = setting(1.0, "Raw text: keep words found in at most this share of the documents.", gt=0, le=1)
    max_words: int = setting(20_000, "Raw text: keep at most this many words, the most widespread.", ge=2)

    @field_validator("language", "stop_words", mode="before")
    @classmethod
    def _is_not_false(cls, value: Any) -> Any:
        if isinstance(value, bool):
            raise ValueError(f"expected a name such as auto or norwegian, not {value}")
        return value

    @field_validator("min_df")
    @classmethod
    def _is_a_count_or_a_share(cls, value: float) -> float:
        if value <= 0 or (value > 1 and value != int(value)):
            raise ValueError(f"expected a number of documents from 1, or a share between 0 and 1, not {value}")
        return value if value < 1 else int(value)


def storable_stop_words(choice: Any) -> str | list[str] | None:
    """As a model's file keeps them: a list for any collection, and of a file only its name."""
    if isinstance(choice, str):
        return ",".join(item if item.strip().startswith("+") else Path(item).name for item in choice.split(","))
    return None if choice is None else sorted(map(str, choice))
