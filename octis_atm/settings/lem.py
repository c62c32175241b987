"""LEM's hyperparameters."""

from octis_atm.settings.base import setting
from octis_atm.settings.common import ModelSettings


class LEMSettings(ModelSettings):
    KIND = "lem"

    num_sweeps: int = setting(30, "Gibbs sweeps over the documents.", ge=1, le=100_000)
    event_prior: float = setting(
        1.0, "Dirichlet prior on the events' sizes.", search=(0.01, 10.0, "log"), ge=1e-8, le=1e6
    )
    word_prior: float = setting(
        0.002, "Dirichlet prior on an event's words.", search=(0.001, 1.0, "log"), ge=1e-8, le=1e6
    )
