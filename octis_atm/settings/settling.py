"""The hyperparameters of settling, which ATM and ETM share."""

from octis_atm.settings.base import setting
from octis_atm.settings.common import ModelSettings

EVERY = 2**62  # a limit that nothing reaches


# fmt: off
class SettlingSettings(ModelSettings):
    sharpness: float = setting(
        0.5, "Higher gives narrower topics with more coherent words; lower covers the corpus more fully.",
        search=(0.0, 1.0), ge=0, le=1)
    settle: bool = setting(
        True, "Fit the trained topics to the documents by EM, or else keep the network's own.", paper=False)
    skip_copies: bool = setting(
        True, "Learn from one of each group of near-copies. They all count in the shares.", paper=False)
    max_documents: int = setting(
        60_000, "Learn from a sample of this many, if there are more. They all count in the shares.",
        paper=EVERY, ge=2)
# fmt: on
