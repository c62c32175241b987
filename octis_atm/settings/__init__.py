"""Every hyperparameter, declared once. Imports no torch or numpy, so that --help is quick."""

from octis_atm.settings.atm import ATMSettings
from octis_atm.settings.base import AUTO, Settings
from octis_atm.settings.common import ModelSettings, TextSettings
from octis_atm.settings.lem import LEMSettings
from octis_atm.settings.variational import ETMSettings, VariationalSettings

MODELS: dict[str, type[ModelSettings]] = {
    "atm": ATMSettings,
    "etm": ETMSettings,
    "nvdm": VariationalSettings,
    "lem": LEMSettings,
}

__all__ = [
    "AUTO",
    "MODELS",
    "ATMSettings",
    "ETMSettings",
    "LEMSettings",
    "ModelSettings",
    "Settings",
    "TextSettings",
    "VariationalSettings",
]
