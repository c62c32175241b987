"""What a command suggests after a fit."""

from typing import TYPE_CHECKING

from octis_atm.progress import notify
from octis_atm.settings.meaning import ENGLISH_ENCODER, MULTILINGUAL_ENCODER

if TYPE_CHECKING:
    from octis_atm.fitted.documents import DocumentTopics
    from octis_atm.fitted.model import Fitted

_WORDS_OF_A_SHORT_TEXT = 15  # that the model knows


def suggest_encoder(model: "Fitted", found: "DocumentTopics") -> None:
    """For an ATM of short raw texts, which has only their few words to go by."""
    import numpy as np

    from octis_atm.text.pipeline import RawText

    if model.kind != "atm" or model.meaning or not model.settings["settle"] or not isinstance(model.text, RawText):
        return
    if np.median(found.lengths) <= _WORDS_OF_A_SHORT_TEXT:
        encoder = ENGLISH_ENCODER if model.text.lexicon.inflections.english else MULTILINGUAL_ENCODER
        notify(f"These texts are short, so an encoder, which is a download, may group them better: --encoder {encoder}")
