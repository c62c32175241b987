"""The hyperparameters of a sentence encoder, which ATM and ETM share."""

from octis_atm.settings.base import setting
from octis_atm.settings.common import ModelSettings

ENGLISH_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


# fmt: off
class MeaningSettings(ModelSettings):
    encoder: str | None = setting(
        None, f"A sentence-transformers model, by name or folder, such as {ENGLISH_ENCODER}. ATM then groups "
        "documents by their meaning too, and ETM takes its word embeddings from it.", min_length=1)
    encoder_cache: str | None = setting(
        None, "A file that keeps the encoder's vectors between fits. By default nothing is kept.", min_length=1)
# fmt: on
