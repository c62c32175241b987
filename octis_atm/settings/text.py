"""How raw text becomes words."""

from octis_atm.settings.base import Settings, setting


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
